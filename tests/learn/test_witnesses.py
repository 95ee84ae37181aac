import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isowitness.learn import witnesses

ROWS = st.lists(
    st.tuples(
        st.floats(-64, 64, width=32, allow_subnormal=False) | st.sampled_from([-1.0, 0.0, 0.5]),
        st.integers(1, 4),
    ),
    min_size=1,
    max_size=200,
)


@settings(max_examples=300)
@given(ROWS, st.integers(0, 5))
def test_thresholds_are_those_of_the_repeated_scores(rows, absent):
    scores, weights = np.array(rows + [(witnesses.ABSENT, 2)] * absent, np.float32).T.copy()
    repeated = np.repeat(scores[: len(rows)], weights[: len(rows)].astype(int)).astype(float)
    quartile = witnesses.compute_witness_threshold(witnesses.QUARTILE, scores, weights)
    assert quartile == pytest.approx(np.percentile(repeated, 75), abs=1e-5)
    assert witnesses.compute_witness_threshold(witnesses.MAXIMUM, scores, weights) == repeated.max()


def test_mode_is_the_peak_of_a_skewed_distribution_and_follows_the_weights():
    scores = np.random.default_rng(0).gamma(3, 1, 50_000).astype(np.float32)  # mode 2, mean 3
    weights = np.ones_like(scores)
    assert witnesses.compute_witness_threshold(witnesses.MODE, scores, weights) == pytest.approx(
        2, abs=0.25
    )
    weights[np.abs(scores - 5) < 0.3] = 20
    assert witnesses.compute_witness_threshold(witnesses.MODE, scores, weights) == pytest.approx(
        5, abs=0.25
    )


@pytest.mark.parametrize(
    ("rule", "cut", "expected"),
    [
        (witnesses.QUARTILE, 1.0, [1, -1, 1, -1, 1, 1]),
        (witnesses.BEST_ONLY, 1e30, [0, 0, 1, 0, 1, 1]),
    ],
)
def test_each_gene_keeps_its_best_isoform(rule, cut, expected):
    scores, labels = np.array([2, 1, 3, -2, -1, -5], np.float32), np.zeros(6, np.int8)
    witnesses.relabel_candidates(rule, cut, scores, np.array([0, 0, 0, 4, 4, 7]), labels)
    assert labels.tolist() == expected
