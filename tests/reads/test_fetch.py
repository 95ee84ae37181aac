"""Reads from local files, URLs and ENA."""

import bz2
import errno
import gzip
from compression import zstd

import pytest
from archives import REPORT, build_fastq
from loopback import Reply, truncate_reply

from isowitness.common.download import HttpClient
from isowitness.common.errors import InputError
from isowitness.reads import fastq as fastq_module
from isowitness.reads.fetch import fetch_files
from isowitness.reads.library import Library

FIRST_MATES, SECOND_MATES, ORPHANS = (
    build_fastq(17, 1),
    build_fastq(17, 2),
    build_fastq(3, name="orphan"),
)
FIRST_FILE = "/vol1/fastq/SRR000001/SRR000001_1.fastq.gz"


@pytest.fixture
def read_contents(tmp_path):
    def read_file(name):
        raw = (tmp_path / "reads" / name).read_bytes()
        return gzip.decompress(raw) if name.endswith(".fastq.gz") else raw

    return lambda library: (
        [tuple(map(read_file, pair)) for pair in library.pairs],
        list(map(read_file, library.singles)),
    )


@pytest.fixture
def fetch_listed_files(tmp_path):
    def fetch_sample(*runs):
        fastqs = [[f if "://" in f else str(tmp_path / f) for f in run] for run in runs]
        fetch_files(fastqs, tmp_path / "reads", tmp_path / "work", HttpClient(2, first_wait=0))
        return Library.load(tmp_path / "reads")

    return fetch_sample


def test_given_files_are_named_by_content_and_unchanged(
    tmp_path, archives, fetch_listed_files, read_contents
):
    files = {
        "a.fq": gzip.compress(FIRST_MATES),
        "b.gz": SECOND_MATES,
        "c.bz2": bz2.compress(ORPHANS),
        "empty": b"",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    archives.files["/d"] = FIRST_MATES
    library = fetch_listed_files(["a.fq", "b.gz"], ["c.bz2"], ["empty"], [f"{archives.url}/d"])
    assert read_contents(library) == ([(FIRST_MATES, SECOND_MATES)], [ORPHANS, FIRST_MATES])
    assert library.reads == 17 + 3 + 17
    assert library.reads_by_file == {"1_1.fastq.gz": 17, "2_1.fastq.gz": 3, "4_1.fastq": 17}
    assert all((tmp_path / "reads" / name).is_symlink() for name in library.pairs[0])
    assert {name: (tmp_path / name).read_bytes() for name in files} == files
    assert not (tmp_path / "work").exists()


@pytest.mark.parametrize("name", ["a.fq.zst", "a.fq.gz", "a.fq"])
def test_zstandard_becomes_gzip_for_the_aligners(tmp_path, fetch_listed_files, read_contents, name):
    skippable_frame = b"\x50\x2a\x4d\x18" + bytes(4)
    (tmp_path / name).write_bytes(zstd.compress(FIRST_MATES[:99]) + zstd.compress(FIRST_MATES[99:]))
    (tmp_path / "b.zst").write_bytes(skippable_frame + zstd.compress(SECOND_MATES))
    library = fetch_listed_files([name, "b.zst"])
    assert library.pairs == [("1_1.fastq.gz", "1_2.fastq.gz")]
    assert read_contents(library) == ([(FIRST_MATES, SECOND_MATES)], [])


def test_a_sample_without_reads_is_excluded(tmp_path, fetch_listed_files):
    (tmp_path / "a").write_bytes(gzip.compress(b""))
    assert fetch_listed_files(["a"]) == Library(excluded="no reads")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(SECOND_MATES)[:-30], "b is not a whole FASTQ"),
        (gzip.compress(SECOND_MATES)[:40] + bytes(300), "b is not a whole FASTQ"),
        (zstd.compress(SECOND_MATES)[:-30], "b is not a whole FASTQ"),
        (zstd.compress(SECOND_MATES)[:9] + bytes(300), "b is not a whole FASTQ"),
        (SECOND_MATES[:-20], "b is not a whole FASTQ"),
        (b">fasta\nACGT\n", "b is not a whole FASTQ"),
        (build_fastq(16, 2), "a has 17 reads but its mate .*b has 16"),
    ],
    ids=[
        "truncated gzip",
        "corrupt gzip",
        "truncated zstd",
        "corrupt zstd",
        "truncated text",
        "fasta",
        "unequal",
    ],
)
def test_a_broken_local_file_stops_the_job(tmp_path, fetch_listed_files, content, message):
    (tmp_path / "a").write_bytes(FIRST_MATES)
    (tmp_path / "b").write_bytes(content)
    with pytest.raises(InputError, match=message):
        fetch_listed_files(["a", "b"])
    assert (tmp_path / "b").read_bytes() == content
    assert not (tmp_path / "reads").exists()


