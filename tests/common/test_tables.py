import csv
import datetime
import gzip
from compression import zstd

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common import limits, table_cells
from isowitness.common.errors import InputError
from isowitness.common.table_numbers import parse_numbers
from isowitness.common.tables import read_table, write_tsv

CLEAN = "isoform\tgene\n001\tnan\nNA\tMüller 2\n"
ROWS = [["001", "nan"], ["NA", "Müller 2"]]


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


FILE_VARIANTS = {
    "commas": CLEAN.replace("\t", ","),
    "semicolons": CLEAN.replace("\t", ";"),
    "spaces after commas": 'isoform, gene\n001, nan\nNA, "Müller 2"\n',
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zstd": zstd.compress(CLEAN.encode()),
    "header case and spaces": CLEAN.replace("isoform\tgene", " ISOFORM \tGene\u00a0"),
    "alias": CLEAN.replace("isoform", "Transcript ID"),
    "commented header": "#" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\t\n  \n"),
    "title": "Genes, isoforms; 2024\n\n" + CLEAN,
    "padded title": "My genes;\n;\n" + CLEAN.replace("\t", ";"),
    "comments": "# isoform\tgene\n" + CLEAN + "# end\n",
    "trailing separator": CLEAN.replace("\n", "\t\n"),
    "trailing separator below the header": "isoform,gene\n001,nan,\nNA,Müller 2,\n",
    "R row names": '"gene"\n"001"\t"nan"\n"NA"\t"Müller 2"\n',
    "R write.csv": '"","gene"\n"001","nan"\n"NA","Müller 2"\n',
    "R spaces": '"isoform" "gene"\n"001" "nan"\n"NA" "Müller 2"\n',
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_a_table_reads_the_same_however_it_was_saved(write_file, variant):
    table = read_table(
        write_file(FILE_VARIANTS[variant]), ["isoform", "gene"], {"isoform": ["transcript_id"]}
    )
    assert list(table) == ["isoform", "gene"]
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("title", ["", "FPKM, by tissue\n", "# made by a script; v2\n\n"])
@pytest.mark.parametrize("corner", ["id;", ";", ""])
def test_a_header_without_known_names_is_found(write_file, title, corner):
    path = write_file(f"{title}{corner}a;b\nx;1,5;2\ny;3,25;4,5\nz;0,5;1\n")
    numbers = parse_numbers(read_table(path).iloc[:, 1:], path)
    assert numbers.to_dict("list") == {"a": [1.5, 3.25, 0.5], "b": [2, 4.5, 1]}


def test_the_index_holds_line_numbers_and_short_rows_are_padded(write_file):
    table = read_table(write_file('Title\n\nsample,note\na,"two\nlines"\n\n#1,x\nc\n'), ["sample"])
    assert table.to_dict("split") == {
        "index": [4, 7, 8],
        "columns": ["sample", "note"],
        "data": [["a", "two\nlines"], ["#1", "x"], ["c", ""]],
    }


def test_one_column_is_not_split(write_file):
    table = read_table(write_file("My run list\naccession\nSRR1,SRR2\nSRR3 SRR4\n"), ["accession"])
    assert table["accession"].tolist() == ["SRR1,SRR2", "SRR3 SRR4"]


def test_the_name_takes_precedence_over_an_alias(write_file):
    table = read_table(write_file("Sample Name,Sample\na,b\n"), aliases={"sample": ["sample_name"]})
    assert table.to_dict("list") == {"Sample Name": ["a"], "sample": ["b"]}


def test_workbook_cells_become_text(tmp_path):
    rows = [["Title"], [], ["Isoform", "gene"], ["001", 12], [1.5, datetime.date(2024, 9, 2)]]
    table = read_table(
        write_workbook(tmp_path / "t.xlsx", notes=[["hello"]], data=rows), ["isoform"]
    )
    assert table.to_numpy().tolist() == [["001", "12"], ["1.5", "2024-09-02"]]
    assert table.index.tolist() == [4, 5]
    with pytest.raises(InputError, match=r"several worksheets \('a', 'b'\)"):
        read_table(write_workbook(tmp_path / "t.xlsx", a=rows, b=rows), ["isoform"])


@pytest.mark.parametrize("numeric", [False, True])
def test_parquet_with_a_pandas_index(tmp_path, numeric):
    path = tmp_path / "t.parquet"
    pd.DataFrame({"s": [0.1, None], "n": [1, 2]}, index=["001", "NA"]).to_parquet(path)
    table = read_table(path, ["isoform"], numeric=numeric)
    assert table["isoform"].tolist() == ["001", "NA"]
    np.testing.assert_array_equal(parse_numbers(table[["s", "n"]], path), [[0.1, 1], [np.nan, 2]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("sample,sample \na,b\n", "duplicate column 'sample'"),
        ("name,tissue\na,b\n", "no column 'sample', but 'name', 'tissue'"),
        ("sample,tissue\na,liver, left\n", "line 2: 3 cells, but the header has 2"),
        ("sample,x,y\na,1,2\nb,1", "line 3: 2 cells, but the header has 3"),
        ('sample,tissue\na,"liver\nb,heart\n', "line 2: .*quotation mark"),
        ("sample\nMüller\n".encode("cp1252"), "not UTF-8"),
        ("sample\na\n".encode("utf-16"), "not UTF-8"),
        (gzip.compress(b"sample\n" + b"a\n" * 99)[:-9], "cannot be read"),
        (zstd.compress(b"sample\n" + b"a\n" * 99)[:-3], "cannot be read"),
        (zstd.compress(b"sample\n")[:4] + b"\xff" * 20, "cannot be read"),
        (b"PK\x03\x04 cut", "as a workbook"),
        (b"PAR1 cut", "Parquet"),
        ("sample" + ",x" * 20_000, "20,001 columns.*transposed"),
    ],
    ids=range(14),
)
def test_errors_name_the_file_and_cause(write_file, content, message):
    with pytest.raises(InputError, match=f"table.txt.*{message}"):
        read_table(write_file(content), ["sample"], numeric=True)


def test_batches_are_concatenated_and_the_cell_limit_applies(write_file, monkeypatch):
    monkeypatch.setattr(table_cells, "_BATCH_CELL_COUNT", 7)
    rows = [[f"r{n}", str(n)] for n in range(100)]
    path = write_file("a,b\n" + "\n".join(map(",".join, rows)))
    assert read_table(path).to_numpy().tolist() == rows
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="more than 100 cells"):
        read_table(path)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", "1E-3", "+2", ".5"], [1.234, 0.001, 2, 0.5]),
        (["1,234", "0,5", "1.234", "1 234,5", "1,5E-2"], [1.234, 0.5, 1234, 1234.5, 0.015]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["", "NA", "n/a", "-Inf", "1"], [np.nan, np.nan, np.nan, -np.inf, 1]),
        (["1,234", "5"], "line 2, column 'x': '1,234' may have a decimal comma or a thousands"),
        (["1,5", "2.5"], r"both decimal points \(line 3.*decimal commas \(line 2"),
        (["1", "#DIV/0!"], "line 3, column 'x': '#DIV/0!' is not a number"),
        (["1,5", "1,2,3"], "line 3, column 'x': '1,2,3' is not a number"),
    ],
)
def test_number_parsing(cells, expected):
    table = pd.DataFrame({"x": cells}, index=np.arange(len(cells)) + 2)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            parse_numbers(table, "file")
    else:
        np.testing.assert_array_equal(parse_numbers(table, "file")["x"], expected)


def test_formulas_are_escaped(tmp_path):
    unsafe = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =x"]
    safe = ["-", "+", "-1.5", "H2-K1", "001", "5'UTR", "a=b"]
    table = pd.DataFrame({"=h": unsafe + safe, "n": -0.25, "none": None})
    write_tsv(table.assign(kind=table["=h"].astype("category")), tmp_path / "t.tsv")
    header, *rows = csv.reader((tmp_path / "t.tsv").read_text().splitlines(), delimiter="\t")
    assert header == ["'=h", "n", "none", "kind"]
    assert rows == [[text, "-0.25", "", text] for text in [f"'{u}" for u in unsafe] + safe]


CELL = st.text("ab1 '=-+@\"\t\n,;é", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELL, CELL), max_size=5))
def test_write_tsv_round_trip(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "written.tsv"
    write_tsv(pd.DataFrame(rows, columns=["sample", "tissue"]), path)
    assert read_table(path, ["sample", "tissue"]).to_numpy().tolist() == [list(r) for r in rows]
