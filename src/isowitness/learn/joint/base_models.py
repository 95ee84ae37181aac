"""The predictors of genes' targets that `joint` combines, and the weights that combine them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from isowitness.learn.joint.ridge import Ridge
from isowitness.learn.joint.similarity import compute_kernel_features
from isowitness.learn.joint.targets import Targets, TermBlock, scale_rows

# These were chosen by cross-validated gene AUC, which is flat around them.
FIRST_LAYER_AXES, FIRST_LAYER_PENALTY = 128, 0.2
SECOND_LAYER_AXES, SECOND_LAYER_PENALTY = 32, 0.07
SECOND_LAYER_FEATURES, SECOND_LAYER_SHARPNESS = 256, 0.7
SECOND_LAYER_VARIANCE_EXPONENT = 0.25  # axes that matter more to the terms count for more
# Pseudo-genes with the target 0, which shrink the mean of a small category or neighborhood.
CATEGORY_PRIOR, NEIGHBOR_PRIOR = 3.0, 1.0
# Leave-one-out flatters the base models that can copy a gene's paralogs, so the fitted ensemble
# weights are drawn this strongly towards the weights that work across families.
WEIGHT_SHRINKAGE = 3.0
FIRST_LAYER_WEIGHT, SECOND_LAYER_WEIGHT, NEIGHBOR_WEIGHT, CATEGORY_WEIGHT = 0.25, 0.4, 0.15, 0.5
MIN_WEIGHT_PENALTY = 1e-9  # for a base model that predicts 0 throughout


class Split(NamedTuple):
    targets: Targets
    held_out: np.ndarray  # (held-out genes,) indices
    validation_terms: np.ndarray  # a sample of terms, on which the ensemble weights are fitted
    validation_targets: np.ndarray  # (training genes, validation terms)


@dataclass(frozen=True)
class LinearPredictor:
    features: np.ndarray  # (rows, features)
    coefficients: np.ndarray  # (terms, features)

    def predict_targets(self, rows: np.ndarray, block: TermBlock) -> np.ndarray:
        return np.asarray(self.features[rows] @ self.coefficients[block.terms].T)


@dataclass(frozen=True)
class AveragePredictor:
    """A weighted average of the training genes' targets."""

    weights: sparse.csr_array  # (rows, training genes), or (rows, categories)
    category_weights: sparse.csr_array | None = None  # (categories, training genes)

    def predict_targets(self, rows: np.ndarray, block: TermBlock) -> np.ndarray:
        means = block.observed
        if self.category_weights is not None:
            means = self.category_weights @ means
        return np.asarray(self.weights[rows] @ means)


class BaseModel(NamedTuple):
    predictor: LinearPredictor | AveragePredictor  # its rows are the held-out genes
    leave_one_out: np.ndarray  # (training genes, validation terms)
    prior_weight: float


def fit_two_layers(features: np.ndarray, split: Split, seed: int) -> list[BaseModel]:
    """Kernel ridge regression on (genes, features), and a second one on its leading predictions."""
    targets = split.targets
    first = Ridge(features, targets, FIRST_LAYER_PENALTY)
    axes, variances = first.find_shared_axes(FIRST_LAYER_AXES)
    loadings, coordinates = first.coefficients @ axes, first.transform_features(features, axes)
    leading = slice(-SECOND_LAYER_AXES, None)
    points = coordinates[:, leading].copy()
    # A training gene must be positioned as a new one would be, without its own labels.
    observed = targets.combine_terms(loadings[:, leading] / variances[leading])
    points[targets.genes] = first.predict_leave_one_out(points[targets.genes], observed)
    points *= variances[leading] ** SECOND_LAYER_VARIANCE_EXPONENT
    second_features = compute_kernel_features(
        points, SECOND_LAYER_FEATURES, seed, SECOND_LAYER_SHARPNESS, power=1
    )
    second = Ridge(second_features, targets, SECOND_LAYER_PENALTY)
    second_coordinates = second.transform_features(second_features[split.held_out])
    first_predictor = LinearPredictor(coordinates[split.held_out], loadings)
    second_predictor = LinearPredictor(second_coordinates, second.coefficients)
    return [
        BaseModel(first_predictor, _validate(first, split), FIRST_LAYER_WEIGHT),
        BaseModel(second_predictor, _validate(second, split), SECOND_LAYER_WEIGHT),
    ]


def fit_neighbors(graph: sparse.csr_array, split: Split) -> BaseModel:
    """The mean target of each gene's neighbors in a (genes, genes) graph."""
    targets = split.targets
    weights = graph[:, targets.genes] @ sparse.diags_array(targets.weights)
    weights = scale_rows(weights, 1 / (weights.sum(axis=1) + NEIGHBOR_PRIOR))
    leave_one_out = weights[targets.genes] @ split.validation_targets
    return BaseModel(AveragePredictor(weights[split.held_out]), leave_one_out, NEIGHBOR_WEIGHT)


def fit_categories(indicators: sparse.csr_array, split: Split) -> BaseModel:
    """The mean target of each category, summed over a gene's (genes, categories) `indicators`."""
    indicators = scale_rows(indicators, np.maximum(indicators.sum(axis=1), 1) ** -0.5)
    members, weights = indicators[split.targets.genes], split.targets.weights
    weighted_members = scale_rows(members, weights).T.tocsr()
    row_sums = members.sum(axis=1)
    sizes = weighted_members @ row_sums + CATEGORY_PRIOR
    gene, category = members.tocoo().coords
    without_self = members.copy()
    without_self.data /= sizes[category] - members.data * (weights * row_sums)[gene]
    self_weights = (without_self * members).sum(axis=1) * weights
    leave_one_out = without_self @ (weighted_members @ split.validation_targets)
    leave_one_out -= self_weights[:, None] * split.validation_targets
    predictor = AveragePredictor(
        indicators[split.held_out], scale_rows(weighted_members, 1 / sizes)
    )
    return BaseModel(predictor, leave_one_out, CATEGORY_WEIGHT)


def fit_ensemble_weights(base_models: list[BaseModel], split: Split) -> np.ndarray:
    """(base models,): the non-negative weights that best predict training genes left out."""
    root_weights = np.sqrt(split.targets.weights)[:, None]
    predictions = np.array(
        [(model.leave_one_out * root_weights).ravel() for model in base_models], np.float64
    )
    gram = predictions @ predictions.T
    products = predictions @ (split.validation_targets * root_weights).ravel()
    penalties = WEIGHT_SHRINKAGE * np.diag(gram) + MIN_WEIGHT_PENALTY
    factor = np.linalg.cholesky(gram + np.diag(penalties))
    products += penalties * [model.prior_weight for model in base_models]
    weights = nnls(factor.T, np.linalg.solve(factor, products))[0]
    return np.asarray(weights, np.float32)


def _validate(ridge: Ridge, split: Split) -> np.ndarray:
    fitted = ridge.training @ ridge.coefficients[split.validation_terms].T
    return ridge.predict_leave_one_out(fitted, split.validation_targets)
