"""Means over the isoforms of a gene, where some values are unknown."""

import numpy as np

from isowitness.learn.problem import compute_gene_sums


def average_by_gene(values: np.ndarray, weights: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """(genes, columns): the weighted mean of (isoforms, columns) without NaN; NaN if all are."""
    known_weights = (~np.isnan(values) * weights[:, None]).astype(np.float32)
    totals = compute_gene_sums(known_weights, bags)
    sums = compute_gene_sums(np.nan_to_num(values) * known_weights, bags)
    return np.asarray(sums / np.where(totals > 0, totals, np.nan), np.float32)


def impute_from_siblings(values: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """Replace NaN in (isoforms, columns) by the siblings' mean, or 0: unknown favors no one."""
    means = np.nan_to_num(average_by_gene(values, np.ones(len(bags)), bags))
    return np.where(np.isnan(values), means[bags], values).astype(np.float32)
