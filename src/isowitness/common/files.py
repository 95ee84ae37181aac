"""Atomic writes, and hashes that name files."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# Lazy, because that module imports `compute_digest` from this one.
lazy from isowitness.common.urls import identify_url


@contextmanager
def write_atomically(path: str | Path, sole_writer: bool = True) -> Iterator[Path]:
    """Yield a temporary path for a file or directory, which becomes `path` only on success.

    A `sole_writer` first removes what killed attempts at the same `path` left behind.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".partial-{compute_digest(path.name)}-"
    if sole_writer:
        for stale_directory in path.parent.glob(f"{prefix}*"):
            shutil.rmtree(stale_directory, ignore_errors=True)
    with TemporaryDirectory(dir=path.parent, prefix=prefix) as temporary_directory:
        partial = Path(temporary_directory, path.name)
        yield partial
        partial.replace(path)


def write_json(value: object, path: str | Path) -> None:
    # Two jobs may look up the same accession at once, and each then saves the reply.
    with write_atomically(path, sole_writer=False) as partial:
        partial.write_text(json.dumps(value, indent=2) + "\n")


def link_files(directories: Iterable[str | Path], pattern: str, target: str | Path) -> None:
    """Make one directory that holds the matching files of several."""
    with write_atomically(target) as partial:
        partial.mkdir()
        for path in (path for directory in directories for path in Path(directory).glob(pattern)):
            try:
                (partial / path.name).hardlink_to(path)
            except OSError:  # several cluster file systems have no links between directories
                shutil.copyfile(path, partial / path.name)


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://", "ftp://"))


def digest_location(location: str | None) -> str:
    """Return a short name for a path or URL, the same for `./x` and `x` and for any token."""
    if location:
        location = identify_url(location) if is_url(location) else str(Path(location))
    return compute_digest(location)


def compute_checksum(path: Path) -> dict[str, int | str]:
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return {"bytes": path.stat().st_size, "sha256": sha256}


def compute_digest(*values: object) -> str:
    """A short stable name for JSON-like values, safe to use in a path."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:10]
