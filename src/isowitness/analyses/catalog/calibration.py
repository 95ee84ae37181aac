"""Whether the predicted probabilities match the observed rates of annotation."""

lazy import numpy as np
lazy import pandas as pd

from isowitness import layout
from isowitness.analyses.spec import SHARED_RULE, AnalysisSpec
lazy from isowitness.analyses.context import AnalysisContext, ScoreBlocks
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import GREY, create_figure, set_log_scale
lazy from isowitness.learn.problem import Problem, compute_gene_maxima

BIN_COUNT = 20  # each bin is half as high as the one before; the last takes all that is lower
MIN_EXPECTED_COUNT = 10  # of annotations in a bin; with fewer, its observed rate is mostly noise


def bin_probabilities(blocks: ScoreBlocks, problem: Problem) -> np.ndarray:
    """(3, bins): the labelled pairs of gene and term, their summed probability, and the positives.

    Bin k holds 2^-(k+1) up to, but without, 2^-k; bin 0 also holds 1.
    """
    totals = np.zeros((3, BIN_COUNT))
    for terms, values in blocks:
        is_labelled = problem.get_label_mask(terms)
        probability = compute_gene_maxima(values, problem.bags).T[is_labelled]
        bins = -np.frexp(np.clip(probability, 2.0**-BIN_COUNT, 0.5))[1].astype(np.intp)
        is_positive = problem.annotated[terms].toarray()[is_labelled]
        totals += [np.bincount(bins, w, BIN_COUNT) for w in (None, probability, is_positive)]
    return totals


def check_calibration(totals: np.ndarray) -> AnalysisResult:
    """`totals` is the result of `bin_probabilities`."""
    pairs, expected, annotated = totals
    edges = np.append(0.5 ** np.arange(BIN_COUNT), 0)
    table = pd.DataFrame({"from": edges[1:], "to": edges[:-1], "pairs": pairs.astype(int)})
    table["annotated"] = annotated.astype(int)
    table["predicted"] = expected / table["pairs"]
    table["observed"] = annotated / table["pairs"]
    # Selected by the expected count, so that a bin without any annotation is not hidden.
    plotted, table = table[expected >= MIN_EXPECTED_COUNT], table[pairs > 0]
    if plotted.empty:
        finding = "There are too few annotations to check the probabilities against."
        return AnalysisResult(table, finding)

    figure, (rates, sizes) = create_figure(columns=2)
    limits = [plotted["predicted"].min() / 1.5, min(1, plotted["predicted"].max() * 1.5)]
    rates.plot(limits, limits, "--", color=GREY, linewidth=1)
    rates.plot(plotted["predicted"], plotted["observed"], "o-")
    rates.set(xlabel="Predicted probability", ylabel="Share that is annotated")
    sizes.plot(table["predicted"], table["pairs"], "o-")
    sizes.set(xlabel="Predicted probability", ylabel="Pairs of gene and term")
    for axis in (rates.xaxis, rates.yaxis, sizes.xaxis, sizes.yaxis):
        set_log_scale(axis)
    top = plotted.iloc[0]
    finding = (
        f"In the highest range of probability with enough cases, {top['predicted']:.1%} of "
        f"{top['pairs']:,.0f} pairs of gene and term are predicted to be annotated, and "
        f"{top['observed']:.1%} are."
    )
    return AnalysisResult(table, finding, figure)


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    blocks = context.read_column(layout.PREDICTIONS, "probability")
    return check_calibration(bin_probabilities(blocks, context.study.problem))


ANALYSIS = AnalysisSpec(
    name="calibration",
    title="Calibration",
    caption="Pairs of gene and term that have a label, in bins of the best isoform's probability. "
    "Left: the share that is annotated, in bins where at least ten annotations are expected. "
    "Right: the size of every bin. Both the scores and the calibration curves were fitted without "
    "the gene that they score. There are no labels to check the probabilities of single isoforms "
    "against.",
    run=run_analysis,
    inputs=(layout.PREDICTIONS,),
    is_default=True,
    position=90,
    rule=SHARED_RULE,
)
