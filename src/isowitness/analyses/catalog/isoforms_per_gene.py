"""The genes by their number of isoforms (Figure S4)."""

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.ticker import MaxNLocator

from isowitness import layout
from isowitness.analyses.spec import AnalysisSpec
lazy from isowitness.analyses.comparison import NO_MULTI_ISOFORM_GENE
lazy from isowitness.analyses.context import AnalysisContext
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import create_figure
lazy from isowitness.common.table_schema import read_result_table

MAX_BAR_COUNT = 12


def count_isoforms(sizes: np.ndarray) -> AnalysisResult:
    """`sizes` is (genes,), the number of isoforms of each."""
    table = pd.Series(sizes).value_counts().sort_index()
    figure, (axes,) = create_figure(height=2.6)
    heights = np.bincount(np.minimum(sizes, MAX_BAR_COUNT))[1:]
    labels = [f"{size}{'+' * (size == MAX_BAR_COUNT)}" for size in range(1, len(heights) + 1)]
    axes.bar_label(axes.bar(labels, heights), fmt="{:,.0f}")
    axes.set(xlabel="Isoforms of the gene", ylabel="Genes")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    multi_count = int((sizes > 1).sum())
    finding = (
        f"{multi_count:,} of {len(sizes):,} genes ({multi_count / len(sizes):.0%}) have more than "
        "one isoform. Only for these can a function be assigned to one isoform rather than another."
    )
    return AnalysisResult(
        table.rename_axis("isoforms").reset_index(name="genes"),
        finding if multi_count else NO_MULTI_ISOFORM_GENE,
        figure,
    )


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    genes = read_result_table(context.get_path(layout.MATRIX), {"gene": str})["gene"]
    return count_isoforms(genes.value_counts().to_numpy())


ANALYSIS = AnalysisSpec(
    name="isoforms_per_gene",
    title="Isoforms per gene",
    caption="The genes of the matrix by their number of isoforms. After Figure S4 of Eksi et al. "
    "(2013).",
    run=run_analysis,
    scope="study",
    needs="files",
    inputs=(layout.MATRIX,),
    is_default=True,
    is_headline=True,
    position=100,
    rule="count_isoforms",
)
