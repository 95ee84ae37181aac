"""The simulator is the ground truth of other tests, so its files are read back and checked."""

import gzip
import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from goatools.obo_parser import GODag
from hypothesis import given
from hypothesis import strategies as st
from pyfaidx import Fasta

from isowitness.cli import main
from isowitness.simulate import (
    MOTIFS,
    measure_witness_recovery,
    simulate_organism,
    simulate_study,
    write_reads,
)


def reverse_complement(text):
    return text.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def extract_sense_sequence(genome, row, start, end):
    bases = str(genome[row.chromosome][start - 1 : end])
    return bases if row.strand == "+" else reverse_complement(bases)


def read_fastq(path):
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    return lines[0::4], lines[1::4]


@pytest.fixture(scope="module")
def study():
    return simulate_study(genes=120, terms=4, seed=3)


@pytest.fixture(scope="module")
def study_directory(study, tmp_path_factory):
    study_directory = tmp_path_factory.mktemp("study")
    study.write(study_directory)
    return study_directory


def test_files_encode_isoforms_with_open_reading_frames_and_canonical_introns(
    study, study_directory
):
    genome = Fasta(study_directory / "genome.fa")
    columns = [
        "chromosome",
        "source",
        "feature",
        "start",
        "end",
        "score",
        "strand",
        "frame",
        "attributes",
    ]
    gtf = pd.read_csv(study_directory / "annotation.gtf", sep="\t", names=columns)
    spliced = defaultdict(str)
    for row in gtf.itertuples():
        key = re.search(r'transcript_id "(\w+)"', row.attributes)[1], row.feature
        if row.feature == "CDS":
            assert (len(spliced[key]) + int(row.frame)) % 3 == 0
        elif spliced[key]:
            assert extract_sense_sequence(genome, row, row.start - 2, row.end + 2).startswith("AG")
        spliced[key] += extract_sense_sequence(genome, row, row.start, row.end)
    assert set(gtf["strand"]) == {"+", "-"}
    assert set(study.organism.isoforms.groupby("gene").size()) == {1, 2, 3}
    for row in study.organism.isoforms.itertuples():
        assert spliced[row.isoform, "exon"] == row.sequence
        coding = spliced[row.isoform, "CDS"]
        assert len(coding) % 3 == 0
        assert coding.startswith("ATG")
        assert not {"TAA", "TAG", "TGA"} & set(re.findall("...", coding))
        assert coding + "TAA" in row.sequence


@given(genes=st.integers(10, 30), seed=st.integers(0, 1000))
def test_cassette_exons_have_splice_sites_and_their_tissues_motif(genes, seed):
    organism = simulate_organism(genes, seed)
    assert set(organism.cassettes["skipped_in"]) >= set(MOTIFS)
    sequences = organism.isoforms.set_index("isoform")["sequence"]
    for row in organism.cassettes.itertuples():
        region = extract_sense_sequence(organism.genome, row, row.start - 400, row.end + 400)
        flanks = {"upstream": region[:400], "downstream": region[-400:]}
        assert flanks["upstream"][-2:] + flanks["downstream"][:2] == "AGGT"
        assert region[400:-400] not in sequences[row.skipped_by]
        if row.skipped_in:
            side, motif = MOTIFS[row.skipped_in]
            assert flanks[side].count(motif) >= 6


def test_regulated_exons_are_skipped_in_their_tissue_alone(study):
    exons = study.organism.cassettes
    totals = study.tpm.groupby(study.organism.isoforms["gene"].to_numpy()).transform("sum")
    skipping = (study.tpm / totals).T.groupby(study.samples["tissue"].to_numpy()).mean().T
    difference = (skipping["brain"] - skipping["muscle"])[exons["skipped_by"]].to_numpy()
    assert difference[exons["skipped_in"] == "brain"].min() > 0.4
    assert difference[exons["skipped_in"] == "muscle"].max() < -0.4
    assert np.abs(difference[exons["skipped_in"] == ""]).max() < 0.25


def test_witnesses_share_a_pattern_that_their_siblings_lack(study):
    isoforms = study.organism.isoforms
    correlation = np.log2(study.tpm).T.corr()
    for _, planted in study.witnesses.groupby("term"):
        witnesses = planted["isoform"]
        gene_isoforms = isoforms.loc[isoforms["gene"].isin(planted["gene"]), "isoform"]
        siblings = gene_isoforms[~gene_isoforms.isin(witnesses)]
        assert correlation.loc[witnesses, witnesses].mean(axis=None) > 0.8
        assert abs(correlation.loc[witnesses, siblings].mean(axis=None)) < 0.25


