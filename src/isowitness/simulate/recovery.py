"""Measure how often scores rank the planted witnesses first."""

from typing import NamedTuple

import pandas as pd


class Recovery(NamedTuple):
    gene_count: int  # planted genes with more than one isoform
    rate: float  # the fraction of them whose witness scores above all its siblings
    chance_rate: float


def measure_witness_recovery(scores: pd.DataFrame, witnesses: pd.DataFrame) -> Recovery:
    """`scores` has columns term, gene, isoform, score; `witnesses` the first three."""
    rows = scores.merge(witnesses, on=["term", "gene"], suffixes=("", "_planted"))
    rows = rows[rows.duplicated(["term", "gene"], keep=False)]
    by_gene = rows.groupby(["term", "gene"], observed=True)["score"]
    is_first = by_gene.rank(ascending=False, method="max") == 1  # a tie is a miss
    rate = (is_first & (rows["isoform"] == rows["isoform_planted"])).sum() / by_gene.ngroups
    return Recovery(by_gene.ngroups, float(rate), float((1 / by_gene.size()).mean()))
