"""Is the isoform predicted to carry a known function the one seen as protein? (Table 1)"""

from collections.abc import Iterable

lazy import numpy as np
lazy import pandas as pd

from isowitness import layout
from isowitness.analyses.spec import AnalysisSpec
lazy from isowitness.analyses.comparison import format_count
lazy from isowitness.analyses.context import AnalysisContext, compute_mean_abundance
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import BLUE, GREY, ORANGE, create_figure
lazy from isowitness.common.table_schema import read_result_table
lazy from isowitness.evaluate.curated_measures import estimate_mean
lazy from isowitness.evaluate.study import Study

PICKS = {"predicted": "Predicted", "most_expressed": "Most expressed", "chance": "Chance"}
LEAD_RATIO = 2  # of the best isoform's fold change to the runner-up's
TIE_TOLERANCE = 1e-6
# Indices of terms, then scores and fold changes (isoforms, terms).
type Predictions = Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]


def check_picks(predictions: Predictions, study: Study, is_detected: np.ndarray) -> AnalysisResult:
    cases = _list_cases(predictions, study, is_detected)
    if cases.empty:
        return AnalysisResult(
            cases,
            "No gene with a modelled term has both an isoform that was detected as protein and "
            "one that was not, so there is nothing to check.",
        )
    leading = cases[cases["fold_change"] >= LEAD_RATIO * cases["runner_up_fold_change"]]
    subsets = {"All known functions": cases, f"Lead of {LEAD_RATIO}-fold or more": leading}
    subsets = {name: part for name, part in subsets.items() if len(part)}
    figure, panels = create_figure(columns=len(subsets))
    rows = []
    for axes, (name, part) in zip(panels, subsets.items(), strict=True):
        # A gene's terms are far from independent, so each gene counts once.
        by_gene = part.groupby("gene")[list(PICKS)].mean()
        rates, low, high, _ = np.transpose([estimate_mean(by_gene[pick]) for pick in PICKS])
        rows.append([name, len(by_gene), len(part), *rates])
        labels = [f"{pick}\n{rate:.0%}" for pick, rate in zip(PICKS.values(), rates, strict=True)]
        axes.bar(labels, rates, 0.6, color=[BLUE, ORANGE, GREY])
        axes.vlines(labels, low, high, color="black")
        axes.set(title=f"{name} ({format_count(len(by_gene), 'gene')})", ylim=(0, 1.02))
        axes.set_ylabel("Picks that were detected")
    summary = pd.DataFrame(rows, columns=["Cases", "Genes", "Pairs", *PICKS.values()])
    _, gene_count, _, predicted, expressed, chance = summary.iloc[0]
    finding = (
        f"Over {format_count(gene_count, 'gene')}, the isoform predicted to carry a known function "
        f"is one detected as protein in {predicted:.0%} of cases. Picking the most expressed "
        f"isoform gives {expressed:.0%}, and chance {chance:.0%}."
    )
    return AnalysisResult(cases, finding, figure, summary)


def _list_cases(predictions: Predictions, study: Study, is_detected: np.ndarray) -> pd.DataFrame:
    """A row per known term of each expressed gene with some, but not all, isoforms detected."""
    bags, abundance = study.problem.bags, compute_mean_abundance(study.problem)
    sizes = np.bincount(bags)
    ends, chance = np.cumsum(sizes), np.bincount(bags, is_detected) / sizes
    informative = np.flatnonzero((chance > 0) & (chance < 1) & (np.bincount(bags, abundance) > 0))
    isoforms, genes, records = study.isoforms.to_numpy(), study.genes.to_numpy(), []
    for terms, score, fold_change in predictions:
        known = study.problem.annotated[terms][:, informative].tocoo()
        for column, gene in zip(known.row, informative[known.col], strict=True):
            rows = slice(ends[gene] - sizes[gene], ends[gene])
            scores = np.where(abundance[rows] > 0, score[rows, column], -np.inf)
            ranked = rows.start + np.argsort(-scores, kind="stable")[:2]
            # Tied isoforms share the pick, so that neither order nor rounding decides.
            hits = [
                is_detected[rows][np.isclose(values, values.max(), atol=TIE_TOLERANCE)].mean()
                for values in (scores, abundance[rows])
            ]
            names = genes[gene], study.terms[terms[column]], isoforms[ranked[0]]
            detected = ",".join(isoforms[rows][is_detected[rows]])
            records.append([*names, *fold_change[ranked, column], detected, *hits, chance[gene]])
    columns = ["gene", "term", "isoform", "fold_change", "runner_up_fold_change", "detected"]
    return pd.DataFrame(records, columns=[*columns, *PICKS]).sort_values(["gene", "term"])


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    table = read_result_table(context.get_path(layout.DETECTED_ISOFORMS), {"detected": bool})
    predictions = (
        (terms, block.read_column("score"), block.read_column("fold_change"))
        for terms, block in context.read_blocks(layout.PREDICTIONS)
    )
    return check_picks(predictions, context.study, table["detected"].to_numpy())


ANALYSIS = AnalysisSpec(
    name="proteins",
    title="Agreement with detected proteins",
    caption="How often the isoform with the best score for a known function of its gene was "
    "detected as protein, beside the gene's most expressed isoform and a random one. Each gene "
    "counts once. Lines are 95% bootstrap intervals over genes. Abundant isoforms are easier to "
    "detect, so compare with the most expressed isoform. After Table 1 of Eksi et al. (2013).",
    run=run_analysis,
    inputs=(layout.PREDICTIONS, layout.DETECTED_ISOFORMS),
    is_headline=True,
    position=50,
    rule="check_against_proteins",
)
