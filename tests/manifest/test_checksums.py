import hashlib
import os

import pytest

from isowitness.manifest import checksums
from isowitness.manifest.checksums import ChecksumCache


@pytest.fixture
def hashed_paths(monkeypatch):
    """The files that were read for hashing. New files are cached too."""
    paths = []
    file_digest = hashlib.file_digest
    monkeypatch.setattr(checksums, "TIMESTAMP_RESOLUTION_NS", -(10**9))
    monkeypatch.setattr(
        hashlib,
        "file_digest",
        lambda file, name: paths.append(file.name) or file_digest(file, name),
    )
    return paths


def compute_and_save(path):
    cache = ChecksumCache(path.with_name("cache.json"))
    checksum = cache.compute_checksum(str(path))
    cache.save()
    return checksum


def test_an_unchanged_file_is_read_once(tmp_path, hashed_paths):
    path = tmp_path / "genome"
    path.write_bytes(b"ACGT")
    assert compute_and_save(path) == compute_and_save(path) == hashlib.sha256(b"ACGT").hexdigest()
    assert hashed_paths == [str(path)]


def test_a_repointed_link_is_hashed_again_despite_equal_size_and_date(tmp_path, hashed_paths):
    link = tmp_path / "link"
    for name in ("A", "C"):
        (tmp_path / name).write_text(name)
        os.utime(tmp_path / name, (1e9, 1e9))
    for name in ("A", "C"):
        link.unlink(missing_ok=True)
        link.symlink_to(name)
        assert compute_and_save(link) == hashlib.sha256(name.encode()).hexdigest()


def test_a_file_that_was_just_written_is_not_cached(tmp_path, hashed_paths, monkeypatch):
    monkeypatch.setattr(checksums, "TIMESTAMP_RESOLUTION_NS", 3600 * 10**9)
    path = tmp_path / "genome"
    path.write_text("A")
    compute_and_save(path)
    compute_and_save(path)
    assert len(hashed_paths) == 2


def test_a_directory_checksum_covers_names_and_contents_but_no_hidden_file(tmp_path):
    directory = tmp_path / "index"
    (directory / "nested").mkdir(parents=True)
    (directory / "nested/a").write_text("1")
    original = compute_and_save(directory)
    (directory / ".snakemake_timestamp").touch()
    assert compute_and_save(directory) == original
    (directory / "nested/a").write_text("2")
    edited = compute_and_save(directory)
    (directory / "nested/a").rename(directory / "nested/b")
    assert len({original, edited, compute_and_save(directory)}) == 3
