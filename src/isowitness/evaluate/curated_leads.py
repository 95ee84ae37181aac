"""How often the isoform that a lead names is a curated carrier."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from isowitness.evaluate.curated_summary import CHANCE, METHOD
from isowitness.evaluate.leads import (
    DECIDED_LEADS,
    LEADS,
    LeadCalibration,
    Picks,
    Siblings,
    grade_leads,
    pick_isoforms,
)

# A method without a calibration is graded from its bootstraps, which cross-validation lacks.
UNGRADED = "ungraded"
MEASURED_LEADS = (*DECIDED_LEADS, "unclear", UNGRADED)


def build_lead_cases(
    pairs: pd.DataFrame,
    terms: pd.Index,
    scores: np.ndarray,
    siblings: Siblings,
    calibration: LeadCalibration | None,
    baselines: Mapping[str, np.ndarray],
) -> pd.DataFrame:
    """A row for each gene and curated term of `pairs` in which two expressed proteins compete.

    `pairs` is the result of `build_pairs`, with the column direction as `Regulation` gives it.
    `scores` is (isoforms, terms), and each of `baselines` is (isoforms,). Returns gene,
    curated_term, direction, lead and margin. The columns `METHOD`, `CHANCE` and one per baseline
    hold the share of that predictor's picked proteins that a carrier encodes.
    """
    records = []
    cases = pairs[pairs["term"].isin(terms)].groupby(["gene", "curated_term", "term"])
    for (gene, curated_term, term), case in cases:
        rows = np.union1d(case["carrier"], case["sibling"])
        members = siblings.select(rows)
        predictors = {
            METHOD: scores[rows, terms.get_loc(term)],
            CHANCE: np.zeros(len(rows)),
            **{name: values[rows] for name, values in baselines.items()},
        }
        picks = pick_isoforms(np.column_stack(list(predictors.values())), members)
        if picks.runner_up_rows[0, 0] < 0:
            continue
        direction = case["direction"].iloc[0]
        grades = grade_leads(picks, calibration, directions=direction)
        lead = LEADS[grades[picks.best_rows[0, 0], 0]] if calibration else UNGRADED
        rates = _compute_hit_rates(picks, np.isin(rows, case["carrier"]))
        records.append([gene, curated_term, direction, lead, picks.margins[0, 0], *rates])
    columns = ["gene", "curated_term", "direction", "lead", "margin", METHOD, CHANCE, *baselines]
    return pd.DataFrame(records, columns=columns)


def _compute_hit_rates(picks: Picks, is_carrier: np.ndarray) -> list[float]:
    """For each column of one gene's picks, the share of the picked proteins that have a carrier."""
    proteins = picks.siblings.protein_indices
    return [
        float(np.isin(np.unique(proteins[is_picked]), proteins[is_carrier]).mean())
        for is_picked in picks.is_picked.T
    ]
