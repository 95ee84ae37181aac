"""From the user's files to `ProteinEvidence`, through the result files."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.features.protein_evidence import CODING, NONCODING, UNKNOWN
from isowitness.features.protein_files import load_protein_evidence
from isowitness.features.protein_jobs import assign_domains, describe_proteins
from isowitness.reference.annotation import read_annotation
from isowitness.reference.genome import prepare_genome

CHROM_LENGTH = 900
GENOME = ">1\n" + "ATG" + "GAA" * 99 + "TAA" + "C" * 597
# Exons, then the CDS without its stop codon.
TRANSCRIPTS = {
    "long": ([(1, 353), (600, 800)], [(1, 300)]),
    "same_cds": ([(1, 900)], [(1, 300)]),
    "decayed": ([(1, 354), (600, 800)], [(1, 300)]),
    "short": ([(1, 60), (241, 400)], [(1, 60), (241, 300)]),
    "noncoding": ([(200, 400)], []),
}
DOMAIN_HEADER = "isoform,domain,start,end\n"


def format_annotation(strand="+", is_gff3=False, has_cds=True, biotypes=frozendict()):
    lines = []
    for name, (exons, cds) in TRANSCRIPTS.items():
        biotype = biotypes.get(name, "protein_coding")
        attributes = f'gene_id "g"; transcript_id "{name}"; transcript_biotype "{biotype}"'
        protein_attribute = f'; protein_id "NP_{list(TRANSCRIPTS).index(name)}.1"'
        if is_gff3:
            lines.append(("mRNA", 1, 900, f"ID={name};gene_id=g;biotype={biotype}"))
            attributes = f"Parent={name}"
            protein_attribute = f";protein_id=NP_{list(TRANSCRIPTS).index(name)}.1"
            cds = [(start, end + 3 * (end == 300)) for start, end in cds]
        lines += [("exon", *span, attributes) for span in exons]
        lines += [("CDS", *span, attributes + protein_attribute) for span in cds if has_cds]
    text = ""
    for feature, start, end, attributes in lines:
        span = (start, end) if strand == "+" else (CHROM_LENGTH + 1 - end, CHROM_LENGTH + 1 - start)
        text += f"1\tx\t{feature}\t{span[0]}\t{span[1]}\t.\t{strand}\t.\t{attributes}\n"
    return text


@pytest.fixture
def build_evidence(tmp_path):
    """Each keyword argument but `genes` and `require_sequences` is the content of a file."""

    def run_jobs(isoforms, genes="g", require_sequences=True, **contents):
        paths = {name: tmp_path / f"{name}.txt" for name in contents}
        for name, content in contents.items():
            paths[name].write_text(content)
        matrix, exons, table, sequences, hits = (
            tmp_path / f"{name}.parquet" for name in ("matrix", "exons", "table", "seqs", "hits")
        )
        pd.DataFrame({"isoform": list(isoforms), "gene": genes}).to_parquet(matrix)
        if "annotation" in paths:
            read_annotation(paths["annotation"]).to_parquet(exons)
        if "genome" in paths:
            prepare_genome(paths["genome"], tmp_path / "genome.fa")
        describe_proteins(
            matrix,
            table,
            sequences,
            exons=exons if "annotation" in paths else None,
            fasta=paths.get("fasta"),
            genome=tmp_path / "genome.fa" if "genome" in paths else None,
            require_sequences=require_sequences,
        )
        if "domains" not in paths:
            return load_protein_evidence(table, sequences)
        assign_domains(table, paths["domains"], hits)
        return load_protein_evidence(table, sequences, hits)

    return run_jobs


def list_hits(evidence):
    hits = evidence.domains
    names = np.array(hits.names)[hits.domains]
    return list(zip(hits.isoforms, names, hits.starts, hits.ends, strict=True))


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("is_gff3", [False, True])
def test_the_annotation_alone_gives_status_length_and_decay(build_evidence, strand, is_gff3):
    evidence = build_evidence(
        [*TRANSCRIPTS, "absent"], annotation=format_annotation(strand, is_gff3)
    )
    assert evidence.coding.tolist() == [CODING] * 4 + [NONCODING, UNKNOWN]
    np.testing.assert_array_equal(evidence.lengths, [100, 100, 100, 40, 0, np.nan])
    assert evidence.likely_nmd.tolist() == [False, False, True, False, False, False]
    assert evidence.representatives.tolist() == [0, 0, 0, 3, 4, 5]
    assert set(evidence.sequences) == {""}
    segments = evidence.segments
    assert segments.isoforms.tolist() == [0, 1, 2, 3, 3]
    assert (segments.starts - segments.starts[0]).tolist() == [0, 0, 0, 0, 240]


@pytest.mark.parametrize("is_gff3", [False, True])
def test_the_biotype_marks_decay(build_evidence, is_gff3):
    annotation = format_annotation(is_gff3=is_gff3, biotypes={"short": "nonsense_mediated_decay"})
    evidence = build_evidence(["long", "short"], annotation=annotation)
    assert evidence.likely_nmd.tolist() == [False, True]


def test_without_cds_lines_the_status_is_unknown(build_evidence):
    evidence = build_evidence(TRANSCRIPTS, annotation=format_annotation(has_cds=False))
    assert set(evidence.coding) == {UNKNOWN} and np.isnan(evidence.lengths).all()
    assert evidence.segments is None and not evidence.likely_nmd.any()


def test_without_cds_lines_reading_frames_decide(build_evidence):
    annotation = format_annotation(has_cds=False)
    evidence = build_evidence([*TRANSCRIPTS, "absent"], annotation=annotation, genome=GENOME)
    assert evidence.coding.tolist() == [CODING] * 3 + [NONCODING] * 2 + [UNKNOWN]
    assert evidence.likely_nmd.tolist() == [False, False, True, False, False, False]
    assert evidence.representatives.tolist() == [0, 0, 0, 3, 4, 5]


def test_the_genome_gives_sequences(build_evidence):
    evidence = build_evidence(TRANSCRIPTS, annotation=format_annotation(), genome=GENOME)
    assert evidence.sequences.tolist() == ["M" + "E" * 99] * 3 + ["M" + "E" * 39, ""]


def test_the_annotation_takes_precedence_over_the_fasta(build_evidence):
    evidence = build_evidence(
        ["long", "same_cds", "short", "noncoding", "absent", "unknown"],
        annotation=format_annotation(),
        fasta=">long\nMXXP\n>same_cds\nMEXP\n>noncoding\nMLLQ\n>absent\nMKK\n",
    )
    assert evidence.coding.tolist() == [CODING] * 3 + [NONCODING, CODING, UNKNOWN]
    np.testing.assert_array_equal(evidence.lengths, [100, 100, 40, 0, 3, np.nan])
    assert evidence.sequences.tolist() == ["MEXP", "MEXP", "", "", "MKK", ""]


def test_only_complete_sequences_of_one_gene_prove_the_same_protein(build_evidence):
    evidence = build_evidence(
        "abcdefg",
        genes=list("1111211"),
        fasta=">a\nMEEP\n>b\nMEEP*\n>c\nMXP\n>d\nMXP\n>e\nMEEP\n",
    )
    assert evidence.representatives.tolist() == [0, 0, 2, 3, 4, 5, 6]
    assert evidence.coding.tolist() == [CODING] * 5 + [UNKNOWN] * 2


@pytest.mark.parametrize("is_gff3", [False, True])
def test_protein_identifiers_match_through_the_annotation(build_evidence, is_gff3):
    evidence = build_evidence(
        ["short", "long"],
        annotation=format_annotation(is_gff3=is_gff3),
        fasta=">NP_0.2 long isoform\nMEEP\n>NP_3.1\nMLLQ\n",
        domains=DOMAIN_HEADER + "NP_0,PF2,5,90\nNP_3.1,PF1,1,30\n",
    )
    assert evidence.sequences.tolist() == ["MLLQ", "MEEP"]
    assert list_hits(evidence) == [(0, "PF1", 1, 30), (1, "PF2", 5, 90)]


def test_protein_identifiers_match_through_the_fasta(build_evidence):
    evidence = build_evidence(
        ["ENST00000000001"],
        fasta=">ENSP00000000007.1 pep transcript:ENST00000000001.3\nMEEP\n",
        domains=DOMAIN_HEADER + "ENSP00000000007.1,PF1,1,3\n",
    )
    assert list_hits(evidence) == [(0, "PF1", 1, 3)]


def test_hits_are_shared_by_protein_and_lie_within_it(build_evidence):
    rows = "long,B,50,90\nlong,A,1,30\nlong,A,1,30\nshort,A,1,41\nnoncoding,A,1,9\nother,A,1,9\n"
    evidence = build_evidence(
        ["same_cds", "noncoding", "short", "long"],
        annotation=format_annotation(),
        domains=DOMAIN_HEADER + rows,
    )
    assert list_hits(evidence) == [
        (0, "A", 1, 30),
        (0, "B", 50, 90),
        (2, "A", 1, 40),
        (3, "A", 1, 30),
        (3, "B", 50, 90),
    ]


def test_domains_alone_leave_the_status_unknown(build_evidence):
    evidence = build_evidence(["a b", "NA"], domains=DOMAIN_HEADER + "a b,A,1,900\nNA,A,2,9\n")
    assert list_hits(evidence) == [(0, "A", 1, 900), (1, "A", 2, 9)]
    assert set(evidence.coding) == {UNKNOWN}


@pytest.mark.parametrize("seed", range(3))
def test_row_order_changes_no_isoform(build_evidence, seed):
    def describe_isoforms(isoforms):
        evidence = build_evidence(
            isoforms,
            annotation=format_annotation(),
            fasta=">long\nMXEP\n>same_cds\nMEXP\n",
            domains=DOMAIN_HEADER + "long,A,1,30\nsame_cds,B,1,30\n",
        )
        hits = {(isoforms[row], *hit) for row, *hit in list_hits(evidence)}
        return dict(zip(isoforms, evidence.sequences, strict=True)), hits

    shuffled = np.random.default_rng(seed).permutation(list(TRANSCRIPTS)).tolist()
    assert describe_isoforms(shuffled) == describe_isoforms(list(TRANSCRIPTS))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"fasta": ">other\nMEEP\n"}, "fasta.txt: only 0 of its 1 identifiers"),
        ({"genome": GENOME.replace(">1", ">chr1")}, "does not match the genome"),
    ],
)
def test_mismatched_sequences_are_an_error_only_if_required(build_evidence, contents, message):
    annotation = format_annotation()
    with pytest.raises(InputError, match=message):
        build_evidence(TRANSCRIPTS, annotation=annotation, **contents)
    actual = build_evidence(TRANSCRIPTS, annotation=annotation, require_sequences=False, **contents)
    expected = build_evidence(TRANSCRIPTS, annotation=annotation)
    np.testing.assert_equal(asdict(actual), asdict(expected))


def test_an_annotation_with_other_identifiers_leaves_everything_unknown(build_evidence):
    evidence = build_evidence(
        ["NM_1", "NM_2"], annotation=format_annotation(), genome=GENOME, require_sequences=False
    )
    assert set(evidence.coding) == {UNKNOWN} and evidence.segments is None
    assert evidence.representatives.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("other,A,1,9\n", "only 0 of its 1 identifiers"), ("long,A,30,270\n", "end past their")],
)
def test_mismatched_domains_are_rejected(build_evidence, rows, message):
    with pytest.raises(InputError, match=f"domains.txt.*{message}"):
        build_evidence(TRANSCRIPTS, annotation=format_annotation(), domains=DOMAIN_HEADER + rows)
