"""Artificial genes, made of real single-isoform ones so that their witnesses are known."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from isowitness.features.sets import FeatureSet
from isowitness.learn.problem import (
    Problem,
    compute_gene_maxima,
    compute_gene_sums,
    compute_gene_unions,
)
lazy from isowitness.learn.resampling import TIE_TOLERANCE

MEMBER_COUNT = 3  # single-isoform genes per artificial gene


def select_members(problem: Problem, seed: int) -> np.ndarray:
    """The rows to merge: each `MEMBER_COUNT` consecutive isoforms form an artificial gene.

    Genes without any label are left out: as the other members they would be known negatives, and
    easy ones, since they are less expressed.
    """
    is_single = np.bincount(problem.bags) == 1
    rows = np.flatnonzero((is_single & problem.labelled.any(axis=0))[problem.bags])
    return np.random.default_rng([seed, 3]).permutation(rows)[len(rows) % MEMBER_COUNT :]


def merge_genes(problem: Problem, seed: int) -> tuple[Problem, sparse.csr_array]:
    """The problem on artificial genes alone, and their members' own labels as (terms, isoforms)."""
    rows = select_members(problem, seed)
    genes, bags = problem.bags[rows], np.arange(len(rows)) // MEMBER_COUNT

    def merge_labels(labels: sparse.csr_array) -> sparse.csr_array:
        return compute_gene_unions(labels[:, genes].T.tocsr(), bags).T.tocsr()

    def merge_features(table: FeatureSet) -> FeatureSet:
        if not table.per_gene:
            return replace(table, values=table.values[rows])
        # What is known only per gene cannot distinguish real isoforms, so it must not do so here.
        values = table.values[genes]
        if not isinstance(values, np.ndarray):
            return replace(table, values=compute_gene_unions(values, bags))
        counts = compute_gene_sums(np.isfinite(values).astype(np.float32), bags)
        sums = compute_gene_sums(np.nan_to_num(values), bags)
        return replace(table, values=sums / np.where(counts, counts, np.nan))

    merged = replace(
        problem,
        expression=problem.expression[rows],
        bags=bags,
        annotated=merge_labels(problem.annotated),
        other_terms=None if problem.other_terms is None else merge_labels(problem.other_terms),
        features=[merge_features(table) for table in problem.features],
        proteins=None,  # comparing lengths and domains means nothing for unrelated proteins
        labelled=compute_gene_maxima(problem.labelled.T[genes], bags).T,
    )
    return merged, problem.annotated[:, genes]


def count_recovered(
    scores: np.ndarray, truth: sparse.csr_array, label_mask: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Per term: the artificial genes with one annotated member, and in how many it ranks first.

    `scores` is (isoforms, terms). With `label_mask` (terms, isoforms), every member must be
    labelled. A tie counts as the share that a random pick would get right.
    """
    term, row = truth.nonzero()
    siblings = (row - row % MEMBER_COUNT)[:, None] + np.arange(MEMBER_COUNT)
    is_case = truth.toarray()[term[:, None], siblings].sum(axis=1) == 1
    if label_mask is not None:
        is_case &= label_mask[term[:, None], siblings].all(axis=1)
    term, row, siblings = term[is_case], row[is_case], siblings[is_case]
    member_scores = scores[siblings, term[:, None]]
    best = member_scores.max(axis=1, keepdims=True)
    tied = np.isclose(member_scores, best, rtol=TIE_TOLERANCE, atol=TIE_TOLERANCE)
    credit = tied[np.arange(len(row)), row % MEMBER_COUNT] / tied.sum(axis=1)
    term_count = truth.shape[0]
    return np.bincount(term, minlength=term_count), np.bincount(term, credit, minlength=term_count)
