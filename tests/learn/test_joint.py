from dataclasses import replace

import numpy as np
import pytest
from planted import build_planted_problem
from scipy import sparse

from isowitness.evaluate.ranking import compute_term_metrics
from isowitness.expression.matrix import FLOOR
from isowitness.features.protein_evidence import CODING, ProteinEvidence
from isowitness.features.sets import FeatureSet
from isowitness.learn.joint.base_models import Split, fit_categories
from isowitness.learn.joint.ridge import Ridge
from isowitness.learn.joint.similarity import compute_kernel_features
from isowitness.learn.joint.targets import Targets, TermBlock
from isowitness.learn.merging import count_recovered, merge_genes
from isowitness.learn.methods import create_learner
from isowitness.learn.problem import compute_gene_maxima
from isowitness.learn.resampling import Ensemble
from isowitness.learn.splits import assign_folds
from isowitness.settings import ModelSettings


def score_out_of_fold(problem, method="joint"):
    folds = assign_folds(np.arange(problem.gene_count), 4, seed=0)
    learner = create_learner(method, problem, ModelSettings(seed=0, C=1e-3))
    return Ensemble.cross_validate(learner, folds, problem.bags).score_out_of_fold(slice(None))


def measure_auc(problem):
    scores = compute_gene_maxima(score_out_of_fold(problem), problem.bags)
    return compute_term_metrics(scores, problem.annotated, problem.get_label_mask())["auc"].mean()


def measure_witness_rate(problem, truth):
    scores = score_out_of_fold(problem)
    has_siblings = truth.T & (np.bincount(problem.bags)[problem.bags] > 1)[:, None]
    return (scores > compute_gene_maxima(scores, problem.bags)[problem.bags] - 1e-6)[
        has_siblings
    ].mean()


def test_picks_planted_witnesses():
    assert measure_witness_rate(*build_planted_problem()) > 0.9


@pytest.mark.parametrize("as_values", [sparse.csr_array, np.asarray], ids=["categories", "numbers"])
def test_features_of_isoforms_find_genes_and_witnesses_that_expression_cannot(as_values):
    problem, truth = build_planted_problem(strength=0)
    table = FeatureSet("table", False, as_values(truth.T.astype("f4")))
    with_table = replace(problem, features=[table])
    assert measure_auc(problem) < 0.6 < 0.95 < measure_auc(with_table)
    assert measure_witness_rate(problem, truth) < 0.6
    assert measure_witness_rate(with_table, truth) > 0.9


def test_useless_features_cost_little():
    problem, _ = build_planted_problem(strength=0.7)
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(problem.gene_count, 5)).astype("f4")
    numbers[:, 0], numbers[::3, 1], numbers[:, 2] = np.nan, np.nan, 7
    indicators = sparse.csr_array((rng.random((problem.gene_count, 50)) < 0.03).astype("f4"))
    noise = [FeatureSet("", True, numbers), FeatureSet("", True, indicators)]
    assert measure_auc(replace(problem, features=noise)) > measure_auc(problem) - 0.03


def test_auxiliary_terms_help_without_leaking():
    problem, _ = build_planted_problem(genes=600, terms=3, positives=100, strength=0.45)
    parents = problem.annotated.toarray()
    children = np.repeat(parents, 8, axis=0) & (np.random.default_rng(0).random((24, 600)) < 0.15)
    alone = replace(problem, annotated=sparse.csr_array(children[::8]))
    with_parents = replace(alone, other_terms=problem.annotated)
    assert measure_auc(with_parents) > measure_auc(alone) + 0.03

    held_out = assign_folds(np.arange(600), 4, seed=0) == 0
    parents[:, held_out] = ~parents[:, held_out]
    flipped = replace(alone, other_terms=sparse.csr_array(parents))
    rows = held_out[problem.bags]
    np.testing.assert_array_equal(
        score_out_of_fold(flipped)[rows], score_out_of_fold(with_parents)[rows]
    )


def test_a_gene_without_a_label_has_the_target_zero():
    problem, _ = build_planted_problem()
    is_labelled = (problem.annotated.sum(axis=0) > 0) | (np.arange(300) % 2 == 0)
    labelled = np.array([is_labelled, np.ones(300, bool), np.zeros(300, bool)])
    draws = np.random.default_rng(0).integers(1, 4, 300)
    targets = Targets.build(replace(problem, labelled=labelled), draws)
    observed = targets.compute_columns(slice(None))
    np.testing.assert_array_equal(observed[~is_labelled], 0)
    np.testing.assert_allclose(targets.weights @ observed, 0, atol=1e-3)
    assert observed.min() == pytest.approx(-1, abs=1e-5)


