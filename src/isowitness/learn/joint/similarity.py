"""Similarity between points: as features for a ridge regression, and as a graph of neighbors."""

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

NEIGHBOR_COUNT = 100  # farther neighbors have almost no weight
SCALE_NEIGHBOR = 12  # the distance to this neighbor is a point's unit of distance
MIN_SCALE = 1e-3  # for points with many exact copies
# weight = height / (squared distance + offset) ** exponent. The sharp peak and the heavy tail
# make a near copy count for much, while the other neighbors still count.
WEIGHT_HEIGHT, WEIGHT_OFFSET, WEIGHT_EXPONENT = 0.1, 0.15, 3
# Small eigenvalues are damped rather than cut off, so that rounding cannot add or drop a feature.
EIGENVALUE_DAMPING = 1e-3
MIN_SPREAD = 1e-12  # for points that are all equal
LANDMARK_STREAM = 2  # separates this use of the seed from the folds and bootstraps


def compute_kernel_features(
    points: np.ndarray, feature_count: int, seed: int, sharpness: float = 1, power: float = 2
) -> np.ndarray:
    """(points, features): Nystroem features of `exp(-sharpness * distance**power)`.

    A typical distance is 1. A point with NaN gets the mean features of the others, so that a
    linear model learns nothing from its being unknown.
    """
    is_known = _find_known(points)
    if not is_known.any():
        return np.zeros((len(points), 0), np.float32)
    known = points[is_known]
    known /= np.float32(np.sqrt(2 * known.var(axis=0).sum()) + MIN_SPREAD)
    generator = np.random.default_rng([seed, LANDMARK_STREAM])
    landmarks = generator.permutation(len(known))[:feature_count]
    squared_norms = np.einsum("ij,ij->i", known, known)
    kernel: np.ndarray = known @ (-2 * known[landmarks].T)
    kernel += squared_norms[:, None]
    kernel += squared_norms[landmarks]
    np.maximum(kernel, 0, out=kernel)
    kernel **= np.float32(power / 2)
    kernel *= np.float32(-sharpness)
    np.exp(kernel, out=kernel)
    eigenvalues, axes = np.linalg.eigh(kernel[landmarks].astype(np.float64))
    eigenvalues = np.maximum(eigenvalues, 0)
    scales = np.sqrt(eigenvalues) / (eigenvalues + EIGENVALUE_DAMPING)
    known_features: np.ndarray = kernel @ (axes * scales).astype(np.float32)
    if is_known.all():
        return known_features
    features = np.tile(known_features.mean(axis=0), (len(points), 1))
    features[is_known] = known_features
    return features


def build_neighbor_graph(points: np.ndarray) -> sparse.csr_array:
    """(points, points): symmetric weights between near points. A point with NaN has none."""
    # Each model stores a part of the graph, so its indices are 32-bit.
    known = np.flatnonzero(_find_known(points)).astype(np.int32)
    neighbor_count, shape = min(NEIGHBOR_COUNT, len(known) - 1), (len(points), len(points))
    if neighbor_count < 1 or not points.shape[1]:
        return sparse.csr_array(shape, dtype=np.float32)
    search = NearestNeighbors(n_neighbors=neighbor_count, algorithm="brute").fit(points[known])
    distances, neighbors = search.kneighbors()
    scales = distances[:, min(SCALE_NEIGHBOR, neighbor_count - 1)] + MIN_SCALE
    squared_distances = distances**2 / (scales[:, None] * scales[neighbors])
    weights = WEIGHT_HEIGHT / (squared_distances + WEIGHT_OFFSET) ** WEIGHT_EXPONENT
    indices = np.repeat(known, neighbor_count), known[neighbors.ravel()]
    graph = sparse.csr_array((weights.astype(np.float32).ravel(), indices), shape=shape)
    return sparse.csr_array(graph.maximum(graph.T))


def _find_known(points: np.ndarray) -> np.ndarray:
    return np.asarray(~np.isnan(points).any(axis=1))