def test_the_ontology_loads_with_both_relations_and_every_gene_is_annotated(study, study_directory):
    dag = GODag(str(study_directory / "go.obo"), optional_attrs={"relationship"}, prt=None)
    for row in study.terms.query("kind == 'planted'").itertuples():
        assert dag[row.term].get_all_upper() == {row.parent, "GO:0008150"}
    gaf = pd.read_csv(study_directory / "annotations.gaf", sep="\t", comment="!", header=None)
    assert gaf.shape[1] == 17
    assert set(gaf[1]) == set(study.organism.isoforms["gene"])
    assert set(gaf[4]) <= set(dag)


@pytest.mark.parametrize(
    ("strand", "sense_fraction"), [("forward", 1), ("reverse", 0), ("unstranded", 0.5)]
)
def test_mates_point_inward_on_the_requested_strand(study, tmp_path, strand, sense_fraction):
    paths = [tmp_path / "1.fq.gz", tmp_path / "2.fq.gz"]
    isoform = study.organism.isoforms.iloc[5]
    tpm = pd.Series({isoform["isoform"]: 1.0})
    write_reads(study.organism, tpm, paths, 1000, strand=strand, error_rate=0)
    (names, first_reads), (mate_names, second_reads) = map(read_fastq, paths)
    assert names == mate_names
    assert len(set(names)) == 1000
    transcript = isoform["sequence"]
    assert np.mean([read in transcript for read in first_reads]) == pytest.approx(
        sense_fraction, abs=0.05
    )
    spans = []
    for pair in zip(first_reads, second_reads, strict=True):
        left, right = pair if pair[0] in transcript else pair[::-1]
        spans.append(transcript.index(reverse_complement(right)) + 75 - transcript.index(left))
    assert np.mean(spans) == pytest.approx(200, abs=3)


def test_error_and_foreign_read_rates_match_the_arguments(study, tmp_path):
    isoform = study.organism.isoforms.iloc[0]
    tpm, path = pd.Series({isoform["isoform"]: 1.0}), tmp_path / "single.fq.gz"
    counts = write_reads(
        study.organism, tpm, [path], 5000, strand="forward", error_rate=0.01, foreign=0.3
    )
    assert counts.sum() == pytest.approx(3500, rel=0.03)
    exact = np.mean([read in isoform["sequence"] for read in read_fastq(path)[1]])
    assert exact == pytest.approx(0.7 * 0.99**75, abs=0.02)


def test_fragments_follow_abundance_and_length(study, tmp_path):
    tpm = study.tpm["brain_1"]
    counts = write_reads(study.organism, tpm, [tmp_path / "reads.fq"], 150_000)
    assert counts.sum() == 150_000
    per_base = counts / (study.organism.isoforms["length"].to_numpy() - 199)
    assert np.corrcoef(per_base, tpm)[0, 1] > 0.99


def test_output_is_determined_by_the_seed(tmp_path):
    def read_files(name, seed):
        study = simulate_study(genes=20, seed=seed)
        study.write(tmp_path / name)
        write_reads(study.organism, study.tpm["liver_1"], [tmp_path / name / "r.fq.gz"], 100)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    assert read_files("first", 1) == read_files("again", 1) != read_files("other", 2)


def test_demo_refuses_a_directory_with_data(tmp_path, capsys):
    (tmp_path / "data").mkdir()
    assert main(["demo", str(tmp_path)]) == 1
    assert "already has data" in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*")] == ["data"]


def test_recovery_counts_strict_maxima_among_multi_isoform_genes():
    scores = pd.DataFrame(
        [
            *[("t", "won", "w1", 2), ("t", "won", "w2", 1), ("other", "won", "w2", 9)],
            *[("t", "tied", "t1", 1), ("t", "tied", "t2", 1)],
            *[("t", "lost", f"l{n}", n) for n in (1, 2, 3, 4)],
            ("t", "alone", "a1", 5),
        ],
        columns=["term", "gene", "isoform", "score"],
    )
    witnesses = scores.loc[scores["isoform"].str.endswith("1"), ["term", "gene", "isoform"]]
    assert measure_witness_recovery(scores, witnesses) == pytest.approx((3, 1 / 3, 1.25 / 3))
