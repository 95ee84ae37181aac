import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, norm

from isowitness.learn.significance import ZScoreHistogram, compute_z_scores


@given(st.integers(0, 999), st.floats(0, 0.3))
def test_q_values_are_those_of_benjamini_and_hochberg(seed, true_share):
    rng = np.random.default_rng(seed)
    z_scores = rng.normal(size=20_000) + 4 * (rng.random(20_000) < true_share)
    histogram = ZScoreHistogram(len(z_scores))
    for block in np.array_split(z_scores[z_scores > 0], 3):
        histogram.add_z_scores(block)
    expected = false_discovery_control(norm.sf(z_scores))
    is_compared = expected < 0.4
    actual = histogram.compute_q_values(z_scores[is_compared])
    # The grid can misplace a few ranks, which shows only among the very first.
    np.testing.assert_allclose(actual, expected[is_compared], rtol=0.03, atol=5e-3)


def test_an_extreme_z_score_has_a_small_positive_q():
    histogram, z_scores = ZScoreHistogram(10**9), np.array([500], np.float32)
    histogram.add_z_scores(z_scores)
    assert 0 < histogram.compute_q_values(z_scores)[0] < 1e-15


def test_only_more_than_twice_the_odds_with_a_rising_curve_has_a_z_score():
    odds_ratios = np.array([1.9, 4, 8, 1e12, 8])
    odds = odds_ratios[:, None] * [1 / 99, 3]
    probabilities = (odds / (1 + odds)).astype(np.float32)
    base_rates = np.array([[0.01, 0.75]] * 2, np.float32)
    slope_z_scores = np.array([[6, 6], [-1, 0]], np.float32)
    bags = np.array([0, 0, 0, 0, 1])
    indices, z_scores = compute_z_scores(probabilities, base_rates, slope_z_scores, bags)
    assert indices.tolist() == [2, 3, 4, 5, 6, 7]
    assert z_scores[:4] == pytest.approx([3, 3, 4, 4], abs=1e-4)
    assert ((z_scores[4:] > 5.5) & (z_scores[4:] < 6)).all()
