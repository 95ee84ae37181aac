import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.reads.sheet import (
    KEY_PATTERN,
    Sample,
    inspect_sheet,
    load_samples,
    needs_sra_tools,
    read_sheet,
    save_samples,
)


@pytest.fixture
def write_sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b", "c", "{d}"):
        Path(f"{name}.fq").touch()
    Path("link.fq").symlink_to("a.fq")

    def write_lines(*lines):
        Path("sheet.tsv").write_text("".join(line.replace("|", "\t") + "\n" for line in lines))
        return "sheet.tsv"

    return write_lines


def test_rows_of_a_sample_are_pooled(write_sheet):
    path = write_sheet(
        "Sample|accession|fastq_1|fastq_2|quant|Tissue|strandedness",
        "x||c.fq|NA|||",
        "y|srr000002, ERR000001|||||auto",
        "x||a.fq|b.fq||liver|Reverse",
        "|GSM12|||||",
        "001||||https://example.org/quant.sf||",
    )
    assert read_sheet(path) == [
        Sample("x", fastqs=(("a.fq", "b.fq"), ("c.fq",)), tissue="liver", strandedness="reverse"),
        Sample("y", accessions=("ERR000001", "SRR000002"), strandedness="auto"),
        Sample("GSM12", accessions=("GSM12",)),
        Sample("001", quant="https://example.org/quant.sf"),
    ]
    save_samples(read_sheet(path), "saved.json")
    assert load_samples("saved.json") == read_sheet(path)


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        (["x||||"], "line 2: the row has no accession"),
        (["x|SRR000001|a.fq||"], "has accession and fastq_1"),
        (["x|||a.fq|"], "fastq_2 is given without"),
        (["||a.fq||"], "no name"),
        (["gene||a.fq||"], "column of the matrix"),
        (["x|SRR12|||"], "'SRR12' is not an accession"),
        (["x|SRR000001 PRJNA1|||"], "row of its own"),
        (["x||gone.fq||"], "no file gone.fq"),
        (["x||{d}.fq||"], "braces"),
        (["x||.||"], "not a file"),
        (["x||a.fq|a.fq|"], "already used on line 2"),
        (["x||a.fq||", "y||link.fq||"], "line 3: link.fq is already used on line 2"),
        (["x|SRR000001|||", "y|srr000001|||"], "already used"),
        (["liver||a.fq||", "LIVER||b.fq||"], "line 3: sample 'LIVER' looks like 'liver' on line 2"),
        (["\xe9 1||a.fq||", "e\u0301\xa01||b.fq||"], "looks like"),
        (["x||||a.fq", "x||||b.fq"], "cannot be pooled"),
        (["x||a.fq||", "x|SRR000001|||"], "one kind per sample"),
        ([], "no samples|no rows|empty"),
    ],
)
def test_sheet_errors_are_reported(write_sheet, rows, problem):
    with pytest.raises(InputError, match=problem):
        read_sheet(write_sheet("sample|accession|fastq_1|fastq_2|quant", *rows))


def test_check_lists_every_problem_and_the_programs(write_sheet):
    rows = ["x|SRR000001|liver|yes", "x|SRR000002|lung|", "y|nonsense||"]
    path = write_sheet("sample|accession|tissue|strandedness", *rows)
    samples, problems = inspect_sheet(path)
    assert [re.search(r"line (\d)", problem)[1] for problem in problems] == ["2", "3", "4"]
    assert needs_sra_tools(samples, ["ena", "sra"])
    assert not needs_sra_tools(samples, ["ena"])
    assert not needs_sra_tools(read_sheet(write_sheet("sample|fastq_1", "x|a.fq")), ["sra"])


@given(st.lists(st.text(min_size=1), unique=True))
def test_keys_are_safe_and_distinct(names):
    keys = [Sample(name).key for name in [*names, "a b", "a/b", "../" * 99]]
    assert all(re.fullmatch(KEY_PATTERN, key) for key in keys)
    assert len(set(keys)) == len({*names, "a b", "a/b", "../" * 99})
    assert Sample("liver_1.b-2").key == "liver_1.b-2"


@pytest.mark.parametrize(
    "header",
    [
        "Run|Experiment|Sample|SampleName|tissue",
        "run_accession|experiment_accession|accession|sample_accession|Tissue",
    ],
)
def test_archive_tables_give_one_sample_per_experiment(write_sheet, header):
    rows = [f"SRR00000{run}|SRX00000{x}|SRS000001|same|liver" for run, x in ["11", "21", "32"]]
    samples = read_sheet(write_sheet(header, *rows[:2], header, rows[2]))
    assert samples == [
        Sample("SRX000001", ("SRR000001", "SRR000002"), tissue="liver"),
        Sample("SRX000002", ("SRR000003",), tissue="liver"),
    ]


def test_file_columns_take_precedence_over_a_run_column(write_sheet):
    assert read_sheet(write_sheet("sample|run|fastq_1", "x|lane1|a.fq"))[0].fastqs == (("a.fq",),)
    assert read_sheet(write_sheet("sample|run|experiment", "x|SRR000001|pilot"))[0].name == "x"


def test_a_bare_list_of_accessions_loses_none(write_sheet):
    assert [s.name for s in read_sheet(write_sheet("SRR000001", "SRR000002"))] == [
        "SRR000001",
        "SRR000002",
    ]


@pytest.mark.parametrize("name", ["SraRunInfo.csv", "ena_filereport.tsv"])
def test_real_run_tables(data, name):
    path = data / "formats/runtables" / name
    lines = path.read_text().splitlines()[1:]
    expected = {re.search(r"[SE]RR\d+", x)[0]: re.search(r"[SE]RX\d+", x)[0] for x in lines if x}
    assert {run: s.name for s in read_sheet(path) for run in s.accessions} == expected


@pytest.mark.parametrize(
    "lines",
    [
        [
            "sample|fastq_1",
            "a|https://me:hunter2@x.test/a?token=1",
            "b|https://x.test/a?token=hunter2",
        ],
        ["sample|fastq_1", "a|sftp://me:hunter2@x.test/a"],
        ["sample|accession", "a|https://me:hunter2@x.test/a"],
        ["a|https://me:hunter2@x.test/a", "b|https://me:hunter2@x.test/b"],
    ],
    ids=["duplicate", "other scheme", "wrong column", "no header"],
)
def test_sheet_errors_hold_no_credentials(write_sheet, lines):
    with pytest.raises(InputError, match=r"(?i)://x\.test/a") as error:
        read_sheet(write_sheet(*lines))
    assert "hunter2" not in str(error.value).lower()
