"""Tests with the real sra-tools. test_sra_tools.py runs them where loopback is the only network."""

import gzip
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from archives import RESOLVER, build_fastq
from loopback import Reply

from isowitness.common.errors import InputError
from isowitness.reads.library import Library

# sra-tools asks cloud metadata services where it runs, unless told that it is in no cloud.
OFFLINE = """\
/repository/remote/disabled = "true"
/libs/cloud/report_instance_identity = "false"
/libs/cloud/accept_aws_charges = "false"
/libs/cloud/accept_gcp_charges = "false"
/libs/cloud/provider = "n"
"""
BOTH_SOURCES = ["ena", "sra"]
FIRST_MATES, SECOND_MATES = build_fastq(20, 1), build_fastq(20, 2)


@pytest.fixture(autouse=True)
def offline(archives, tmp_path, monkeypatch):
    routes = Path("/proc/self/net/route").read_text().splitlines()[1:]
    assert not routes, "run these through test_sra_tools.py"
    resolver = f'/repository/remote/main/SDL.2/resolver-cgi = "{archives.url}{RESOLVER}"\n'
    (tmp_path / "offline.kfg").write_text(OFFLINE + resolver)
    monkeypatch.setenv("NCBI_SETTINGS", str(tmp_path / "offline.kfg"))
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def build_sra_file(offline, tmp_path_factory):
    def convert_to_sra(*read_contents):
        directory = tmp_path_factory.mktemp("sra")
        names = [f"{mate}.fastq" for mate in range(len(read_contents))]
        for name, content in zip(names, read_contents, strict=True):
            (directory / name).write_bytes(content)
        load = ["latf-load", "--quality", "PHRED_33", "-o", "run", *names]
        for command in (load, ["kar", "-c", "run.sra", "-d", "run"]):
            subprocess.run(command, cwd=directory, check=True, capture_output=True)
        return (directory / "run.sra").read_bytes()

    return convert_to_sra


def parse_bases(content):
    return content.splitlines()[1::4]


def read_bases(directory, names):
    return [parse_bases(gzip.decompress((directory / name).read_bytes())) for name in names]


def test_a_run_accession_goes_through_the_workflow(archives, build_sra_file, reads_project):
    archives.add_run(1, sra=build_sra_file(FIRST_MATES, SECOND_MATES))
    (reads_project.directory / "config/samples.tsv").write_text("sample\taccession\na\tSRR000001\n")
    reads_project.write_config(archive=archives.build_config(sources=["sra"]), qc={"min_reads": 20})
    reads_project.run_snakemake("used")
    used = reads_project.directory / "used/a"
    assert read_bases(used, Library.load(used).pairs[0]) == [
        parse_bases(FIRST_MATES),
        parse_bases(SECOND_MATES),
    ]
    assert not archives.list_requests("fastq")
    assert not [path for path in (reads_project.results / "reads").rglob("*") if path.is_file()]
    output = subprocess.check_output(["fasterq-dump", "--version"], text=True)
    version = re.search(r"\d+\.\d+\.\d+", output)[0]
    record = json.loads((reads_project.results / "run/run.json").read_text())
    assert record["programs"] == {"sra-tools": {version: 1}}


def test_ena_is_preferred(archives, build_sra_file, fetch_accessions):
    archives.add_run(1, sra=build_sra_file(FIRST_MATES, SECOND_MATES))
    assert fetch_accessions("SRR000001", sources=BOTH_SOURCES).reads == 20
    assert not archives.list_requests(RESOLVER)


@pytest.mark.parametrize(
    "files", [{}, {"": build_fastq(7)}, None], ids=["none", "short", "wrong md5"]
)
def test_ncbi_is_the_fallback_for_ena(archives, build_sra_file, fetch_accessions, tmp_path, files):
    archives.add_run(1, files, sra=build_sra_file(FIRST_MATES, SECOND_MATES))
    archives.permanent_faults["/vol1/fastq/SRR000001/SRR000001_2.fastq.gz"] = Reply(b"other")
    library = fetch_accessions("SRR000001", sources=BOTH_SOURCES)
    assert read_bases(tmp_path / "reads", library.pairs[0]) == [
        parse_bases(FIRST_MATES),
        parse_bases(SECOND_MATES),
    ]


def test_a_run_labelled_paired_can_be_single_and_come_as_sra_lite(
    archives, build_sra_file, fetch_accessions, tmp_path
):
    archives.add_run(1, sra=build_sra_file(FIRST_MATES), layout="PAIRED", lite=True)
    library = fetch_accessions("SRR000001", sources=["sra"])
    assert (library.pairs, read_bases(tmp_path / "reads", library.singles)) == (
        [],
        [parse_bases(FIRST_MATES)],
    )


def test_reads_without_a_mate_are_kept(archives, build_sra_file, fetch_accessions, tmp_path):
    archives.add_run(1, sra=build_sra_file(FIRST_MATES, build_fastq(17, 2)))
    library = fetch_accessions("SRR000001", sources=["sra"])
    assert (library.reads, len(library.pairs)) == (20, 1)
    assert read_bases(tmp_path / "reads", library.singles) == [parse_bases(FIRST_MATES)[17:]]


