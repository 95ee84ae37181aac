"""Which isoforms of a gene are picked for a term, and the grade of their lead over the siblings.

docs/outputs.md gives the same rules.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from isowitness.evaluate.regulation import BOTH_DIRECTIONS, NO_DIRECTION
from isowitness.learn.problem import compute_gene_maxima, compute_gene_sums

LEADS = ("only", "shared", "clear", "likely", "unclear", "behind", "silent")
# The grades that name one protein out of several.
DECIDED_LEADS = ("clear", "likely")
# Without a calibration, a lead is "likely" if it holds in this share of the bootstraps.
LIKELY_BOOTSTRAP_SHARE = 0.75
_FLOAT32_TOLERANCE = 1e-6


@dataclass(frozen=True)
class LeadRate:
    """How often the pick was a curated carrier, averaged over `gene_count` genes."""

    correct: float
    chance: float
    gene_count: int


@dataclass(frozen=True)
class LeadCalibration:
    """A method's thresholds on the score margin, and the measured rate of each grade."""

    clear_margin: float
    likely_margin: float
    rates: Mapping[str, LeadRate]  # for "clear", "likely" and "unclear"
    dataset: str  # what the rates were measured on, as a noun phrase


# By method name. A method without an entry has no "clear" leads.
# The margins were chosen on half of the curated genes. benchmarks/accuracy.py measures the rates.
LEAD_CALIBRATIONS: Mapping[str, LeadCalibration] = frozendict(
    joint=LeadCalibration(
        clear_margin=0.5,
        likely_margin=0.25,
        rates=frozendict(
            clear=LeadRate(correct=0.72, chance=0.39, gene_count=92),
            likely=LeadRate(correct=0.57, chance=0.39, gene_count=96),
            unclear=LeadRate(correct=0.50, chance=0.37, gene_count=102),
        ),
        dataset="human isoforms curated by UniProt",
    )
)


def get_lead_calibration(method: str, has_proteins: bool) -> LeadCalibration | None:
    """The rates were measured with proteins, so they do not apply to a run without them."""
    return LEAD_CALIBRATIONS.get(method) if has_proteins else None


@dataclass(frozen=True)
class Siblings:
    """The isoforms of whole genes, with each gene's adjacent. Every array is (isoforms,)."""

    gene_indices: np.ndarray  # ascending from 0, without gaps
    protein_indices: np.ndarray  # equal only for isoforms of one gene with the same protein
    is_expressed: np.ndarray  # above zero in at least one sample

    @classmethod
    def build(
        cls, genes: np.ndarray, is_expressed: np.ndarray, proteins: np.ndarray | None = None
    ) -> Self:
        """`genes` holds names or indices. `proteins` holds sequences or digests, or "" for none."""
        gene_indices = pd.factorize(genes)[0]
        keys = -1 - np.arange(len(genes))  # distinct, and negative unlike the keys of proteins
        if proteins is not None:
            pair_keys = pd.factorize(proteins)[0] * len(genes) + gene_indices
            keys = np.where(proteins == "", keys, pair_keys)
        return cls(gene_indices, pd.factorize(keys)[0], is_expressed)

    def select(self, rows: np.ndarray) -> Self:
        """The subset `rows`, which must be ascending and cover whole genes."""
        genes, proteins = self.gene_indices[rows], self.protein_indices[rows]
        return type(self)(
            pd.factorize(genes)[0], pd.factorize(proteins)[0], self.is_expressed[rows]
        )

    def broadcast_gene_maxima(self, values: np.ndarray) -> np.ndarray:
        """(isoforms, terms): the maximum of `values` over the isoforms of each row's gene."""
        return compute_gene_maxima(values, self.gene_indices)[self.gene_indices]

    def broadcast_protein_maxima(self, values: np.ndarray) -> np.ndarray:
        """(isoforms, terms): the maximum of `values` over the isoforms with each row's protein."""
        order = np.argsort(self.protein_indices, kind="stable")
        return compute_gene_maxima(values[order], self.protein_indices[order])[self.protein_indices]

    def find_first_rows(self, mask: np.ndarray) -> np.ndarray:
        """(isoforms, terms): the first row of each row's gene at which `mask` is set, or -1."""
        row_count = len(mask)
        descending = np.arange(row_count, 0, -1, dtype=np.int32)[:, None]
        maxima = self.broadcast_gene_maxima(descending * mask)
        return np.where(maxima > 0, row_count - maxima, -1)


