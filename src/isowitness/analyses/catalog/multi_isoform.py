"""Genes with several isoforms against genes with one (Figures 4 and 5)."""

import zlib

lazy import numpy as np
lazy import pandas as pd

from isowitness.analyses.spec import BOX_CAPTION, AnalysisSpec
lazy from isowitness.analyses import boxplots, comparison
lazy from isowitness.analyses.context import AnalysisContext, ScoreBlocks
lazy from isowitness.analyses.refits import cross_validate
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.evaluate.study import Study
lazy from isowitness.learn.problem import compute_gene_maxima

FOLD_COUNT = 2  # as in the paper
MULTI, SINGLE = "multi-isoform genes", "single-isoform genes"
# A maximum over more isoforms is higher, and genes with more isoforms tend to have more
# annotations. Two controls on the multi-isoform genes measure that effect alone.
RANDOM, COUNT = "multi-isoform, one random isoform", "multi-isoform, isoform count alone"


def sample_equal_prevalence(
    labels: np.ndarray, groups: list[np.ndarray], rng: np.random.Generator
) -> list[np.ndarray]:
    """Of each group of genes, all positives and as many negatives per positive as both have."""
    split = [(genes[labels[genes]], genes[~labels[genes]]) for genes in groups]
    ratio = min(len(negatives) / max(len(positives), 1) for positives, negatives in split)
    return [
        np.append(positives, rng.choice(negatives, round(ratio * len(positives)), replace=False))
        for positives, negatives in split
    ]


def compare_multi_with_single(blocks: ScoreBlocks, study: Study, seed: int) -> AnalysisResult:
    problem = study.problem
    term_sizes = pd.Series(problem.annotated.sum(axis=1), study.terms)
    table = comparison.select_complete_terms(_measure_groups(blocks, study, seed))
    table = comparison.add_size_groups(table, term_sizes)
    if table.empty:
        return AnalysisResult(
            table,
            f"No term has {comparison.MIN_POSITIVES} positive genes and a negative one among both "
            f"{MULTI} and {SINGLE}, so the two are not compared.",
        )
    auc = table.groupby("group")["auc"].median()
    finding = (
        f"The median AUC is {comparison.describe_contrast(table, MULTI, SINGLE)}. Taking the best "
        "isoform can itself favour genes with many isoforms: among the multi-isoform genes, "
        f"isoform count alone gives {auc[COUNT]:.3f}, and one random isoform's score gives "
        f"{auc[RANDOM]:.3f}."
    )
    summary = comparison.summarize_medians(table, "Genes")
    return AnalysisResult(table, finding, boxplots.plot_by_size(table), summary)


def _measure_groups(blocks: ScoreBlocks, study: Study, seed: int) -> pd.DataFrame:
    problem = study.problem
    sizes = np.bincount(problem.bags)
    starts, rows = np.cumsum(sizes) - sizes, []
    for terms, scores in blocks:
        maxima, annotated = (
            compute_gene_maxima(scores, problem.bags),
            problem.annotated[terms].toarray(),
        )
        is_labelled = problem.get_label_mask(terms)
        for column, (term, labels) in enumerate(zip(study.terms[terms], annotated, strict=True)):
            # Seeded by the term, so that its sample does not depend on the other terms.
            rng = np.random.default_rng([seed, zlib.crc32(term.encode())])
            groups = [np.flatnonzero(is_labelled[column] & m) for m in (sizes > 1, sizes == 1)]
            multi, single = sample_equal_prevalence(labels, groups, rng)
            rankings = {
                MULTI: (maxima[multi, column], multi),
                SINGLE: (maxima[single, column], single),
                RANDOM: (scores[starts[multi] + rng.integers(sizes[multi]), column], multi),
                COUNT: (sizes[multi], multi),
            }
            for name, (values, genes) in rankings.items():
                rows.append([term, name, *comparison.measure_ranking(values, labels[genes])])
    return pd.DataFrame(rows, columns=comparison.COLUMNS)


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    shard = context.shard
    blocks = cross_validate(shard, shard.families, FOLD_COUNT)
    return compare_multi_with_single(blocks, shard.study, shard.settings.seed)


ANALYSIS = AnalysisSpec(
    name="multi_isoform",
    title="Multi-isoform against single-isoform genes",
    caption="Two-fold cross-validation, with multi-isoform and single-isoform genes ranked "
    "separately and negatives drawn at random so that both have the same prevalence. A maximum "
    "over more isoforms is higher, which helps wherever genes with more isoforms have more "
    "annotations. So two controls rank the same multi-isoform genes by one random isoform, and by "
    f"their isoform count alone. {BOX_CAPTION} After Figures 4 and 5 of Eksi et al. (2013).",
    run=run_analysis,
    needs="learner",
    count_fits=lambda settings: FOLD_COUNT,
    position=40,
    rule="compare_multi_isoform",
)
