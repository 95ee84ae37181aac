"""Tables that compare groups term by term, and their summaries.

Such a table has the columns `COLUMNS`, and a row for every term in every group. A group is a
method, a kind of gene or a way to split.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from isowitness.analyses.context import ScoreBlocks
from isowitness.evaluate.ranking import METRICS, compute_ranking_metrics
from isowitness.evaluate.study import Study
from isowitness.learn.problem import compute_gene_maxima

MEASURES = ["positives", "prevalence", *METRICS]
COLUMNS = ["term", "group", *MEASURES]
LABELS = {
    "auc": "AUC",
    "auprc": "AUPRC",
    "precision_at_1": "Precision at 1% recall",
    "precision_at_10": "Precision at 10% recall",
}
MIN_POSITIVES = 5  # in a subset of the genes; with fewer, a term's metrics are mostly noise
SIZE_GROUP_COUNT = 5
NO_MEASURABLE_TERM = "No term has both positive and negative genes, so accuracy is undefined."
NO_MULTI_ISOFORM_GENE = "No gene has two isoforms, so there are no isoforms to tell apart."


def measure_ranking(
    scores: np.ndarray, labels: np.ndarray, min_positives: int = MIN_POSITIVES
) -> list[float]:
    """`MEASURES` for (genes,) scores and labels. The metrics are NaN below `min_positives`."""
    positives = np.flatnonzero(labels)
    is_measurable = len(positives) >= min_positives
    metrics = (
        compute_ranking_metrics(scores, positives) if is_measurable else [np.nan] * len(METRICS)
    )
    return [len(positives), len(positives) / max(len(labels), 1), *metrics]


def measure_subsets(
    blocks: ScoreBlocks,
    study: Study,
    subsets: Mapping[str, np.ndarray],
    min_positives: int = MIN_POSITIVES,
) -> pd.DataFrame:
    """Rank each subset of gene indices on its own, leaving out the genes without a label."""
    problem, rows = study.problem, []
    for terms, scores in blocks:
        gene_scores = np.ascontiguousarray(compute_gene_maxima(scores, problem.bags).T)
        annotated, is_labelled = problem.annotated[terms].toarray(), problem.get_label_mask(terms)
        for name, subset in subsets.items():
            for index, term in enumerate(study.terms[terms]):
                genes = subset[is_labelled[index, subset]]
                values, labels = gene_scores[index, genes], annotated[index, genes]
                rows.append([term, name, *measure_ranking(values, labels, min_positives)])
    return pd.DataFrame(rows, columns=COLUMNS)


def select_quantile_terms(auc: pd.Series, quantiles: Sequence[float]) -> list[str]:
    """The terms at these quantiles of AUC."""
    ranked = auc.dropna().sort_values(kind="stable").index
    indices = [round(quantile * (len(ranked) - 1)) for quantile in quantiles if len(ranked)]
    return list(ranked[indices].unique())


def select_complete_terms(table: pd.DataFrame) -> pd.DataFrame:
    """The terms that could be measured in every group, so that all groups have the same terms."""
    return table[~table["term"].isin(table.loc[table["auc"].isna(), "term"])]


def stack_groups(groups: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """From tables of `MEASURES` indexed by term."""
    return select_complete_terms(pd.concat(groups, names=["group", "term"]).reset_index()[COLUMNS])


def add_size_groups(table: pd.DataFrame, sizes: pd.Series) -> pd.DataFrame:
    """Add `term_size`: about equally many terms per range. Equal sizes share a range."""
    sizes = sizes[table["term"].unique()]
    edges = (
        np.quantile(sizes, np.arange(1, SIZE_GROUP_COUNT) / SIZE_GROUP_COUNT) if len(sizes) else []
    )
    groups = np.searchsorted(edges, sizes)
    spans = sizes.groupby(groups).agg(["min", "max"])
    names = [f"{low} to {high}" if low < high else str(low) for low, high in spans.to_numpy()]
    codes = pd.Series(spans.index.get_indexer(pd.Index(groups)), sizes.index)
    ranges = pd.Categorical.from_codes(codes[table["term"]].to_numpy(), pd.Index(names))
    return table.assign(term_size=ranges)


def summarize_medians(table: pd.DataFrame, heading: str) -> pd.DataFrame:
    """For people: a row per group, and per size range if the table has them."""
    keys = [table["term_size"]] if "term_size" in table else []
    keys.append(table["group"].astype(pd.CategoricalDtype(table["group"].unique())))
    groups = table.groupby(keys, observed=True)
    summary = groups[["prevalence", *METRICS]].median()
    summary.insert(0, "Terms", groups.size())
    headings = {"group": heading, "term_size": "Genes per term", "prevalence": "Prevalence"}
    return summary.reset_index().rename(columns=headings | LABELS)


def describe_contrast(table: pd.DataFrame, first: str, second: str) -> str:
    """A clause such as `0.71 for A and 0.65 for B; the first is higher in 80% of 90 terms`."""
    auc = table.pivot(index="term", columns="group", values="auc")
    return (
        f"{auc[first].median():.3f} for {first} and {auc[second].median():.3f} for {second}; the "
        f"first is higher in {(auc[first] > auc[second]).mean():.0%} of "
        f"{format_count(len(auc), 'term')}"
    )


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
