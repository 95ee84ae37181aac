import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.compression import list_compressed_names, strip_compression_suffix
from isowitness.common.errors import InputError
from isowitness.common.table_schema import build_empty_table, read_result_table
from isowitness.common.tables import write_parquet, write_tsv

SCHEMA = {"gene": str, "count": int, "auc": float, "known": bool}
WRITERS = {"table.tsv": write_tsv, "table.parquet": write_parquet}
GENES = ["NA", "1e5", "nan", "001", "", "=2+2", "'=2", "#1", " padded ", 'a"b\tc']


@pytest.mark.parametrize("name", WRITERS)
def test_values_and_types_follow_the_schema(tmp_path, name):
    expected = pd.DataFrame({"gene": GENES, "count": 7, "auc": [np.nan, -np.inf] + [0.25] * 8})
    expected["known"] = np.arange(len(GENES)) % 2 == 0
    WRITERS[name](expected.assign(other="x").iloc[:, ::-1], tmp_path / name)
    pd.testing.assert_frame_equal(read_result_table(tmp_path / name, SCHEMA), expected)
    WRITERS[name](expected[:0], tmp_path / name)
    empty = read_result_table(tmp_path / name, SCHEMA)
    pd.testing.assert_frame_equal(empty, build_empty_table(SCHEMA))


@pytest.mark.parametrize("name", WRITERS)
def test_absent_optional_columns_are_empty(tmp_path, name):
    WRITERS[name](pd.DataFrame({"gene": ["a"]}), tmp_path / name)
    schema = {"gene": str, "q": float, "reason": str}
    table = read_result_table(tmp_path / name, schema, optional=["q", "reason"])
    expected = pd.DataFrame({"gene": ["a"], "q": [np.nan], "reason": [""]})
    pd.testing.assert_frame_equal(table, expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "Empty"),
        ("gene,count\na,1\n", "no column 'gene'"),
        ("gene\tcount\na\t1,5\n", "invalid value '1,5'"),
        ("gene\tcount\na\t\n", "'count' has an empty cell"),
        ("gene\tcount\na\n", "Expected 2 columns"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, content, message):
    (tmp_path / "table.tsv").write_text(content)
    with pytest.raises(InputError, match=f"table.tsv.*{message}"):
        read_result_table(tmp_path / "table.tsv", {"gene": str, "count": int})


@given(st.lists(st.text("NAe15 '=-+@#\"\t\n\r,é", max_size=6), max_size=5))
def test_any_text_round_trips(tmp_path_factory, genes):
    path = tmp_path_factory.getbasetemp() / "round_trip.tsv"
    write_tsv(pd.DataFrame({"gene": genes}, dtype=str), path)
    assert read_result_table(path, {"gene": str})["gene"].tolist() == genes


def test_compression_suffixes():
    names = list_compressed_names("a.tsv")
    assert names == ["a.tsv.gz", "a.tsv.zst"]
    assert {strip_compression_suffix(name) for name in [*names, "a.tsv"]} == {"a.tsv"}
