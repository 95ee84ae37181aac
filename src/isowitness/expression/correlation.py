"""How similar each sample is to the others."""

from collections.abc import Sequence

import numpy as np

ISOFORMS_PER_BLOCK = 8192  # 26 MB at 811 samples, in place of a second copy of all abundances


def compute_median_correlations(abundances: Sequence[np.ndarray]) -> np.ndarray:
    """Return each sample's median Pearson correlation of log(x + 1) with the other samples.

    `abundances` has one array of shape (isoforms,) per sample, where NaN counts as 0. The result
    has shape (samples,), and is NaN for a constant sample and for the only one that varies.
    """
    medians = np.full(len(abundances), np.nan)
    varying = [index for index, sample in enumerate(abundances) if _is_varying(sample)]
    if len(varying) < 2:
        return medians
    samples = [abundances[index] for index in varying]
    means = np.array([_transform(sample).mean(dtype=float) for sample in samples], np.float32)
    products = np.zeros((len(samples), len(samples)))
    for start in range(0, len(samples[0]), ISOFORMS_PER_BLOCK):
        block = _transform(np.stack([x[start : start + ISOFORMS_PER_BLOCK] for x in samples]))
        block -= means[:, None]
        products += block @ block.T
    norms = np.sqrt(products.diagonal())
    correlations = np.clip(products / np.outer(norms, norms), -1, 1)
    np.fill_diagonal(correlations, np.nan)
    medians[varying] = np.nanmedian(correlations, axis=1)
    return medians


def _transform(abundance: np.ndarray) -> np.ndarray:
    return np.log1p(np.fmax(abundance, 0))


def _is_varying(abundance: np.ndarray) -> bool:
    return len(abundance) > 1 and bool(np.ptp(_transform(abundance)) > 0)
