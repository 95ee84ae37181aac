"""The accuracy of the final predictions beside that of cross-validation."""

lazy import numpy as np
lazy import pandas as pd

from isowitness import layout
from isowitness.analyses.spec import BOX_CAPTION, SHARED_RULE, AnalysisSpec
lazy from isowitness.analyses import boxplots, comparison
lazy from isowitness.analyses.context import AnalysisContext
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import GREY, create_figure

BAGGED, CROSS_VALIDATED = "bootstrap", "cross-validation"
MAX_OPAQUE_POINTS = 400  # more would overlap, so they are drawn translucent


def compare_with_cross_validation(
    bagged: pd.DataFrame, cross_validated: pd.DataFrame
) -> AnalysisResult:
    """Both tables are indexed by term."""
    table = comparison.stack_groups({BAGGED: bagged, CROSS_VALIDATED: cross_validated})
    if table.empty:
        return AnalysisResult(table, comparison.NO_MEASURABLE_TERM)
    auc = table.pivot(index="term", columns="group", values="auc")
    figure, (points, boxes) = create_figure(columns=2)
    opacity = np.clip(MAX_OPAQUE_POINTS / len(auc), 0.2, 1)
    points.scatter(auc[CROSS_VALIDATED], auc[BAGGED], s=12, alpha=opacity, linewidths=0)
    points.axline((0.5, 0.5), slope=1, color=GREY, linestyle="--", linewidth=1)
    points.set(xlabel="AUC in cross-validation", ylabel="AUC out of bag")
    boxplots.draw_groups(boxes, table)
    finding = f"The median AUC is {comparison.describe_contrast(table, BAGGED, CROSS_VALIDATED)}."
    return AnalysisResult(table, finding, figure, comparison.summarize_medians(table, "Scores"))


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    blocks, study = context.read_column(layout.PREDICTIONS, "score"), context.study
    subsets = {BAGGED: np.arange(len(study.genes))}
    bagged = comparison.measure_subsets(blocks, study, subsets, min_positives=1)
    return compare_with_cross_validation(
        bagged.set_index("term")[comparison.MEASURES], context.read_metrics()
    )


ANALYSIS = AnalysisSpec(
    name="bootstrap",
    title="Bootstrap against cross-validation",
    caption="The accuracy of the final predictions, which are medians of out-of-bag scores, beside "
    f"that of cross-validation. Each dot is a term. {BOX_CAPTION}",
    run=run_analysis,
    inputs=(layout.PREDICTIONS, layout.METRICS),
    is_default=True,
    position=80,
    rule=SHARED_RULE,
)
