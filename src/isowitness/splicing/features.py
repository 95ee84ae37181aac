"""The sequence features of each exon. No label is read here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.files import write_atomically
from isowitness.common.tables import write_parquet
from isowitness.splicing.conservation import SAME_THEN_INSERTION
from isowitness.splicing.kmers import KMER_COLUMN_COUNT, count_kmers
from isowitness.splicing.splice_sites import (
    ACCEPTOR,
    DONOR,
    compute_markov_scores,
    compute_maxent_scores,
)
from isowitness.splicing.windows import REGIONS, UNKNOWN, Windows


@dataclass(frozen=True)
class Features:
    kmers: np.ndarray  # (exons, KMER_COLUMN_COUNT or 2 * KMER_COLUMN_COUNT) of bytes
    properties: pd.DataFrame  # a row per exon, with NaN for unknown

    def __getitem__(self, rows: np.ndarray) -> Features:
        return Features(self.kmers[rows], self.properties.iloc[rows])

    @property
    def has_conservation(self) -> bool:
        return self.kmers.shape[1] > KMER_COLUMN_COUNT

    def save(self, counts: str | Path, properties: str | Path) -> None:
        with write_atomically(counts) as partial:
            np.save(partial, self.kmers)
        write_parquet(self.properties, properties)

    @classmethod
    def load(cls, counts: str | Path, properties: str | Path) -> Features:
        return cls(np.load(counts, mmap_mode="r"), pd.read_parquet(properties))


def build_features(
    windows: Windows,
    states: np.ndarray | None = None,
    maxent: Mapping[str, Sequence[str | Path]] | None = None,
    known_sites: Windows | None = None,
) -> Features:
    """`maxent` names tables by site. A site without is learned from `known_sites` or `windows`."""
    properties = {}
    for site in (ACCEPTOR, DONOR):
        bases, tables = site.get_bases(windows), (maxent or {}).get(site.name)
        properties[f"{site.name}_strength"] = (
            compute_maxent_scores(site, bases, tables)
            if tables
            else compute_markov_scores(bases, site.get_bases(known_sites or windows))
        )
    gc_counts = windows.count_bases((windows.bases == 1) | (windows.bases == 2))
    properties |= _compute_fractions("gc", gc_counts, windows.count_bases(windows.bases != UNKNOWN))
    kmers = np.empty(
        (len(windows), KMER_COLUMN_COUNT if states is None else 2 * KMER_COLUMN_COUNT), np.uint8
    )
    kmers[:, :KMER_COLUMN_COUNT] = count_kmers(windows)
    if states is not None:
        kmers[:, KMER_COLUMN_COUNT:] = count_kmers(windows, states)
        aligned = windows.count_bases(states).any(axis=1, keepdims=True)
        same = windows.count_bases(states >= SAME_THEN_INSERTION)
        properties |= _compute_fractions("conservation", same, windows.lengths * aligned)
    length = windows.lengths[:, REGIONS.index("exon")]
    properties |= {"length": length, "keeps_frame": length % 3 == 0}
    return Features(kmers, pd.DataFrame(properties, dtype=float))


def _compute_fractions(name: str, counts: np.ndarray, totals: np.ndarray) -> dict[str, np.ndarray]:
    shares = counts / np.where(totals > 0, totals, np.nan)
    return {f"{name}_{region}": column for region, column in zip(REGIONS, shares.T, strict=True)}
