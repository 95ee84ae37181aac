import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from isowitness.evaluate.ranking import compute_ranking_metrics


@settings(max_examples=100)
@given(st.integers(0, 9999), st.integers(1, 299), st.sampled_from([1, 3, 50, 10**6]))
def test_metrics_are_scikit_learns_with_and_without_ties(seed, positives, levels):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(300) < positives
    scores = rng.integers(levels, size=300) + labels * (levels // 3)
    precision, recall, _ = precision_recall_curve(labels, scores)
    expected = [roc_auc_score(labels, scores), average_precision_score(labels, scores)]
    expected += [precision[recall >= level][-1] for level in (0.01, 0.1)]
    assert compute_ranking_metrics(scores, np.flatnonzero(labels)) == pytest.approx(expected)


def test_one_class_has_no_metrics():
    assert np.isnan(compute_ranking_metrics(np.arange(4), np.arange(4))).all()
