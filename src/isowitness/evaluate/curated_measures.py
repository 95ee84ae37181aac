"""Measures of whether scores name the right isoform. They take arrays and tables, not files.

A measure returns one value per gene, since the pairs and terms of a gene are far from independent.
`estimate_mean` turns these values into a figure with an interval.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.evaluate.curated_summary import Estimate
from isowitness.features.protein_evidence import CODING, NONCODING, ProteinEvidence
from isowitness.learn.problem import compute_gene_maxima, compute_gene_sums

RESAMPLE_COUNT = 2000
# Scores are float32, so a difference of a few units in the last place is rounding error.
TIE_TOLERANCE = 4 * float(np.finfo(np.float32).eps)


def estimate_mean(by_gene: pd.Series, bounds: tuple[float, float] = (0, 1)) -> Estimate:
    """The mean of `by_gene` (genes,), with a percentile interval from resampling genes.

    The two `bounds` of the measure are resampled as two more genes. Otherwise a few genes with
    equal values would give an interval of zero width. Pass (-1, 1) for a paired difference.
    """
    if by_gene.empty:
        return Estimate()
    values, rng = np.append(np.sort(by_gene), bounds), np.random.default_rng(0)
    means = [rng.choice(values, len(values)).mean() for _ in range(RESAMPLE_COUNT)]
    low, high = np.percentile(means, [2.5, 97.5])
    return Estimate(float(by_gene.mean()), float(low), float(high), len(by_gene))


def build_pairs(listed: pd.DataFrame, genes: np.ndarray) -> pd.DataFrame:
    """Pair each carrier of a curated term with each isoform of its gene that is not listed for it.

    `listed` has the columns row (of the matrix), curated_term, term (the learnt term that stands
    for it) and is_carrier. A row with `is_carrier` False is on neither side. `genes` is
    (isoforms,). Returns gene, curated_term, term, and the matrix rows carrier and sibling.
    """
    carriers = listed.loc[listed["is_carrier"], ["row", "curated_term", "term"]].drop_duplicates()
    isoforms = pd.DataFrame({"gene": genes, "sibling": np.arange(len(genes))})
    pairs = (
        carriers.rename(columns={"row": "carrier"})
        .assign(gene=isoforms["gene"].array[carriers["row"].to_numpy(int)])
        .merge(isoforms, on="gene")
        .merge(
            listed[["row", "curated_term"]].rename(columns={"row": "sibling"}),
            on=["sibling", "curated_term"],
            how="left_anti",
        )
    )
    columns = ["gene", "curated_term", "term", "carrier", "sibling"]
    return pairs[columns].sort_values(columns, ignore_index=True)


def add_scores(
    pairs: pd.DataFrame, scores: np.ndarray, terms: pd.Index | None = None
) -> pd.DataFrame:
    """`pairs` with the columns carrier_score and sibling_score.

    `scores` is (isoforms, terms), or (isoforms,) for a rule that ignores the term. Pairs whose term
    is not in `terms` are left out, so the results for blocks of terms can be concatenated.
    """
    columns: tuple[np.ndarray, ...] = ()
    if terms is not None:
        pairs = pairs[pairs["term"].isin(terms)]
        columns = (terms.get_indexer(pd.Index(pairs["term"])),)
    return pairs.assign(
        carrier_score=scores[pairs["carrier"].to_numpy(int), *columns].astype(float),
        sibling_score=scores[pairs["sibling"].to_numpy(int), *columns].astype(float),
    )


def measure_carrier_wins(scored_pairs: pd.DataFrame) -> pd.Series:
    """By gene, how often a carrier outranks its sibling, from the result of `add_scores`.

    Pairs are averaged within a curated term first. A tie counts half.
    """
    wins = _count_wins(*_compute_margins(scored_pairs))
    by_case = wins.groupby([scored_pairs["gene"], scored_pairs["curated_term"]]).mean()
    return by_case.groupby(level="gene").mean()


def measure_crossed_pairs(scored_pairs: pd.DataFrame) -> pd.Series:
    """By gene, how often the score difference of two isoforms follows the term.

    Isoforms A and B are crossed if A carries a term that B is not listed for, and B one that A is
    not. The test passes if A's score minus B's is greater for A's term than for B's. Any rule
    that ignores the term gets exactly 0.5.
    """
    margin, magnitude = _compute_margins(scored_pairs)
    pairs = scored_pairs[["gene", "carrier", "sibling"]].assign(margin=margin, magnitude=magnitude)
    crossed = pairs[pairs["carrier"] < pairs["sibling"]].merge(
        pairs.drop(columns="gene"), left_on=["carrier", "sibling"], right_on=["sibling", "carrier"]
    )
    wins = _count_wins(
        crossed["margin_x"] + crossed["margin_y"], crossed["magnitude_x"] + crossed["magnitude_y"]
    )
    return wins.groupby(crossed["gene"]).mean()


def _compute_margins(scored_pairs: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The carrier's score minus the sibling's, and the magnitude that sets its rounding error."""
    scores = scored_pairs[["carrier_score", "sibling_score"]]
    magnitude = scores.abs().replace(np.inf, 0).max(axis=1)
    return scores["carrier_score"] - scores["sibling_score"], magnitude


