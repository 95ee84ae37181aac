"""The conservation state of each base of the exons' windows, from a multiple alignment."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.files import write_atomically
from isowitness.common.text import format_examples
from isowitness.splicing.maf import Maf
from isowitness.splicing.windows import (
    COORDINATE_COLUMNS,
    UNKNOWN,
    Windows,
    encode_bases,
    expand_ranges,
    normalize_chromosome,
)

log = logging.getLogger(__name__)

# A base's state. Where blocks overlap, the maximum is used.
UNALIGNED, DIFFERS, SAME_THEN_INSERTION, SAME = range(4)
MAX_MISMATCH = 0.1  # between an exon and the MAF's own row: 0 on its assembly, 0.75 on another
COLUMN_BATCH_SIZE = 200_000
COMPLEMENT = encode_bases("TGCAN")


def scan_alignment(
    exons: pd.DataFrame, path: str | Path, species: Sequence[str], output: str | Path
) -> None:
    """Save the states that one MAF gives. `species` starts with the exons' own."""
    if not set(COORDINATE_COLUMNS) <= set(exons):
        raise InputError(
            f"splicing.maf needs the columns {', '.join(COORDINATE_COLUMNS)} in splicing.exons."
        )
    maf, scan = Maf(path, species), _AlignmentScan(exons)
    for block in maf.iter_blocks():
        chrom, start, end = maf.get_coordinates(block)
        if exon_indices := scan.find_overlapping(chrom, start, end):
            scan.add_block(maf.get_rows(block), start, end, exon_indices)
    mismatched_exons = scan.discard_mismatched()
    log.info("%s covers %d exons", path, np.count_nonzero(scan.compared))
    with write_atomically(output) as partial:
        np.savez_compressed(
            partial, states=scan.states, foreign=mismatched_exons, seen=sorted(maf.seen)
        )


def load_states(
    scans: Sequence[str | Path], windows: Windows, species: Sequence[str]
) -> np.ndarray:
    """The state of each base over all MAFs. Refuses alignments that do not fit the exons."""
    states, mismatched_exons, seen = np.zeros_like(windows.bases), 0, set()
    for path in scans:
        with np.load(path) as scan:
            np.maximum(states, scan["states"], out=states)
            mismatched_exons += int(scan["foreign"])
            seen.update(scan["seen"].tolist())
    if missing_species := [name for name in species if name not in seen]:
        raise InputError(
            f"splicing.maf has no row of {format_examples(missing_species)}. Spell "
            "splicing.species as the MAF does before the dot, as in mm10.chr1."
        )
    covered = np.count_nonzero(windows.count_bases(states).any(axis=1))
    if covered <= mismatched_exons:
        raise InputError(
            f"splicing.maf fits {covered} of the {len(windows)} exons, and has other bases at "
            f"{mismatched_exons}. Use an alignment of the exons' assembly and chromosomes, and "
            "put that assembly first in splicing.species."
        )
    log.info("%d of %d exons are aligned", covered, len(windows))
    if mismatched_exons:
        log.warning(
            "Warning: %d exons count as unaligned: the MAF has other bases there.", mismatched_exons
        )
    return states


class _AlignmentScan:
    """Blocks are often a few dozen columns wide, so they are compared in batches."""

    def __init__(self, exons: pd.DataFrame) -> None:
        self.windows = Windows.from_exons(exons)
        self.offsets = self.windows.edges[::3]
        self.forward = (exons["strand"] == "+").to_numpy()
        upstream, _, downstream = self.windows.lengths.T
        self.starts = exons["start"].to_numpy() - 1 - np.where(self.forward, upstream, downstream)
        self.ends = self.starts + np.diff(self.offsets)
        self.states = np.zeros_like(self.windows.bases)
        self.compared, self.mismatched = np.zeros((2, len(exons)), int)
        # For each chromosome: its exons by start, their starts, and the furthest end so far.
        index = {}
        for chrom, rows in exons.groupby(exons["chrom"].map(normalize_chromosome)).indices.items():
            order = np.array(rows)[np.argsort(self.starts[rows])]
            max_ends = np.maximum.accumulate(self.ends[order])
            index[chrom] = order.tolist(), self.starts[order].tolist(), max_ends.tolist()
        self.get_chromosome_index = cache(
            lambda chrom: index.get(normalize_chromosome(chrom), ([], [], []))
        )
        self._reset_batch()

    def find_overlapping(self, chrom: str, start: int, end: int) -> list[int]:
        """The exons whose windows overlap a span, and perhaps some that lie within those."""
        order, starts, max_ends = self.get_chromosome_index(chrom)
        return order[bisect_right(max_ends, start) : bisect_left(starts, end)]

    def add_block(self, texts: list[str], start: int, end: int, exons: list[int]) -> None:
        self.texts.append(texts)
        self.pairs += [(exon, start, end, self.batch_base_count) for exon in exons]
        self.batch_base_count += end - start
        if self.batch_base_count > COLUMN_BATCH_SIZE:
            self._compare_batch()

    def discard_mismatched(self) -> int:
        """Mark exons with another assembly's coordinates as unaligned, and return their count."""
        if self.texts:
            self._compare_batch()
        mismatched_exons = np.flatnonzero(self.mismatched > MAX_MISMATCH * self.compared)
        for exon in mismatched_exons:
            self.states[self.offsets[exon] : self.offsets[exon + 1]] = UNALIGNED
        return len(mismatched_exons)

    def _reset_batch(self) -> None:
        self.texts: list[list[str]] = []
        self.pairs: list[tuple[int, int, int, int]] = []
        self.batch_base_count = 0  # bases of the first species

    def _compare_batch(self) -> None:
        exon, start, end, first = np.array(self.pairs).T
        bases, same, inserted = _compare_columns(
            ["".join(row) for row in zip(*self.texts, strict=True)]
        )
        inserted[first] = inserted[first + end - start] = False  # unknown between blocks
        low = np.maximum(start, self.starts[exon])
        sizes = (np.minimum(end, self.ends[exon]) - low).clip(min=0)
        # From here on, an entry for each base that a block shares with a window.
        pair, position = expand_ranges(low, sizes)
        exon_of_base, source = exon[pair], position + (first - start)[pair]
        forward = self.forward[exon_of_base]
        within = np.where(
            forward, position - self.starts[exon_of_base], self.ends[exon_of_base] - 1 - position
        )
        target = self.offsets[exon_of_base] + within
        if_same = np.where(inserted[source + forward], SAME_THEN_INSERTION, SAME)
        np.maximum.at(self.states, target, np.where(same[source], if_same, DIFFERS).astype("u1"))
        read = np.where(forward, bases[source], COMPLEMENT[bases[source]])
        np.add.at(self.compared, exon, sizes)
        np.add.at(self.mismatched, exon_of_base[read != self.windows.bases[target]], 1)
        self._reset_batch()


def _compare_columns(texts: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first row's bases, whether all rows agree, and whether an insertion comes before each."""
    codes = np.array([encode_bases(text) for text in texts])
    filled = np.array([np.frombuffer(text.encode(), np.uint8) != ord("-") for text in texts])
    reference_columns = np.flatnonzero(filled[0])
    same = ((codes == codes[0]) & (codes != UNKNOWN)).all(axis=0)
    # Columns that only species other than the chosen ones fill are no insertion.
    rank = np.cumsum(filled.any(axis=0))[reference_columns]
    return (
        codes[0, reference_columns],
        same[reference_columns],
        np.diff(rank, prepend=0, append=0) > 1,
    )
