"""Cross-validation on random splits, and with paralogs in one fold (Figure 6B)."""

lazy import numpy as np
lazy import pandas as pd

from isowitness.analyses.spec import BOX_CAPTION, AnalysisSpec
lazy from isowitness.analyses import boxplots, comparison
lazy from isowitness.analyses.context import AnalysisContext
lazy from isowitness.analyses.refits import cross_validate
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import create_figure
lazy from isowitness.evaluate.families import read_families
lazy from isowitness.evaluate.shards import Shard

RANDOM, TOGETHER = "random splits", "paralogs kept together"
WITH_PARALOG = "genes with a paralog"


def compare_splits(shard: Shard, families: np.ndarray, folds: int) -> AnalysisResult:
    """Leakage can only help genes that have a paralog, so they are also measured alone."""
    study = shard.study
    genes, has_paralog = np.arange(len(study.genes)), np.bincount(families)[families] > 1
    subsets = {"all genes": genes, WITH_PARALOG: genes[has_paralog]}
    tables = []
    for split, groups in ((RANDOM, genes), (TOGETHER, families)):
        rows = comparison.measure_subsets(cross_validate(shard, groups, folds), study, subsets)
        tables.append(rows.assign(genes=rows["group"], group=split))
    table = pd.concat(tables)
    # Each subset keeps all the terms that it can measure.
    parts = {
        name: part
        for name in subsets
        if len(part := comparison.select_complete_terms(table[table["genes"] == name]))
    }
    if not parts:
        return AnalysisResult(
            table[:0],
            f"No term has {comparison.MIN_POSITIVES} positive genes and a negative one, so the "
            "splits are not compared.",
        )
    figure, panels = create_figure(columns=len(parts))
    for axes, (name, part) in zip(panels, parts.items(), strict=True):
        boxplots.draw_groups(axes, part)
        axes.set_title(name.capitalize())
    finding = " ".join(
        f"Among {name}, the median AUC is {comparison.describe_contrast(part, RANDOM, TOGETHER)}."
        for name, part in parts.items()
    )
    summaries = {name: comparison.summarize_medians(part, "Split") for name, part in parts.items()}
    summary = pd.concat(summaries, names=["Genes", None]).reset_index("Genes")
    return AnalysisResult(pd.concat(parts), finding, figure, summary)


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    families = read_families(context.get_config_file("analyses.paralogs"), context.read_genes())
    return compare_splits(context.shard, families, context.settings.model.folds)


ANALYSIS = AnalysisSpec(
    name="paralogs",
    title="Paralogs in training and test",
    caption="Cross-validation on random splits, and on splits that keep each family of paralogs in "
    "one fold. A gap between them is accuracy that comes from having seen a relative in training. "
    f"{BOX_CAPTION} After Figure 6B of Eksi et al. (2013).",
    run=run_analysis,
    needs="learner",
    config_keys=("model.folds",),
    file_keys=("analyses.paralogs",),
    count_fits=lambda settings: 2 * settings.model.folds,
    position=70,
    rule="compare_paralog_splits",
)
