"""Metrics of out-of-fold scores. An exon is called positive if its score is above 0."""

import numpy as np
import pandas as pd

from isowitness.evaluate.ranking import compute_ranking_metrics
from isowitness.learn.splits import draw_bootstraps

BOOTSTRAP_COUNT = 500
CUTOFFS = np.arange(61) / 20


def measure_scores(
    scores: pd.DataFrame, positive: np.ndarray, groups: np.ndarray, seed: int
) -> pd.DataFrame:
    """A row for each column of scores. The 95% intervals come from resampling whole genes."""
    all_rows = np.arange(len(positive))
    draws = draw_bootstraps(pd.factorize(groups)[0], BOOTSTRAP_COUNT, seed)
    rows = {}
    for name, column in scores.items():
        values = column.to_numpy()
        samples = (np.repeat(all_rows, times) for times in draws)
        resampled = [_compute_auc_and_accuracy(values[s], positive[s]) for s in samples]
        low, high = np.nanpercentile(resampled, [2.5, 97.5], axis=0)
        rows[name] = np.column_stack(
            [_compute_auc_and_accuracy(values, positive), low, high]
        ).ravel()
    columns = [metric + part for metric in ("auc", "accuracy") for part in ("", "_low", "_high")]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).assign(
        majority_baseline=max(positive.mean(), 1 - positive.mean()),
        positives=positive.sum(),
        negatives=(~positive).sum(),
    )


def measure_by_margin(scores: pd.DataFrame, positive: np.ndarray) -> pd.DataFrame:
    """For each column and cut-off, coverage and accuracy of scores at least that far from 0."""
    rows = [
        (
            name,
            cutoff,
            called.sum(),
            called.mean(),
            np.mean((column > 0)[called] == positive[called]),
        )
        for name, column in scores.items()
        for cutoff in CUTOFFS
        if (called := column.abs().to_numpy() >= cutoff).any()
    ]
    return pd.DataFrame(
        rows, columns=["name", "cutoff", "exons", "coverage", "accuracy"]
    ).set_index("name")


def _compute_auc_and_accuracy(scores: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    return compute_ranking_metrics(scores, np.flatnonzero(positive))[0], np.mean(
        (scores > 0) == positive
    )