@dataclass(frozen=True)
class Picks:
    """Every array is (isoforms, terms). All but `is_picked` are constant within a gene."""

    siblings: Siblings
    is_picked: np.ndarray  # expressed, and with the protein of a top-scoring expressed isoform
    best_rows: np.ndarray  # the top-scoring expressed isoform; -1 if none is expressed
    runner_up_rows: np.ndarray  # the best expressed sibling with another protein; -1 if none
    margins: np.ndarray  # the score of the best minus that of the runner-up; NaN if there is none


def pick_isoforms(scores: np.ndarray, siblings: Siblings) -> Picks:
    """`scores` is (isoforms, terms). An isoform that is never expressed is never picked."""
    is_expressed = siblings.is_expressed[:, None]
    scores = np.where(is_expressed, scores, -np.inf)
    best_scores = siblings.broadcast_gene_maxima(scores)
    best_rows = siblings.find_first_rows(is_expressed & (scores == best_scores))
    proteins = siblings.protein_indices
    is_competitor = is_expressed & (proteins[:, None] != proteins[best_rows])
    runner_up_scores = siblings.broadcast_gene_maxima(np.where(is_competitor, scores, -np.inf))
    runner_up_rows = siblings.find_first_rows(is_competitor & (scores == runner_up_scores))
    with np.errstate(invalid="ignore"):  # -inf minus -inf, in a gene that is never expressed
        margins = np.where(runner_up_rows >= 0, best_scores - runner_up_scores, np.nan)
    is_picked = is_expressed & (siblings.broadcast_protein_maxima(scores) == best_scores)
    return Picks(siblings, is_picked, best_rows, runner_up_rows, margins)


def grade_leads(
    picks: Picks,
    calibration: LeadCalibration | None,
    columns: Mapping[str, np.ndarray] = frozendict(),
    directions: np.ndarray | int = NO_DIRECTION,
) -> np.ndarray:
    """(isoforms, terms) of indices into `LEADS`.

    Without a `calibration`, "likely" needs `best_share` and `score_sd` in `columns`, as
    (isoforms, terms) arrays. Cross-validation scores have neither, so their leads are "unclear".
    `directions` is from `Regulation.get_directions`: a term with a direction is at most "likely",
    and "unclear" if the gene is annotated to both directions.
    """
    genes, is_expressed = picks.siblings.gene_indices, picks.siblings.is_expressed
    conditions = {  # the first that holds applies
        "silent": ~is_expressed[:, None],
        "only": (np.bincount(genes, is_expressed) == 1)[genes, None],
        "behind": ~picks.is_picked,
        "shared": picks.runner_up_rows < 0,
        "unclear": np.asarray(directions == BOTH_DIRECTIONS),
    }
    if calibration:
        conditions["clear"] = (picks.margins >= calibration.clear_margin) & (
            directions == NO_DIRECTION
        )
        conditions["likely"] = picks.margins >= calibration.likely_margin
    elif "best_share" in columns:
        conditions["likely"] = (picks.margins > 0) & _is_stable(picks, columns)
    codes = [np.int8(LEADS.index(lead)) for lead in conditions]
    return np.select(list(conditions.values()), codes, np.int8(LEADS.index("unclear")))


def _is_stable(picks: Picks, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """(isoforms, terms): whether the picked protein was best in most of several bootstraps."""
    genes = picks.siblings.gene_indices
    shares = compute_gene_sums(np.where(picks.is_picked, columns["best_share"], 0), genes)[genes]
    has_several_bootstraps = ~np.isnan(columns["score_sd"])
    return has_several_bootstraps & (shares >= LIKELY_BOOTSTRAP_SHARE - _FLOAT32_TOLERANCE)
