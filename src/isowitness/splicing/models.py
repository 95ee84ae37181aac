"""The classifiers. Each learns from one set of exons and scores another; above 0 is positive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.svm import SVC, LinearSVC

from isowitness.splicing.enrichment import compute_mutual_information
from isowitness.splicing.features import Features
from isowitness.splicing.kmers import KMER_COLUMN_COUNT
from isowitness.splicing.windows import REGIONS

FOREST_ONLY_PROPERTIES = ["length", "keeps_frame"]  # only the forest sees these
MAX_KERNEL_EXONS = 4000  # a kernel SVM's time grows with the square of its training set
TREE_COUNT = 100
UNIFORM_PRIOR = [0.5, 0.5]


@dataclass(frozen=True)
class ModelOptions:
    models: Sequence[str] = ("forest", "linear_svm", "polynomial_svm", "naive_bayes")
    selection: str = "chi_square"
    alpha: float = 0.001
    C: float = 1
    degree: int = 2
    folds: int = 10
    seed: int = 0


@dataclass(frozen=True)
class Split:
    """A model's inputs. The labels of the exons to score are not part of it."""

    train: Features
    positive: np.ndarray
    test: Features
    kmers: np.ndarray  # the columns to use
    properties: list[str]

    def standardize_features(self) -> tuple[np.ndarray, np.ndarray]:
        """Training and test rows: 5-mers, then properties. Unknown values become the mean."""
        train, test = (
            np.hstack([part.kmers[:, self.kmers], part.properties[self.properties]], dtype=float)
            for part in (self.train, self.test)
        )
        known = np.ma.masked_invalid(train)
        mean, deviation = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        deviation[deviation < 1e-9] = np.inf
        return np.nan_to_num((train - mean) / deviation), np.nan_to_num((test - mean) / deviation)


def score_with_linear_svm(split: Split, options: ModelOptions) -> np.ndarray:
    train, test = split.standardize_features()
    if not train.any():
        return np.zeros(len(test))
    svm = LinearSVC(C=options.C, class_weight="balanced", dual=False)
    return svm.fit(train, split.positive).decision_function(test)


def score_with_polynomial_svm(split: Split, options: ModelOptions) -> np.ndarray:
    train, test = split.standardize_features()
    order = np.random.default_rng(options.seed).permutation(len(train))
    rows = np.hstack(
        [order[split.positive[order] == side][: MAX_KERNEL_EXONS // 2] for side in (0, 1)]
    )
    svm = SVC(C=options.C, kernel="poly", degree=options.degree, coef0=1, class_weight="balanced")
    return svm.fit(train[rows], split.positive[rows]).decision_function(test)


def score_with_naive_bayes(split: Split, options: ModelOptions) -> np.ndarray:
    """Log odds: multinomial in the selected 5-mers and their rest, normal in the properties."""

    def build_counts(part: Features) -> np.ndarray:
        selected = part.kmers[:, split.kmers]
        return np.column_stack([selected, part.kmers.sum(axis=1) - selected.sum(axis=1)])

    multinomial = MultinomialNB(class_prior=UNIFORM_PRIOR).fit(
        build_counts(split.train), split.positive
    )
    evidence = multinomial.predict_joint_log_proba(build_counts(split.test))
    train, test = (rows[:, len(split.kmers) :] for rows in split.standardize_features())
    if train.any():
        normal = GaussianNB(priors=UNIFORM_PRIOR, var_smoothing=0.01).fit(train, split.positive)
        evidence += normal.predict_joint_log_proba(test)
    return evidence[:, 1] - evidence[:, 0]


def score_with_forest(split: Split, options: ModelOptions) -> np.ndarray:
    """Log odds of a random forest's votes. It tolerates weak features, so it is given more."""
    # About one 5-mer passes this by chance.
    is_selected = compute_mutual_information(split.train.kmers, split.positive)[1] < 1

    def build_rows(part: Features) -> np.ndarray:
        by_start = (
            part.kmers[:, :KMER_COLUMN_COUNT]
            .reshape(len(part.kmers), len(REGIONS), 16, -1)
            .sum(axis=3)
        )
        dinucleotides = by_start / by_start.sum(axis=2, keepdims=True).clip(min=1)
        return np.hstack(
            [part.kmers[:, is_selected], part.properties, *dinucleotides.swapaxes(0, 1)]
        )

    trees = RandomForestClassifier(
        TREE_COUNT, min_samples_leaf=5, class_weight="balanced", random_state=options.seed % 2**32
    )
    votes = trees.fit(build_rows(split.train), split.positive).predict_proba(
        build_rows(split.test)
    )[:, 1]
    return logit(votes.clip(0.1 / TREE_COUNT, 1 - 0.1 / TREE_COUNT))


MODELS: dict[str, Callable[[Split, ModelOptions], np.ndarray]] = {
    "forest": score_with_forest,
    "linear_svm": score_with_linear_svm,
    "polynomial_svm": score_with_polynomial_svm,
    "naive_bayes": score_with_naive_bayes,
}
