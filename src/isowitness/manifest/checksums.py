"""SHA-256 checksums of files and directories, cached by file status."""

import hashlib
import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from isowitness.common.files import write_atomically

log = logging.getLogger(__name__)

# On a file system with coarse timestamps, a write within this interval may leave the status as it
# is. A file that changed so recently is hashed again next time, unless that is slow.
TIMESTAMP_RESOLUTION_NS = 2 * 10**9
SLOW_HASH_BYTES = 100 * 10**6
# Hashing this much takes seconds, so the pause needs a message.
ANNOUNCED_HASH_BYTES = 2 * 10**9

type FileStatus = list[int]


def get_file_status(path: str) -> FileStatus:
    """Size first. Unlike the modification time, the change time cannot be set back."""
    status = os.stat(path)  # noqa: PTH116 (pathlib doubles the cost, for thousands of calls)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def list_directory_files(directory: str) -> list[str]:
    """Return the sorted relative paths of the files at any depth, without hidden entries."""
    names = []
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                names += [f"{entry.name}/{name}" for name in list_directory_files(entry.path)]
            else:
                names.append(entry.name)
    return sorted(names)


class ChecksumCache:
    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)
        self._entries: dict[str, dict[str, Any]] = {}
        self._is_modified = False
        with suppress(OSError, ValueError, TypeError):  # an unreadable cache is an empty one
            self._entries = dict(json.loads(self._path.read_bytes()))

    def compute_checksum(self, path: str) -> str:
        """Return the SHA-256 of a file, or of the names and contents of a directory's files."""
        if not os.path.isdir(path):  # noqa: PTH112
            return self._compute_file_checksum(path)
        names = list_directory_files(path)
        members = [(name, self._compute_file_checksum(f"{path}/{name}")) for name in names]
        return hashlib.sha256(json.dumps(members).encode()).hexdigest()

    def add_checksum(self, path: str, status: FileStatus, checksum: str) -> None:
        self._entries[path] = {"status": status, "sha256": checksum}
        self._is_modified = True

    def save(self) -> None:
        if self._is_modified:
            # A read-only project can still be planned.
            with suppress(OSError), write_atomically(self._path, sole_writer=False) as partial:
                partial.write_text(json.dumps(self._entries))
            self._is_modified = False

    def _compute_file_checksum(self, path: str) -> str:
        status = get_file_status(path)
        size, _, change_time_ns, _ = status
        if (entry := self._entries.get(path, {})).get("status") == status:
            return str(entry["sha256"])
        if size > ANNOUNCED_HASH_BYTES:
            log.warning("Computing the checksum of %s (%.1f GB).", path, size / 10**9)
        is_settled = time.time_ns() - change_time_ns > TIMESTAMP_RESOLUTION_NS
        with Path(path).open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        if is_settled or size > SLOW_HASH_BYTES:
            self.add_checksum(path, status, checksum)
        return checksum
