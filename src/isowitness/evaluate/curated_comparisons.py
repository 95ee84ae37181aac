"""Each curated annotation's held-out score, and three comparisons over every term it reaches."""

from collections.abc import Iterable
from statistics import NormalDist

import numpy as np
import pandas as pd
lazy from sklearn.metrics import roc_auc_score

from isowitness.evaluate.curated_table import NOT, POSITIVE, SCORED

COLUMNS = [
    *("line", "isoform", "gene", "curated_term", "annotation", "term", "name", "status"),
    *("score", "percentile", "rank_in_gene", "isoforms_in_gene", "source", "identifier"),
]
_Z_SCORE = NormalDist().inv_cdf(0.975)

type Comparison = dict[str, float | int | None]
type ScoreBlocks = Iterable[tuple[pd.Index, np.ndarray]]  # terms, and scores (isoforms, terms)


def score_annotations(
    annotations: pd.DataFrame, genes: np.ndarray, blocks: ScoreBlocks
) -> tuple[pd.DataFrame, dict[str, Comparison]]:
    """The result of `propagate_curated` with scores, and the comparisons by name.

    `genes` is (isoforms,), the gene of each row of the matrix.
    """
    is_scored = annotations["status"] == SCORED
    cells = (
        annotations.loc[is_scored, ["gene", "term"]]
        .drop_duplicates()
        .merge(pd.DataFrame({"gene": genes, "row": np.arange(len(genes))}))
    )
    cells = _add_scores_and_ranks(cells, blocks)
    table = annotations.merge(cells, on=["gene", "term", "row"], how="left")

    # A contradicted isoform is listed, but on neither side.
    listed = annotations.assign(side=annotations["annotation"].where(is_scored, ""))
    listed = listed[["row", "term", "side"]].drop_duplicates()
    cells = cells.merge(listed, how="left", on=["row", "term"]).fillna({"side": "unlisted"})
    positives, negatives, unlisted = (
        cells[cells["side"] == side] for side in (POSITIVE, NOT, "unlisted")
    )
    comparisons = {
        "positive_over_not_pooled": _compare_pooled(positives, negatives),
        "positive_over_not_within_gene": _compare_within_genes(positives, negatives),
        "positive_over_unlisted_siblings": _compare_within_genes(positives, unlisted),
    }
    return table[COLUMNS], comparisons


def _add_scores_and_ranks(cells: pd.DataFrame, blocks: ScoreBlocks) -> pd.DataFrame:
    """Look up each (row, term), and rank it among all isoforms and within its gene."""
    rows, indices_by_term = cells["row"].to_numpy(), cells.groupby("term").indices
    score, percentile = np.full((2, len(cells)), np.nan)
    for terms, scores in blocks if len(cells) else ():
        for term in indices_by_term.keys() & set(terms):
            column, indices = scores[:, terms.get_loc(term)], indices_by_term[term]
            ranked, values = np.sort(column), column[rows[indices]]
            rank_sum = ranked.searchsorted(values, "left") + ranked.searchsorted(values, "right")
            score[indices], percentile[indices] = values, 50 * rank_sum / len(column)
    cells = cells.assign(score=score, percentile=percentile)
    siblings = cells.groupby(["gene", "term"])["score"]
    return cells.assign(
        rank_in_gene=siblings.rank(ascending=False), isoforms_in_gene=siblings.transform("size")
    )


def _compare_pooled(positives: pd.DataFrame, negatives: pd.DataFrame) -> Comparison:
    """Any positive against any NOT, by percentile since each term's scores have their own scale."""
    gene_count = min(positives["gene"].nunique(), negatives["gene"].nunique())
    if not gene_count:
        return _build_comparison(np.nan, 0, 0)
    cells = pd.concat([positives, negatives])
    weights = 1 / cells.groupby(["gene", "side"])["row"].transform("size")
    accuracy = roc_auc_score(cells["side"] == POSITIVE, cells["percentile"], sample_weight=weights)
    return _build_comparison(accuracy, gene_count, len(positives) * len(negatives))


def _compare_within_genes(positives: pd.DataFrame, others: pd.DataFrame) -> Comparison:
    pairs = positives.merge(others, on=["gene", "term"], suffixes=("", "_other"))
    wins = (pairs["score"] > pairs["score_other"]) + (pairs["score"] == pairs["score_other"]) / 2
    by_gene = wins.groupby(pairs["gene"]).mean()
    return _build_comparison(by_gene.mean(), len(by_gene), len(pairs))


def _build_comparison(accuracy: float, gene_count: int, pair_count: int) -> Comparison:
    """With Wilson's 95% interval over genes, since a gene's pairs are far from independent."""
    comparison: Comparison = dict.fromkeys(("accuracy", "low", "high"))
    if gene_count:
        center = gene_count * accuracy + _Z_SCORE**2 / 2
        radius = _Z_SCORE * np.sqrt(gene_count * accuracy * (1 - accuracy) + _Z_SCORE**2 / 4)
        bounds = np.array([center - radius, center + radius]) / (gene_count + _Z_SCORE**2)
        comparison = dict(zip(comparison, np.round([accuracy, *bounds], 4).tolist(), strict=True))
    return comparison | {"genes": gene_count, "pairs": pair_count}
