"""The paper's methods: multiple-instance SVMs, and the two controls."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from isowitness.expression.matrix import convert_to_linear, convert_to_log2
from isowitness.learn import witnesses
from isowitness.learn.problem import LinearModel, Problem, compute_gene_sums, standardise_columns
from isowitness.learn.solver import solve_terms
from isowitness.learn.training import find_candidates, prepare_training_set, rotate_features


@dataclass(frozen=True)
class SvmFit:
    model: LinearModel
    labels: sparse.csr_array  # (terms, isoforms): 1 witness, -1 negative, 0 left out
    rounds: np.ndarray  # (terms,) number of SVMs fitted
    passes: np.ndarray  # (terms,) number of passes over the rows


@dataclass(frozen=True)
class InstanceSVM:
    """One SVM per term on isoforms, with witnesses chosen by `rule`."""

    features: np.ndarray  # (isoforms, dimensions) float32
    bags: np.ndarray  # (isoforms,)
    annotated: sparse.csr_array  # (terms, genes)
    cost: float
    rule: int
    witness_seed: int | None = None  # if set, one random isoform per gene is its witness
    # `Problem.labelled` and `Problem.term_groups`. None: every gene has a label.
    label_groups: tuple[np.ndarray, np.ndarray] | None = None

    def fit(self, draws: np.ndarray) -> LinearModel:
        return self.fit_in_detail(draws).model

    def fit_in_detail(self, draws: np.ndarray) -> SvmFit:
        term_count = self.annotated.shape[0]
        rotated, axes = self._rotated
        coefficients = np.zeros((term_count, axes.shape[1]))
        rounds, passes = np.zeros((2, term_count), np.int64)
        labels = sparse.csr_array((term_count, len(self.bags)), dtype=np.int8)
        for terms, group_draws in self._group_terms(draws):
            rows = np.flatnonzero(group_draws[self.bags])
            bags = self.bags[rows]
            training = prepare_training_set(rotated[rows], axes, bags, group_draws[bags])
            candidates = find_candidates(self.annotated[terms], bags)
            if self.witness_seed is not None:
                witness_rows = self._draw_witnesses([self.witness_seed, *draws])
                candidates.labels[:] = np.isin(rows, witness_rows)[candidates.rows]
            solution = solve_terms(training, candidates, float(self.cost), self.rule)
            coefficients[terms], rounds[terms], passes[terms] = solution
            entries = np.repeat(terms, np.diff(candidates.starts)), rows[candidates.rows]
            labels += sparse.csr_array((candidates.labels, entries), shape=labels.shape)
        # In float64, so that rounding does not depend on how many terms share the product.
        weights = (coefficients @ axes.T.astype(np.float64)).astype(np.float32)
        model = LinearModel(self.features, weights[:, :-1], weights[:, -1])
        return SvmFit(model, labels, rounds, passes)

    def _group_terms(self, draws: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Indices of terms that share their training genes, and the draws of those genes."""
        if self.label_groups is None:
            yield np.arange(self.annotated.shape[0]), draws
            return
        labelled, term_groups = self.label_groups
        for group in np.unique(term_groups):
            if (group_draws := draws * labelled[group]).any():
                yield np.flatnonzero(term_groups == group), group_draws

    def _draw_witnesses(self, seed: list[int]) -> np.ndarray:
        """(genes,) the row of a random isoform."""
        rng = np.random.default_rng(seed)
        sizes = np.bincount(self.bags)
        return np.asarray(np.cumsum(sizes) - 1 - rng.integers(sizes))

    @cached_property
    def _rotated(self) -> tuple[np.ndarray, np.ndarray]:
        return rotate_features(self.features)


def create_instance_svm(
    problem: Problem, cost: float, pseudocount: float, rule: int, witness_seed: int | None
) -> InstanceSVM:
    expression = problem.expression
    if pseudocount:
        expression = _transform_abundance(convert_to_linear(expression), pseudocount)
    return InstanceSVM(
        standardise_columns(expression),
        problem.bags,
        problem.annotated,
        cost,
        rule,
        witness_seed,
        label_groups=(problem.labelled, problem.term_groups),
    )


@dataclass(frozen=True)
class GeneModel:
    gene_model: LinearModel
    bags: np.ndarray

    def score(self, rows: np.ndarray, terms: slice = slice(None)) -> np.ndarray:
        # Once per gene, so that siblings tie exactly.
        genes, indices = np.unique(self.bags[rows], return_inverse=True)
        return self.gene_model.score(genes, terms)[indices]


class GeneSVM:
    """One SVM per term on genes' summed abundance. Isoforms get their gene's score."""

    def __init__(self, problem: Problem, cost: float, pseudocount: float) -> None:
        abundance = compute_gene_sums(convert_to_linear(problem.expression), problem.bags)
        self.svm = InstanceSVM(
            standardise_columns(_transform_abundance(abundance, pseudocount)),
            np.arange(problem.gene_count),
            problem.annotated,
            cost,
            witnesses.FIXED,
            label_groups=(problem.labelled, problem.term_groups),
        )
        self.bags = problem.bags

    def fit(self, draws: np.ndarray) -> GeneModel:
        return GeneModel(self.svm.fit(draws), self.bags)


def _transform_abundance(abundance: np.ndarray, pseudocount: float) -> np.ndarray:
    """log2(abundance + pseudocount); at a pseudocount of 0, with the floor of the matrix."""
    return (
        np.asarray(np.log2(abundance + pseudocount)) if pseudocount else convert_to_log2(abundance)
    )
