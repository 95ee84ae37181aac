"""What `joint` regresses on: each term's labels, smoothed over similar terms.

A gene's target for a term is its enrichment over the average labelled gene, minus 1. A gene
without a label has the target 0. Everything here comes from the training genes alone.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from isowitness.learn.problem import Problem

# Terms that are not predicted contribute their labels from this many training genes.
MIN_AUXILIARY_GENES = 16
# Weaker overlaps are most of the pairs of terms, and add 0.001 to the gene AUC.
MIN_COSINE = 0.04
# A term's weight in another's target is cosine * (cosine + this): weak overlaps add up.
COSINE_OFFSET = 0.1
# GO has many near-copies of some terms. The sum of cosines to this power counts them.
DUPLICATE_EXPONENT = 4
# Well-studied genes have very many terms. Each counts (term count + offset) ** exponent.
TERM_COUNT_OFFSET, TERM_COUNT_EXPONENT = 5, -0.25
# A term of this size gets half of its target unsmoothed: "nucleus" must not blur into "cytosol".
UNSMOOTHED_TERM_SIZE = 1000
# An enrichment below about this is not distinguished from zero.
ENRICHMENT_SOFTNESS = 0.3
# Keeps the softened enrichment above zero in float32.
MIN_ENRICHMENT_IN_SOFTNESSES = -30


@dataclass(frozen=True)
class Targets:
    """The (training genes, terms) matrix `labels @ mixture`, which is never formed whole.

    The predicted terms come first. The last columns of `labels` are the label masks, and their
    rows of `mixture` subtract the means, so that each target's weighted mean is 0.
    """

    genes: np.ndarray  # (training genes,) indices: drawn, and labelled in some namespace
    weights: np.ndarray  # (training genes,) how often each was drawn
    labels: sparse.csr_array  # (training genes, terms + namespaces)
    mixture: sparse.csc_array  # (terms + namespaces, terms)

    @classmethod
    def build(cls, problem: Problem, draws: np.ndarray) -> Self:
        """`draws` is (genes,): how often each gene is drawn for training."""
        is_training = (draws > 0) & problem.labelled.any(axis=0)
        genes = np.flatnonzero(is_training if is_training.any() else draws)
        weights = draws[genes].astype(np.float32)
        annotated, groups = problem.annotated, problem.term_groups
        if problem.other_terms is not None:
            auxiliary = np.flatnonzero(problem.other_terms @ draws >= MIN_AUXILIARY_GENES)
            annotated = sparse.vstack([annotated, problem.other_terms[auxiliary]], "csr")
            groups = np.concatenate([groups, problem.other_term_groups[auxiliary]])
        labels = annotated[:, genes].T.tocsr().astype(np.float32)
        masks = problem.labelled[:, genes].T.astype(np.float32)
        term_sizes = weights @ labels
        similarity = _compute_term_similarity(labels, weights)

        gene_factors = (labels.sum(axis=1) + TERM_COUNT_OFFSET) ** TERM_COUNT_EXPONENT
        labels = scale_rows(labels, gene_factors)
        means = (weights @ labels) / np.maximum(weights @ masks, 1)[groups]
        unsmoothed = term_sizes / (term_sizes + UNSMOOTHED_TERM_SIZE)
        mixture = similarity @ sparse.diags_array(_divide(1 - unsmoothed, means @ similarity))
        mixture += sparse.diags_array(_divide(unsmoothed, means))
        group_means = np.eye(masks.shape[1], dtype=np.float32)[groups].T * means
        labels = sparse.hstack([labels, sparse.csr_array(masks)], "csr")
        mixture = sparse.vstack([mixture, sparse.csr_array(-group_means @ mixture)], "csr").tocsc()
        for matrix in labels, mixture:  # every bootstrap's model stores both
            matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
        return cls(genes, weights, labels, mixture)

    def compute_columns(self, terms: slice | np.ndarray) -> np.ndarray:
        """(training genes, terms): some columns of the target matrix."""
        return np.asarray(self.labels @ self.mixture[:, terms].toarray(order="C"))

    def project_features(self, features: np.ndarray) -> np.ndarray:
        """(terms, features): the targets' weighted products with (training genes, features)."""
        return np.asarray(self.mixture.T @ (self.labels.T @ (features * self.weights[:, None])))

    def combine_terms(self, loadings: np.ndarray) -> np.ndarray:
        """(training genes, k): the targets times (terms, k) loadings."""
        return np.asarray(self.labels @ (self.mixture @ loadings))


class TermBlock(NamedTuple):
    """Some adjacent terms, with their targets."""

    terms: slice
    targets: Targets
    observed: np.ndarray  # (training genes, terms)

    @classmethod
    def build(cls, targets: Targets, terms: slice) -> Self:
        return cls(terms, targets, targets.compute_columns(terms))


def compute_log_enrichment(
    predicted_targets: np.ndarray, softness: float = ENRICHMENT_SOFTNESS
) -> np.ndarray:
    """log(1 + target), with 1 + target bent smoothly so that it stays above zero."""
    enrichment = np.maximum(predicted_targets + 1, MIN_ENRICHMENT_IN_SOFTNESSES * softness)
    softened: np.ndarray = np.sqrt(enrichment * enrichment + softness**2)
    softened += enrichment
    softened *= 0.5
    return np.log(softened, out=softened)


def scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(factors.astype(np.float32)) @ matrix)


def _compute_term_similarity(labels: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """(source terms, terms): the unnormalized weight of each term's labels in each target."""
    overlaps = sparse.csr_array(labels.T.tocsr() @ scale_rows(labels, weights))
    norms = np.sqrt(overlaps.diagonal())
    overlaps.data /= np.repeat(norms, np.diff(overlaps.indptr)) * norms[overlaps.indices]
    overlaps.data[overlaps.data < MIN_COSINE] = 0
    overlaps.eliminate_zeros()
    duplicate_counts = overlaps.power(DUPLICATE_EXPONENT).sum(axis=1)
    overlaps.data *= overlaps.data + COSINE_OFFSET
    return scale_rows(overlaps, 1 / np.maximum(duplicate_counts, 1))


def _divide(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """0 for a term without training genes."""
    return np.asarray(numerators / np.where(denominators > 0, denominators, np.inf), np.float32)