def _count_wins(margin: pd.Series, magnitude: pd.Series) -> pd.Series:
    tolerance = TIE_TOLERANCE * magnitude
    return 0.5 + 0.5 * (margin > tolerance) - 0.5 * (margin < -tolerance)


def compute_baseline_scores(
    abundance: np.ndarray, proteins: ProteinEvidence | None
) -> Mapping[str, np.ndarray]:
    """Scores (isoforms,) that ignore the term, by name. `abundance` is the mean, on a linear scale.

    Isoforms with the same protein add up. One that is not known to be coding scores 0 in both.
    Where no protein is known, there is no longest, and every isoform counts as its own protein.
    """
    if proteins is None or not np.any(proteins.coding == CODING):
        return {"most_expressed_protein": abundance}
    translated = np.where(proteins.coding == CODING, abundance, 0)
    totals = np.bincount(proteins.representatives, translated, len(abundance))
    return {
        "longest_protein": np.nan_to_num(proteins.lengths),
        "most_expressed_protein": totals[proteins.representatives],
    }


def count_noncoding_picks(
    scores: np.ndarray, annotated: sparse.csr_array, bags: np.ndarray, coding: np.ndarray
) -> pd.DataFrame:
    """By index of each gene with coding and non-coding isoforms: `cases` and `noncoding`.

    A case is a term that the gene is annotated to. `noncoding` counts those whose best-scoring
    isoform is non-coding; tied isoforms share the pick. `scores` is (isoforms, terms), `annotated`
    (terms, genes), and `bags` and `coding` are (isoforms,). Blocks of terms can be added up.
    """
    is_noncoding = coding == NONCODING
    is_mixed = (np.bincount(bags, is_noncoding) > 0) & (np.bincount(bags, coding == CODING) > 0)
    rows = np.flatnonzero(is_mixed[bags])
    genes, mixed_bags = np.unique(bags[rows], return_inverse=True)
    is_best = (scores[rows] == compute_gene_maxima(scores[rows], mixed_bags)[mixed_bags]).astype(
        np.int32
    )
    shares = compute_gene_sums(is_best * is_noncoding[rows, None], mixed_bags) / compute_gene_sums(
        is_best, mixed_bags
    )
    is_known = annotated[:, genes].toarray().T
    counts = {"cases": is_known.sum(axis=1), "noncoding": (shares * is_known).sum(axis=1)}
    return pd.DataFrame(counts, pd.Index(genes, name="gene"))


def measure_noncoding_picks(counts: pd.DataFrame) -> pd.Series:
    """By gene, the share of its known functions for which a non-coding isoform is named."""
    return (counts["noncoding"] / counts["cases"])[counts["cases"] > 0]
