"""The largest table that is read, checked in one quick pass before any of it is held in memory."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from isowitness.common.errors import InputError
from isowitness.common.text import open_bytes

MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_LINES = 20_000_000
MAX_LINE_BYTES = 1_000_000
# Tables shrink to a third, and annotations to a thirtieth. A small file may shrink to anything.
MAX_EXPANSION = 200
EXPANSION_EXEMPT_BYTES = 50_000_000
_CHUNK_BYTES = 1 << 16
_TRANSPOSITION_HINT = (
    "If it is a transposed matrix, give one row per isoform and one column per sample."
)


def count_lines(path: str | Path) -> int:
    """How many line ends a text file has. Refuses one with too many, or with too long a line."""
    lines = line_bytes = 0
    for chunk in _iter_chunks(path):
        terminator = b"\n" if b"\n" in chunk else b"\r"
        first_index = chunk.find(terminator)
        line_bytes += len(chunk) if first_index < 0 else first_index
        if line_bytes > MAX_LINE_BYTES:
            raise InputError(
                f"{path}, line {lines + 1} is longer than {MAX_LINE_BYTES:,} bytes. Check that "
                f"it is the right file, with its line ends. {_TRANSPOSITION_HINT}"
            )
        if first_index >= 0:
            lines += chunk.count(terminator)
            line_bytes = len(chunk) - 1 - chunk.rfind(terminator)
        check_line_count(lines, path)
    return lines


def read_binary_table(path: str | Path) -> bytes:
    """The bytes of a workbook or Parquet file, unless they would unpack to far too much."""
    content = b"".join(_iter_chunks(path))
    with suppress(BadZipFile), ZipFile(BytesIO(content)) as workbook:
        _check_expansion(sum(part.file_size for part in workbook.infolist()), len(content), path)
    return content


def check_line_count(lines: int, path: str | Path) -> None:
    if lines > MAX_LINES:
        raise InputError(
            f"{path} has more than {MAX_LINES:,} lines. Check that it is the right file, and give "
            "only one organism's rows."
        )


def check_shape(width: int, height: int, path: str | Path) -> None:
    check_line_count(height, path)
    if width > MAX_COLUMNS:
        raise InputError(
            f"{path} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. {_TRANSPOSITION_HINT}"
        )
    if width * height > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells. Use fewer rows or columns.")


def _iter_chunks(path: str | Path) -> Iterator[bytes]:
    with open_bytes(path) as stream:
        decompressed_bytes, compressed_bytes = 0, Path(path).stat().st_size
        while chunk := stream.read(_CHUNK_BYTES):
            decompressed_bytes += len(chunk)
            _check_expansion(decompressed_bytes, compressed_bytes, path)
            yield chunk


def _check_expansion(decompressed_bytes: int, compressed_bytes: int, path: str | Path) -> None:
    if decompressed_bytes > max(EXPANSION_EXEMPT_BYTES, MAX_EXPANSION * compressed_bytes):
        raise InputError(
            f"{path} unpacks to more than {MAX_EXPANSION} times its size, which real data does "
            "not. If it is the right file, give it as plain text."
        )
