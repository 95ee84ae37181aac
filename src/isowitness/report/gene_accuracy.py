"""The section on how well genes are ranked, beside two predictors that learn nothing."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from isowitness.analyses.context import METRICS_SCHEMA
from isowitness.common.pages import Section, Table
from isowitness.common.table_schema import read_result_table
from isowitness.evaluate.term_grades import (
    FAIR_AUC,
    GOOD_AUC,
    grade_terms,
    is_explained_by_expression,
)

BASELINE_LABELS = ["Counting a gene's isoforms", "Mean expression alone"]
LISTED_TERM_COUNT = 8
_BASELINE_SCHEMA = frozendict(auc=float, auprc=float, prevalence=float)


def read_metrics(path: str | Path) -> pd.DataFrame:
    """A method's metrics.tsv, with each term's grade."""
    metrics = read_result_table(path, METRICS_SCHEMA)
    return metrics.assign(grade=grade_terms(metrics))


def tabulate_accuracy(
    metrics: Mapping[str, pd.DataFrame], isoform_count: str | Path, mean_expression: str | Path
) -> pd.DataFrame:
    """A row for each method of `metrics`, and then for each of the two baselines' files."""
    baselines = (read_result_table(p, _BASELINE_SCHEMA) for p in (isoform_count, mean_expression))
    rows = {
        name: {
            "Median AUC": table["auc"].median(),
            "Median AUPRC": table["auprc"].median(),
            "AUPRC over prevalence": (table["auprc"] / table["prevalence"]).median(),
        }
        for name, table in (*metrics.items(), *zip(BASELINE_LABELS, baselines, strict=True))
    }
    accuracy = pd.DataFrame.from_dict(rows, orient="index")
    for grade in ("good", "fair"):
        counts = {name: (table["grade"] == grade).sum() for name, table in metrics.items()}
        accuracy[f"{grade.capitalize()} terms"] = pd.Series(counts, dtype="Int64")
    return accuracy


def list_findings(
    accuracy: pd.DataFrame, metrics: pd.DataFrame, method: str, negatives: str
) -> list[str]:
    """`metrics` is that of `method`, and `negatives` the value of go.negatives."""
    auc = accuracy["Median AUC"].drop(BASELINE_LABELS)
    baseline_auc = accuracy["Median AUC"][BASELINE_LABELS].dropna()
    if baseline_auc.empty:
        return ["No term has both positive and negative genes, so accuracy is undefined."]
    listed = ", ".join(f"{value:.3f} with {name}" for name, value in auc.items())
    ranking = (
        f"Held-out genes are ranked with a median AUC of {listed}. Chance is 0.5, and the best "
        f"predictor that learns nothing ({str(baseline_auc.idxmax()).lower()}) reaches "
        f"{baseline_auc.max():.3f}."
    )
    if len(weak_methods := auc.index[auc.round(3) <= round(baseline_auc.max(), 3)]):
        ranking += f" So for the typical term, {' and '.join(weak_methods)} did no better."
    if negatives == "all":
        ranking += " Genes without any annotation count as negatives, which raises every AUC."
    counts = metrics["grade"].value_counts()
    explained_count = (is_explained_by_expression(metrics) & (metrics["auc"] >= FAIR_AUC)).sum()
    grades = (
        f"Of {len(metrics):,} terms, {method} is graded good for {counts.get('good', 0):,} and "
        f"fair for {counts.get('fair', 0):,}."
    )
    if explained_count:
        grades += (
            f" For another {explained_count:,}, the AUC reaches {FAIR_AUC:g} but mean expression "
            "alone does as well."
        )
    return [ranking, grades]


def build_section(accuracy: pd.DataFrame, metrics: pd.DataFrame, method: str) -> Section:
    caption = (
        "Cross-validated, over all terms. The last two rows learn nothing. A term is good from an "
        f"AUC of {GOOD_AUC:g} and fair from {FAIR_AUC:g}, if it is clearly above chance and mean "
        "expression alone does not predict it as well."
    )
    headings = {"term": "Term", "name": "Name", "positives": "Genes", "auc": "AUC"}
    headings |= {"baseline_auc": "AUC of mean expression", "grade": "Grade"}
    headings |= {"auprc": "AUPRC", "prevalence": "Prevalence"}
    best = metrics.nlargest(LISTED_TERM_COUNT, "auc")[list(headings)].rename(columns=headings)
    best_caption = (
        f"The terms with the highest AUC under {method}. They were selected from many, so these "
        "AUCs are overestimates."
    )
    return Section(
        "Ranking genes",
        [
            "GO annotates genes, not isoforms, so AUC and AUPRC measure how well genes are ranked. "
            "They do not show that the right isoform was picked. Accuracy differs widely between "
            "terms: look a term up in results/METHOD/metrics.tsv before relying on it.",
            Table(accuracy.rename_axis("Method").reset_index(), caption),
            Table(best, best_caption),
        ],
    )
