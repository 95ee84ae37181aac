"""FASTQ files: counting their reads, and staging them for the quantifiers."""

import re
import shutil
import zlib
from collections.abc import Sequence
from compression import zstd
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import dnaio
from isal import isal_zlib
from xopen import xopen

from isowitness.common.errors import InputError
from isowitness.reads.library import Library

_MIN_READ_LENGTH = 20  # shorter ones are indexes or barcodes that were labelled as reads
_READS_FOR_LENGTH = 10_000  # enough to include an untrimmed read
_READS_FOR_FORMAT = 100
_GZIP_FIRST_BYTE = b"\x1f"
_ZSTD_FIRST_BYTES = (b"\x28", b"\x50")  # of a frame, and of the skippable frame that pzstd writes
# Admits the 2 GB window of `zstd --long=31`, which is common for FASTQ.
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_DECODING_ERRORS: tuple[Any, ...] = (
    dnaio.FileFormatError,
    EOFError,
    OSError,
    zlib.error,
    zstd.ZstdError,
    isal_zlib.error,
)


class InvalidFastqError(InputError):
    """Files that cannot be used as they are. Another source may have a valid copy."""


class RunUnavailableError(InputError):
    """A source has no usable reads for a run, and a retry would not change that."""


@dataclass(frozen=True)
class ReadSet:
    """One file of single reads, or two files of mates, that were read to their end."""

    files: tuple[Path, ...]
    reads: int
    sra_tools: str = ""  # its version, if it made the files


def validate_fastqs(files: Sequence[Path], names: Sequence[str]) -> ReadSet:
    """Check and count single reads or mates. Messages call the files by `names`."""
    return _build_read_set(files, list(map(_count_reads, files, names, strict=False)), names)


def check_fastq_start(path: Path) -> None:
    """Refuse a file that does not begin as FASTQ, without reading all of it."""
    try:
        _count_reads(path, str(path), max_read_count=_READS_FOR_FORMAT)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def group_fastqs(files: Sequence[Path]) -> list[ReadSet]:
    """Sort a run's files from the archive into mates and single reads, by name and content.

    Mates are numbered, though not always 1 and 2. A file without a number holds single reads,
    which beside mates are those that lost theirs.
    """
    counts = {file: _count_reads(file, file.name) for file in sorted(files)}
    numbered = [file for file in counts if re.search(r"_\d+\.fastq", file.name)]
    singles = [ReadSet((file,), counts[file]) for file in counts if file not in numbered]
    mates = [file for file in numbered if _measure_max_read_length(file) >= _MIN_READ_LENGTH]
    if len(mates) > 2:
        raise RunUnavailableError("not bulk RNA-seq (more than two reads per fragment)")
    return (
        [_build_read_set(mates, [counts[file] for file in mates]), *singles] if mates else singles
    )


def _build_read_set(files: Sequence[Path], counts: list[int], names: Sequence[str] = ()) -> ReadSet:
    if counts[0] != counts[-1]:
        first, second = names or [file.name for file in files]
        raise InvalidFastqError(
            f"{first} has {counts[0]:,} reads but its mate {second} has {counts[1]:,}."
        )
    return ReadSet(tuple(files), counts[0])


def _measure_max_read_length(path: Path) -> int:
    with open_fastq(path) as file, dnaio.FastqReader(file) as reads:
        return max(map(len, islice(reads, _READS_FOR_LENGTH)), default=0)


def _count_reads(path: Path, name: str, max_read_count: int | None = None) -> int:
    try:
        with open_fastq(path) as file, dnaio.FastqReader(file) as reads:
            return sum(1 for _ in islice(reads, max_read_count))
    except _DECODING_ERRORS as error:
        if getattr(error, "errno", None):  # an I/O error, not invalid content
            raise
        raise InvalidFastqError(f"{name} is not a whole FASTQ file: {error}.") from error


def open_fastq(path: Path) -> BinaryIO:
    """Detect the compression from the content: browsers unpack a download and keep its name."""
    first_byte = _read_first_byte(path)
    if first_byte in (b"", b"@"):
        return path.open("rb")
    if first_byte in _ZSTD_FIRST_BYTES:
        return cast("BinaryIO", zstd.open(path, options=_ZSTD_OPTIONS))
    return xopen(path, "rb", threads=0)


def _read_first_byte(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1)


def assemble_library(
    read_sets: Sequence[ReadSet], directory: Path, owned_directory: Path
) -> Library:
    """Move the files under `owned_directory` to `directory`, and link the others there."""
    staged_names = [
        [
            _stage_file(file, directory / f"{number}_{mate}", owned_directory)
            for mate, file in enumerate(s.files, 1)
        ]
        for number, s in enumerate(read_sets, 1)
        if s.reads
    ]
    read_counts = [read_set.reads for read_set in read_sets if read_set.reads]
    return Library(
        pairs=[(names[0], names[1]) for names in staged_names if len(names) == 2],
        singles=[names[0] for names in staged_names if len(names) == 1],
        reads=sum(read_counts),
        reads_by_file={
            names[0]: count for names, count in zip(staged_names, read_counts, strict=True)
        },
    )


def _stage_file(source: Path, stem: Path, owned_directory: Path) -> str:
    # Aligners detect compression from the suffix, so it must match the content.
    first = _read_first_byte(source)
    target = stem.with_suffix(".fastq" if first == b"@" else ".fastq.gz")
    if first not in (b"@", _GZIP_FIRST_BYTE):  # no aligner reads Zstandard or xz
        write_gzip(source, target)
    elif source.is_relative_to(owned_directory):
        shutil.move(source, target)
    else:
        target.symlink_to(source.resolve())
    return target.name


def write_gzip(source: Path, target: Path) -> None:
    with open_fastq(source) as decompressed, xopen(target, "wb", 1, threads=0) as compressed:
        shutil.copyfileobj(decompressed, compressed, 1 << 20)
