"""Cross-fitted calibration: from scores to probabilities, by a logistic curve per gene and term.

A gene's label could reach its curve in two ways: as a data point, and through the scores of the
other data points, if their model was trained on the gene. To exclude both, a curve is fitted to the
out-of-bag scores of one model, without the genes of one calibration fold. A gene gets the mean of
the curves that left out its fold, over the models that were not trained on it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isowitness.learn.compiled import compiled, compiled_once

CALIBRATION_FOLDS = 5
# The precision of a normal prior on the slope, per standard deviation of score. It keeps separable
# terms finite. A fit has about 0.3 of the genes, so this equals a standard normal prior on all.
SLOPE_PRIOR = 0.3
# The likelihood is summed over bins of equal width, each represented by its mean score.
SCORE_BINS = 48
MAX_NEWTON_STEPS = 50
NEWTON_TOLERANCE = 1e-2  # convergence is quadratic, so the remaining error is about 1e-4
# The limit on a step's length shrinks by this factor, or heavy-tailed scores could oscillate.
STEP_LIMIT_DECAY = 0.95
MAX_LOG_ODDS = 80.0  # exp overflows float32 at 88
# Scores whose standard deviation is a smaller share of their magnitude differ only by rounding.
MIN_RELATIVE_DEVIATION = 1e-6
MIN_WEIGHT = 0.5  # that of a fit to one positive and one negative; avoids 0/0 without any fit
MIN_PIVOT_SLOPE = 1e-3  # the pivot is 0/0 at slope 0, and its limit there is the mean score
# Two annotated genes that resemble each other count twice, as each is in the other's training
# set. That doubles the variance of a cross-validated statistic under shuffled labels.
PAIR_VARIANCE_FACTOR = 2.0
# The weight of a fit, then the quantities that are averaged with it. Slope and pivot are in
# standard deviations of score.
_WEIGHT, _SLOPE, _PIVOT, _MEAN, _DEVIATION, _EFFECT = range(6)
_STATISTIC_COUNT = 6


class Curves(NamedTuple):
    """Log odds ratio over the base rate = slope * (score - pivot). Arrays are (genes, terms)."""

    slopes: np.ndarray  # never negative
    pivots: np.ndarray
    base_rates: np.ndarray  # the term's prevalence among the other labelled genes
    z_scores: np.ndarray  # of the slope; about standard normal under shuffled labels


@dataclass
class Calibrator:
    """Collects the fits for a block of terms, one model at a time."""

    annotated: np.ndarray  # (genes, terms) bool
    label_mask: np.ndarray  # (genes, terms) bool
    folds: np.ndarray  # (genes,) below CALIBRATION_FOLDS

    def __post_init__(self) -> None:
        self._fits: list[np.ndarray] = []  # each (folds, statistics, terms)

    def add_model(self, genes: np.ndarray, scores: np.ndarray) -> None:
        """Fit curves to `scores` (genes, terms) of `genes` that the model was not trained on."""
        fits = np.zeros((CALIBRATION_FOLDS, _STATISTIC_COUNT, scores.shape[1]), np.float32)
        if len(genes):
            _fit_curves(scores, self.annotated, self.label_mask, genes, self.folds, fits)
        self._fits.append(fits)

    def compute_curves(self, held_out: np.ndarray) -> Curves:
        """`held_out` is (models, genes) bool, with the models in the order they were added."""
        fits = np.stack(self._fits)
        sums = np.empty((len(self.folds), *fits.shape[2:]), np.float32)
        for fold in range(CALIBRATION_FOLDS):
            genes = np.flatnonzero(self.folds == fold)
            sums[genes] = np.tensordot(held_out[:, genes].T.astype(np.float32), fits[:, fold], 1)
        weights = np.maximum(sums[:, _WEIGHT], MIN_WEIGHT)
        deviations = sums[:, _DEVIATION] / weights
        slopes = np.maximum(sums[:, _SLOPE] / weights, 0) / np.where(deviations > 0, deviations, 1)
        pivots = (sums[:, _MEAN] + sums[:, _PIVOT] * deviations) / weights

        base_rates = compute_base_rates(self.annotated, self.label_mask)
        information = base_rates * (1 - base_rates) * _count_other_genes(self.label_mask)
        sample_sizes = self._estimate_sample_sizes(held_out, weights, information)
        z_scores = sums[:, _EFFECT] / weights * np.sqrt(sample_sizes / PAIR_VARIANCE_FACTOR)
        return Curves(slopes, pivots, base_rates, z_scores)

    @staticmethod
    def _estimate_sample_sizes(
        held_out: np.ndarray, weights: np.ndarray, information: np.ndarray
    ) -> np.ndarray:
        """(genes, terms): Kish's effective size of the data behind each gene's mean curve.

        `information` is n p (1 - p) over all labelled genes, and `weights` its sum over the fits.
        Another gene enters a binomial number of those fits.
        """
        model_counts = held_out.sum(axis=0, dtype=np.float32)[:, None]
        held_out_share = np.float32(held_out.mean())
        design_effect = 1 + (1 - held_out_share) / (held_out_share * model_counts)
        sizes = information * np.float32(1 - 1 / CALIBRATION_FOLDS) / design_effect
        return np.asarray(np.minimum(sizes, weights))


def compute_base_rates(annotated: np.ndarray, label_mask: np.ndarray) -> np.ndarray:
    """(genes, terms) float32: a term's prevalence among the other labelled genes, never 0 or 1."""
    totals = np.maximum(_count_other_genes(label_mask), 1)
    return np.asarray(np.clip(_count_other_genes(annotated), 0.5, totals - 0.5) / totals)


