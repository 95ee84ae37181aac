"""Each gene's strongest predictions, few enough for a spreadsheet."""

from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.table_schema import read_result_table
from isowitness.common.tables import write_tsv
from isowitness.evaluate.datasets import Block, read_blocks
from isowitness.evaluate.study import Study, StudyFiles, read_term_names
from isowitness.learn.problem import compute_gene_maxima

TERMS_PER_GENE = 5


def write_top_predictions(
    study: Study, files: StudyFiles, predictions_dataset: str | Path, output_path: str | Path
) -> None:
    """For each gene, the terms of highest fold change, each with its best expressed isoform."""
    best, thresholds = pd.DataFrame(), np.zeros(len(study.genes), np.float32)
    for block in read_blocks(predictions_dataset):
        best = pd.concat([best, _select_candidates(block, study, thresholds)])
        best = best.iloc[np.lexsort((best["term"], -best["fold_change"], best["gene"]))]
        rank = best.groupby("gene").cumcount().to_numpy()
        last = best[rank == TERMS_PER_GENE - 1]
        thresholds[last["gene"]] = last["fold_change"]
        best = best[rank < TERMS_PER_GENE]

    gene, term = best["gene"].to_numpy(), best["term"].to_numpy()
    table = pd.DataFrame(
        {
            "gene": study.genes[gene],
            "symbol": read_result_table(files.genes, {"symbol": str})["symbol"].to_numpy()[gene],
            "isoform": study.isoforms[best["isoform"].to_numpy()],
            "term": study.terms[term],
            "name": read_term_names(files.terms)[study.terms].to_numpy()[term],
            **{c: best[c].to_numpy() for c in ("probability", "fold_change", "best_share")},
            "known": study.problem.annotated[term, gene],
            **{c: best[c].to_numpy() for c in ("q", "reason") if c in best},
        }
    )
    write_tsv(table, output_path)


def _select_candidates(block: Block, study: Study, thresholds: np.ndarray) -> pd.DataFrame:
    """Each gene's best terms of this block above its threshold, with names as indices."""
    problem, fold_change = study.problem, block.read_column("fold_change")
    maxima = compute_gene_maxima(fold_change, problem.bags)
    cutoffs = np.sort(maxima, axis=1)[:, -min(TERMS_PER_GENE, len(block.terms))]
    is_candidate = (maxima >= cutoffs[:, None]) & (maxima > thresholds[:, None])
    rows, columns = np.nonzero(is_candidate[problem.bags] & problem.is_expressed[:, None])
    names = ("probability", "best_share", "score", "q", "reason")
    table = pd.DataFrame(
        {
            "gene": problem.bags[rows],
            "isoform": rows,
            "term": study.terms.get_indexer(block.terms)[columns],
            "fold_change": fold_change[rows, columns],
            **{c: block.read_cells(c, rows, columns) for c in names if block.has_column(c)},
        }
    )
    ranked = table.iloc[np.lexsort((-table["score"], -table["fold_change"]))]
    return ranked.drop_duplicates(["gene", "term"])
