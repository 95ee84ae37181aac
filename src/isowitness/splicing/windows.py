"""Exons with their flanks as one array of bases, in the direction of transcription."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

FLANK = 400
REGIONS = ["upstream", "exon", "downstream"]
COORDINATE_COLUMNS = ["chrom", "start", "end", "strand"]
UNKNOWN = 4  # any letter but A, C, G and T, which are 0 to 3

_CODES = bytes(
    "ACGT".index(letter) if (letter := chr(byte).upper()) in set("ACGT") else UNKNOWN
    for byte in range(256)
)


def encode_bases(sequence: str) -> np.ndarray:
    return np.frombuffer(sequence.encode().translate(_CODES), np.uint8)


@dataclass(frozen=True)
class Windows:
    """Each exon's upstream flank, itself and its downstream flank, one exon after another."""

    bases: np.ndarray
    edges: np.ndarray  # (3 * exons + 1,): where each region starts in `bases`

    @classmethod
    def from_exons(cls, exons: pd.DataFrame) -> Windows:
        parts = list(chain.from_iterable(exons[REGIONS].itertuples(index=False)))
        return cls(encode_bases("".join(parts)), np.cumsum([0, *map(len, parts)]))

    def __len__(self) -> int:
        return len(self.edges) // len(REGIONS)

    @property
    def lengths(self) -> np.ndarray:
        """(exons, regions)"""
        return np.diff(self.edges).reshape(-1, len(REGIONS))

    def count_bases(self, marked: np.ndarray) -> np.ndarray:
        """(exons, regions): how many bases are marked."""
        counts = [np.count_nonzero(part) for part in np.split(marked, self.edges[1:-1])]
        return np.reshape(counts, (-1, len(REGIONS)))

    def get_junction_bases(self, region: str, left: int, right: int) -> np.ndarray:
        """(exons, left + right): the bases around a region's start, unknown past the window."""
        first = self.edges[REGIONS.index(region) : -1 : len(REGIONS)]
        indices = first[:, None] + np.arange(-left, right)
        bounds = self.edges[:: len(REGIONS), None]
        inside = (bounds[:-1] <= indices) & (indices < bounds[1:])
        return np.where(inside, self.bases.take(indices, mode="clip"), UNKNOWN)


def expand_ranges(firsts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every element of the given ranges: the index of its range, and its value."""
    range_indices = np.repeat(np.arange(len(sizes)), sizes)
    return range_indices, np.arange(len(range_indices)) + (firsts - sizes.cumsum() + sizes)[
        range_indices
    ]


def normalize_chromosome(name: str) -> str:
    """The name that `chr1` and `1`, or `chrM` and `MT`, have in common."""
    bare = name.upper().removeprefix("CHR")
    return "MT" if bare == "M" else bare


def format_coordinates(exons: pd.DataFrame) -> pd.Series:
    chrom, start, end, strand = (exons[column].astype(str) for column in COORDINATE_COLUMNS)
    return chrom + ":" + start + "-" + end + ":" + strand