def _count_other_genes(mask: np.ndarray) -> np.ndarray:
    return np.asarray(mask.sum(axis=0, dtype=np.float32) - mask)


def compute_probabilities(scores: np.ndarray, curves: Curves, bags: np.ndarray) -> np.ndarray:
    """(isoforms, terms) float32. In place and with NumPy's exp, several times faster than expit."""
    odds_against: np.ndarray = curves.pivots[bags] - scores
    odds_against *= curves.slopes[bags]
    odds_against += np.log(1 / curves.base_rates - 1)[bags]
    np.exp(np.minimum(odds_against, MAX_LOG_ODDS, out=odds_against), out=odds_against)
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


@compiled_once
def _fit_curves(
    scores: np.ndarray,
    annotated: np.ndarray,
    label_mask: np.ndarray,
    genes: np.ndarray,
    folds: np.ndarray,
    fits: np.ndarray,
) -> None:
    """Fill `fits` (folds, statistics, terms) with weighted statistics, each fold left out in turn.

    The standardisation and the bins come from all `genes`, labelled or not, so they use no label.
    """
    term_count = scores.shape[1]
    means, deviations, low, high = _describe_columns(scores)
    bin_scales = (SCORE_BINS - 1) / (high - low + np.float32(1e-30))
    # Count and summed centred score of the labelled genes in each bin, then of all positives.
    tallies = np.zeros((CALIBRATION_FOLDS, term_count, SCORE_BINS + 1, 2), np.float32)
    for row, gene in enumerate(genes):
        fold_tallies = tallies[folds[gene]]
        for term in range(term_count):
            if label_mask[gene, term]:
                score = scores[row, term]
                index = min(int((score - low[term]) * bin_scales[term]), SCORE_BINS - 1)
                fold_tallies[term, index, 0] += 1
                fold_tallies[term, index, 1] += score - means[term]
                if annotated[gene, term]:
                    fold_tallies[term, SCORE_BINS, 0] += 1
                    fold_tallies[term, SCORE_BINS, 1] += score - means[term]

    counts, sums = np.empty(SCORE_BINS + 1), np.empty(SCORE_BINS + 1)
    for term in range(term_count):
        if deviations[term] <= MIN_RELATIVE_DEVIATION * abs(means[term]):
            continue
        for fold in range(CALIBRATION_FOLDS):
            counts.fill(0)
            sums.fill(0)
            # Not the total minus this fold, whose rounding would depend on the fold's labels.
            for other in range(CALIBRATION_FOLDS):
                if other != fold:
                    for index in range(SCORE_BINS + 1):
                        counts[index] += tallies[other, term, index, 0]
                        sums[index] += tallies[other, term, index, 1] / deviations[term]
            positives, total = counts[SCORE_BINS], counts[:SCORE_BINS].sum()
            if 0 < positives < total:
                weight = positives * (total - positives) / total
                slope, pivot, deviance = _fit_curve(counts, sums)
                fit = fits[fold, :, term]
                fit[_WEIGHT], fit[_SLOPE], fit[_PIVOT] = weight, weight * slope, weight * pivot
                fit[_MEAN], fit[_DEVIATION] = weight * means[term], weight * deviations[term]
                # The signed root of the deviance is about normal even for skewed scores.
                fit[_EFFECT] = np.sign(slope) * np.sqrt(weight * deviance)


