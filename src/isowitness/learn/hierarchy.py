"""Probabilities that respect the ontology: a term is never more likely than its ancestors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from isowitness.learn.compiled import compiled, compiled_once

TILE_CELLS = 2**23  # 32 MB of float32
SILENT_SCORE = -1e30  # ranks an isoform that is never expressed below its siblings


def reconcile_hierarchy(
    probabilities: Sequence[np.ndarray],
    scores: Sequence[np.ndarray],
    ancestry: np.ndarray,
    bags: np.ndarray,
    is_expressed: np.ndarray,
) -> None:
    """Adjust blocks of probabilities (isoforms, terms) in place, keeping the order of siblings.

    `scores` has the same blocks, and `ancestry` every (term, ancestor) pair. Lowering descendants
    gives one solution, and raising ancestors another. Their mean is a solution too, and shifts the
    calibration least.
    """
    if not len(ancestry):
        return
    block_edges = np.cumsum([block.shape[1] for block in probabilities])
    parents, order = _reduce_ancestry(ancestry, block_edges[-1])
    children = parents.T.tocsr()
    gene_edges = np.append(np.flatnonzero(np.diff(bags, prepend=-1)), len(bags))
    tile_genes = np.unique(bags[:: max(1, TILE_CELLS // block_edges[-1])])
    for first, last in zip(tile_genes, [*tile_genes[1:], bags[-1] + 1], strict=True):
        rows = slice(gene_edges[first], gene_edges[last])
        edges = gene_edges[first : last + 1] - rows.start
        lowered, ranks = (
            np.vstack([block[rows].T for block in blocks]).copy(order="C")
            for blocks in (probabilities, scores)
        )
        ranks[:, ~is_expressed[rows]] = SILENT_SCORE
        negated_raised = -lowered
        _lower_to_bounds(lowered, ranks, order, parents.indptr, parents.indices, edges)
        _lower_to_bounds(
            negated_raised, -ranks, order[::-1].copy(), children.indptr, children.indices, edges
        )
        means = np.split((lowered - negated_raised) / 2, block_edges[:-1])
        for block, mean in zip(probabilities, means, strict=True):
            block[rows] = mean.T


def _reduce_ancestry(ancestry: np.ndarray, term_count: int) -> tuple[sparse.csr_array, np.ndarray]:
    """The direct parents as (terms, terms), and the terms ordered with ancestors first."""
    shape = term_count, term_count
    ancestors = sparse.csr_array((np.ones(len(ancestry), bool), tuple(ancestry.T)), shape=shape)
    parents = sparse.csr_array(ancestors > ancestors @ ancestors)
    return parents, np.argsort(np.diff(ancestors.indptr), kind="stable")


@compiled_once
def _lower_to_bounds(
    values: np.ndarray,
    scores: np.ndarray,
    order: np.ndarray,
    bound_starts: np.ndarray,
    bound_terms: np.ndarray,
    gene_edges: np.ndarray,
) -> None:
    """Lower each row of `values` (terms, isoforms) to its bounds, which precede it in `order`."""
    previous = np.empty(values.shape[1], values.dtype)
    for term in order:
        row = values[term]
        for i in range(len(row)):
            previous[i] = row[i]
        for bound_term in bound_terms[bound_starts[term] : bound_starts[term + 1]]:
            bound = values[bound_term]
            for i in range(len(row)):
                row[i] = bound[i] if bound[i] < row[i] else row[i]
        _restore_sibling_order(row, previous, scores[term], gene_edges)


@compiled
def _restore_sibling_order(
    values: np.ndarray, previous: np.ndarray, scores: np.ndarray, gene_edges: np.ndarray
) -> None:
    """Where an isoform was lowered, lower the siblings that do not outscore it to its value."""
    for gene in range(len(gene_edges) - 1):
        start, stop = gene_edges[gene], gene_edges[gene + 1]
        if stop - start > 1:
            for i in range(start, stop):
                if values[i] < previous[i]:
                    for j in range(start, stop):
                        if scores[j] <= scores[i] and values[j] > values[i]:
                            values[j] = values[i]
