"""The ways in which an isoform differs from its siblings, each with the text that names it.

No labels are used here. `isoform_model` learns how much each trait matters to each term.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.learn.problem import compute_gene_maxima


@dataclass(frozen=True)
class Traits:
    """An isoform's log score gains `amount * effect[trait, term]` for each trait.

    Only the traits in which a gene's isoforms differ have entries, one for each of its isoforms.
    """

    isoforms: np.ndarray  # (entries,) ascending
    traits: np.ndarray  # (entries,)
    amounts: np.ndarray  # (entries,) float32
    reasons: np.ndarray  # (entries,) str: what to say if this entry is why the isoform trails
    shape: tuple[int, int]  # (isoforms, traits)

    @classmethod
    def from_dense(
        cls,
        amounts: np.ndarray,
        bags: np.ndarray,
        describe: Callable[[int, int], str],
        min_difference: float = 0,
    ) -> Self:
        """From (isoforms, traits) amounts. `describe(isoform, trait)` gives a reason."""
        ranges = compute_gene_maxima(amounts, bags) + compute_gene_maxima(-amounts, bags)
        isoforms, traits = np.nonzero(ranges[bags] > min_difference)
        reasons = np.array(
            list(map(describe, isoforms.tolist(), traits.tolist(), strict=True)), object
        )
        values = amounts[isoforms, traits].astype(np.float32)
        return cls(isoforms, traits, values, reasons, (len(bags), amounts.shape[1]))

    @classmethod
    def from_entries(
        cls, entries: pd.DataFrame, bags: np.ndarray, trait_count: int, default_reason: str = ""
    ) -> Self:
        """From the columns `isoform`, `trait`, `amount` and `reason`. Absent siblings have 0."""
        pairs = pd.DataFrame({"gene": bags[entries.isoform], "trait": entries.trait.to_numpy()})
        siblings = pd.DataFrame({"isoform": np.arange(len(bags)), "gene": bags})
        table = siblings.merge(pairs.drop_duplicates()).merge(entries, how="left")
        table = table.fillna({"amount": 0, "reason": default_reason})
        amounts = table.groupby(["gene", "trait"]).amount
        table = table[amounts.transform("max") > amounts.transform("min")]
        return cls(
            table.isoform.to_numpy(),
            table.trait.to_numpy(),
            table.amount.to_numpy(np.float32),
            table.reason.to_numpy(object),
            (len(bags), trait_count),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """All traits of `parts`, numbered in turn, sorted by isoform and then by trait."""
        offsets = np.cumsum([0, *(part.shape[1] for part in parts)])
        isoforms = np.concatenate([part.isoforms for part in parts])
        traits = np.concatenate([part.traits + offsets[i] for i, part in enumerate(parts)])
        order = np.lexsort((traits, isoforms))
        return cls(
            isoforms[order],
            traits[order],
            np.concatenate([part.amounts for part in parts])[order],
            np.concatenate([part.reasons for part in parts])[order],
            (parts[0].shape[0], int(offsets[-1])),
        )

    def build_matrix(self) -> sparse.csr_array:
        """(isoforms, traits) amounts. Its stored entries, zeros too, are in the entries' order."""
        row_starts = np.searchsorted(self.isoforms, np.arange(self.shape[0] + 1))
        return sparse.csr_array((self.amounts, self.traits, row_starts), shape=self.shape)
