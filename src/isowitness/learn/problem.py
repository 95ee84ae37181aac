"""What every learning method is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self, runtime_checkable

import numpy as np
from scipy import sparse

from isowitness.expression.matrix import FLOOR
from isowitness.features.protein_evidence import ProteinEvidence
from isowitness.features.sets import FeatureSet
from isowitness.go.namespaces import NAMESPACES

# A column with a smaller standard deviation is constant but for float32 rounding.
MIN_STANDARD_DEVIATION = 1e-6


def _create_placeholder() -> np.ndarray:
    """The default of a `Problem` field whose shape depends on other fields."""
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Problem:
    """Expression and gene labels. By default, every gene is labelled and every term a process.

    A term's negatives are the genes of `labelled[term_groups[term]]` that are not annotated to it.
    The other genes have no label: they are scored, but not trained, calibrated or evaluated on.
    `labelled` is derived from the annotations, so it is a label too and never a feature.
    """

    expression: np.ndarray  # (isoforms, samples) log2 abundance
    bags: np.ndarray  # (isoforms,) gene index: 0, 1, 2, ..., ascending and without gaps
    annotated: sparse.csr_array  # (terms, genes) bool
    # These three are loaded only for a method whose `MethodSpec.inputs` names them.
    other_terms: sparse.csr_array | None = None  # (other terms, genes) bool; not predicted
    features: Sequence[FeatureSet] = ()
    proteins: ProteinEvidence | None = None
    # (groups, genes) bool. The groups are `NAMESPACES`.
    labelled: np.ndarray = field(default_factory=_create_placeholder)
    # (terms,) and (other terms,) index into `labelled` and `NAMESPACES`
    term_groups: np.ndarray = field(default_factory=_create_placeholder)
    other_term_groups: np.ndarray = field(default_factory=_create_placeholder)
    # (terms,) and (other terms,) GO identifiers; "" if unknown
    term_ids: np.ndarray = field(default_factory=_create_placeholder)
    other_term_ids: np.ndarray = field(default_factory=_create_placeholder)
    # (pairs, 2) every term with each of its ancestors, as rows of `annotated`
    ancestry: np.ndarray = field(default_factory=_create_placeholder)

    def __post_init__(self) -> None:
        term_count = self.annotated.shape[0]
        other_count = 0 if self.other_terms is None else self.other_terms.shape[0]
        defaults = {
            "labelled": np.ones((len(NAMESPACES), self.gene_count), bool),
            "term_groups": np.zeros(term_count, np.int64),
            "other_term_groups": np.zeros(other_count, np.int64),
            "term_ids": np.full(term_count, ""),
            "other_term_ids": np.full(other_count, ""),
        }
        for name, default in defaults.items():
            value = getattr(self, name)
            if not value.size or not default.size:
                object.__setattr__(self, name, default)
            elif value.shape != default.shape:
                raise ValueError(
                    f"Problem.{name} has shape {value.shape}, expected {default.shape}. "
                    "Use select_terms to take a subset of the terms."
                )
        object.__setattr__(self, "ancestry", self.ancestry.reshape(-1, 2))

    @property
    def gene_count(self) -> int:
        return int(self.annotated.shape[1])

    @cached_property
    def is_expressed(self) -> np.ndarray:
        """(isoforms,) bool: above zero in at least one sample."""
        return np.asarray(self.expression.max(axis=1) > FLOOR)

    def get_label_mask(self, terms: slice | np.ndarray = slice(None)) -> np.ndarray:
        """(terms, genes) bool: whether a gene is a positive or a negative of a term."""
        return np.asarray(self.labelled[self.term_groups[terms]])

    def get_gene_labels(self, terms: slice) -> tuple[np.ndarray, np.ndarray]:
        """`annotated` and the label mask, both as dense (genes, terms) in C order."""
        annotated = self.annotated[terms].T.toarray(order="C")
        return annotated, np.ascontiguousarray(self.get_label_mask(terms).T)

    def select_terms(self, terms: slice | np.ndarray) -> Self:
        """The problem with these rows of `annotated` only."""
        indices = np.arange(self.annotated.shape[0])[terms]
        new_indices = np.full(self.annotated.shape[0], -1)
        new_indices[indices] = np.arange(len(indices))
        ancestry = new_indices[self.ancestry]
        return replace(
            self,
            annotated=self.annotated[indices],
            term_groups=self.term_groups[indices],
            term_ids=self.term_ids[indices],
            ancestry=ancestry[(ancestry >= 0).all(axis=1)],
        )


class Model(Protocol):
    def score(self, rows: np.ndarray, terms: slice = slice(None)) -> np.ndarray:
        """(rows, terms) float32, for the ascending isoforms of whole genes left out of training."""


@runtime_checkable
class ExplainingModel(Model, Protocol):
    def explain(
        self, rows: np.ndarray, terms: slice = slice(None)
    ) -> tuple[np.ndarray, Sequence[str]]:
        """The reason for each score: (rows, terms) integer indices, and the texts they index."""


@dataclass(frozen=True)
class LinearModel:
    """Scores that are linear in a method's features."""

    features: np.ndarray  # (isoforms, dimensions), shared by all of a learner's models
    coefficients: np.ndarray  # (terms, dimensions)
    intercepts: np.ndarray  # (terms,)

    def score(self, rows: np.ndarray, terms: slice = slice(None)) -> np.ndarray:
        scores: np.ndarray = self.features[rows] @ self.coefficients[terms].T
        scores += self.intercepts[terms]
        return scores


class Learner(Protocol):
    def fit(self, draws: np.ndarray) -> Model:
        """Learn all terms from genes counted `draws` times, and never from the others' labels."""


def compute_gene_maxima(values: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """(genes, columns): the greatest value among each gene's isoforms."""
    return _reduce_by_gene(np.maximum, values, bags)


def compute_gene_sums(values: np.ndarray, bags: np.ndarray) -> np.ndarray:
    return _reduce_by_gene(np.add, values, bags)


def compute_gene_unions(indicators: sparse.csr_array, bags: np.ndarray) -> sparse.csr_array:
    """(genes, columns): which columns any of each gene's isoforms has."""
    return sparse.csr_array(
        (build_membership_matrix(bags) @ indicators.astype(bool)).astype(indicators.dtype)
    )


def build_membership_matrix(bags: np.ndarray, genes: int | None = None) -> sparse.csr_array:
    """(genes, isoforms) bool."""
    entries = np.ones(len(bags), bool), (bags, np.arange(len(bags)))
    return sparse.csr_array(entries, shape=(genes or bags[-1] + 1, len(bags)))


def _reduce_by_gene(combine: np.ufunc, values: np.ndarray, bags: np.ndarray) -> np.ndarray:
    # Whole rows at a time, each gene's k-th isoform in turn: many times faster than `reduceat`.
    sizes = np.bincount(bags)
    starts = np.cumsum(sizes) - sizes
    combined = values[starts]
    for k in range(1, sizes.max(initial=0)):
        genes = np.flatnonzero(sizes > k)
        combined[genes] = combine(combined[genes], values[starts[genes] + k])
    return combined


def standardise_columns(values: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and standard deviation 1, or all 0 if constant. Uses no labels."""
    centred = np.subtract(values, values.mean(0, dtype=np.float64).astype(np.float32), order="C")
    deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred, dtype=np.float64) / len(values))
    centred /= np.where(deviation > MIN_STANDARD_DEVIATION, deviation, np.inf).astype(np.float32)
    return centred
