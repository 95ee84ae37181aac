"""The first factor of `joint`: how likely a gene is to have a term."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from isowitness.learn.joint.base_models import (
    AveragePredictor,
    LinearPredictor,
    Split,
    fit_categories,
    fit_ensemble_weights,
    fit_neighbors,
    fit_two_layers,
)
from isowitness.learn.joint.gene_inputs import GeneInputs
from isowitness.learn.joint.targets import Targets, TermBlock, compute_log_enrichment

VALIDATION_TERM_COUNT = 128  # enough to fit a handful of ensemble weights


@dataclass(frozen=True)
class GeneModel:
    held_out: np.ndarray  # the genes that can be scored, ascending
    predictors: list[LinearPredictor | AveragePredictor]
    weights: np.ndarray  # (predictors,)

    @classmethod
    def fit(cls, inputs: GeneInputs, targets: Targets, held_out: np.ndarray, seed: int) -> Self:
        last_term = targets.mixture.shape[1] - 1
        terms = np.unique(np.linspace(0, last_term, VALIDATION_TERM_COUNT).astype(int))
        split = Split(targets, held_out, terms, targets.compute_columns(terms))
        base_models = [
            *fit_two_layers(inputs.features, split, seed),
            *(fit_neighbors(graph, split) for graph in inputs.graphs),
            *(fit_categories(indicators, split) for indicators in inputs.categories),
        ]
        weights = fit_ensemble_weights(base_models, split)
        return cls(held_out, [model.predictor for model in base_models], weights)

    def score(self, genes: np.ndarray, block: TermBlock) -> np.ndarray:
        """(genes, terms) log enrichment."""
        rows = np.searchsorted(self.held_out, genes)
        predicted = np.zeros((len(genes), block.observed.shape[1]), np.float32)
        for weight, predictor in zip(self.weights, self.predictors, strict=True):
            predicted += weight * predictor.predict_targets(rows, block)
        return compute_log_enrichment(predicted)
