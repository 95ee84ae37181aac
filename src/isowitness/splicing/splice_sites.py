"""Splice-site strength in bits: by MaxEntScan (Yeo and Burge 2004), or by a learned model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.text import open_text
from isowitness.splicing.windows import UNKNOWN, Windows

BACKGROUND = np.array([0.27, 0.23, 0.23, 0.27])


@dataclass(frozen=True)
class Site:
    """One kind of site, and the shape of MaxEntScan's model of it."""

    name: str
    window: tuple[str, int, int]  # the region that starts at the site; bases before and after
    consensus: dict[int, list[float]]  # base frequencies at the two nearly invariant positions
    # Over the other positions, each table's first position, width and exponent.
    tables: list[tuple[int, int, int]]

    def get_bases(self, windows: Windows) -> np.ndarray:
        return windows.get_junction_bases(*self.window)


DONOR = Site(
    "donor",
    ("downstream", 3, 6),
    {3: [0.004, 0.0032, 0.9896, 0.0032], 4: [0.0034, 0.0039, 0.0042, 0.9884]},
    [(0, 7, 1)],
)
ACCEPTOR = Site(
    "acceptor",
    ("exon", 20, 3),
    {18: [0.9903, 0.0032, 0.0034, 0.0030], 19: [0.0027, 0.0037, 0.9905, 0.0030]},
    [
        *((first, 7, 1) for first in (0, 7, 14, 4, 11)),
        *((first, width, -1) for first, width in ((4, 3), (7, 4), (11, 3), (14, 4))),
    ],
)


def compute_maxent_scores(site: Site, bases: np.ndarray, paths: Sequence[str | Path]) -> np.ndarray:
    """A score for each row of `bases`; NaN where one is unknown."""
    known, bases = _mask_unknown_bases(bases)
    scores = sum(
        np.log2(shares / BACKGROUND)[bases[:, position]]
        for position, shares in site.consensus.items()
    )
    rest = np.delete(bases, list(site.consensus), axis=1)
    for table, (first, width, exponent) in zip(_read_tables(site, paths), site.tables, strict=True):
        scores += exponent * np.log2(table[tuple(rest[:, first : first + width].T)])
    return np.where(known, scores, np.nan)


def compute_markov_scores(bases: np.ndarray, training_bases: np.ndarray) -> np.ndarray:
    """(sites,) scores under a position-specific first-order Markov model."""
    known, bases = _mask_unknown_bases(bases)
    training_bases = training_bases[_mask_unknown_bases(training_bases)[0]]
    scores = np.zeros(len(bases))
    for position in range(bases.shape[1]):
        context = slice(max(position - 1, 0), position + 1)
        counts = np.zeros((4,) * (context.stop - context.start))
        np.add.at(counts, tuple(training_bases[:, context].T), 1)
        # A rarely seen previous base falls back on the position's own frequencies.
        marginal_counts = np.bincount(training_bases[:, position], minlength=4) + BACKGROUND
        counts += 4 * marginal_counts / marginal_counts.sum()
        odds = counts / counts.sum(axis=-1, keepdims=True) / BACKGROUND
        scores += np.log2(odds)[tuple(bases[:, context].T)]
    return np.where(known, scores, np.nan)


def _mask_unknown_bases(bases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are wholly known, and the bases made safe to index with."""
    return (bases != UNKNOWN).all(axis=1), bases % UNKNOWN


def _read_tables(site: Site, paths: Sequence[str | Path]) -> list[np.ndarray]:
    """Each line ends in a value. Both distributions list them in alphabetical order of bases."""
    cells = []
    for path in paths:
        with open_text(path) as lines:
            cells += [line.split()[-1] for line in lines if line.strip()]
    values = pd.to_numeric(np.array(cells, object), errors="coerce")
    ends = np.cumsum([4**width for _, width, _ in site.tables])
    if len(values) != ends[-1] or not (values > 0).all():
        raise InputError(
            f"splicing.maxent_{site.name} ({paths[0]}) has {np.sum(values > 0):,} positive values "
            f"on {len(values):,} lines, and MaxEntScan's {site.name} model has {ends[-1]:,}. Name "
            "its tables as they are distributed."
        )
    return [
        table.reshape((4,) * width)
        for table, (_, width, _) in zip(np.split(values, ends[:-1]), site.tables, strict=True)
    ]
