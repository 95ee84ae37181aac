"""From accessions to runs, with the real pysradb against services on loopback."""

import json
import re
from itertools import pairwise

import pytest
from archives import EFETCH, ESEARCH, REPORT
from loopback import Reply, truncate_reply

from isowitness.cli import main
from isowitness.common.errors import InputError
from isowitness.common.tables import read_table
from isowitness.reads import ncbi
from isowitness.reads.archive import Archive
from isowitness.reads.run_table import build_run_table, expand_studies
from isowitness.reads.runs import Run, RunCriteria
from isowitness.reads.sheet import Sample, read_sheet
from isowitness.settings import ArchiveSettings


def resolve_run_numbers(archive, *accessions):
    found = archive.resolve_accessions(accessions)
    return {a: sorted(int(run.accession[3:]) for run in runs) for a, runs in found.items()}


def drop_first_element(tag):
    pattern = rf"<{tag}[ >].*?</{tag}>".encode()
    return lambda reply: Reply(re.sub(pattern, b"", reply.body, count=1, flags=re.DOTALL))


def test_a_record_is_read_in_full(archives, archive):
    archives.add_run(1, title="Liver & \n more", tissue="Fetal Liver")
    assert archive.resolve_accessions(["SRR000001"])["SRR000001"] == [
        Run(
            *("SRR000001", "SRX000001", "SRP000001", "Liver & more", "fetal liver"),
            *(10090, "Mus musculus", "RNA-Seq", "TRANSCRIPTOMIC", "cDNA", "ILLUMINA", "PAIRED"),
            read_lengths=[50, 50],
            reads=20,
            size=1000,
        )
    ]


def test_each_kind_of_accession_gives_its_own_runs_only(archives, archive):
    archives.add_run(1, geo_sample="GSM1")
    archives.add_run(2, experiment="SRX000001", geo_sample="GSM1")
    archives.add_run(3, geo_sample="GSM3")
    other = {"sample": "DRS000004", "biosample": "SAMD4", "study": "DRP000004", "project": "PRJDB4"}
    archives.add_run(4, run="DRR000004", abstract="Like SRP000001 GSM1 SRR000001", **other)
    archives.series["GSE7"] = ["GSM3", "GSM99"]
    expected = {"SRR000001": [1], "SRX000001": [1, 2], "GSM1": [1, 2], "GSE7": [3], "GSE8": []}
    expected |= {a: [1, 2, 3] for a in ["SRS000001", "SAMN00000001", "SRP000001", "PRJNA1"]}
    expected |= {a: [4] for a in ["DRR000004", *other.values()]} | {"SRR999999": []}
    assert resolve_run_numbers(archive, *expected) == expected


def test_ena_adds_what_ncbi_lacks(archives, archive):
    archives.add_run(1)
    archives.add_run(2, run="ERR000002", at_ncbi=False)
    assert resolve_run_numbers(archive, "PRJNA1", "ERR000002") == {
        "PRJNA1": [1, 2],
        "ERR000002": [2],
    }


@pytest.mark.parametrize("status", [200, 400])
def test_an_accession_that_ena_calls_malformed_stops_no_other(archives, archive, status):
    archives.add_run(1)
    response_body = (
        b"Accession(s) SAMN99 not valid for search requests on read_run data.\nSupported: ..."
    )
    archives.permanent_faults[REPORT] = Reply(response_body, status)
    assert resolve_run_numbers(archive, "SAMN99", "SRR000001") == {"SAMN99": [], "SRR000001": [1]}
    archives.permanent_faults[REPORT] = Reply(b"Invalid fieldName(s) supplied: tax_id", status)
    with pytest.raises(InputError, match="Could not look up"):
        archive.resolve_accessions(["SAMN99"])


def test_the_result_is_cached(archives, archive):
    archives.add_run(1)
    before = resolve_run_numbers(archive, "SRX000001")
    archives.add_run(2, experiment="SRX000001")
    archives.requests.clear()
    assert resolve_run_numbers(archive, "SRX000001") == before
    assert not archives.requests


