"""Protein evidence as the arrays that both factors of `joint` use. No labels are used."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from isowitness.features.protein_evidence import ProteinEvidence
from isowitness.learn.joint.representations import represent_embeddings
from isowitness.learn.joint.targeting import find_signals


@dataclass(frozen=True)
class ProteinInputs:
    """Each is None without the input that it comes from. NaN is unknown."""

    signals: np.ndarray | None = None  # (isoforms, signals)
    embeddings: np.ndarray | None = None  # (isoforms, components)
    gene_domains: sparse.csr_array | None = None  # (genes, domains) indicators

    @classmethod
    def build(cls, proteins: ProteinEvidence | None, bags: np.ndarray) -> Self:
        if proteins is None:
            return cls()
        signals = embeddings = gene_domains = None
        if any(proteins.sequences):
            signals = find_signals(proteins.sequences.tolist())
        if proteins.embeddings is not None and len(proteins.embeddings.values):
            embeddings = represent_embeddings(proteins.embeddings)
        if (hits := proteins.domains) is not None and len(hits.isoforms):
            entries = np.ones(len(hits.isoforms), bool), (bags[hits.isoforms], hits.domains)
            shape = bags[-1] + 1, len(hits.names)
            gene_domains = sparse.csr_array(entries, shape=shape).astype(np.float32)
        return cls(signals, embeddings, gene_domains)
