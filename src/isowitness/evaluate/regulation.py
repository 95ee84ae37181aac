"""GO terms that state a direction of regulation, and the genes that have both directions.

Siblings often regulate one process in opposite directions, as Bcl-xL and Bcl-xS do apoptosis.
Neither expression nor protein structure shows which does which, so their leads are graded lower.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

NO_DIRECTION, ONE_DIRECTION, BOTH_DIRECTIONS = 0, 1, 2
# GO's naming convention. It also covers "negative regulation by host of X".
_DIRECTION_PATTERN = re.compile(r"(positive|negative)( regulation .+)")
_OPPOSITE_DIRECTIONS = frozendict(positive="negative", negative="positive")


@dataclass(frozen=True)
class Regulation:
    is_directed: np.ndarray  # (terms,) bool
    is_bidirectional: sparse.csr_array  # (genes, terms): annotated to the term and to its opposite

    @classmethod
    def build(cls, term_names: Iterable[str], annotated: sparse.sparray) -> Self:
        """`annotated` is (genes, terms) of bool. Only opposites among the terms count."""
        names = list(term_names)
        matches = [_DIRECTION_PATTERN.fullmatch(name) for name in names]
        indices = {name: index for index, name in enumerate(names)}
        opposites = np.array(
            [indices.get(_OPPOSITE_DIRECTIONS[m[1]] + m[2], -1) if m else -1 for m in matches], int
        )
        annotations = sparse.csr_array(annotated)
        has_both = annotations.multiply(annotations[:, opposites]).multiply(opposites >= 0)
        return cls(np.array(list(map(bool, matches)), bool), sparse.csr_array(has_both, dtype=bool))

    def get_directions(self, genes: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """(genes, terms) of the three constants, for these indices. `genes` may repeat."""
        is_bidirectional = self.is_bidirectional[:, terms][genes].toarray()
        return self.is_directed[terms] + is_bidirectional.astype(np.int8)