def test_every_page_is_read_at_the_allowed_rate(archives, archive, monkeypatch):
    monkeypatch.delenv("NCBI_API_KEY")
    monkeypatch.setattr(ncbi, "IDS_PER_SEARCH", 3)
    monkeypatch.setattr(ncbi, "RECORDS_PER_FETCH", 2)
    for number in range(1, 6):
        archives.add_run(number)
    assert resolve_run_numbers(archive, "SRS000001") == {"SRS000001": [1, 2, 3, 4, 5]}
    times = [request.time for request in archives.list_requests("eutils")]
    assert len(times) == 5
    assert min(later - earlier for earlier, later in pairwise(times)) >= 1 / 3
    assert "api_key" not in archives.requests[0].fields


FAULTS = {
    "429": (ESEARCH, Reply(b'{"error":"API rate limit exceeded","api-key":"0123secret"}', 429)),
    "outage as 400": (EFETCH, Reply(b"<ERROR>proxy_stream(): 502 Server Error</ERROR>", 400)),
    "500": (EFETCH, Reply(status=500)),
    "error as 200": (ESEARCH, Reply(b'{"esearchresult":{"ERROR":"Search Backend failed"}}')),
    "empty page": (ESEARCH, Reply(b'{"esearchresult":{"count":"2","idlist":[]}}')),
    "html": (ESEARCH, Reply(b"<html>Down</html>")),
    "cut": (EFETCH, truncate_reply(300)),
    "cut quietly": (EFETCH, lambda reply: Reply(reply.body[:300])),
    "error document": (EFETCH, Reply(b"<eFetchResult><ERROR>Timeout</ERROR></eFetchResult>")),
    "ena 500": (REPORT, Reply(status=500)),
    "ena cut": (REPORT, truncate_reply(300)),
    "ena html": (REPORT, Reply(b"<html>\nDown\n</html>")),
}


