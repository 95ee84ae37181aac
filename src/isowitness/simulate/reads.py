"""FASTQ reads from an organism's isoforms."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from xopen import xopen

from isowitness.simulate.organism import Organism
from isowitness.simulate.sequence import BASES, Dna, encode_dna, generate_dna, reverse_complement

FRAGMENT_MEAN, FRAGMENT_SD = 200, 20
FRAGMENTS_PER_CHUNK = 100_000
_ANTISENSE_FRACTION = {"forward": 0.0, "unstranded": 0.5, "reverse": 1.0}


def write_reads(
    organism: Organism,
    tpm: pd.Series,
    paths: Sequence[str | Path],
    fragments: int,
    *,
    strand: Literal["unstranded", "forward", "reverse"] = "unstranded",
    read_length: int = 75,
    error_rate: float = 0.002,
    foreign: float = 0.0,
    seed: int = 0,
) -> pd.Series:
    """Write one file of single reads or two of pairs, and return the fragments per isoform.

    `tpm` is indexed by isoform. With `forward`, the first read has the transcript's sense.
    `foreign` is the fraction of fragments that are random DNA. A path ending in .gz is gzipped.
    """
    rng = np.random.default_rng([seed, 1])
    names = pd.Index(organism.isoforms["isoform"])
    lengths = organism.isoforms["length"].to_numpy()
    offsets = np.cumsum(lengths) - lengths
    windows = sliding_window_view(encode_dna("".join(organism.isoforms["sequence"])), read_length)
    weights = tpm.reindex(names, fill_value=0).to_numpy() * (lengths - FRAGMENT_MEAN + 1)
    counts = np.zeros(len(names), dtype=int)
    with ExitStack() as stack:
        files = [stack.enter_context(xopen(p, "wb", compresslevel=1, threads=0)) for p in paths]
        for first_index in range(0, fragments, FRAGMENTS_PER_CHUNK):
            size = min(FRAGMENTS_PER_CHUNK, fragments - first_index)
            isoform_indices = rng.choice(len(names), size, p=weights / weights.sum())
            fragment_lengths = rng.normal(FRAGMENT_MEAN, FRAGMENT_SD, size).round().astype(int)
            fragment_lengths = fragment_lengths.clip(read_length, lengths[isoform_indices])
            start_counts = lengths[isoform_indices] - fragment_lengths + 1
            start = offsets[isoform_indices] + rng.integers(start_counts)
            left = windows[start]
            right = reverse_complement(windows[start + fragment_lengths - read_length])
            antisense = rng.random((size, 1)) < _ANTISENSE_FRACTION[strand]
            mates = np.where(antisense, [right, left], [left, right])
            is_foreign = rng.random(size) < foreign
            counts += np.bincount(isoform_indices[~is_foreign], minlength=len(names))
            for file, reads in zip(files, mates, strict=False):
                reads[is_foreign] = generate_dna(rng, (int(is_foreign.sum()), read_length))
                _add_errors(rng, reads, error_rate)
                file.write(_format_fastq(reads, first_index))
    return pd.Series(counts, index=names, name="fragments")


def _add_errors(rng: np.random.Generator, reads: Dna, rate: float) -> None:
    error_indices = rng.integers(reads.size, size=rng.binomial(reads.size, rate))
    base_indices = np.searchsorted(BASES, reads.flat[error_indices])
    reads.flat[error_indices] = BASES[(base_indices + rng.integers(1, 4, len(error_indices))) % 4]


def _format_fastq(reads: Dna, first_index: int) -> bytes:
    """Records have one width, so they are the rows of one array."""
    count, length = reads.shape
    records = np.tile(encode_dna(f"@r{'0' * 9}\n{'N' * length}\n+\n{'I' * length}\n"), (count, 1))
    digits = np.arange(first_index, first_index + count)[:, None] // 10 ** np.arange(8, -1, -1) % 10
    records[:, 2:11] += digits.astype(np.uint8)
    records[:, 12 : 12 + length] = reads
    return records.tobytes()
