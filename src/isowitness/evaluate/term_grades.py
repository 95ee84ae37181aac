"""The grade of a term's cross-validated AUC. docs/outputs.md gives the same rules."""

import numpy as np
import pandas as pd

TERM_GRADES = ("good", "fair", "weak", "chance", "unknown")
# The conventional limits of excellent and of acceptable discrimination.
GOOD_AUC, FAIR_AUC = 0.8, 0.7
# How far an AUC must exceed chance and the baseline, in standard deviations of a random ranking's
# AUC. The baseline ranks the same genes as the model, so their difference varies less.
CHANCE_DEVIATIONS, BASELINE_DEVIATIONS = 2, 1


def grade_terms(metrics: pd.DataFrame) -> np.ndarray:
    """(terms,) of `TERM_GRADES`, from auc, baseline_auc, positives and prevalence."""
    auc = metrics["auc"]
    conditions = {  # the first that holds applies
        "unknown": auc.isna(),
        "chance": auc < 0.5 + CHANCE_DEVIATIONS * _compute_null_deviation(metrics),
        "weak": (auc < FAIR_AUC) | is_explained_by_expression(metrics),
        "fair": auc < GOOD_AUC,
    }
    return np.select(list(conditions.values()), list(conditions), "good")


def is_explained_by_expression(metrics: pd.DataFrame) -> pd.Series:
    """Whether mean expression, ascending or descending, ranks a term's genes as well."""
    baseline_auc = 0.5 + (metrics["baseline_auc"] - 0.5).abs()
    return metrics["auc"] < baseline_auc + BASELINE_DEVIATIONS * _compute_null_deviation(metrics)


def _compute_null_deviation(metrics: pd.DataFrame) -> pd.Series:
    """The standard deviation of a random ranking's AUC (Mann-Whitney): 0.065 for 20 positives."""
    positive_count = metrics["positives"]
    gene_count = positive_count / metrics["prevalence"]
    return ((gene_count + 1) / (12 * positive_count * (gene_count - positive_count))) ** 0.5
