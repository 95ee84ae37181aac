"""Predictors that learn nothing, for comparison with the methods."""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.tables import write_tsv
from isowitness.evaluate.datasets import split_into_blocks
from isowitness.evaluate.ranking import compute_term_metrics
from isowitness.evaluate.study import Study, read_term_names
from isowitness.learn.problem import Problem, compute_gene_maxima

log = logging.getLogger(__name__)


def count_isoforms(problem: Problem) -> np.ndarray:
    return np.bincount(problem.bags)


def compute_mean_expression(problem: Problem) -> np.ndarray:
    """As for a model, a gene scores the maximum of its isoforms."""
    return compute_gene_maxima(problem.expression.mean(1, dtype=np.float64), problem.bags)


# Each gives one score per gene, whatever the term.
BASELINES: dict[str, Callable[[Problem], np.ndarray]] = {
    "isoform_count": count_isoforms,
    "mean_expression": compute_mean_expression,
}


def compute_baseline_metrics(name: str, study: Study) -> pd.DataFrame:
    """Indexed by term."""
    problem = study.problem
    scores = BASELINES[name](problem)[:, None]
    tables = []
    for terms in split_into_blocks(len(study.terms)):
        annotated = problem.annotated[terms]
        term_scores = np.broadcast_to(scores, annotated.shape[::-1])
        tables.append(compute_term_metrics(term_scores, annotated, problem.get_label_mask(terms)))
    return pd.concat(tables).set_index(study.terms).rename_axis("term")


def write_baseline_metrics(
    name: str, study: Study, terms_path: str | Path, output_path: str | Path
) -> None:
    table = compute_baseline_metrics(name, study)
    table.insert(0, "name", read_term_names(terms_path))
    write_tsv(table.reset_index(), output_path)
    log.info("%s: median AUC %.3f", name, table["auc"].median())