@pytest.mark.parametrize(("path", "fault"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_retried_and_never_cached(archives, archive, caplog, path, fault):
    caplog.set_level("INFO")
    archives.add_run(1)
    archives.add_run(2)
    archives.faults[path] = [fault] * 4
    with pytest.raises(InputError, match="Could not look up") as error:
        archive.resolve_accessions(["SRP000001"])
    assert not archive.cache_directory.exists()
    assert resolve_run_numbers(archive, "SRP000001") == {"SRP000001": [1, 2]}
    assert archives.requests[0].fields["api_key"] == "0123secret"
    assert "0123secret" not in caplog.text + str(error.value)


@pytest.mark.parametrize("fault", [b"invalid", b"not wellformed"])
def test_a_wrong_key_is_named(archives, archive, fault):
    archives.permanent_faults[ESEARCH] = Reply(b'{"error":"API key %s"}' % fault, 400)
    with pytest.raises(InputError, match="NCBI_API_KEY"):
        archive.resolve_accessions(["SRR000001"])


def test_a_study_is_expanded_and_listed_rows_take_precedence(archives, archive):
    for number in (1, 2, 3):
        archives.add_run(number, tissue="missing" if number == 3 else "Liver")
    names = ["SRP000001", "PRJNA1", "PRJNA404"]
    studies = [Sample(name, (name,), strandedness="reverse") for name in names]
    mine = Sample("mine", ("SRR000002",))
    assert expand_studies([*studies, mine], archive) == [
        Sample("SRX000001", ("SRX000001",), tissue="liver", strandedness="reverse"),
        Sample("SRX000003", ("SRX000003",), strandedness="reverse"),
        studies[2],
        mine,
    ]


def test_the_run_table_gives_each_skipped_runs_reason(archives, archive):
    archives.add_run(1)
    archives.add_run(2, platform="ABI_SOLID")
    archives.add_run(3, cluster="dbgap")
    archives.add_run(4, lengths=(28, 91))
    archives.add_run(5, reads=None)
    archives.add_run(6, reads=19)
    samples = [Sample(f"s{n}", (f"SRR00000{n}",)) for n in range(1, 8)]
    table = build_run_table(samples, archive, RunCriteria(min_reads=20))
    starts = ["", "colo", "with", "not ", "", "too ", "not "]
    assert table["skipped"].str[:4].tolist() == starts
    with pytest.raises(InputError, match="SRR000001 belongs to samples s1 and again"):
        build_run_table([*samples, Sample("again", ("SRX000001",))], archive, RunCriteria())


def test_find_writes_a_sheet_that_the_workflow_reads(archives, tmp_path, capsys):
    archives.add_run(1, reads=6_000_000, files={})
    archives.add_run(2, reads=4_000_000, files={}, experiment="SRX000001")
    archives.add_run(3)
    archives.add_run(4, reads=10**7, files={}, source="TRANSCRIPTOMIC SINGLE CELL")
    archives.add_run(5, reads=10**7, files={}, organism="Homo sapiens")
    archives.add_run(6, reads=10**7, files={}, tissue="Brain")
    archives.add_run(7, reads=10**7, files={})
    sheet = tmp_path / "found.tsv"
    find = ["find", "--ncbi-url", f"{archives.url}/eutils", "--output", str(sheet), "--organism"]
    assert main([*find, "mouse", "--query", "liver OR brain", "--max-samples", "2"]) == 0
    assert read_sheet(sheet) == [
        Sample("SRX000001", ("SRR000001", "SRR000002"), tissue="liver"),
        Sample("SRX000006", ("SRR000006",), tissue="brain"),
    ]
    assert read_table(sheet)["download_gb"].tolist() == ["0.5", "0.5"]
    assert archives.requests[0].fields["term"] == (
        '(liver OR brain) AND "Mus musculus"[Organism] AND TRANSCRIPTOMIC[Source]'
        " AND RNA-Seq[Strategy]"
    )
    written = sheet.read_text()
    assert main([*find, "human"]) == 1
    assert main([*find, "Mus nullus", "--force"]) == 1
    assert re.search("exists.*\n.*no usable experiment", capsys.readouterr().err, re.DOTALL)
    assert sheet.read_text() == written


def list_cached_accessions(archive):
    return sorted(path.stem for path in archive.cache_directory.glob("*.json"))


def test_a_record_that_efetch_omits_comes_from_ena_or_is_named(archives, archive, caplog):
    archives.add_run(1)
    archives.add_run(2, is_fetchable=False)
    archives.add_run(3, is_fetchable=False, at_ena=False)
    accessions = ["SRR000001", "SRX000002", "SRR000003"]
    assert [*resolve_run_numbers(archive, *accessions).values()] == [[1], [2], []]
    assert "neither NCBI nor ENA sent runs for SRR000003" in caplog.text
    assert list_cached_accessions(archive) == ["SRR000001", "SRX000002"]
    assert {r.fields["accession"] for r in archives.list_requests(REPORT)} == {*accessions[1:]}
    assert resolve_run_numbers(archive, "SRR000003") == {"SRR000003": []}


@pytest.mark.parametrize("accession", ["SRS000001", "SRP000001", "GSE7"])
@pytest.mark.parametrize("at_ena", [True, False])
def test_a_partly_omitted_accession_is_cached_only_once_complete(
    archives, archive, caplog, accession, at_ena
):
    archives.add_run(1, geo_sample="GSM1", at_ena=at_ena)
    archives.add_run(2, geo_sample="GSM2", at_ena=at_ena, is_fetchable=False)
    archives.series["GSE7"] = ["GSM1", "GSM2"]
    assert resolve_run_numbers(archive, accession) == {accession: [1, 2] if at_ena else [1]}
    assert list_cached_accessions(archive) == [accession] * at_ena
    assert (f"{accession} may lack runs" in caplog.text) != at_ena


def test_a_study_that_both_archives_send_in_part_is_reported(archives, archive, caplog):
    archives.add_run(1)
    archives.add_run(2, is_fetchable=False, at_ena=False)
    assert resolve_run_numbers(archive, "SRP000001") == {"SRP000001": [1]}
    assert "SRP000001 may lack runs" in caplog.text
    assert not list_cached_accessions(archive)


@pytest.mark.parametrize("tag", ["EXPERIMENT_PACKAGE", "RUN"])
@pytest.mark.parametrize("fault_count", [1, 9])
def test_an_incomplete_reply_loses_no_run(archives, archive, tag, fault_count):
    archives.add_run(1)
    archives.add_run(2, experiment="SRX000001")
    archives.faults[EFETCH] = [drop_first_element(tag)] * fault_count
    assert resolve_run_numbers(archive, "SRX000001") == {"SRX000001": [1, 2]}
    assert bool(archives.list_requests(REPORT)) == (fault_count > 1)


NO_RECORD = b"""<eFetchResult>
<ERROR>ID list is empty! Possibly it has no correct IDs.</ERROR>
</eFetchResult>"""
ERROR_PACKAGE = b"<EXPERIMENT_PACKAGE><ERROR>Not public</ERROR></EXPERIMENT_PACKAGE>"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(NO_RECORD),
        Reply(NO_RECORD, 400),
        Reply(b"<EXPERIMENT_PACKAGE_SET>%s</EXPERIMENT_PACKAGE_SET>" % ERROR_PACKAGE),
    ],
)
def test_an_error_in_place_of_the_only_record_falls_back_to_ena(archives, archive, reply):
    archives.add_run(1)
    archives.permanent_faults[EFETCH] = reply
    assert resolve_run_numbers(archive, "SRR000001") == {"SRR000001": [1]}


