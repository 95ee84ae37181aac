"""The 5-mers of each task, tested on all its exons. They describe; no reported score uses them."""

import numpy as np
import pandas as pd

from isowitness.splicing import enrichment
from isowitness.splicing.kmers import KMER_COLUMN_COUNT, list_kmer_names
from isowitness.splicing.models import ModelOptions
from isowitness.splicing.tasks import Task

SHUFFLE_COUNT = 20


def describe_kmers(
    kmers: np.ndarray, task: Task, selected: list[np.ndarray], options: ModelOptions
) -> pd.DataFrame:
    """A row for each 5-mer feature, the most informative first."""
    kmers, positive, skipped = (a[task.trained] for a in (kmers, task.positive, task.skipped))
    columns = np.arange(kmers.shape[1])
    positive_totals, negative_totals = (
        enrichment.sum_counts(kmers, rows) for rows in (positive, ~positive)
    )
    ratios = enrichment.compute_log2_ratios(positive_totals, negative_totals)
    tests = enrichment.run_chi_square_tests(kmers, positive, skipped)
    rate = tests.pop("conservation_rate", np.full(KMER_COLUMN_COUNT, np.nan))
    bits, p_information = enrichment.compute_mutual_information(kmers, positive)
    table = list_kmer_names().iloc[columns % KMER_COLUMN_COUNT]
    table = table.assign(
        conserved=columns >= KMER_COLUMN_COUNT,
        enriched_in=np.where(ratios > 0, *task.classes),
        log2_ratio=ratios,
        p_count=np.concatenate(list(tests.values())),
        p_conservation_rate=rate[columns % KMER_COLUMN_COUNT],
        mutual_information=bits,
        p_mutual_information=p_information,
        significant=np.isin(columns, _select_differing_columns(kmers, positive, options)),
        folds_selected=np.bincount(np.concatenate(selected), minlength=len(columns)),
    )
    return table.sort_values("mutual_information", ascending=False, kind="stable")


def count_shuffled_hits(kmers: np.ndarray, task: Task, options: ModelOptions) -> float:
    """How many features differ, on average, with labels shuffled among the exons.

    Chi-square takes every occurrence as independent, so in real sequence some repeats do.
    """
    kmers, positive = kmers[task.trained], task.positive[task.trained]
    rng = np.random.default_rng([options.seed, 4])
    hits = [
        _select_differing_columns(kmers, rng.permutation(positive), options)
        for _ in range(SHUFFLE_COUNT)
    ]
    return sum(map(len, hits)) / SHUFFLE_COUNT


def _select_differing_columns(
    kmers: np.ndarray, positive: np.ndarray, options: ModelOptions
) -> np.ndarray:
    """The significant columns without the test of conservation rate, which compares no classes."""
    no_rows = np.zeros_like(positive)
    return enrichment.select_significant_columns(
        kmers, positive, no_rows, options.selection, options.alpha
    )