def test_scores_do_not_depend_on_the_floor():
    problem, _ = build_planted_problem()
    is_zero = np.random.default_rng(0).random(problem.expression.shape) < 0.3
    at_floor, above_floor = (
        score_out_of_fold(replace(problem, expression=np.where(is_zero, zero, problem.expression)))
        for zero in (FLOOR, FLOOR + 2)
    )
    assert at_floor.std() > 0.3
    np.testing.assert_allclose(at_floor, above_floor, atol=0.02)


def test_unknown_points_cannot_be_separated_from_the_rest():
    points = np.random.default_rng(0).normal(size=(80, 3)).astype("f4")
    points[:20] = np.nan
    features = compute_kernel_features(points, 30, seed=0)
    assert features[20:].std(axis=0).max() > 0.1
    np.testing.assert_allclose(features[:20].mean(axis=0), features[20:].mean(axis=0), atol=1e-5)


@pytest.mark.parametrize(("genes", "samples"), [(8, 1), (30, 2), (40, 200)])
def test_tiny_and_wide_matrices_give_finite_scores(genes, samples):
    scores = score_out_of_fold(build_planted_problem(genes, samples, terms=2, positives=2)[0])
    assert np.isfinite(scores).all()
    assert scores.std() > 0


def test_leave_one_out_shortcuts_equal_leaving_the_gene_out():
    problem, _ = build_planted_problem()
    rng = np.random.default_rng(0)
    targets = Targets.build(problem, rng.integers(1, 4, 300))
    observed, weights, genes = targets.compute_columns(slice(None)), targets.weights, np.arange(300)
    ridge = Ridge(rng.normal(size=(300, 20)).astype("f4"), targets, 1.0)
    shortcut = ridge.predict_leave_one_out(ridge.training @ ridge.coefficients.T, observed)
    row = ridge.training[7]
    refitted = np.linalg.solve(
        np.eye(20) - weights[7] * np.outer(row, row),
        ridge.coefficients.T - weights[7] * np.outer(row, observed[7]),
    )
    np.testing.assert_allclose(shortcut[7], row @ refitted, atol=1e-4)

    indicators = sparse.csr_array((rng.random((300, 12)) < 0.3).astype("f4"))
    split = Split(targets, genes, np.arange(6), observed)
    without_gene = split._replace(targets=replace(targets, weights=weights * (genes != 7)))
    predictor = fit_categories(indicators, without_gene).predictor
    np.testing.assert_allclose(
        fit_categories(indicators, split).leave_one_out[[7]],
        predictor.predict_targets([7], TermBlock.build(targets, slice(None))),
        atol=1e-4,
    )


@pytest.mark.parametrize(
    ("method", "strength", "low", "high"),
    [
        ("joint", 1.5, 0.85, 1),
        ("mi_svm", 1.5, 0.85, 1),
        ("gene_svm", 1.5, 0.333, 0.334),
        ("joint", 0, 0.22, 0.45),
    ],
)
def test_witness_recovery_rewards_only_telling_isoforms_apart(method, strength, low, high):
    problem, _ = build_planted_problem(genes=900, positives=70, strength=strength)
    # A feature of whole genes, however good, must not help to pick a member.
    labels = FeatureSet("", True, problem.annotated.T.tocsr().astype("f4"))
    merged, truth = merge_genes(replace(problem, features=[labels]), seed=0)
    cases, recovered = count_recovered(score_out_of_fold(merged, method), truth)
    assert cases.sum() == (truth.toarray().reshape(6, -1, 3).sum(axis=2) == 1).sum() > 100
    assert low <= recovered.sum() / cases.sum() <= high


def test_a_distinct_expression_pattern_outweighs_protein_length():
    problem, truth = build_planted_problem()
    isoform_count = len(problem.bags)
    proteins = ProteinEvidence(
        coding=np.full(isoform_count, CODING),
        likely_nmd=np.zeros(isoform_count, bool),
        lengths=np.random.default_rng(0).uniform(300, 400, isoform_count),
        sequences=np.full(isoform_count, "", object),
        representatives=np.arange(isoform_count),
    )
    assert measure_witness_rate(replace(problem, proteins=proteins), truth) > 0.85
