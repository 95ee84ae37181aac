"""How well scores rank the positives first. Ties share a threshold, as in scikit-learn."""

import numpy as np
import pandas as pd
from scipy import sparse

METRICS = ["auc", "auprc", "precision_at_1", "precision_at_10"]


def compute_ranking_metrics(
    scores: np.ndarray, positives: np.ndarray
) -> tuple[float, float, float, float]:
    """`METRICS` for one list of scores, given the indices of its positives; NaN with one class."""
    count, negatives = len(positives), len(scores) - len(positives)
    if not count or not negatives:
        return np.nan, np.nan, np.nan, np.nan
    ranked, positive_scores = np.sort(scores), np.sort(scores[positives])
    lower_counts, upper_counts = (
        np.searchsorted(ranked, positive_scores, "left"),
        np.searchsorted(ranked, positive_scores, "right"),
    )
    auc = ((lower_counts + upper_counts).sum() / 2 - count**2 / 2) / (count * negatives)
    # At each positive, from the worst to the best.
    precision = (count - np.searchsorted(positive_scores, positive_scores, "left")) / (
        len(scores) - lower_counts
    )
    at_1, at_10 = (precision[-percent * count // 100] for percent in (1, 10))
    return float(auc), float(precision.mean()), float(at_1), float(at_10)


def compute_term_metrics(
    gene_scores: np.ndarray, annotated: sparse.csr_array, label_mask: np.ndarray | None = None
) -> pd.DataFrame:
    """A row per term, from scores (genes, terms) and labels (terms, genes).

    Only the genes of `label_mask` (terms, genes) count, or all without it.
    """
    masks = np.ones(annotated.shape, bool) if label_mask is None else label_mask
    rows = []
    for scores, is_positive, mask in zip(
        np.ascontiguousarray(gene_scores.T), annotated.toarray(), masks, strict=True
    ):
        genes = np.flatnonzero(mask)
        positives = np.flatnonzero(is_positive[genes])
        prevalence = len(positives) / len(genes) if len(genes) else np.nan
        rows.append(
            (len(positives), prevalence, *compute_ranking_metrics(scores[genes], positives))
        )
    return pd.DataFrame(rows, columns=["positives", "prevalence", *METRICS])