def test_a_run_over_20_gb_is_not_skipped(archives, build_sra_file, fetch_accessions, tmp_path):
    """The resolver only claims that size, so it is enough that prefetch starts the download."""
    archives.add_run(1, sra=build_sra_file(FIRST_MATES), sra_size=30 * 10**9)
    subprocess.run(["prefetch", "SRR000001"], cwd=tmp_path, capture_output=True)
    if any(request.method == "GET" for request in archives.list_requests("/sra/")):
        pytest.skip("this prefetch has no size limit by default")
    try:
        fetch_accessions("SRR000001", sources=["sra"])
    except InputError as error:
        assert "larger than" not in str(error)
    assert any(request.method == "GET" for request in archives.list_requests("/sra/"))


def test_a_killed_jobs_lock_does_not_block(archives, build_sra_file, fetch_accessions, tmp_path):
    archives.add_run(1, sra=build_sra_file(FIRST_MATES))
    lock = tmp_path / "work/SRR000001/sra/SRR000001/SRR000001.sra.lock"
    lock.parent.mkdir(parents=True)
    lock.touch()
    assert fetch_accessions("SRR000001", sources=["sra"]).reads == 20


def test_the_download_is_kept_when_fasterq_dump_is_killed(
    archives, build_sra_file, fetch_accessions, tmp_path
):
    """A limit on file size has the system kill the real program, as lack of memory would."""
    archives.add_run(1, sra=build_sra_file(FIRST_MATES))
    wrapper = tmp_path / "fasterq-dump"
    wrapper.write_text(f'#!/bin/bash\nulimit -c 0 -f 1\nexec {shutil.which(wrapper.name)} "$@"\n')
    wrapper.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        with pytest.raises(InputError, match="disk space or memory"):
            fetch_accessions("SRR000001", sources=["sra"])
    archives.requests.clear()
    assert fetch_accessions("SRR000001", sources=["sra"]).reads == 20
    assert not [request for request in archives.list_requests("/sra/") if request.method == "GET"]


@pytest.mark.parametrize(("status", "reason"), [(404, "withdrawn"), (403, "controlled access")])
def test_a_withdrawn_run_is_excluded(archives, fetch_accessions, status, reason):
    archives.add_run(1, files={}, sra_status=status)
    assert reason in fetch_accessions("SRR000001", sources=BOTH_SOURCES).excluded


def test_the_other_runs_of_a_sample_are_fetched(archives, fetch_accessions):
    archives.add_run(1, files={})
    archives.add_run(2)
    library = fetch_accessions("SRS000001", sources=BOTH_SOURCES)
    assert (library.reads, library.excluded) == (20, "")


def test_a_run_that_ena_lists_is_not_taken_for_withdrawn(archives, fetch_accessions):
    archives.add_run(1)
    archives.permanent_faults["/vol1/fastq/SRR000001/SRR000001_1.fastq.gz"] = Reply(status=503)
    with pytest.raises(InputError, match="503"):
        fetch_accessions("SRR000001", sources=BOTH_SOURCES)


def test_one_denial_is_retried(archives, build_sra_file, fetch_accessions):
    archives.add_run(1, sra=build_sra_file(FIRST_MATES))
    denial = b'{"version":"2","result":[{"bundle":"SRR000001","status":404,"msg":"No data"}]}'
    archives.faults[RESOLVER] = [Reply(denial)]
    assert fetch_accessions("SRR000001", sources=["sra"]).reads == 20


@pytest.mark.parametrize("fault", ["resolver", "short", "corrupt"])
def test_a_transient_fault_excludes_nothing(archives, build_sra_file, fetch_accessions, fault):
    whole = build_sra_file(FIRST_MATES, SECOND_MATES)
    wrong = {"resolver": whole, "short": build_sra_file(build_fastq(19)), "corrupt": whole[:3000]}[
        fault
    ]
    archived_run = archives.add_run(1, files={}, sra=wrong)
    if fault == "resolver":
        archives.permanent_faults[RESOLVER] = Reply(b"down", 500)
    with pytest.raises(InputError, match="Could not fetch SRR000001"):
        fetch_accessions("SRR000001", sources=BOTH_SOURCES, attempts=2)
    archives.permanent_faults.clear()
    archived_run.sra = archives.files["/sra/SRR000001"] = whole
    assert fetch_accessions("SRR000001", sources=BOTH_SOURCES).reads == 20


@pytest.mark.skipif("ISOWITNESS_DATA" not in os.environ, reason="needs real data")
@pytest.mark.parametrize(("run", "reads", "pairs"), [("ERR3487613", 10, 1), ("SRR139146", 3896, 0)])
def test_runs_as_ncbi_stores_them(archives, data, fetch_accessions, run, reads, pairs):
    content = (data / f"formats/sra/{run}.sra").read_bytes()
    archives.add_run(1, files={}, run=run, reads=reads, sra=content)
    library = fetch_accessions(run, sources=BOTH_SOURCES)
    assert (library.reads, len(library.pairs), len(library.singles)) == (reads, pairs, 1 - pairs)