def test_ncbi_records_are_kept_while_ena_is_down(archives, archive):
    archives.add_run(1, is_fetchable=False)
    archives.add_run(2)
    archives.permanent_faults[REPORT] = Reply(status=500)
    with pytest.raises(InputError, match="Could not look up accessions, from SRR000001 on"):
        archive.resolve_accessions(["SRR000001", "SRR000002"])
    assert list_cached_accessions(archive) == ["SRR000002"]


@pytest.mark.parametrize("reply", [Reply(), Reply(b"\n"), Reply(status=204)])
def test_an_empty_ena_reply_means_no_rows(archives, archive, reply):
    archives.add_run(1)
    archives.permanent_faults[REPORT] = reply
    assert resolve_run_numbers(archive, "SRP000001", "SRR000404") == {
        "SRP000001": [1],
        "SRR000404": [],
    }
    assert len(archives.list_requests(REPORT)) == 2


@pytest.mark.parametrize("email", [None, "me@example.org"])
def test_every_ncbi_request_has_the_configured_email(archives, tmp_path, email):
    archives.add_run(1, geo_sample="GSM1")
    archives.series["GSE7"] = ["GSM1"]
    Archive(ArchiveSettings(**archives.build_config(email=email)), tmp_path).resolve_accessions(
        ["GSE7"]
    )
    assert [request.fields.get("email") for request in archives.requests] == [email] * 4


@pytest.fixture
def run_find(archives, tmp_path, monkeypatch):
    """Run `isowitness find` in an empty directory, and return its sheet or None if it fails."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        status = main(
            ["find", "--ncbi-url", f"{archives.url}/eutils", "--min-reads", "1", *arguments]
        )
        assert (tmp_path / "samples.tsv").exists() == (status == 0)
        return None if status else read_table("samples.tsv")

    return run_command


def replace_search_result(**fields):
    def edit_reply(reply):
        document = json.loads(reply.body)
        document["esearchresult"] |= fields
        return Reply(json.dumps(document).encode())

    return edit_reply


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [
        ({"errorlist": {"phrasesnotfound": ["livr"], "fieldsnotfound": []}}, "the term livr"),
        ({"errorlist": {"phrasesnotfound": [], "fieldsnotfound": ["Tisue"]}}, "the field [Tisue]"),
        ({"warninglist": {"quotedphrasesnotfound": ['"Mus muscles"[Organism]']}}, "Mus muscles"),
    ],
)
def test_find_refuses_a_query_that_ncbi_altered(archives, run_find, capsys, feedback, expected):
    archives.add_run(1)
    archives.permanent_faults[ESEARCH] = replace_search_result(**feedback)
    assert run_find("--organism", "mouse") is None
    assert expected in capsys.readouterr().err


def test_find_reports_ignored_stop_words(archives, run_find, caplog):
    archives.add_run(1)
    archives.permanent_faults[ESEARCH] = replace_search_result(
        warninglist={"phrasesignored": ["of"]}
    )
    assert len(run_find("--organism", "mouse")) == 1
    assert "NCBI ignores the term of" in caplog.text


def test_find_lists_only_the_requested_organism(archives, run_find, capsys):
    organisms = [
        "Homo sapiens",
        "Mus musculus",
        "Mus musculus castaneus",
        "Mus musculus x Mus spretus",
    ]
    for number, organism in enumerate(organisms, 1):
        archives.add_run(number, organism=organism)
    archives.permanent_faults[ESEARCH] = replace_search_result(count="4", idlist=[*"1234"])
    assert run_find("--organism", "Mus muscul") is None
    assert "no experiment of Mus muscul, only of Homo sapiens" in capsys.readouterr().err
    assert run_find("--organism", "mus Musculus")["organism"].tolist() == organisms[1:3]


def test_find_sends_the_email_of_the_project(archives, run_find, tmp_path):
    archives.add_run(1)
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text("archive: {email: me@example.org}")
    run_find("--organism", "mouse")
    assert {request.fields["email"] for request in archives.requests} == {"me@example.org"}
