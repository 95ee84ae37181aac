"""Random DNA, as arrays of ASCII codes."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

Dna = NDArray[np.uint8]


def encode_dna(text: str) -> Dna:
    return np.frombuffer(text.encode(), np.uint8)


BASES = encode_dna("ACGT")
_COMPLEMENT = np.frombuffer(bytes.maketrans(b"ACGT", b"TGCA"), np.uint8)
_CODONS = ["".join(codon) for codon in product("ACGT", repeat=3)]
_SENSE_CODONS = np.array(
    [encode_dna(codon) for codon in _CODONS if codon not in ("TAA", "TAG", "TGA")]
)


def generate_dna(rng: np.random.Generator, shape: int | tuple[int, int]) -> Dna:
    return BASES[rng.integers(4, size=shape, dtype=np.uint8)]


def generate_codons(rng: np.random.Generator, count: int) -> Dna:
    """Return `count` random sense codons."""
    return _SENSE_CODONS[rng.integers(len(_SENSE_CODONS), size=count)].ravel()


def reverse_complement(sequence: Dna) -> Dna:
    """Reverse-complement one sequence, or each row of a matrix."""
    return _COMPLEMENT[sequence[..., ::-1]]
