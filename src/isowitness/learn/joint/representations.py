"""Tables of values as points, where near points are alike. No labels are used."""

import numpy as np
from scipy.linalg import eigh
from scipy.stats import rankdata

from isowitness.features.protein_evidence import Embeddings
from isowitness.learn.problem import standardise_columns

COMPONENT_COUNT = 64  # later principal components of expression are noise
EMBEDDING_COMPONENT_COUNT = 128
# Variances below these bounds, relative to the largest and absolute, are rounding error.
MIN_RELATIVE_VARIANCE, MIN_VARIANCE = 1e-5, 1e-10
# Whitening strengths, from 0 (none) to 1 (all components equal), chosen by gene AUC.
PROFILE_WHITENING, LEVEL_WHITENING, TABLE_WHITENING, EMBEDDING_WHITENING = 0.6, 0.8, 0.5, 0.75
# In FPKM or TPM. Both are far above the matrix's floor, so the floor has no effect.
PROFILE_PSEUDOCOUNT, LEVEL_PSEUDOCOUNT = 0.3, 0.005
# Keep a nearly constant or nearly silent row from being scaled up to noise.
MEAN_OFFSET, DEVIATION_OFFSET = 0.3, 0.1
# A row's mean and standard deviation, relative to its whole pattern over the samples.
MEAN_WEIGHT, DEVIATION_WEIGHT = 0.5, 0.35


def whiten_columns(
    values: np.ndarray, strength: float, component_count: int = COMPONENT_COUNT
) -> np.ndarray:
    """(rows, components): partly whitened principal components, with mean squared norm 1."""
    centered = values - values.mean(axis=0)
    covariance, size = (centered.T @ centered).astype(np.float64) / len(values), values.shape[1]
    leading = max(0, size - component_count), size - 1
    variances, axes = eigh(covariance, subset_by_index=leading)
    is_kept = variances > MIN_RELATIVE_VARIANCE * variances[-1] + MIN_VARIANCE
    variances, axes = variances[is_kept], axes[:, is_kept]
    scales = variances ** (-strength / 2) / np.sqrt(np.sum(variances ** (1 - strength)))
    return np.asarray(centered @ (axes * scales).astype(np.float32))


def represent_profiles(abundance: np.ndarray) -> np.ndarray:
    """Each row's pattern over the samples, with its mean and standard deviation."""
    logs = np.log2(1 + abundance / np.float32(PROFILE_PSEUDOCOUNT))
    means, deviations = logs.mean(axis=1, keepdims=True), logs.std(axis=1, keepdims=True)
    patterns = logs - logs.mean(axis=0)
    patterns -= patterns.mean(axis=1, keepdims=True)
    patterns /= patterns.std(axis=1, keepdims=True) + np.float32(DEVIATION_OFFSET)
    moments = standardise_columns(
        np.log(np.hstack([means + MEAN_OFFSET, deviations + DEVIATION_OFFSET]))
    )
    moments *= np.array([MEAN_WEIGHT, DEVIATION_WEIGHT], np.float32)
    return np.hstack([whiten_columns(patterns, PROFILE_WHITENING), moments])


def represent_levels(abundance: np.ndarray) -> np.ndarray:
    """The log abundances themselves, in which subunits of one complex lie very close together."""
    return whiten_columns(np.log2(abundance + np.float32(LEVEL_PSEUDOCOUNT)), LEVEL_WHITENING)


def represent_ranks(values: np.ndarray) -> np.ndarray:
    """Numeric columns of any scale, by rank. NaN counts as the median."""
    ranks = rankdata(values, axis=0, nan_policy="omit")
    median_ranks = (np.isfinite(values).sum(axis=0) + 1) / 2
    centered = np.nan_to_num(ranks - median_ranks).astype(np.float32)
    return whiten_columns(standardise_columns(centered), TABLE_WHITENING)


def represent_embeddings(embeddings: Embeddings) -> np.ndarray:
    """(isoforms, components), with NaN for an isoform that has no embedding."""
    values = standardise_columns(
        embeddings.values.reshape(len(embeddings.values), -1).astype(np.float32)
    )
    points = whiten_columns(values, EMBEDDING_WHITENING, EMBEDDING_COMPONENT_COUNT)
    return np.where(embeddings.indices[:, None] >= 0, points[embeddings.indices], np.nan)


def normalize_rows(points: np.ndarray) -> np.ndarray:
    """Rows of length 1, so that distance measures the angle between them."""
    norms = np.linalg.norm(points, axis=1, keepdims=True)
    return np.asarray(points / np.maximum(norms, np.float32(MIN_VARIANCE)))
