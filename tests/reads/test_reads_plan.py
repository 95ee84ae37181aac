"""The functions that the rule files of reads, quantify and expression call."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import digest_location
from isowitness.plan import expression, quantify, reads
from isowitness.project.config import load_settings
from isowitness.reads.credentials import URL_VARIABLE, restore_config_url, restore_sheet_locations
from isowitness.reads.sheet import Sample, save_samples

HEADER = "sample|accession|fastq_1|fastq_2|quant|strandedness"
SAMPLE_A = SimpleNamespace(sample="a")


@pytest.fixture
def create_settings(tmp_path, monkeypatch):
    """Each call writes a new sheet, since a sheet is read once per process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(URL_VARIABLE, "{}")
    for name in ("1.fq", "2.fq"):
        (tmp_path / name).touch()

    def write_sheet(*rows, **config):
        path = tmp_path / f"sheet{len([*tmp_path.glob('sheet*')])}.tsv"
        path.write_text("\n".join([HEADER, *rows]).replace("|", "\t"))
        return load_settings({"samples": path.name} | config)

    return write_sheet


def test_sources_ignore_credentials_row_order_and_a_leading_dot(create_settings):
    def identify_sources(*rows):
        return reads.identify_read_sources(create_settings(*rows), SAMPLE_A)

    rows = ["a||2.fq|||", "a||1.fq|||", "a||https://z:old@a.test/r?id=1&token=old|||"]
    expected = identify_sources(*rows, "a||https://b.test/r|||")
    rows = ["a||https://b.test/r|||", "a||1.fq|||", "a||./2.fq|||"]
    assert identify_sources(*rows, "a||https://a:new@a.test/r?id=1&token=new|||") == expected
    assert identify_sources(*rows, "a||https://a.test/r?id=2|||") != expected
    assert "old" not in expected
    assert identify_sources("a||1.fq|||") == identify_sources(f"a||{Path.cwd()}/2.fq|||")


def test_a_job_restores_each_url_from_its_identifier(create_settings):
    genome, quant = "https://me:hunter2@a.test/genome.fa", "https://a.test/quant.sf?sig=hunter2"
    settings = create_settings(f"a||||{quant}|", reference={"genome": genome})
    reads.export_config_urls(settings)
    identifiers = {}
    for url in (genome, quant):
        wildcards = SimpleNamespace(digest=digest_location(url))
        identifiers[url] = reads.identify_download(settings, wildcards)
        command = str(reads.format_download_command(settings, wildcards))
        assert "hunter2" not in command + identifiers[url]
        assert ("--sheet" in command) == (url == quant)
    assert restore_config_url(identifiers[genome]) == genome
    sheet = Path(settings.samples)
    assert restore_sheet_locations([identifiers[quant]], sheet) == {identifiers[quant]: quant}
    with pytest.raises(InputError, match="no longer lists"):
        restore_sheet_locations(["https://a.test/other"], sheet)


def test_a_study_is_read_from_the_checkpoint_and_urls_from_the_sheet(create_settings):
    url = "https://me:hunter2@a.test/r.fq"
    settings = create_settings(f"a||{url}|||", "|SRP000001||||")
    samples = [Sample("a", fastqs=((url,),)), Sample("SRX000001", ("SRX000001",))]
    save_samples(samples, "expanded.json")
    reads.register_checkpoint(settings, lambda: "expanded.json")
    assert json.loads(Path("expanded.json").read_text())[0]["fastqs"] == [["https://a.test/r.fq"]]
    assert [*reads.get_samples(settings).values()] == samples
    assert [*reads.read_listed_samples(settings)] == ["a", "SRP000001"]
    assert reads.list_run_table(settings) == [layout.RUN_TABLE]


@pytest.mark.parametrize(
    ("column", "library", "expected"),
    [
        ("", {}, "auto"),
        ("", {"strandedness": "reverse"}, "reverse"),
        ("forward", {"strandedness": "reverse"}, "forward"),
        ("auto", {"strandedness": "reverse"}, "auto"),
    ],
)
def test_the_sheet_overrides_the_strandedness(create_settings, column, library, expected):
    settings = create_settings(f"a||1.fq|||{column}", library=library)
    assert quantify.get_requested_strandedness(settings, SAMPLE_A) == expected


def test_only_single_reads_depend_on_the_fragment_length(create_settings):
    rows = ["a||1.fq|2.fq||", "a||1.fq|||", "a|SRR000001||||"]
    lengths = [quantify.get_fragment_lengths(create_settings(row), SAMPLE_A) for row in rows]
    assert lengths == [[0, 0], [200, 80], [200, 80]]


def test_a_matrix_reads_no_sheet_and_no_read_threshold(create_settings):
    matrix = {"matrix": "1.fq", "scale": "linear", "isoform_genes": "2.fq"}
    settings = create_settings("invalid|||||", expression=matrix)
    assert expression.get_matrix_inputs(settings) == {"matrix": "1.fq", "isoform_genes": "2.fq"}
    assert expression.get_read_thresholds(settings) == {"min_reads": 0, "min_mapped_fraction": 0}
    assert reads.list_run_table(settings) == []
