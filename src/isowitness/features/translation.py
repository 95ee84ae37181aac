"""From nucleotides to amino acids, by the standard genetic code."""

from itertools import product
from typing import NamedTuple

import numpy as np

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
MIN_ORF_CODONS = 100  # the usual threshold; shorter frames arise by chance in most transcripts

# TGA has its own symbol, "+": it is also selenocysteine and, in mitochondria, tryptophan.
_GENETIC_CODE = "FFLLSSSSYY**CC+WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
_BASE_DIGITS = bytes(
    {"T": 0, "U": 0, "C": 1, "A": 2, "G": 3}.get(chr(byte), 4) for byte in range(256)
)
_RESIDUE_BY_CODON_INDEX = {
    25 * first + 5 * second + third: ord(residue)
    for (first, second, third), residue in zip(
        product(range(4), repeat=3), _GENETIC_CODE, strict=True
    )
}
_RESIDUE_TABLE = bytes(_RESIDUE_BY_CODON_INDEX.get(index, ord("X")) for index in range(256))


class Translation(NamedTuple):
    protein: str
    end: int  # how many bases come before the stop codon


def translate_cds(bases: str) -> Translation:
    """Translate an annotated coding sequence, with or without its stop codon.

    One that lacks its start may begin inside a codon, so the frame with the fewest stops is used.
    An internal stop codon becomes X.
    """
    residues = _translate_all_frames(bases)
    expected_frame = 0 if bases.startswith("ATG") else len(bases) % 3
    frames = {frame: residues[frame::3] for frame in dict.fromkeys((expected_frame, 0, 1, 2))}
    stop_counts = {
        frame: (text.count("*", 0, -1), text.count("+", 0, -1)) for frame, text in frames.items()
    }
    is_complete = bases.startswith("ATG") and len(bases) % 3 == 0 and sum(stop_counts[0]) <= 1
    frame = 0 if is_complete else min(stop_counts, key=stop_counts.__getitem__)
    protein = frames[frame].replace("+", "*").removesuffix("*").replace("*", "X")
    return Translation(protein, frame + 3 * len(protein))


def find_longest_orf(bases: str) -> Translation:
    """The longest frame from ATG to a stop. Its protein is "" below `MIN_ORF_CODONS`."""
    residues = _translate_all_frames(bases).replace("+", "*")
    best, min_length = Translation("", 0), MIN_ORF_CODONS - 1
    for frame in range(3):
        codon_count = 0
        for segment in residues[frame::3].split("*")[:-1]:
            codon_count += len(segment) + 1
            if (
                len(segment) > min_length
                and len(after_start := segment.partition("M")[2]) >= min_length
            ):
                best, min_length = (
                    Translation("M" + after_start, frame + 3 * (codon_count - 1)),
                    len(after_start) + 1,
                )
    return best


def _translate_all_frames(bases: str) -> str:
    """The residue of the codon that starts at each base, so that frame f is `[f::3]`."""
    digits = np.frombuffer(bases.encode().translate(_BASE_DIGITS), np.uint8)
    codon_indices = 25 * digits[:-2] + 5 * digits[1:-1] + digits[2:]
    return codon_indices.tobytes().translate(_RESIDUE_TABLE).decode()
