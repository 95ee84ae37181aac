import gzip
from compression import zstd

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.reference.annotation import read_annotation, require_isoforms_in_genes
from isowitness.reference.gff import read_parts


def format_line(feature, start, end, attributes, chrom="1", strand="+"):
    return f"{chrom}\tx\t{feature}\t{start}\t{end}\t.\t{strand}\t.\t{attributes}\n"


def format_exon(isoform, gene, start=1, end=9, **location):
    return format_line(
        "exon", start, end, f'gene_id "{gene}"; transcript_id "{isoform}";', **location
    )


@pytest.fixture(scope="module")
def parse_annotation(tmp_path_factory):
    path = tmp_path_factory.mktemp("annotation") / "genes"

    def parse_lines(*lines):
        path.write_bytes(b"".join(x if isinstance(x, bytes) else x.encode() for x in lines))
        return read_annotation(path)

    return parse_lines


def list_names(exons):
    return set(exons[["isoform", "gene", "symbol"]].itertuples(index=False, name=None))


ENSEMBL = 'gene_id "G1"; gene_version "3"; transcript_id "T1"; gene_name "nan"; gene_source "e";'
GTF = "".join(
    [
        "#!genome-build GRCm39\n",
        format_line("gene", 10, 90, 'gene_id "G1"; gene_name "nan";', strand="-"),
        format_line("exon", 60, 90, ENSEMBL, strand="-"),
        format_line("CDS", 60, 70, ENSEMBL, strand="-"),
        format_line("exon", 10, 20, ENSEMBL, strand="-"),
        format_line("five_prime_utr", 71, 90, ENSEMBL, strand="-"),
    ]
)
GFF3 = "".join(
    [
        "##gff-version 3\n",
        format_line("chromosome", 1, 900, "ID=chromosome:1"),
        format_line("gene", 10, 90, "ID=gene:G1;Name=nan;gene_id=G1;version=3", strand="-"),
        format_line(
            "mRNA", 10, 90, "ID=transcript:T1;Parent=gene:G1;Name=nan-201;transcript_id=T1"
        ),
        format_line("exon", 10, 20, "Parent=transcript:T1;Name=E1", strand="-"),
        format_line("exon", 60, 90, "Parent=transcript:T1;Name=E2", strand="-"),
        format_line("CDS", 60, 70, "ID=CDS:P1;Parent=transcript:T1", strand="-"),
        "###\n",
    ]
)
FILE_VARIANTS = {
    "GTF": GTF.encode(),
    "GFF3": GFF3.encode(),
    "GFF3 with sequences": f"{GFF3}##FASTA\n>1 one\nACGT\n".encode(),
    "gzip under a plain name": gzip.compress(GTF.encode()),
    "Zstandard": zstd.compress(GTF.encode()),
    "CRLF and BOM": GFF3.replace("\n", "\r\n").encode("utf-8-sig"),
    "quoted by a spreadsheet": GTF.replace('"', '""')
    .replace("\tgene_id", '\t"gene_id')
    .replace(";\n", ';"\n')
    .encode(),
    "no quotes": GTF.replace('"', "").encode(),
    "track line and empty rows": f"track name=genes\n\n{GTF}\t\t\t\t\t\t\t\t\n".encode(),
    "a description in Latin-1": GTF.replace('"e";', '"Müller";').encode("latin-1"),
    "a comment in Latin-1": f"# Müller\n{GTF}".encode("latin-1"),
    "a line given twice": (GTF + format_line("exon", 10, 20, ENSEMBL, strand="-")).encode(),
    "tabs after the attributes": GTF.replace(";\n", ";\t\n").encode(),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_every_form_gives_the_same_table(parse_annotation, variant):
    expected = pd.DataFrame(
        [("1", 10, 20, "-", "exon"), ("1", 60, 70, "-", "CDS"), ("1", 60, 90, "-", "exon")],
        columns=["chrom", "start", "end", "strand", "feature"],
    ).assign(isoform="T1", gene="G1", symbol="nan")
    actual = parse_annotation(FILE_VARIANTS[variant])
    assert set(actual.cds_includes_stop) == {b"gff-version" in FILE_VARIANTS[variant]}
    pd.testing.assert_frame_equal(actual[expected.columns], expected)


def test_refseq_gtf_gene_lines_have_an_empty_transcript_id(parse_annotation):
    attributes = 'db_xref "GeneID:1"; gbkey "Gene"; gene "A1BG"; gene_synonym "ABG"; note "a; b";'
    exons = parse_annotation(
        format_line("gene", 1, 90, f'gene_id "A1BG"; transcript_id ""; {attributes}'),
        format_line("exon", 1, 90, f'gene_id "A1BG"; transcript_id "NM_1.4"; {attributes}'),
        format_line("CDS", 5, 50, 'gene_id "ND1"; transcript_id "unassigned_transcript_1";', "MT"),
    )
    assert list_names(exons) == {("NM_1.4", "A1BG", "A1BG"), ("unassigned_transcript_1", "ND1", "")}
    assert exons.query("chrom == 'MT' and feature == 'exon'").end.tolist() == [50]


def test_refseq_gff3_copies_nesting_and_pseudogenes(parse_annotation):
    exons = parse_annotation(
        format_line("gene", 1, 90, "ID=gene-SHOX;Name=SHOX;gene=SHOX", "X"),
        format_line(
            "mRNA", 1, 90, "ID=rna-NM_1.4;Parent=gene-SHOX;gene=SHOX;transcript_id=NM_1.4", "X"
        ),
        format_line("exon", 1, 90, "ID=exon-NM_1.4-1;Parent=rna-NM_1.4", "X"),
        format_line("gene", 1, 90, "ID=gene-SHOX-2;Name=SHOX;gene=SHOX", "Y"),
        format_line("mRNA", 1, 90, "ID=rna-NM_1.4-2;Parent=gene-SHOX-2;transcript_id=NM_1.4", "Y"),
        format_line("exon", 1, 90, "Parent=rna-NM_1.4-2", "Y"),
        format_line("gene", 1, 60, "ID=gene7;Name=MIR1;gene=MIR1"),
        format_line("primary_transcript", 1, 60, "ID=rna3;Parent=gene7;transcript_id=NR_2.1"),
        format_line("miRNA", 5, 26, "ID=rna-MIR1;Parent=rna3"),
        format_line("exon", 1, 60, "Parent=rna3"),
        format_line("exon", 5, 26, "Parent=rna-MIR1"),
        format_line("pseudogene", 70, 99, "ID=gene-P%3B1;Name=P%3B1"),
        format_line("exon", 70, 99, "Parent=gene-P%3B1"),
    )
    assert list_names(exons) == {
        ("NM_1.4", "SHOX", "SHOX"),
        ("NM_1.4-2", "SHOX-2", "SHOX"),
        ("NR_2.1", "MIR1", "MIR1"),
        ("MIR1", "MIR1", "MIR1"),
        ("P;1", "P;1", "P;1"),
    }


def test_gff3_exons_shared_by_transcripts_and_files_without_gene_lines(parse_annotation):
    exons = parse_annotation(
        format_line("exon", 1, 9, "Parent=a,b"),
        format_line("exon", 30, 40, "Parent=b"),
        format_line("transcript", 1, 9, "ID=a;geneID=g;gene_name=Abc"),
        format_line("transcript", 1, 40, "ID=b;geneID=g;gene_name=Abc"),
    )
    assert exons.isoform.tolist() == ["a", "b", "b"]
    assert list_names(exons) == {("a", "g", "Abc"), ("b", "g", "Abc")}


def test_versions_and_the_copy_on_y_stay_distinct(parse_annotation):
    exons = parse_annotation(
        format_exon("ENST1.5", "ENSG1.2", chrom="chrX"),
        format_exon("ENST1.5_PAR_Y", "ENSG1.2_PAR_Y", chrom="chrY"),
    )
    assert exons.isoform.tolist() == ["ENST1.5", "ENST1.5_PAR_Y"]
    assert exons.gene.tolist() == ["ENSG1.2", "ENSG1.2_PAR_Y"]


def test_a_transcript_repeated_on_a_haplotype_keeps_its_main_copy(parse_annotation):
    exons = parse_annotation(
        format_exon("NM_1", "A", 5, 9, chrom="chr6_apd_hap1"),
        format_exon("NM_1", "A", chrom="chr6"),
    )
    assert exons[["chrom", "start"]].to_numpy().tolist() == [["chr6", 1]]


def test_ucsc_exports_are_rejected_unless_they_carry_symbols(parse_annotation):
    export = [
        format_exon("NM_1", "NM_1"),
        format_exon("NM_1_dup1", "NM_1"),
        format_exon("NM_2", "NM_2"),
    ]
    with pytest.raises(InputError, match="no gene has two isoforms"):
        require_isoforms_in_genes(parse_annotation(*export), "ucsc.gtf")
    named = parse_annotation(*(text.replace(";\n", '; gene_name "Abc";\n') for text in export))
    require_isoforms_in_genes(named, "ucsc.gtf")
    assert set(named.gene) == {"Abc"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no features"),
        ("# nothing\n", "no features"),
        (">chr1\nACGT\n", "no features"),
        ("<html><body>404</body></html>\n", "cannot be read"),
        (GTF.replace("\t", " "), "nine tab-separated"),
        (GTF + "1\tx\texon\t5", "cannot be read"),
        (GTF + format_line("exon", 95, 99, 'gene_id "G1"; transcript_id "T')[:-1], "truncated"),
        (gzip.compress(GTF.encode(), mtime=0)[:-20], "cannot be read"),
        (gzip.compress(GTF.encode(), mtime=0)[:10] + b"\xff" * 30, "cannot be read"),
        (format_line("gene", 1, 9, 'gene_id "G";'), "no exon"),
        (format_line("gene", 1, 9, "ID=G"), "no exon"),
        (format_exon("T", "G", 9, 1), "start comes first"),
        (format_exon("T", "G", "one", 9), "'one'"),
    ],
)
def test_a_bad_file_is_rejected_with_its_cause(parse_annotation, content, cause):
    with pytest.raises(InputError, match=cause):
        parse_annotation(content)


