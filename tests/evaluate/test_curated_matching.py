import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.evaluate.curated_matching import (
    list_protein_identifiers,
    match_gaf_rows,
    read_isoform_map,
)

PROTEINS = pd.DataFrame(
    [
        ("NM_1.2", "NM_1.2", "NP_1.1"),
        ("NM_2.1", "NM_1.2", "NP_2.1"),
        ("NM_3.1", "NM_3.1", "ENSP00000000003"),
        ("F52B5.5a", "F52B5.5a", ""),
    ],
    columns=["isoform", "representative", "protein_id"],
)


def match_identifier(identifier, *mappings):
    rows = pd.DataFrame({"line": [7], "identifier": identifier, "term": "t", "is_not": True})
    mappings = [*mappings, list_protein_identifiers(PROTEINS)]
    matches = match_gaf_rows(rows, PROTEINS.isoform, mappings)
    assert set(zip(matches.line, matches.annotation, strict=True)) == {(7, "NOT")}
    return matches.isoform.tolist()


@pytest.mark.parametrize(
    ("identifier", "expected"),
    [
        ("RefSeq:NM_2", ["NM_2.1"]),
        ("WB:F52B5.5a", ["F52B5.5a"]),
        ("RefSeq:NP_2.3", ["NM_1.2", "NM_2.1"]),
        ("ENSEMBL:ENSP00000000003.4", ["NM_3.1"]),
        ("UniProtKB:P10415-2", [""]),
        ("WB:F52B5.5", [""]),
    ],
)
def test_identifiers_match_by_transcript_or_by_protein(identifier, expected):
    assert match_identifier(identifier) == expected


def test_the_isoform_map_takes_precedence_and_needs_no_prefix(tmp_path):
    (tmp_path / "map.csv").write_bytes(
        b"Transcript stable ID,UniProtKB isoform ID\r\nNM_1,P10415-2\r\nNM_3,P10415-2\r\nNM_9,\r\n"
        b"NM_2,UniProtKB:P10415-1\r\nNM_3,NP_1\r\nNM_2,PR:000000001\r\n"
    )
    mapping = read_isoform_map(tmp_path / "map.csv")
    assert match_identifier("UniProtKB:P10415-2", mapping) == ["NM_1", "NM_3"]
    assert match_identifier("UniProtKB:P10415-1", mapping) == ["NM_2"]
    assert match_identifier("RefSeq:NP_1", mapping) == ["NM_3"]
    assert match_identifier("PR:000000001", mapping) == ["NM_2"]
    assert match_identifier("UniProtKB:P10415", mapping) == [""]


@pytest.mark.parametrize(
    ("text", "message"),
    [("isoform,name\nNM_1,x\n", "no column 'identifier'"), ("identifier,isoform\nP1,\n", "line 2")],
)
def test_an_invalid_isoform_map_is_rejected(tmp_path, text, message):
    (tmp_path / "map.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_isoform_map(tmp_path / "map.csv")
