"""Cross-validated accuracy by the expression of the gene (Figure 6A)."""

lazy import numpy as np

from isowitness import layout
from isowitness.analyses.spec import BOX_CAPTION, SHARED_RULE, AnalysisSpec
lazy from isowitness.analyses import boxplots, comparison
lazy from isowitness.analyses.context import AnalysisContext, ScoreBlocks, compute_mean_abundance
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import create_figure
lazy from isowitness.evaluate.study import Study

TERTILES = ["low", "medium", "high"]


def compare_tertiles(blocks: ScoreBlocks, study: Study) -> AnalysisResult:
    """The tertiles divide the genes that have a label for any term."""
    problem = study.problem
    abundance = np.bincount(problem.bags, compute_mean_abundance(problem))
    genes = np.flatnonzero(problem.labelled[np.unique(problem.term_groups)].any(axis=0))
    order = genes[np.argsort(abundance[genes], kind="stable")]
    tertiles = dict(zip(TERTILES, map(np.sort, np.array_split(order, 3)), strict=True))
    table = comparison.select_complete_terms(comparison.measure_subsets(blocks, study, tertiles))
    if table.empty:
        return AnalysisResult(
            table,
            f"No term has {comparison.MIN_POSITIVES} positive genes and a negative one in each "
            "third of the genes by expression, so the thirds are not compared.",
        )
    figure, panels = create_figure(columns=2)
    for axes, metric in zip(panels, ("auc", "auprc"), strict=True):
        boxplots.draw_groups(axes, table, metric)
        axes.set_xlabel("Mean expression of the gene")
    low, medium, high = table.groupby("group")["auc"].median()[TERTILES]
    finding = (
        f"The median AUC is {low:.3f}, {medium:.3f} and {high:.3f} among genes of low, medium and "
        f"high expression ({comparison.format_count(table['term'].nunique(), 'term')})."
    )
    return AnalysisResult(table, finding, figure, comparison.summarize_medians(table, "Expression"))


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    return compare_tertiles(context.read_column(layout.CV_SCORES, "score"), context.study)


ANALYSIS = AnalysisSpec(
    name="expression",
    title="Accuracy by expression",
    caption="Cross-validated accuracy within each third of the genes by mean expression, for terms "
    f"with at least five positive genes in every third. {BOX_CAPTION} AUPRC also follows "
    "prevalence, which differs between the thirds. After Figure 6A of Eksi et al. (2013).",
    run=run_analysis,
    inputs=(layout.CV_SCORES,),
    is_default=True,
    position=60,
    rule=SHARED_RULE,
)
