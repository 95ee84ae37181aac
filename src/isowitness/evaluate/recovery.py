"""Witness recovery: does a method pick the annotated member of an artificial gene?"""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.tables import write_tsv
from isowitness.evaluate.datasets import split_into_blocks
from isowitness.evaluate.study import Study
from isowitness.expression.matrix import convert_to_linear
from isowitness.learn.merging import MEMBER_COUNT, count_recovered, merge_genes, select_members
from isowitness.learn.methods import create_learner
from isowitness.learn.resampling import Ensemble
from isowitness.learn.splits import assign_folds
from isowitness.settings import ModelSettings

log = logging.getLogger(__name__)

MIN_GENES_PER_FOLD = 2


def measure_witness_recovery(study: Study, method: str, settings: ModelSettings) -> pd.DataFrame:
    """A row per term. With too few single-isoform genes to merge, there are no cases.

    `baseline_recovered` counts the cases in which the annotated member is the most expressed one.
    """
    problem, term_count = study.problem, len(study.terms)
    cases, (recovered, baseline) = np.zeros(term_count, int), np.zeros((2, term_count))
    rows = select_members(problem, settings.seed)
    if len(rows) >= MIN_GENES_PER_FOLD * MEMBER_COUNT * settings.folds:
        merged, truth = merge_genes(problem, settings.seed)
        folds = assign_folds(np.arange(merged.gene_count), settings.folds, settings.seed)
        learner = create_learner(method, merged, settings)
        ensemble = Ensemble.cross_validate(learner, folds, merged.bags)
        abundances = convert_to_linear(merged.expression).mean(axis=1, keepdims=True)
        for terms in split_into_blocks(term_count):
            labels = truth[terms], problem.get_label_mask(terms)[:, problem.bags[rows]]
            scores = ensemble.score_out_of_fold(terms)
            cases[terms], recovered[terms] = count_recovered(scores, *labels)
            _, baseline[terms] = count_recovered(np.broadcast_to(abundances, scores.shape), *labels)
    columns = {"cases": cases, "recovered": recovered, "baseline_recovered": baseline}
    return pd.DataFrame({"term": study.terms, **columns})


def write_witness_recovery(
    study: Study, method: str, settings: ModelSettings, output_path: str | Path
) -> None:
    table = measure_witness_recovery(study, method, settings)
    write_tsv(table, output_path)
    log.info(
        "%s: the annotated member ranks first in %.0f of %d artificial genes; "
        "it is the most expressed member in %.0f",
        method,
        *table[["recovered", "cases", "baseline_recovered"]].sum(),
    )
