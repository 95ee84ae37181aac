import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from isowitness.learn.calibration import CALIBRATION_FOLDS, Calibrator, compute_probabilities
from isowitness.learn.splits import draw_bootstraps


def fit_curves(scores, labels, label_mask=None):
    """For arrays (genes, terms) that every model scores alike."""
    genes = np.arange(len(scores))
    label_mask = np.ones_like(labels) if label_mask is None else label_mask
    calibrator = Calibrator(labels, label_mask, genes % CALIBRATION_FOLDS)
    held_out = draw_bootstraps(genes, 30, seed=0) == 0
    for is_held_out in held_out:
        calibrator.add_model(genes[is_held_out], scores[is_held_out].astype(np.float32))
    return calibrator.compute_curves(held_out)


def calibrate_term(scores, labels, label_mask=None):
    scores = scores.astype(np.float32)[:, None]
    mask = None if label_mask is None else label_mask[:, None]
    curves = fit_curves(scores, labels[:, None], mask)
    return compute_probabilities(scores, curves, np.arange(len(scores)))[:, 0]


def test_recovers_the_true_probabilities_from_the_labelled_genes():
    rng = np.random.default_rng(0)
    scores = rng.gamma(4, 0.01, 200_000) - 7
    expected = expit(60 * (scores + 7) - 6)
    is_labelled = rng.random(len(scores)) < expit(50 * (scores + 7) - 1)
    labels = (rng.random(len(scores)) < expected) & is_labelled
    assert np.abs(calibrate_term(scores, labels, is_labelled) / expected - 1).mean() < 0.05


@given(st.integers(0, 999), st.floats(0, 12), st.integers(50, 1900), st.sampled_from([3, 30]))
def test_probabilities_average_to_about_the_prevalence(seed, shift, positive_count, degrees):
    labels = np.arange(2000) < positive_count
    scores = np.random.default_rng(seed).standard_t(degrees, 2000) + shift * labels
    assert calibrate_term(scores, labels).mean() == pytest.approx(labels.mean(), rel=0.15)


@given(st.integers(0, 999), st.floats(-3, 12), st.integers(0, 60), st.sampled_from([1, 30]))
def test_curves_are_finite_and_never_decrease(seed, shift, positive_count, degrees):
    labels = (np.arange(60) < positive_count)[:, None]
    scores = np.random.default_rng(seed).standard_t(degrees, (60, 1)) + shift * labels
    curves = fit_curves(scores, labels)
    assert np.isfinite(curves).all()
    assert (curves.slopes >= 0).all()
    assert ((curves.base_rates > 0) & (curves.base_rates < 1)).all()


@pytest.mark.parametrize("scores", [np.zeros(100), np.full(100, -0.37), np.arange(100.0)])
def test_uninformative_scores_give_the_prevalence_among_the_other_genes(scores):
    labels = np.arange(100) < 5
    np.testing.assert_allclose(calibrate_term(scores, labels), (5 - labels) / 99, rtol=1e-5)


@pytest.mark.parametrize("skew", [-1, 0, 1])
def test_slope_z_scores_are_not_too_large_for_random_labels(skew):
    rng = np.random.default_rng(0)
    scores = skew * rng.exponential(size=(1000, 500)) + 0.3 * rng.normal(size=(1000, 500))
    z_scores = fit_curves(scores, rng.random(scores.shape) < 0.02).z_scores
    # These scores come from no training, so they lack the factor 2 that the variance allows for.
    assert (z_scores * np.sqrt(2) > 2.326).mean() < 0.015
    assert z_scores.std() * np.sqrt(2) == pytest.approx(1, abs=0.2)
