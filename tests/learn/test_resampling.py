from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import build_planted_problem, mask_labels
from scipy import sparse

from isowitness.evaluate.ranking import compute_term_metrics
from isowitness.learn.methods import create_learner, load_methods
from isowitness.learn.problem import LinearModel, compute_gene_maxima, compute_gene_sums
from isowitness.learn.resampling import Ensemble
from isowitness.learn.splits import assign_folds, draw_bootstraps
from isowitness.settings import ModelSettings

METHODS = list(load_methods())
SETTINGS = ModelSettings(C=1e-3)


def score_out_of_fold(method, problem):
    folds = assign_folds(np.arange(problem.gene_count), 5, seed=0)
    learner = create_learner(method, problem, SETTINGS)
    return Ensemble.cross_validate(learner, folds, problem.bags).score_out_of_fold(
        slice(None)
    ), folds


def compute_mean_auc(method, problem):
    scores, _ = score_out_of_fold(method, problem)
    gene_scores = compute_gene_maxima(scores, problem.bags)
    return compute_term_metrics(gene_scores, problem.annotated, problem.get_label_mask())[
        "auc"
    ].mean()


@pytest.mark.parametrize("method", METHODS)
def test_learns_planted_terms_but_not_shuffled_ones(method):
    assert compute_mean_auc(method, build_planted_problem()[0]) > 0.85
    problem, _ = build_planted_problem(genes=500, terms=40, positives=50)
    shuffled = problem.annotated[:, np.random.default_rng(0).permutation(problem.gene_count)]
    assert compute_mean_auc(method, replace(problem, annotated=shuffled)) == pytest.approx(
        0.5, abs=0.03
    )


@pytest.mark.parametrize("method", METHODS)
def test_held_out_genes_labels_do_not_reach_their_scores(method):
    rng = np.random.default_rng(0)
    labelled = rng.random((3, 300)) < 0.8
    problem = mask_labels(build_planted_problem()[0], labelled, np.arange(6) % 3)
    before, folds = score_out_of_fold(method, problem)
    labels = problem.annotated.toarray()
    labels[:, folds == 0] = rng.random(labels[:, folds == 0].shape) < 0.3
    changed = replace(problem, annotated=sparse.csr_array(labels))
    after, _ = score_out_of_fold(method, mask_labels(changed, labelled ^ (folds == 0)))
    held_out = folds[problem.bags] == 0
    np.testing.assert_array_equal(after[held_out], before[held_out])
    assert np.abs(after - before)[~held_out].mean() > 0.1 * before.std()


@pytest.mark.parametrize("method", METHODS)
def test_genes_without_labels_do_not_raise_the_auc_of_shuffled_labels(method):
    problem, _ = build_planted_problem(genes=600, terms=30, positives=90, strength=0)
    is_labelled = np.arange(600) % 2 == 0
    expression = problem.expression + 3 * is_labelled[problem.bags, None].astype(np.float32)
    problem = mask_labels(replace(problem, expression=expression), np.tile(is_labelled, (3, 1)))
    assert compute_mean_auc(method, problem) == pytest.approx(0.5, abs=0.04)
    assert compute_mean_auc(method, replace(problem, labelled=np.ones((3, 600), bool))) > 0.65


def test_random_witness_is_one_isoform_per_gene_chosen_at_random():
    problem, truth = build_planted_problem(genes=600, positives=150)
    fit = create_learner("random_witness", problem, SETTINGS).fit_in_detail(np.ones(600, int))
    labels = fit.labels.toarray()
    assert (problem.annotated.toarray() == compute_gene_sums(labels.T, problem.bags).T).all()
    has_three_isoforms = np.bincount(problem.bags)[problem.bags] == 3
    assert (labels[truth & has_three_isoforms] == 1).mean() == pytest.approx(1 / 3, abs=0.1)


@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 20))
def test_bagging_summarises_just_the_out_of_bag_scores(seed, bootstraps, terms):
    rng = np.random.default_rng(seed)
    bags = np.repeat(np.arange(200), rng.integers(1, 5, 200))
    features = rng.integers(3, size=(len(bags), 2)).astype(np.float32)  # so siblings often tie
    held_out = draw_bootstraps(np.arange(200), bootstraps, seed) == 0
    weights = rng.integers(-9, 9, (len(held_out), terms, 3)).astype(np.float32)
    models = [LinearModel(features, w[:, :2], w[:, 2]) for w in weights]
    ensemble, is_expressed = Ensemble(models, held_out, bags), rng.random(len(bags)) < 0.8
    bagged = ensemble.summarise_scores(ensemble.score_held_out(slice(None)), is_expressed)
    for gene in rng.integers(200, size=20):
        rows = np.flatnonzero(bags == gene)
        scores = np.array([models[k].score(rows) for k in np.flatnonzero(held_out[:, gene])])
        np.testing.assert_allclose(bagged.score[rows], np.median(scores, axis=0))
        deviation = scores.std(axis=0, ddof=1) if len(scores) > 1 else np.nan
        np.testing.assert_allclose(bagged.score_sd[rows], deviation, atol=1e-3)
        scores[:, ~is_expressed[rows]] = -np.inf
        best = scores == scores.max(axis=1, keepdims=True)
        share = (best / best.sum(axis=1, keepdims=True)).mean(axis=0) * is_expressed[rows, None]
        np.testing.assert_allclose(bagged.best_share[rows], share, atol=1e-5)


def test_the_gene_level_svm_gives_siblings_identical_scores():
    problem, _ = build_planted_problem(terms=30)
    scores, _ = score_out_of_fold("gene_svm", problem)
    np.testing.assert_array_equal(scores, compute_gene_maxima(scores, problem.bags)[problem.bags])
