"""The five ways to choose witnesses, compared (Figure 2)."""

from collections.abc import Mapping
from typing import cast

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from isowitness import layout
from isowitness.analyses.spec import BOX_CAPTION, AnalysisSpec
lazy from isowitness.analyses import boxplots, comparison
lazy from isowitness.analyses.context import AnalysisContext
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import BLUE, GREEN, GREY, PURPLE, RED, create_figure
lazy from isowitness.evaluate.shards import Shard
lazy from isowitness.learn import witnesses
lazy from isowitness.learn.methods import create_learner
lazy from isowitness.learn.problem import Problem
lazy from isowitness.learn.svm import InstanceSVM, SvmFit

VARIANTS = ("mi_svm_mode", "mi_svm", "mi_svm_max", "max_witness", "random_witness")
SAMPLED_TERM_COUNT = 50  # refitted to count witnesses and rounds
HISTOGRAM_QUANTILE = 0.9  # of AUC: a term whose positive genes visibly differ


def compare_variants(shard: Shard, metrics: Mapping[str, pd.DataFrame]) -> AnalysisResult:
    """`metrics` is keyed by variant. The score distributions are those of the shard's method."""
    table = comparison.stack_groups(metrics)
    if table.empty:
        return AnalysisResult(table, comparison.NO_MEASURABLE_TERM)
    auc = metrics[shard.method]["auc"]
    quantiles = np.linspace(0, 1, SAMPLED_TERM_COUNT).tolist()
    sample = _select_terms(shard, comparison.select_quantile_terms(auc, quantiles))
    fits = [_fit_all_genes(shard, sample, variant) for variant in metrics]
    summary = comparison.summarize_medians(table, "Method")
    summary["Witness share"] = [_compute_witness_share(sample, fit) for fit in fits]
    summary["Median rounds"] = [np.median(fit.rounds) for fit in fits]
    summary["Most rounds"] = [fit.rounds.max() for fit in fits]

    figure, (histogram, shares, *lower) = create_figure(2, 2)
    _draw_scores(histogram, shard, *comparison.select_quantile_terms(auc, [HISTOGRAM_QUANTILE]))
    bars = shares.bar(list(metrics), summary["Witness share"].fillna(0))
    shares.bar_label(bars, fmt="{:.2f}")
    shares.set(title="Isoforms of positive multi-isoform genes", ylabel="Share made witnesses")
    for axes, metric in zip(lower, ("auc", "auprc"), strict=True):
        boxplots.draw_groups(axes, table, metric)
    for axes in (shares, *lower):
        axes.set_xticks(range(len(metrics)), list(metrics), rotation=20, ha="right")
    ranked = summary.set_index("Method")["AUC"].sort_values(ascending=False, kind="stable")
    listed = ", ".join(f"{variant} {value:.3f}" for variant, value in ranked.items())
    return AnalysisResult(table, f"The median AUCs of the variants are: {listed}.", figure, summary)


def _select_terms(shard: Shard, terms: list[str]) -> Problem:
    return shard.study.problem.select_terms(shard.study.terms.get_indexer(pd.Index(terms)))


def _fit_all_genes(shard: Shard, problem: Problem, variant: str) -> SvmFit:
    learner = cast(InstanceSVM, create_learner(variant, problem, shard.settings))
    return learner.fit_in_detail(np.ones(len(shard.study.genes), np.int32))


def _compute_witness_share(problem: Problem, fit: SvmFit) -> float:
    sizes = np.bincount(problem.bags)
    candidate_count = (problem.annotated @ (sizes * (sizes > 1))).sum()
    witness_count = (fit.labels[:, sizes[problem.bags] > 1] == 1).sum()
    return float(witness_count / candidate_count) if candidate_count else np.nan


def _draw_scores(axes: Axes, shard: Shard, term: str) -> None:
    problem = _select_terms(shard, [term])
    model = _fit_all_genes(shard, problem, shard.method).model
    scores = model.score(np.arange(len(problem.bags)))[:, 0]
    is_positive = problem.annotated.toarray()[0, problem.bags]
    negatives = scores[problem.get_label_mask()[0, problem.bags] & ~is_positive]
    edges = np.histogram_bin_edges(scores, 40).tolist()
    axes.hist(negatives, edges, density=True, color=(GREY, 0.6), label="negative genes")
    positives = scores[is_positive]
    axes.hist(positives, edges, density=True, histtype="step", color=BLUE, label="positive genes")
    for label, rule, colour in (
        ("mode (mi_svm_mode)", witnesses.MODE, GREEN),
        ("75th percentile (mi_svm)", witnesses.QUARTILE, RED),
        ("maximum (mi_svm_max)", witnesses.MAXIMUM, PURPLE),
    ):
        threshold = witnesses.compute_witness_threshold(rule, negatives, np.ones_like(negatives))
        axes.axvline(threshold, color=colour, linestyle="--", linewidth=1.2, label=label)
    axes.set(title=f"Isoforms' training scores for {term}", xlabel="Score", ylabel="Density")
    axes.margins(y=0.6)
    axes.legend(fontsize=7.5, ncols=2, loc="upper center", frameon=True, framealpha=1)


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    return compare_variants(context.shard, {name: context.read_metrics(name) for name in VARIANTS})


ANALYSIS = AnalysisSpec(
    name="variants",
    title="The five SVM-MIL variants",
    caption="Above left: training scores for the term at the 90th percentile of AUC, with the "
    "three thresholds that mi-SVM can take from the negative genes' isoforms. Above right: the "
    "share of isoforms that each variant makes witnesses; this and the rounds come from up to "
    f"{SAMPLED_TERM_COUNT} terms spread over the range of AUC. Below: cross-validated accuracy "
    f"over all terms. {BOX_CAPTION} After Figure 2 of Eksi et al. (2013).",
    run=run_analysis,
    scope="study",
    needs="learner",
    inputs=(layout.METRICS,),
    list_compared_methods=lambda settings: VARIANTS,
    fixed_method="mi_svm",
    count_fits=lambda settings: 1,
    position=110,
    rule="compare_variants",
)
