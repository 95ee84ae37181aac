"""Count the reads that match annotated transcripts in sense and in antisense orientation.

This needs no aligner and no index, so it is the same for every quantifier. The k-mers of a
subsample of reads are held in memory, and the transcripts are streamed past them. Only every
`STRIDE`-th transcript k-mer is looked up; each read supplies `STRIDE` consecutive k-mers, so one
of them has the right phase.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import dnaio
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from isowitness.quantify.strandedness import StrandCounts
from isowitness.reads.fastq import open_fastq

# A k-mer is three blocks of 8 bases, and a block at 2 bits per base is one uint16. A random read
# matches a transcriptome of 500 million bases with a probability of about 4e-6.
STRIDE = 8
BLOCKS_PER_KMER = 3
KMER_LENGTH = BLOCKS_PER_KMER * STRIDE
WINDOW_LENGTH = KMER_LENGTH + STRIDE - 1
# The first bases of a read may be a UMI or a mismatched random primer; the last may be adapter.
MAX_WINDOW_OFFSET = 15
# Per sample. With a tenth of them informative, the sense fraction has a standard error of 0.005.
SUBSAMPLE_SIZE = 100_000
# Per file. The subsample is spread over these, since a file dumped from alignments is sorted by
# position, and its first reads come from a few genes.
MAX_SCANNED_READS = 2_000_000
CHUNK_BYTES = 1 << 22
# A table of this many bits per hash rejects nine in ten transcript k-mers before the exact lookup.
FILTER_BITS = 24
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: 2^64 / golden ratio

_UNKNOWN_BASE = 4
_BASE_CODES = bytes("ACGT".find(chr(byte).upper()[:1]) % 5 for byte in range(256))  # -1 becomes 4


def count_strands(read_counts: Mapping[Path, int], transcripts: Path) -> list[StrandCounts]:
    """Return the counts of each file in `read_counts`, which has first mates and single reads.

    Each file gets a share of the subsample in proportion to its reads. A read that matches in both
    orientations, as where genes overlap, is not counted.
    """
    total_count = max(1, sum(read_counts.values()))
    windows_by_file = []
    for path, read_count in read_counts.items():
        subsample_size = max(1, SUBSAMPLE_SIZE * read_count // total_count)
        # An odd step takes both mates from an interleaved file, which then counts as unstranded.
        step = min(read_count, MAX_SCANNED_READS) // subsample_size | 1
        windows_by_file.append(sample_windows(path, step, subsample_size))
    windows = np.concatenate(windows_by_file)
    reverse_complements = np.where(windows == _UNKNOWN_BASE, windows, 3 - windows)[:, ::-1]
    matches = match_windows(np.concatenate([windows, reverse_complements]), transcripts)
    is_sense, is_antisense = np.split(matches, 2)
    boundaries = np.cumsum([len(file_windows) for file_windows in windows_by_file])[:-1]
    return [
        StrandCounts(int(sense.sum()), int(antisense.sum()))
        for sense, antisense in zip(
            np.split(is_sense & ~is_antisense, boundaries),
            np.split(is_antisense & ~is_sense, boundaries),
            strict=True,
        )
    ]


def sample_windows(path: Path, step: int, subsample_size: int) -> np.ndarray:
    """Return base codes, of shape (reads, WINDOW_LENGTH), from every `step`-th read."""
    windows = []
    with open_fastq(path) as file, dnaio.FastqReader(file) as reads:
        for read in islice(reads, 0, step * subsample_size, step):
            offset = min(MAX_WINDOW_OFFSET, max(0, len(read) - WINDOW_LENGTH) // 2)
            windows.append(read.sequence[offset : offset + WINDOW_LENGTH].ljust(WINDOW_LENGTH, "N"))
    return _encode_bases("".join(windows).encode()).reshape(-1, WINDOW_LENGTH)


def match_windows(windows: np.ndarray, transcripts: Path) -> np.ndarray:
    """Return, with shape (reads,), whether a transcript has a k-mer of each window."""
    kmer_bases = sliding_window_view(windows, KMER_LENGTH, axis=1)  # (reads, STRIDE, KMER_LENGTH)
    kmers, is_valid = _pack_kmers(kmer_bases.reshape(-1))
    kmers, is_valid = kmers[::BLOCKS_PER_KMER], is_valid[::BLOCKS_PER_KMER]
    kmer_indices, unique_kmers = pd.factorize(kmers)
    kmer_lookup = pd.Index(unique_kmers)
    hash_filter = np.zeros(1 << FILTER_BITS, bool)
    hash_filter[_hash_kmers(unique_kmers)] = True

    is_found = np.zeros(len(unique_kmers), bool)
    for bases in _read_transcript_chunks(transcripts):
        transcript_kmers, is_valid_in_transcript = _pack_kmers(bases)
        is_candidate = is_valid_in_transcript & hash_filter[_hash_kmers(transcript_kmers)]
        indices = kmer_lookup.get_indexer(pd.Index(transcript_kmers[is_candidate]))
        is_found[indices[indices >= 0]] = True
    return (is_found[kmer_indices] & is_valid).reshape(-1, STRIDE).any(axis=1)


def _read_transcript_chunks(path: Path) -> Iterator[np.ndarray]:
    """Yield base codes of whole transcripts, from a FASTA file with one line per sequence."""
    with path.open("rb") as file:
        while lines := file.readlines(CHUNK_BYTES):
            # Each line break is an unknown base, so no k-mer spans two transcripts.
            yield _encode_bases(b"".join(line for line in lines if not line.startswith(b">")))


def _encode_bases(sequence: bytes) -> np.ndarray:
    return np.frombuffer(sequence.translate(_BASE_CODES), np.uint8)


def _pack_kmers(bases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the k-mer at every `STRIDE`-th base as uint64, and whether it has no unknown base."""
    blocks = bases[: len(bases) // STRIDE * STRIDE].view(np.uint64)  # one base per byte
    is_valid_block = blocks & np.uint64(0x0404040404040404) == 0
    # Fold the eight 2-bit codes into the low 16 bits. Their order only has to be consistent.
    blocks = blocks & np.uint64(0x0303030303030303)
    blocks |= blocks >> np.uint64(30)
    blocks |= blocks >> np.uint64(12)
    blocks &= np.uint64(0xFFFF)
    kmers = blocks[:-2] << np.uint64(32) | blocks[1:-1] << np.uint64(16) | blocks[2:]
    return kmers, is_valid_block[:-2] & is_valid_block[1:-1] & is_valid_block[2:]


def _hash_kmers(kmers: np.ndarray) -> np.ndarray:
    return (kmers * _HASH_MULTIPLIER >> np.uint64(64 - FILTER_BITS)).view(np.int64)
