"""Opening a user's file, and quoting from it in messages."""

import zlib
from collections.abc import Iterable, Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from isal.igzip_lib import IsalError
from xopen import xopen

from isowitness.common.errors import InputError


@contextmanager
def open_text(path: str | Path, errors: str = "strict") -> Iterator[IO[str]]:
    """Open a UTF-8 file, plain, gzip or Zstandard. A read error becomes an `InputError`."""
    with (
        _translate_read_errors(path),
        xopen(path, "rt", encoding="utf-8-sig", errors=errors, threads=0) as lines,
    ):
        yield lines


@contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    with _translate_read_errors(path), xopen(path, "rb", threads=0) as stream:
        yield stream


def read_first_bytes(path: str | Path, count: int) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(count)


@contextmanager
def _translate_read_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(
            f'{path} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8" or .xlsx).'
        ) from error
    except (OSError, EOFError, zlib.error, IsalError, ZstdError) as error:  # type: ignore[misc]
        raise InputError(f"{path} cannot be read: {error}. Check that it is complete.") from error


def format_examples(values: Iterable[object], count: int = 3) -> str:
    """The first few values, quoted, for a message."""
    quoted = [repr(str(value)[:60]) for value in islice(values, count + 1)]
    return ", ".join(quoted[:count] + ["..."] * (len(quoted) > count))
