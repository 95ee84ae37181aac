"""What is known about the protein of each isoform of the matrix, as arrays."""

from dataclasses import dataclass

import numpy as np

CODING, NONCODING, UNKNOWN = 1, 0, -1


@dataclass(frozen=True)
class DomainHits:
    """One entry per occurrence of a domain, sorted by isoform and start."""

    isoforms: np.ndarray  # (hits,) row of the matrix
    domains: np.ndarray  # (hits,) index into `names`
    starts: np.ndarray  # (hits,) first residue, from 1
    ends: np.ndarray  # (hits,) last residue, inclusive
    names: list[str]  # such as "PF00452"


@dataclass(frozen=True)
class CodingSegments:
    """The CDS lines of the annotation, sorted by isoform and then from 5' to 3'.

    Positions are negated on the minus strand, so that `starts <= ends` ascend on both strands.
    """

    isoforms: np.ndarray  # (segments,) row of the matrix
    starts: np.ndarray  # (segments,)
    ends: np.ndarray  # (segments,) inclusive


@dataclass(frozen=True)
class Embeddings:
    """Language model embeddings, stored once per distinct protein."""

    values: np.ndarray  # (proteins, pools, dimensions) float16; see `embedding.POOLS`
    indices: np.ndarray  # (isoforms,) index into `values`, or -1 without a protein


@dataclass(frozen=True)
class ProteinEvidence:
    """Arrays of shape (isoforms,) follow the matrix. An input that was not given is None."""

    coding: np.ndarray  # (isoforms,) int8: CODING, NONCODING or UNKNOWN
    likely_nmd: np.ndarray  # (isoforms,) bool
    lengths: np.ndarray  # (isoforms,) float32 residues; 0 if non-coding, NaN if unknown
    sequences: np.ndarray  # (isoforms,) str; "" if non-coding or unknown; X is an unknown residue
    # (isoforms,) row of the gene's first isoform with the same protein; its own row if none is
    representatives: np.ndarray
    segments: CodingSegments | None = None
    domains: DomainHits | None = None
    embeddings: Embeddings | None = None
