import gzip
import hashlib
import random
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Reply, Server, truncate_reply

from isowitness.common import download
from isowitness.common.download import HttpClient, PermanentTransferError, TransferError

BODY = random.Random(0).randbytes(5000)
MD5 = hashlib.md5(BODY).hexdigest()


@pytest.fixture
def server():
    with Server() as server:
        server.files["/f"] = BODY
        yield server


@pytest.fixture
def download_file(server, tmp_path):
    def download_and_read(md5="", **options):
        client = HttpClient(**{"attempts": 3, "first_wait": 0} | options)
        client.download(f"{server.url}/f", tmp_path / "f", md5)
        assert [path.name for path in tmp_path.iterdir()] == ["f"]
        return (tmp_path / "f").read_bytes()

    return download_and_read


@pytest.fixture
def delays(monkeypatch):
    delays = []
    clock = {"sleep": staticmethod(delays.append), "monotonic": time.monotonic}
    monkeypatch.setattr(download, "time", type("Clock", (), clock))
    return delays


def test_delays_double_and_follow_retry_after(server, download_file, delays):
    later = formatdate(time.time() + 100, usegmt=True)
    server.faults["/f"] = [
        Reply(status=500),
        Reply(status=503, headers={"Retry-After": "soon"}),
        Reply(status=429, headers={"Retry-After": "30"}),
        Reply(status=429, headers={"Retry-After": later}),
    ]
    assert download_file(attempts=5, first_wait=1) == BODY
    assert delays == [1, 2, 30, pytest.approx(100, abs=10)]


def test_a_retry_after_above_the_limit_fails_immediately(server, download_file, delays):
    server.permanent_faults["/f"] = Reply(status=429, headers={"Retry-After": "7200"})
    with pytest.raises(TransferError, match="429"):
        download_file()
    assert delays == []


def test_not_found_is_not_retried(server, download_file):
    server.files.clear()
    with pytest.raises(PermanentTransferError, match="404"):
        download_file()
    assert len(server.requests) == 1


def test_a_delayed_response_times_out(server, download_file):
    server.permanent_faults["/f"] = Reply(BODY, delay=2)
    with pytest.raises(TransferError, match="Timeout"):
        download_file(timeout=0.05)


@given(truncation_offsets=st.lists(st.integers(0, 1200), max_size=4), ranges=st.booleans())
def test_truncated_transfers_give_the_whole_file(tmp_path_factory, truncation_offsets, ranges):
    path = tmp_path_factory.mktemp("cuts") / "f"
    with Server() as server:
        server.files["/f"], server.ranges = BODY, ranges
        server.faults["/f"] = [truncate_reply(after) for after in truncation_offsets]
        HttpClient(first_wait=0).download(f"{server.url}/f", path)
    assert path.read_bytes() == BODY
    if ranges and sum(truncation_offsets):
        assert server.requests[-1].headers["Range"] == f"bytes={sum(truncation_offsets)}-"


@pytest.mark.parametrize("now", [BODY, BODY[::-1]], ids=["same", "replaced"])
def test_a_later_call_resumes_only_the_same_version(server, download_file, tmp_path, now):
    server.permanent_faults["/f"] = truncate_reply(1000)
    with pytest.raises(TransferError):
        download_file()
    assert not (tmp_path / "f").exists()
    server.permanent_faults.clear()
    server.files["/f"] = now
    assert download_file() == now
    assert server.requests[-1].headers["Range"] == "bytes=3000-"


def test_a_range_past_the_end_starts_over(server, download_file):
    server.faults["/f"] = [truncate_reply(1000), Reply(status=416)]
    assert download_file() == BODY


def test_truncated_transfers_with_progress_use_no_attempts(server, download_file):
    server.files["/f"] = large = BODY * 1000
    server.permanent_faults["/f"] = truncate_reply(1 << 20)
    assert download_file(attempts=2) == large


def test_gzip_is_kept_as_stored(server, download_file):
    compressed = gzip.compress(BODY)
    server.permanent_faults["/f"] = Reply(compressed, headers={"Content-Encoding": "gzip"})
    assert download_file() == compressed


@pytest.mark.parametrize(
    ("wrong", "message"),
    [(b"", "empty"), (b"\n<!DOCTYPE html><p>Down", "web page"), (BODY[::-1], "md5")],
    ids=["empty", "html", "md5"],
)
def test_wrong_content_is_fetched_once_more_and_never_kept(
    server, download_file, tmp_path, wrong, message
):
    server.faults["/f"] = [Reply(wrong)] * 3
    with pytest.raises(TransferError, match=message):
        download_file(MD5)
    assert not list(tmp_path.iterdir())
    assert download_file(MD5) == BODY


def test_messages_hold_no_password_or_token(server, tmp_path, caplog):
    caplog.set_level("INFO")
    server.faults["/f"] = [Reply(status=500), truncate_reply(0)]
    url = server.url.replace("//", "//me:secret@") + "/f?token=secret"
    with pytest.raises(TransferError) as error:
        HttpClient(2, first_wait=0).download(url, tmp_path / "f")
    assert "500" in caplog.text
    assert "secret" not in caplog.text + str(error.value)


@pytest.mark.parametrize(
    "url",
    ["http://me:sec/ret@{host}/f", "http://me:secret\u20ac@{host}/f"],
    ids=["slash", "not latin-1"],
)
def test_a_malformed_password_is_in_no_message(server, tmp_path, url):
    with pytest.raises(TransferError, match=r"127\.0\.0\.1") as error:
        HttpClient(1).download(url.format(host=server.url.removeprefix("http://")), tmp_path / "f")
    assert "sec" not in str(error.value)
