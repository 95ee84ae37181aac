"""The false discovery rate `q` of each prediction.

A prediction claims that genes which score like it have more than `MIN_ODDS_RATIO` times the term's
base odds of being annotated. Its z-score tests that claim, given the uncertainty of the calibration
curve's slope. `q` adjusts for all of a method's predictions (Benjamini and Hochberg 1995).
"""

from dataclasses import dataclass, field

import numpy as np
lazy from scipy.special import log_ndtr

NOTABLE_Q = 0.05
# A twofold change for a rare term. Odds, since a term of most genes cannot double in probability.
MIN_ODDS_RATIO = 2.0
# The z-scores are counted on a grid, as a run has hundreds of millions. At the last point, p is
# 3e-29, which float32 still holds.
Z_STEP, Z_GRID_SIZE = 0.01, 1120


def compute_z_scores(
    probabilities: np.ndarray, base_rates: np.ndarray, slope_z_scores: np.ndarray, bags: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices into `probabilities` (isoforms, terms) with a z-score above 0, and those.

    `base_rates` and `slope_z_scores` are (genes, terms). The log odds ratio is proportional to the
    slope, so both have the relative standard error 1 / `slope_z_scores`.
    """
    null_odds = np.float32(MIN_ODDS_RATIO) * base_rates / (1 - base_rates)
    thresholds = np.where(slope_z_scores > 0, null_odds / (1 + null_odds), np.float32(1))
    indices = np.flatnonzero(probabilities > thresholds[bags])
    rows, terms = np.divmod(indices, probabilities.shape[1])
    gene_indices = bags[rows] * probabilities.shape[1] + terms
    selected = np.minimum(probabilities.ravel()[indices], 1 - np.finfo(np.float32).epsneg)
    excess = np.maximum(np.log(selected / (1 - selected) / null_odds.ravel()[gene_indices]), 0)
    log_odds_ratios = excess + np.float32(np.log(MIN_ODDS_RATIO))
    return indices, slope_z_scores.ravel()[gene_indices] * excess / log_odds_ratios


@dataclass
class ZScoreHistogram:
    """The z-scores of all predictions, added block by block."""

    test_count: int  # with those whose z-score is not above 0
    counts: np.ndarray = field(default_factory=lambda: np.zeros(Z_GRID_SIZE, np.int64))

    def add_z_scores(self, z_scores: np.ndarray) -> None:
        bins = np.minimum(z_scores / Z_STEP, Z_GRID_SIZE - 1).astype(np.int64)
        self.counts += np.bincount(bins, minlength=Z_GRID_SIZE)

    def compute_q_values(self, z_scores: np.ndarray) -> np.ndarray:
        """The Benjamini-Hochberg adjustment of the one-sided p-values, as float32."""
        grid = np.arange(Z_GRID_SIZE) * Z_STEP
        discoveries = np.maximum(np.cumsum(self.counts[::-1])[::-1], 1)
        log_rates = log_ndtr(-grid) + np.log(max(self.test_count, 1) / discoveries)
        log_q = np.minimum.accumulate(np.minimum(log_rates, 0))
        # Linear interpolation; `np.interp` would search the grid for every value.
        positions = np.minimum(z_scores / Z_STEP, Z_GRID_SIZE - 1)
        bins = np.minimum(positions.astype(np.int64), Z_GRID_SIZE - 2)
        interpolated = log_q[bins] + (positions - bins) * np.diff(log_q)[bins]
        return np.asarray(np.exp(interpolated), np.float32)
