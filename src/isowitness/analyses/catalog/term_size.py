"""Cross-validated accuracy by the size of the term (Figure 3)."""

from collections.abc import Mapping

lazy import pandas as pd

from isowitness import layout
from isowitness.analyses.spec import BOX_CAPTION, SHARED_RULE, AnalysisSpec, list_gene_level_methods
lazy from isowitness.analyses import boxplots, comparison
lazy from isowitness.analyses.context import AnalysisContext
lazy from isowitness.analyses.result import AnalysisResult


def compare_term_sizes(metrics: Mapping[str, pd.DataFrame]) -> AnalysisResult:
    """`metrics` holds a method's table, optionally followed by that of the gene-level SVM."""
    method, *compared = metrics
    table = comparison.stack_groups(metrics)
    table = comparison.add_size_groups(table, metrics[method]["positives"])
    if table.empty:
        return AnalysisResult(table, comparison.NO_MEASURABLE_TERM)
    rows = metrics[method].loc[table["term"].unique()]
    finding = (
        f"The median AUC is {rows['auc'].median():.3f} over "
        f"{comparison.format_count(len(rows), 'term')}. Chance is 0.5, and mean expression alone "
        f"gives {rows['baseline_auc'].median():.3f}. The median AUPRC is "
        f"{(rows['auprc'] / rows['prevalence']).median():.1f} times the term's prevalence."
    )
    if compared:
        contrast = comparison.describe_contrast(table, method, *compared)
        finding += f" Against the gene-level SVM: {contrast}."
    summary = comparison.summarize_medians(table, "Method")
    return AnalysisResult(table, finding, boxplots.plot_by_size(table), summary)


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    return compare_term_sizes({name: context.read_metrics(name) for name in context.methods})


ANALYSIS = AnalysisSpec(
    name="term_size",
    title="Accuracy by term size",
    caption="Cross-validated accuracy at the level of genes, where a gene scores the maximum of "
    f"its isoforms. Terms are grouped by their number of genes. {BOX_CAPTION} Chance is 0.5 for "
    "the AUC and about the term's prevalence for the other three. After Figure 3 of Eksi et al. "
    "(2013).",
    run=run_analysis,
    inputs=(layout.METRICS,),
    list_compared_methods=list_gene_level_methods,
    is_default=True,
    position=10,
    rule=SHARED_RULE,
)
