"""The training rows of one split, in the form that all terms share."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from isowitness.learn.problem import build_membership_matrix


class TrainingSet(NamedTuple):
    """Rows with a constant feature appended, rotated to make their Gram matrix nearly diagonal.

    The rotation leaves the SVM's solution as it is and makes a good curvature estimate free.
    """

    rows: np.ndarray  # (rows, dimensions) float32
    weights: np.ndarray  # how often each row was drawn
    bags: np.ndarray  # each row's bag, ascending
    total: float  # sum of the weights
    row_sum: np.ndarray  # weighted sum of the rows
    curvature: np.ndarray  # diagonal of the weighted Gram matrix
    constant: np.ndarray  # the coefficients that score every row 1


class Candidates(NamedTuple):
    """For each term, the rows of its positive bags. All other rows are its background."""

    starts: np.ndarray  # term t has the entries starts[t]:starts[t + 1]
    rows: np.ndarray
    labels: np.ndarray  # 1 witness, -1 negative, 0 left out; the solver updates them


def rotate_features(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with a constant appended, on the axes of their Gram matrix; and those axes.

    The axes of all rows serve every split nearly as well as its own would.
    """
    rows = np.hstack([features, np.ones((len(features), 1))], dtype=np.float32)
    if len(rows) < rows.shape[1]:  # the solution lies in the span of the rows
        axes = np.ascontiguousarray(np.linalg.svd(rows, full_matrices=False).Vh.T)
    else:
        axes = np.linalg.eigh(rows.T @ rows).eigenvectors
    return rows @ axes, axes


def prepare_training_set(
    rows: np.ndarray, axes: np.ndarray, bags: np.ndarray, draws: np.ndarray
) -> TrainingSet:
    """`rows` and `axes` come from `rotate_features`; `draws` counts each row."""
    weights = draws.astype(np.float32)
    return TrainingSet(
        rows=rows,
        weights=weights,
        bags=bags.astype(np.int64),
        total=float(draws.sum()),
        row_sum=weights @ rows,
        curvature=np.einsum("i,ij,ij->j", weights, rows, rows),
        constant=axes[-1].copy(),
    )


def find_candidates(annotated: sparse.csr_array, bags: np.ndarray) -> Candidates:
    """From terms by bags to terms by rows, with every row of a positive bag a witness."""
    by_row = annotated @ build_membership_matrix(bags, annotated.shape[1])
    by_row.sort_indices()
    return Candidates(
        by_row.indptr.astype(np.int64),
        by_row.indices.astype(np.int64),
        np.ones(by_row.nnz, np.int8),
    )
