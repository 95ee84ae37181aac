"""The accuracy of each term, from a dataset of held-out scores."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.common.tables import write_tsv
from isowitness.evaluate.baselines import compute_baseline_metrics
from isowitness.evaluate.datasets import read_blocks
from isowitness.evaluate.ranking import compute_term_metrics
from isowitness.evaluate.study import Study, read_term_names
from isowitness.learn.problem import compute_gene_maxima

log = logging.getLogger(__name__)


def read_gene_scores(
    dataset: str | Path, study: Study, column: str = "score"
) -> Iterator[tuple[pd.Index, np.ndarray, sparse.csr_array, np.ndarray]]:
    """Each block's terms, gene maxima (genes, terms), labels and label mask (terms, genes)."""
    problem = study.problem
    for block in read_blocks(dataset):
        indices = study.terms.get_indexer(block.terms)
        maxima = compute_gene_maxima(block.read_column(column), problem.bags)
        yield block.terms, maxima, problem.annotated[indices], problem.get_label_mask(indices)


def compute_dataset_metrics(dataset: str | Path, study: Study) -> pd.DataFrame:
    """Indexed by term."""
    tables = [
        compute_term_metrics(scores, annotated, label_mask).set_index(terms)
        for terms, scores, annotated, label_mask in read_gene_scores(dataset, study)
    ]
    return pd.concat(tables).rename_axis("term")


def write_metrics(
    study: Study, terms_path: str | Path, scores_dataset: str | Path, output_path: str | Path
) -> None:
    table = compute_dataset_metrics(scores_dataset, study)
    table.insert(0, "name", read_term_names(terms_path))
    table["baseline_auc"] = compute_baseline_metrics("mean_expression", study)["auc"]
    write_tsv(table.reset_index(), output_path)
    log.info("%s: median AUC %.3f over %d terms", output_path, table["auc"].median(), len(table))
