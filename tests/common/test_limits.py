import gzip
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common import limits
from isowitness.common.errors import InputError
from isowitness.common.tables import read_table
from isowitness.go.annotations import read_annotations
from isowitness.go.ontology import Ontology
from isowitness.quantify.formats import read_quantification
from isowitness.reads import sheet_rows
from isowitness.reference.annotation import read_annotation


def bomb(path, start, unit):
    """A few MB that unpack to 2 GB."""
    path.write_bytes(gzip.compress(start) + gzip.compress(unit * (10**6 // len(unit))) * 2000)
    return path


@pytest.mark.parametrize(
    ("read", "name", "start", "message"),
    [
        (read_table, "table.gz", b"a,b\n", "line 2 is longer than 1,000,000 bytes"),
        (read_quantification, "sample.gtf.gz", b"", "line 1 is longer"),
        (read_annotation, "genes.gtf.gz", b"", "a line is several MB long"),
        (Ontology, "go.obo.gz", b"", "line 1 is longer"),
        (read_annotations, "genes.gz", b"", "line 1 is longer"),
        (read_annotations, "genes.gaf.gz", b"!gaf-version: 2.2\n", "line 2: not a GAF line"),
    ],
)
def test_an_endless_line_is_refused_unread(tmp_path, read, name, start, message):
    path = bomb(tmp_path / name, start, b"x")
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6  # of 2,000 MB


@pytest.mark.parametrize(
    ("row", "message"),
    [(b"1,2\n", "more than 20,000,000 lines"), (b"1," + b"2" * 997 + b"\n", "200 times its size")],
    ids=["short rows", "long rows"],
)
def test_a_small_file_of_endless_rows_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_table(bomb(tmp_path / "table.gz", b"a,b\n", row))


def test_a_workbook_is_not_unpacked_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_EXEMPT_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "table.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", "x" * 10**6)
    with pytest.raises(InputError, match="200 times its size"):
        read_table(tmp_path / "table.xlsx")


@given(st.lists(st.integers(0, 14), min_size=1), st.sampled_from(["\n", "\r"]))
def test_lines_are_measured_across_chunks(tmp_path_factory, lengths, end):
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    path.write_text(end.join("x" * length for length in lengths), newline="")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "_CHUNK_BYTES", 5)
        patch.setattr(limits, "MAX_LINE_BYTES", 12)
        if max(lengths) <= 12:
            assert limits.count_lines(path) == len(lengths) - 1
        else:
            first = next(line for line, length in enumerate(lengths, 1) if length > 12)
            with pytest.raises(InputError, match=f"line {first} is longer"):
                limits.count_lines(path)


def test_annotations_and_sample_sheets_have_limits(tmp_path, monkeypatch):
    path = tmp_path / "file"
    path.write_text("accession\n" + "".join(f"SRR00000{n}\n" for n in range(4)))
    monkeypatch.setattr(sheet_rows, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="4 rows, and the limit is 3"):
        sheet_rows.read_rows(path)
    path.write_text('1\tx\texon\t1\t9\t.\t+\t.\ttranscript_id "t";\n' * 4)
    monkeypatch.setattr(limits, "MAX_LINES", 3)
    with pytest.raises(InputError, match="more than 3 lines"):
        read_annotation(path)
