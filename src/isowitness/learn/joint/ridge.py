"""Ridge regression of all terms in one solve, and the directions that the terms share."""

import numpy as np
from scipy.linalg import cholesky, eigh, solve_triangular

from isowitness.learn.joint.targets import Targets

# Eigenvalues below these bounds, relative to the largest and absolute, are rounding error.
MIN_RELATIVE_VARIANCE, MIN_VARIANCE = 1e-6, 1e-12


class Ridge:
    """Works in a basis where the penalized Gram matrix is the identity."""

    def __init__(self, features: np.ndarray, targets: Targets, penalty: float) -> None:
        """`features` is (genes, features). The penalty grows as the root of the training size."""
        weights, training = targets.weights, features[targets.genes]
        self.mean = weights @ training / weights.sum()  # (features,)
        training -= self.mean
        scaled = training * np.sqrt(weights)[:, None]
        gram = (scaled.T @ scaled).astype(np.float64)
        gram[np.diag_indices_from(gram)] += penalty * np.sqrt(weights.sum())
        self.basis = solve_triangular(cholesky(gram), np.eye(len(gram))).astype(np.float32)
        self.training = training @ self.basis  # (training genes, features)
        self.coefficients = targets.project_features(self.training)  # (terms, features)
        squared_norms = np.einsum("ij,ij->i", self.training, self.training)
        self.leverage = (weights * squared_norms)[:, None]  # (training genes, 1)

    def transform_features(
        self, features: np.ndarray, axes: np.ndarray | None = None
    ) -> np.ndarray:
        """(rows, features) in this basis, or (rows, k) along (features, k) `axes` of it."""
        basis = self.basis if axes is None else self.basis @ axes
        return np.asarray(features @ basis - self.mean @ basis)

    def predict_leave_one_out(self, fitted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """(training genes, k): the `fitted` values, had each gene been left out in turn."""
        return np.asarray((fitted - self.leverage * observed) / (1 - self.leverage))

    def find_shared_axes(self, axis_count: int) -> tuple[np.ndarray, np.ndarray]:
        """The (features, k) axes along which the predictions vary most, and (k,) variances.

        The largest variance is last.
        """
        size = self.coefficients.shape[1]
        covariance = (self.coefficients.T @ self.coefficients).astype(np.float64)
        variances, axes = eigh(covariance, subset_by_index=(max(0, size - axis_count), size - 1))
        variances = np.maximum(variances, MIN_RELATIVE_VARIANCE * variances[-1] + MIN_VARIANCE)
        return axes.astype(np.float32), variances.astype(np.float32)