@compiled
def _describe_columns(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, standard deviation, minimum and maximum."""
    first, low, high = scores[0], scores[0].copy(), scores[0].copy()
    sums, squares = np.zeros(len(first), np.float32), np.zeros(len(first), np.float32)
    for row in scores:
        for j in range(len(first)):
            low[j] = row[j] if row[j] < low[j] else low[j]
            high[j] = row[j] if row[j] > high[j] else high[j]
            sums[j] += row[j] - first[j]
    means = first + sums / np.float32(len(scores))
    for row in scores:
        for j in range(len(first)):
            squares[j] += (row[j] - means[j]) * (row[j] - means[j])
    return means, np.sqrt(squares / np.float32(len(scores))), low, high


@compiled
def _fit_curve(counts: np.ndarray, sums: np.ndarray) -> tuple[float, float, float]:
    """Penalised logistic regression on binned scores: slope, pivot and the deviance explained."""
    positives, total = counts[SCORE_BINS], counts[:SCORE_BINS].sum()
    center = sums[:SCORE_BINS].sum() / total
    positive_sum = sums[SCORE_BINS] - positives * center
    base = np.log(positives / (total - positives))
    # The solution for normal scores, where that is not extreme.
    slope = min(max(positive_sum / (positives * (1 - positives / total) + SLOPE_PRIOR), -2.0), 2.0)
    offset = base - slope**2 * (0.5 - positives / total)
    step_limit = 1.0
    for _ in range(MAX_NEWTON_STEPS):
        slope_gradient, offset_gradient = SLOPE_PRIOR * slope - positive_sum, -positives
        a, b, c = SLOPE_PRIOR, 0.0, 1e-9  # the Hessian is [[a, b], [b, c]]
        for index in range(SCORE_BINS):
            if counts[index] > 0:
                z = sums[index] / counts[index] - center
                p = 1 / (1 + np.exp(min(-offset - slope * z, MAX_LOG_ODDS)))
                slope_gradient += counts[index] * p * z
                offset_gradient += counts[index] * p
                variance = counts[index] * p * (1 - p)
                a, b, c = a + variance * z * z, b + variance * z, c + variance
        slope_step = (c * slope_gradient - b * offset_gradient) / (a * c - b * b)
        offset_step = (a * offset_gradient - b * slope_gradient) / (a * c - b * b)
        size = max(abs(slope_step), abs(offset_step), 1e-30)
        slope -= slope_step * min(1.0, step_limit / size)
        offset -= offset_step * min(1.0, step_limit / size)
        step_limit *= STEP_LIMIT_DECAY
        if size < NEWTON_TOLERANCE:
            break
    gain = positives * (offset - base) + slope * positive_sum - SLOPE_PRIOR * slope**2 / 2
    gain += total * np.log1p(np.exp(base))
    for index in range(SCORE_BINS):
        if counts[index] > 0:
            log_odds = offset + slope * (sums[index] / counts[index] - center)
            gain -= counts[index] * (max(log_odds, 0.0) + np.log1p(np.exp(-abs(log_odds))))
    pivot = center + ((base - offset) / slope if abs(slope) > MIN_PIVOT_SLOPE else 0.0)
    return slope, pivot, max(2 * gain, 0.0)
