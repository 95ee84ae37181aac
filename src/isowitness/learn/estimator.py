"""The learner as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from isowitness.learn import witnesses
from isowitness.learn.svm import InstanceSVM

RULES = {
    "quartile": witnesses.QUARTILE,
    "mode": witnesses.MODE,
    "max": witnesses.MAXIMUM,
    "best": witnesses.BEST_ONLY,
}


class MISVM(ClassifierMixin, BaseEstimator):
    """A linear multiple-instance SVM, for one label or for many at once.

    Each fit solves the problem of `LinearSVC(C=C, class_weight="balanced")`. Features are used as
    given, so standardise them first.

    Parameters
    ----------
    C : float
        The cost of errors.
    witness : {"quartile", "mode", "max", "best"}
        The first three are mi-SVM: a positive bag's instances stay positive if they score above
        the 75th percentile, the mode or the maximum of the negative bags' instances. "best" is
        MI-SVM: only each positive bag's best instance is used.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
    intercept_ : ndarray of shape (n_labels,)
    witnesses_ : bool ndarray with the shape of `y`
        The instances that the last fit took as positive.
    n_iter_ : ndarray of shape (n_labels,)
        How many SVMs were fitted before the witnesses repeated.
    """

    def __init__(self, C: float = 1e-4, witness: str = "quartile") -> None:
        self.C = C
        self.witness = witness

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from instances whose labels are known only for their bags.

        Parameters
        ----------
        X : array of shape (n_instances, n_features)
        y : array of shape (n_instances,) with two classes, or (n_instances, n_labels) of 0 and 1
            Each instance's bag's label.
        groups : array of shape (n_instances,), optional
            Each instance's bag, such as its gene. Without it this is a plain SVM.
        """
        if self.witness not in RULES:
            raise ValueError(f"witness must be one of {list(RULES)}, not {self.witness!r}.")
        if not 0 < self.C < np.inf:
            raise ValueError(f"C must be a positive number, not {self.C!r}.")
        rows, labels = validate_data(self, X, y, dtype=np.float32, multi_output=True)
        if labels.shape[1:] == (1,):
            labels = column_or_1d(labels, warn=True)
        positive = self._encode_labels(labels)
        check_consistent_length(rows, groups)
        names = np.arange(len(rows)) if groups is None else np.asarray(groups)
        _, first, bags = np.unique(names, return_index=True, return_inverse=True)
        if (positive != positive[first][bags]).nnz:
            raise ValueError("Instances of one group have different labels; give each its bag's.")

        order = np.argsort(bags, kind="stable")
        annotated = sparse.csr_array(positive[first].T)
        svm = InstanceSVM(rows[order], bags[order], annotated, self.C, RULES[self.witness])
        fit = svm.fit_in_detail(np.ones(len(first), np.int32))
        self.coef_, self.intercept_ = fit.model.coefficients, fit.model.intercepts
        self.witnesses_ = (fit.labels > 0)[:, np.argsort(order)].toarray().T.reshape(labels.shape)
        self.n_iter_ = fit.rounds
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Instance scores, of shape (n_instances,) or (n_instances, n_labels) as `y` was."""
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=[np.float64, np.float32])
        scores: np.ndarray = rows @ self.coef_.T + self.intercept_
        return scores[:, 0] if self.witnesses_.ndim == 1 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        above = (self.decision_function(X) > 0).astype(int)
        return np.asarray(self.classes_[above]) if above.ndim == 1 else above

    def _encode_labels(self, labels: Any) -> sparse.csr_array:
        kind = type_of_target(labels, input_name="y", raise_unknown=True)
        if kind not in ("binary", "multilabel-indicator"):
            raise ValueError(f"Only binary classification is supported, not a {kind} target.")
        if labels.ndim == 1:
            self.classes_ = np.unique(labels)
            labels = (labels == self.classes_[-1])[:, None]
        else:
            self.classes_ = np.arange(labels.shape[1])
        positive = sparse.csr_array(labels > 0)
        if np.isin(positive.sum(axis=0), (0, positive.shape[0])).any():
            raise ValueError(
                "Every label needs positive and negative bags; one has one class only."
            )
        return positive

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags
