"""The second factor of `joint`: which of a gene's isoforms carries a term, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from isowitness.learn.joint.base_models import LinearPredictor
from isowitness.learn.joint.isoform_inputs import SILENT_REASON, InstanceFeatures, IsoformInputs
from isowitness.learn.joint.ridge import Ridge
from isowitness.learn.joint.targets import Targets, TermBlock, compute_log_enrichment
from isowitness.learn.problem import compute_gene_maxima

INSTANCE_AXES, INSTANCE_PENALTY = 64, 0.05  # chosen by witness recovery in artificial genes
HALF_SHRUNK_AXIS = 16  # an axis as weak as the 16th is shrunk by half
# Softer than for genes: a difference between siblings near zero enrichment is mostly noise.
INSTANCE_SOFTNESS = 1.0
# A silent isoform scores this far below its lowest expressed sibling, or below its gene.
SILENT_PENALTY = 3.0


class Contribution(NamedTuple):
    """One summand of the log score, for some whole genes."""

    indices: np.ndarray  # (n,) ascending indices into the scored rows
    values: np.ndarray  # (n, terms)
    reason_codes: np.ndarray  # (n,)


@dataclass(frozen=True)
class IsoformModel:
    inputs: IsoformInputs
    rows: np.ndarray  # the held-out isoforms that have siblings
    predictors: list[LinearPredictor]  # of `inputs.instance_features`; their rows are `rows`

    @classmethod
    def fit(cls, inputs: IsoformInputs, targets: Targets, held_out: np.ndarray) -> Self:
        """`held_out` holds the indices of the genes that can be scored."""
        rows = np.flatnonzero(np.isin(inputs.bags, held_out) & _has_siblings(inputs.bags))
        predictors = [
            _fit_instances(features, targets, rows) for features in inputs.instance_features
        ]
        return cls(inputs, rows, predictors)

    def score(self, rows: np.ndarray, block: TermBlock) -> np.ndarray:
        """(rows, terms): each isoform's log ratio to its gene's best expressed isoform."""
        effects = self._estimate_effects(rows, block)
        return self._combine_scores(rows, effects, self._predict_instances(rows, block))

    def _combine_scores(
        self, rows: np.ndarray, effects: np.ndarray, instances: Iterable[Contribution]
    ) -> np.ndarray:
        bags = np.unique(self.inputs.bags[rows], return_inverse=True)[1]
        is_expressed = self.inputs.is_expressed[rows, None]
        scores = self.inputs.amounts[rows] @ effects
        for contribution in instances:
            scores[contribution.indices] += contribution.values
        if is_expressed.all():
            return np.asarray(scores - compute_gene_maxima(scores, bags)[bags])
        best = compute_gene_maxima(np.where(is_expressed, scores, -np.inf), bags)[bags]
        scores = np.where(is_expressed, scores - best, 0)
        lowest = -compute_gene_maxima(-scores, bags)[bags]
        return np.where(is_expressed, scores, lowest - SILENT_PENALTY)

    def explain(self, rows: np.ndarray, block: TermBlock) -> np.ndarray:
        """(rows, terms) indices into `inputs.reasons`.

        The reason is the contribution in which an isoform trails its best sibling most.
        """
        bags = np.unique(self.inputs.bags[rows], return_inverse=True)[1]
        effects = self._estimate_effects(rows, block)
        instances = list(self._predict_instances(rows, block))
        is_best = self._combine_scores(rows, effects, instances) == 0
        indices = np.arange(len(rows), dtype=np.int32)[:, None]
        best_offsets = compute_gene_maxima(is_best * indices, bags)[bags] - indices
        is_expressed = self.inputs.is_expressed[rows]
        best_offsets[~is_expressed] = 0

        codes, deficits = np.zeros(is_best.shape, np.int32), np.zeros(is_best.shape, np.float32)
        for part in chain(self._split_traits(rows, effects), instances):
            best = np.arange(len(part.indices))[:, None] + best_offsets[part.indices]
            deficit = np.take_along_axis(part.values, best, axis=0) - part.values
            is_larger = deficit > deficits[part.indices]
            codes[part.indices] = np.where(
                is_larger, part.reason_codes[:, None], codes[part.indices]
            )
            deficits[part.indices] = np.maximum(deficit, deficits[part.indices])
        codes[is_best] = 0
        codes[~is_expressed] = self.inputs.reasons.index(SILENT_REASON)
        return codes

    def _estimate_effects(self, rows: np.ndarray, block: TermBlock) -> np.ndarray:
        """(traits, terms), filled in for the traits that `rows` have."""
        amounts = self.inputs.amounts
        effects = np.zeros((amounts.shape[1], block.observed.shape[1]), np.float32)
        used, offset = np.unique(amounts[rows].indices), 0
        for group in self.inputs.groups:
            traits = used[(used >= offset) & (used < offset + group.traits.shape[1])]
            if len(traits):
                effects[traits] = group.estimate_effects(block, traits - offset)
            offset += group.traits.shape[1]
        return effects

    def _split_traits(self, rows: np.ndarray, effects: np.ndarray) -> Iterator[Contribution]:
        """Each gene's first trait, then each gene's second, and so on."""
        amounts = self.inputs.amounts
        starts = amounts.indptr[rows]
        trait_counts = amounts.indptr[rows + 1] - starts
        for rank in range(trait_counts.max(initial=0)):
            indices = np.flatnonzero(trait_counts > rank)
            entries = starts[indices] + rank
            values = amounts.data[entries, None] * effects[amounts.indices[entries]]
            yield Contribution(indices, values, self.inputs.reason_codes[entries])

    def _predict_instances(self, rows: np.ndarray, block: TermBlock) -> Iterator[Contribution]:
        indices = np.flatnonzero(np.isin(rows, self.rows))
        own_rows = np.searchsorted(self.rows, rows[indices])
        for features, predictor in zip(self.inputs.instance_features, self.predictors, strict=True):
            predicted = predictor.predict_targets(own_rows, block)
            explained = _estimate_explained_variance(predictor, block)
            gains = features.weight_per_explained_variance * explained
            values = compute_log_enrichment(predicted, INSTANCE_SOFTNESS)
            values *= np.minimum(features.weight + gains, 1)
            code = self.inputs.reasons.index(features.reason)
            yield Contribution(indices, values, np.full(len(indices), code, np.int32))


def _fit_instances(
    features: InstanceFeatures, targets: Targets, rows: np.ndarray
) -> LinearPredictor:
    """A function of single isoforms whose mean over a gene's isoforms is fitted to its target."""
    ridge = Ridge(features.genes, targets, INSTANCE_PENALTY)
    axes, variances = ridge.find_shared_axes(INSTANCE_AXES)
    shrinkage = variances / (variances + variances[-HALF_SHRUNK_AXIS:][0])
    coordinates = ridge.transform_features(features.isoforms[rows], axes)
    return LinearPredictor(coordinates, ridge.coefficients @ (axes * shrinkage))


def _estimate_explained_variance(predictor: LinearPredictor, block: TermBlock) -> np.ndarray:
    """(terms,): the share of the targets' variance. The ridge's basis is about orthonormal."""
    totals = np.einsum("i,ij,ij->j", block.targets.weights, block.observed, block.observed)
    explained = np.sum(predictor.coefficients[block.terms] ** 2, axis=1)
    return np.asarray(explained / np.where(totals > 0, totals, np.inf))


def _has_siblings(bags: np.ndarray) -> np.ndarray:
    return np.asarray(np.bincount(bags)[bags] > 1)
