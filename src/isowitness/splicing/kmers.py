"""Counts of all 5-mers in each region, and of those that are conserved."""

from itertools import product

import numpy as np
import pandas as pd

from isowitness.splicing.conservation import SAME, SAME_THEN_INSERTION
from isowitness.splicing.windows import REGIONS, UNKNOWN, Windows

K = 5
KMERS = ["".join(letters) for letters in product("ACGT", repeat=K)]
KMER_COLUMN_COUNT = len(REGIONS) * len(
    KMERS
)  # columns; the conserved counts, if any, follow as many again
MAX_KMER_COUNT = 255  # so that a count fits a byte
REGION_BATCH_SIZE = 300


def list_kmer_names() -> pd.DataFrame:
    """The region and the 5-mer of each count column."""
    return pd.DataFrame(product(REGIONS, KMERS), columns=["region", "kmer"])


def count_kmers(windows: Windows, states: np.ndarray | None = None) -> np.ndarray:
    """(exons, KMER_COLUMN_COUNT). With `states`, only 5-mers conserved in every species."""
    counts = np.zeros((len(windows.edges) - 1, len(KMERS)), np.uint8)
    for first in range(0, len(counts), REGION_BATCH_SIZE):
        edges = windows.edges[first : first + REGION_BATCH_SIZE + 1]
        span, regions = slice(edges[0], edges[-1]), len(edges) - 1
        region = np.repeat(np.arange(regions, dtype=np.int32), np.diff(edges))
        cell = _get_at_offset(region, 0)
        counted = cell == _get_at_offset(region, K - 1)
        for step in range(K):
            base = _get_at_offset(windows.bases[span], step)
            cell = cell * 4 + base
            counted &= base != UNKNOWN
            if states is not None:
                min_state = SAME if step < K - 1 else SAME_THEN_INSERTION
                counted &= _get_at_offset(states[span], step) >= min_state
        batch_counts = np.bincount(cell[counted], minlength=regions * len(KMERS))
        counts[first : first + regions] = batch_counts.clip(max=MAX_KMER_COUNT).reshape(regions, -1)
    return counts.reshape(-1, KMER_COLUMN_COUNT)


def _get_at_offset(values: np.ndarray, step: int) -> np.ndarray:
    """For each 5-mer, the value at its base number `step`."""
    return values[step : step + max(len(values) - K + 1, 0)]