@pytest.mark.parametrize(
    ("files", "pairs", "singles"),
    [
        ({"": FIRST_MATES}, [], [FIRST_MATES]),
        ({"_1": FIRST_MATES}, [], [FIRST_MATES]),
        ({"_2": SECOND_MATES, "_1": FIRST_MATES}, [(FIRST_MATES, SECOND_MATES)], []),
        ({"_1": FIRST_MATES, "_3": SECOND_MATES}, [(FIRST_MATES, SECOND_MATES)], []),
        (
            {"_1": FIRST_MATES, "_2": build_fastq(17, length=8), "_3": SECOND_MATES},
            [(FIRST_MATES, SECOND_MATES)],
            [],
        ),
        (
            {"": ORPHANS, "_1": FIRST_MATES, "_2": SECOND_MATES},
            [(FIRST_MATES, SECOND_MATES)],
            [ORPHANS],
        ),
        ({"": b"", "_1": FIRST_MATES, "_2": SECOND_MATES}, [(FIRST_MATES, SECOND_MATES)], []),
    ],
    ids=["plain", "_1", "reversed", "_1 _3", "index read", "orphans", "no orphans"],
)
def test_files_decide_the_layout(archives, fetch_accessions, read_contents, files, pairs, singles):
    reads = 20 if ORPHANS in singles else 17
    archives.add_run(1, files, reads=reads, layout="PAIRED")
    library = fetch_accessions("SRR000001")
    assert read_contents(library) == (pairs, singles)
    assert library.reads == reads


def test_runs_of_mixed_layouts_are_pooled(archives, fetch_accessions, read_contents):
    archives.add_run(1, {"_1": FIRST_MATES, "_2": SECOND_MATES}, reads=17)
    archives.add_run(2, {"": ORPHANS}, reads=3, layout="SINGLE")
    archives.add_run(3, strategy="ChIP-Seq")
    library = fetch_accessions("SRS000001", "SRR000002", min_reads=20)
    assert read_contents(library) == ([(FIRST_MATES, SECOND_MATES)], [ORPHANS])
    assert not archives.list_requests("SRR000003")


def test_enas_count_of_mates_is_understood(archives, fetch_accessions):
    archives.add_run(1, at_ncbi=False, ena_reads=40)
    assert fetch_accessions("SRR000001").reads == 20


@pytest.mark.parametrize(("run", "reason"), [("SRR000001", "too few"), ("SRR000404", "not in the")])
def test_what_cannot_pass_is_not_downloaded(archives, fetch_accessions, tmp_path, run, reason):
    archives.add_run(1)
    assert reason in fetch_accessions(run, min_reads=21).excluded
    assert not archives.list_requests("fastq")
    assert [file.name for file in (tmp_path / "reads").iterdir()] == ["library.json"]


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        (FIRST_FILE, Reply(status=429, headers={"Retry-After": "0"})),
        (FIRST_FILE, Reply(status=404)),
        (FIRST_FILE, Reply(b"<html>Moved</html>")),
        (FIRST_FILE, Reply(b"")),
        (FIRST_FILE, Reply(gzip.compress(FIRST_MATES))),
        (FIRST_FILE, truncate_reply(50)),
        (REPORT, Reply(status=500)),
        (REPORT, Reply(status=204)),
    ],
    ids=["429", "404", "html", "empty", "md5", "cut", "report 500", "no report"],
)
def test_a_transient_fault_excludes_nothing_and_loses_nothing(
    archives, fetch_accessions, read_contents, tmp_path, path, fault
):
    archives.add_run(0)
    archives.add_run(1)
    archives.faults[REPORT] = [lambda reply: reply]
    archives.permanent_faults[path] = fault
    with pytest.raises(InputError, match="Could not fetch SRR000001"):
        fetch_accessions("SRS000001")
    assert not (tmp_path / "reads").exists()
    archives.permanent_faults.clear()
    assert read_contents(fetch_accessions("SRS000001")) == (
        [(build_fastq(20, 1), build_fastq(20, 2))] * 2,
        [],
    )
    assert len(archives.list_requests("SRR000000_1")) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"_1": FIRST_MATES, "_2": SECOND_MATES},
        {"_1": build_fastq(20), "_2": SECOND_MATES},
        {"": build_fastq(40)},
        {"": b""},
        {"": b"@a"},
    ],
    ids=["too few", "unequal", "interleaved", "empty", "not fastq"],
)
def test_invalid_reads_fail_despite_a_matching_checksum(archives, fetch_accessions, files):
    archives.add_run(1, files, reads=20)
    with pytest.raises(InputError, match=r"Could not fetch.*Adding sra"):
        fetch_accessions("SRR000001")


def test_a_disk_error_excludes_no_sample(archives, fetch_accessions, monkeypatch, tmp_path):
    def raise_io_error(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    archives.add_run(1)
    monkeypatch.setattr(fastq_module, "xopen", raise_io_error)
    with pytest.raises(OSError, match="Input/output"):
        fetch_accessions("SRR000001")
    monkeypatch.undo()
    assert fetch_accessions("SRR000001").reads == 20
    assert len(archives.list_requests(FIRST_FILE)) == 1
