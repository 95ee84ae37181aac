import _plain_loop
import numpy as np
import pytest
from planted import build_planted_problem
from scipy import sparse
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from isowitness.learn import witnesses
from isowitness.learn.problem import standardise_columns
from isowitness.learn.svm import InstanceSVM


def compute_objective(weights, intercept, features, labels, C):
    costs = C * len(labels) / (2 * np.where(labels > 0, (labels > 0).sum(), (labels < 0).sum()))
    losses = np.maximum(0, 1 - labels * (features.astype(float) @ weights + intercept))
    return (weights @ weights + intercept**2) / 2 + costs @ losses**2


def build_features(shape, problem):
    features = problem.expression
    if shape == "duplicate samples":
        features = np.hstack([features, features[:, :4]])
    elif shape == "constant samples":
        features = np.hstack([features, np.full((len(features), 2), -15, np.float32)])
    elif shape == "more samples than isoforms":
        noise = np.random.default_rng(1).normal(size=(len(features), 700)).astype(np.float32)
        features = np.hstack([features, noise])
    return features if shape == "not standardised" else standardise_columns(features)


@pytest.mark.parametrize("C", [1e-4, 1e-2, 1])
@pytest.mark.parametrize(
    "shape",
    [
        "plain",
        "duplicate samples",
        "constant samples",
        "more samples than isoforms",
        "not standardised",
    ],
)
def test_last_fit_is_scikit_learns_for_the_same_labels_and_draws(shape, C):
    problem, _ = build_planted_problem(terms=3)
    features, bags = build_features(shape, problem), problem.bags
    draws = np.random.default_rng(0).poisson(1, problem.gene_count)
    fit = InstanceSVM(features, bags, problem.annotated, C, witnesses.QUARTILE).fit_in_detail(draws)
    drawn = np.repeat(np.arange(len(bags)), draws[bags])
    for term, labels in enumerate(np.where(fit.labels.toarray() > 0, 1, -1)):
        training = features[drawn], labels[drawn]
        # Each of liblinear's two solvers converges only on its own shape of problem.
        dual = features.shape[1] > len(drawn)
        oracle = LinearSVC(C=C, dual=dual, class_weight="balanced", tol=1e-6).fit(*training)
        actual, expected = (
            fit.model.score(np.arange(len(bags)))[:, term],
            oracle.decision_function(features),
        )
        assert np.corrcoef(actual, expected)[0, 1] > 0.9999
        assert np.sqrt(np.mean((actual - expected) ** 2)) < 0.01 * expected.std()
        reached = compute_objective(
            fit.model.coefficients[term], fit.model.intercepts[term], *training, C
        )
        assert reached < 1.0001 * compute_objective(
            oracle.coef_[0], oracle.intercept_[0], *training, C
        )


@pytest.mark.parametrize(
    ("rule", "cut"),
    [
        (witnesses.QUARTILE, _plain_loop.compute_upper_quartile),
        (witnesses.MAXIMUM, np.max),
        (witnesses.BEST_ONLY, None),
    ],
)
def test_witnesses_and_rounds_are_those_of_the_plain_loop(rule, cut):
    problem, _ = build_planted_problem(terms=20, strength=0.6)
    features, bags = standardise_columns(problem.expression), problem.bags
    draws = np.random.default_rng(0).poisson(1, problem.gene_count)
    fit = InstanceSVM(features, bags, problem.annotated, 1e-3, rule).fit_in_detail(draws)
    drawn, agreeing = np.repeat(np.arange(len(bags)), draws[bags]), 0
    for term, positive in enumerate(problem.annotated.toarray()[:, bags[drawn]]):
        _, labels, rounds = _plain_loop.fit_mi_svm(
            features[drawn], positive, bags[drawn], 1e-3, cut
        )
        actual = np.where(positive, fit.labels[[term]].toarray()[0, drawn], -1)
        agreeing += np.array_equal(actual, labels) and rounds == fit.rounds[term]
    assert fit.rounds.max() >= 3
    assert agreeing >= 18  # an isoform at the threshold may be rounded either way


def test_a_terms_result_does_not_depend_on_other_terms_or_on_threads():
    problem, _ = build_planted_problem(terms=40, strength=0.5)

    def fit_coefficients(terms):
        features = standardise_columns(problem.expression)
        svm = InstanceSVM(
            features, problem.bags, problem.annotated[terms], 1e-3, witnesses.QUARTILE
        )
        return svm.fit(np.ones(problem.gene_count, int)).coefficients

    separate = np.vstack([fit_coefficients(part) for part in (slice(1), slice(1, 8), slice(8, 40))])
    with threadpool_limits(2):
        np.testing.assert_allclose(separate, fit_coefficients(slice(40)), atol=1e-6)


def test_a_term_with_one_class_in_training_scores_zero():
    problem, _ = build_planted_problem(terms=1)
    annotated = np.vstack([np.zeros(300, bool), problem.annotated.toarray()[0], np.ones(300, bool)])
    svm = InstanceSVM(problem.expression, problem.bags, sparse.csr_array(annotated), 1e-3, 0)
    scores = svm.fit(np.ones(300, int)).score(np.arange(len(problem.bags)))
    assert scores.any(axis=0).tolist() == [False, True, False]
