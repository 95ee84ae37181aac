import numpy as np
import pytest
from planted import build_planted_problem
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from isowitness import MISVM


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_scikit_learns_conventions():
    checks = check_estimator(MISVM(C=0.1), on_fail=None)
    assert [check["check_name"] for check in checks if check["status"] == "failed"] == []
    assert len(checks) > 30


def test_finds_planted_witnesses_in_rows_of_any_order():
    problem, truth = build_planted_problem(strength=2)
    order = np.random.default_rng(0).permutation(len(problem.bags))
    X, bags = scale(problem.expression.astype(float))[order], problem.bags[order]
    y, truth = problem.annotated.toarray().T[bags], truth.T[order]
    model = MISVM(C=0.01, witness="max").fit(X, y, groups=[f"gene {bag}" for bag in bags])
    assert model.witnesses_[truth].mean() > 0.95
    assert model.witnesses_[y & ~truth].mean() < 0.05
    assert not model.witnesses_[~y].any()
    alone = MISVM(C=0.01, witness="max").fit(X, y[:, 2], groups=bags)
    np.testing.assert_allclose(
        alone.decision_function(X), model.decision_function(X)[:, 2], atol=1e-3
    )


def test_without_groups_it_is_a_plain_svm():
    problem, truth = build_planted_problem()
    X, y = scale(problem.expression.astype(float)), np.where(truth[0], "yes", "no")
    oracle = LinearSVC(C=1e-4, class_weight="balanced").fit(X, y)
    model = MISVM().fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), oracle.decision_function(X), atol=1e-3)
    assert (model.predict(X) == oracle.predict(X)).mean() > 0.99


def test_refuses_a_bag_with_two_labels():
    with pytest.raises(ValueError, match="one group have different labels"):
        MISVM().fit(np.eye(3), [1, 0, 0], groups=["a", "a", "b"])
