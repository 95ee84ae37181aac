import gzip
from compression import zstd

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.features.protein_fasta import read_protein_fasta
from isowitness.features.protein_identifiers import match_records


@pytest.fixture(scope="module")
def read_fasta(tmp_path_factory):
    path = tmp_path_factory.mktemp("fasta") / "proteins.fa"

    def read_content(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_protein_fasta(path)

    return read_content


@pytest.mark.parametrize(
    ("header", "isoform", "protein_id"),
    [
        ("NM_000014.6 alpha-2-macroglobulin", "NM_000014", ""),
        (
            "ENSP00000451042.1 pep chromosome:GRCh38:14:22438547:22438554:1 "
            "gene:ENSG00000223997.1 transcript:ENST00000415118.1 gene_biotype:TR_D_gene "
            "transcript_biotype:TR_D_gene gene_symbol:TRDD1",
            "ENST00000415118",
            "",
        ),
        (
            "ENSP00000493376.2|ENST00000641515.2|ENSG00000186092.7|OTTHUMG00000001094.4|-|"
            "OR4F5-201|OR4F5|326",
            "ENST00000641515.2",
            "",
        ),
        ("ENSMUST00000070533.4|ENSMUSG00000051951.5|-|-|Xkr4-201|Xkr4|9", "ENSMUST00000070533", ""),
        ("ENSG00000186092|ENST00000641515", "ENST00000641515.2", ""),
        ("NP_000005.3 transcript variant 1 [Homo sapiens]", "NM_000014.6", "NP_000005.3"),
        ("XP_006719119.1 isoform X1 [Homo sapiens]", "XM_006719056", "XP_006719119.2"),
        ("gi|66932947|ref|NP_000005.2| alpha-2-macroglobulin", "NM_000014", "NP_000005"),
        (
            "lcl|NC_000012.12_prot_NP_000005.3_7 [gene=A2M] [protein_id=NP_000005.3]",
            "NM_000014",
            "NP_000005.3",
        ),
        ("FBpp0070000 type=polypeptide; parent=FBgn0031081,FBtr0070000;", "FBtr0070000", ""),
        ("MSTRG.1.2.p1 type:complete len:120", "MSTRG.1.2", ""),
        ("AT1G01010.2", "AT1G01010.2", ""),
    ],
)
def test_headers_match_their_isoform_and_no_other(read_fasta, header, isoform, protein_id):
    records = read_fasta(f">{header}\nMEEP\n>unrelated\nMLLQ\n")
    isoforms = pd.Series([isoform, "AT1G01010.1", "NM_000015"])
    indices = match_records(records, isoforms, pd.Series([protein_id, "", "NP_000006.2"]))
    assert indices[0] >= 0 and records.protein[indices[0]] == "MEEP"
    assert indices[1:].tolist() == [-1, -1]


def test_the_copy_on_y_keeps_its_own_protein(read_fasta):
    records = read_fasta(
        ">ENSP00000000001.1|ENST00000000001.5|G\nMEEP\n"
        ">ENSP00000000001.1|ENST00000000001.5_PAR_Y|G\nMLLQ\n"
    )
    isoforms = pd.Series(["ENST00000000001_PAR_Y", "ENST00000000001"])
    indices = match_records(records, isoforms, pd.Series(["", ""]))
    assert records.protein[indices].tolist() == ["MLLQ", "MEEP"]


@given(
    proteins=st.lists(st.text("DEFHIKLMPQRSVWYX", min_size=1, max_size=90), min_size=1, max_size=4),
    width=st.integers(1, 80),
    line_end=st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    stop=st.sampled_from(["", "*", "."]),
    change_case=st.sampled_from([str.upper, str.lower]),
    compress=st.sampled_from([bytes, gzip.compress, zstd.compress]),
)
def test_formatting_changes_no_protein(
    read_fasta, proteins, width, line_end, stop, change_case, compress
):
    lines = []
    for index, protein in enumerate(proteins):
        text = change_case(protein) + stop
        lines += [f">t{index} note", *(text[i : i + width] for i in range(0, len(text), width))]
    records = read_fasta(compress(line_end.join(lines).encode("utf-8-sig")))
    assert records.set_index("isoform").protein.to_dict() == {
        f"t{index}": protein for index, protein in enumerate(proteins)
    }


def test_internal_stops_placeholders_and_several_reading_frames(read_fasta):
    records = read_fasta(">a\nME*P*\n>b\nSequence unavailable\n>c.p2\nMLLQE\n>c.p1\nMLL\n>d\n")
    assert records.set_index("isoform").protein.to_dict() == {"a": "MEXP", "c": "MLLQE"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "contains no sequence"),
        ("isoform\tprotein\na\tMEEP\n", "line 1: expected a header"),
        (">a\nATGGCCAAATAA\n", "nucleotide sequences"),
        (">a\nMEEP\n>b\nME-P\n", "line 3.*'-'"),
        (">a\nMEEP\n>a\nMLLQ\n", "lines 1 and 3.*two different sequences"),
        (gzip.compress(b">a\nMEEP\n", mtime=0)[:-9], "cannot be read"),
    ],
)
def test_an_invalid_file_is_rejected(read_fasta, content, message):
    with pytest.raises(InputError, match=f"proteins.fa.*{message}"):
        read_fasta(content)
