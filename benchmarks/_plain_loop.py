"""mi-SVM as a plain scikit-learn loop: the baseline for speed, and the oracle in tests."""

import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC


def compute_upper_quartile(scores):
    return np.percentile(scores, 75)


def fit_mi_svm(features, positive, bags, C=1e-4, cut=compute_upper_quartile, **options):
    """The last SVM, its labels (1, -1, or 0 for left out) and the number of fits.

    `cut` gives the witness threshold from the negative bags' scores; None means MI-SVM.
    """
    labels, seen = np.where(positive, 1, -1), set()
    rows = np.flatnonzero(positive)
    while True:
        seen.add(labels.tobytes())
        used = labels != 0 if cut is None else slice(None)
        svm = LinearSVC(C=C, dual=False, class_weight="balanced", **options)
        scores = svm.fit(features[used], labels[used]).decision_function(features)
        next_labels = labels.copy()
        next_labels[rows] = np.where(scores[rows] > cut(scores[~positive]), 1, -1) if cut else 0
        best = pd.Series(scores[rows]).groupby(bags[rows]).transform("max")
        next_labels[rows[scores[rows] == best]] = 1
        if next_labels.tobytes() in seen:
            return svm, labels, len(seen)
        labels = next_labels