IDENTIFIER = st.from_regex(r"[A-Za-z0-9][A-Za-z0-9 ;=:|.()'-]{0,8}[A-Za-z0-9]", fullmatch=True)


@given(st.dictionaries(IDENTIFIER | st.sampled_from(["NA", "nan", "001"]), IDENTIFIER, min_size=1))
def test_identifiers_round_trip(parse_annotation, genes):
    exons = parse_annotation(*(format_exon(isoform, gene) for isoform, gene in genes.items()))
    assert dict(zip(exons.isoform, exons.gene, strict=True)) == genes


@pytest.mark.parametrize(
    ("name", "isoforms", "example"),
    [
        ("formats/gtf/gencode-v19.gtf", 4, ("ENST00000456328.2", "ENSG00000223972.4", "DDX11L1")),
        ("formats/gtf/ensembl_gtf.txt", 2, ("B0019.1", "B0019.1", "amx-2")),
        ("formats/gtf/igenomes_hg19_genes_small.gtf.gz", 439, ("NM_000141", "FGFR2", "FGFR2")),
        ("formats/gtf/refseq_mm10.formatted.gtf.gz", 34919, ("NM_001001130", "Zfp85", "")),
        ("fly/genes.gtf", 356, ("FBtr0330654", "FBgn0031208", "CG11023")),
    ],
)
def test_real_files(data, name, isoforms, example):
    actual = list_names(read_annotation(data / name).drop_duplicates("isoform"))
    assert len(actual) == isoforms
    assert example in actual


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block", [50, 51, 77, 1000])
def test_lines_span_block_boundaries(tmp_path, monkeypatch, end, block):
    monkeypatch.setattr("isowitness.reference.gff.BLOCK_BYTES", block)
    lines = [f'1\tx\texon\t{n}\t99\t.\t+\t.\ttranscript_id "t{n}";' for n in range(1, 20)]
    (tmp_path / "a.gtf").write_text(end.join(lines), "utf-8-sig", newline="")
    parts = read_parts(tmp_path / "a.gtf")
    assert parts[["chrom", "start", "isoform"]].to_numpy().tolist() == [
        ["1", n, f"t{n}"] for n in range(1, 20)
    ]
