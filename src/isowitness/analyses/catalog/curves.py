"""ROC and precision-recall curves of a few terms (Figure S2)."""

import textwrap
from collections.abc import Mapping
from math import ceil

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.figure import Figure
lazy from sklearn.metrics import roc_curve

from isowitness import layout
from isowitness.analyses.spec import SHARED_RULE, AnalysisSpec, list_gene_level_methods
lazy from isowitness.analyses import comparison
lazy from isowitness.analyses.context import AnalysisContext
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import GREY, create_figure
lazy from isowitness.learn.problem import compute_gene_maxima

COLUMNS = ["term", "method", "threshold", "recall", "false_positive_rate", "precision"]
DEFAULT_QUANTILES = (1, 0.75, 0.5)
TERMS_PER_ROW = 3


def compute_curve(scores: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """The corners: every threshold that adds a positive gene, the one before it, and the ends."""
    false_rate, recall, threshold = roc_curve(labels, scores, drop_intermediate=False)
    true_count, false_count = recall * labels.sum(), false_rate * (~labels).sum()
    points = pd.DataFrame(
        {"threshold": threshold, "recall": recall, "false_positive_rate": false_rate}
    )
    points["precision"] = pd.Series(true_count) / (true_count + false_count)
    rises = np.diff(recall) > 0
    return points[np.append(True, rises) | np.append(rises, True)]


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    metrics = {method: context.read_metrics(method) for method in context.methods}
    auc = metrics[context.method]["auc"].dropna()
    requested = context.settings.analyses.curve_terms
    terms = [term for term in requested if term in auc.index]
    finding = "The terms are those of analyses.curve_terms."
    if not terms:
        terms = comparison.select_quantile_terms(auc, DEFAULT_QUANTILES)
        finding = "The terms are those with the best, upper-quartile and median AUC."
    if missing := [term for term in requested if term not in auc.index]:
        finding += f" Asked for, but not among the modelled terms: {', '.join(missing)}."
    if not terms:
        return AnalysisResult(pd.DataFrame(columns=COLUMNS), comparison.NO_MEASURABLE_TERM)

    study, problem, curves = context.study, context.study.problem, {}
    for method in metrics:
        for indices, scores in context.read_column(layout.CV_SCORES, "score", method, terms):
            for term, values, labels, mask in zip(
                study.terms[indices],
                compute_gene_maxima(scores, problem.bags).T,
                problem.annotated[indices].toarray(),
                problem.get_label_mask(indices),
                strict=True,
            ):
                curves[term, method] = compute_curve(values[mask], labels[mask])
    table = pd.concat(curves, names=["term", "method", "point"]).reset_index()[COLUMNS]
    return AnalysisResult(
        table, finding, _plot_curves(curves, metrics, context.read_term_names()[terms])
    )


def _plot_curves(
    curves: Mapping[tuple[str, str], pd.DataFrame],
    metrics: Mapping[str, pd.DataFrame],
    names: pd.Series,
) -> Figure:
    figure, panels = create_figure(2 * ceil(len(names) / TERMS_PER_ROW), TERMS_PER_ROW, height=2.7)
    pairs = panels.reshape(-1, 2, TERMS_PER_ROW).swapaxes(1, 2).reshape(-1, 2)
    for unused in pairs[len(names) :].ravel():
        unused.remove()
    for term, (roc, precision) in zip(names.index, pairs, strict=False):
        for method, table in metrics.items():
            points, row = curves[term, method], table.loc[term]
            roc.plot(
                points["false_positive_rate"], points["recall"], label=f"{method}: {row['auc']:.2f}"
            )
            # Each step stands at the precision where its recall is reached, as in the AUPRC.
            steps = points.drop_duplicates("recall").bfill()
            precision.step(
                steps["recall"], steps["precision"], label=f"{method}: {row['auprc']:.3f}"
            )
        roc.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
        precision.axhline(row["prevalence"], linestyle="--", color=GREY, linewidth=1)
        title = textwrap.fill(f"{term} {names[term]}", 30, max_lines=3, placeholder="...")
        roc.set(title=title, xlabel="False positive rate", ylabel="Recall")
        precision.set(xlabel="Recall", ylabel="Precision", ylim=(0, None))
        roc.legend(title="AUC", loc="lower right")
        precision.legend(title="AUPRC", loc="best")
    return figure


ANALYSIS = AnalysisSpec(
    name="curves",
    title="ROC and precision-recall curves",
    caption="ROC curves (above) and precision-recall curves (below) of cross-validated gene "
    "scores. Dashed lines mark chance. After Figure S2 of Eksi et al. (2013).",
    run=run_analysis,
    inputs=(layout.CV_SCORES, layout.METRICS),
    config_keys=("analyses.curve_terms",),
    list_compared_methods=list_gene_level_methods,
    is_default=True,
    position=20,
    rule=SHARED_RULE,
)
