"""Cross-validation and bagging: every score comes from models that did not see its gene."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isowitness.common.progress import iter_with_progress
from isowitness.learn.compiled import compiled, compiled_once
from isowitness.learn.problem import Learner, Model

TIE_TOLERANCE = 1e-6  # relative; scores this close differ only by float32 rounding


class BaggedScores(NamedTuple):
    """(isoforms, terms) summaries over the draws that left an isoform's gene out."""

    score: np.ndarray  # the median
    score_sd: np.ndarray  # NaN from a single draw
    best_share: np.ndarray  # how often it was its gene's best isoform; ties share


@dataclass(frozen=True)
class Ensemble:
    """One model per draw."""

    models: list[Model]
    held_out: np.ndarray  # (draws, genes) bool
    bags: np.ndarray

    @classmethod
    def fit(cls, learner: Learner, draws: np.ndarray, bags: np.ndarray) -> Ensemble:
        models = [learner.fit(draw) for draw in iter_with_progress(list(draws), "splits fitted")]
        return cls(models, draws == 0, bags)

    @classmethod
    def cross_validate(cls, learner: Learner, folds: np.ndarray, bags: np.ndarray) -> Ensemble:
        return cls.fit(learner, (np.unique(folds)[:, None] != folds).astype(np.int32), bags)

    def score_out_of_fold(self, terms: slice) -> np.ndarray:
        """(isoforms, terms), where each gene is held out exactly once."""
        order = np.argsort(np.concatenate(self.held_out_rows), kind="stable")
        return self.score_held_out(terms)[order]

    def score_held_out(self, terms: slice) -> np.ndarray:
        """(held-out rows of all models, terms), in the order of `held_out_rows`."""
        scores = np.empty((0, 0), np.float32)
        edges = np.cumsum([0, *map(len, self.held_out_rows)])
        for model, rows, start in zip(self.models, self.held_out_rows, edges, strict=False):
            model_scores = model.score(rows, terms)
            if not start:  # the first model gives the number of terms
                scores = np.empty((edges[-1], model_scores.shape[1]), np.float32)
            scores[start : start + len(rows)] = model_scores
        return scores

    def summarise_scores(self, scores: np.ndarray, is_expressed: np.ndarray) -> BaggedScores:
        """`scores` comes from `score_held_out`. Only an expressed isoform can be a gene's best."""
        bagged = BaggedScores(*np.zeros((3, len(self.bags), scores.shape[1]), np.float32))
        _summarise_draws(scores, self._score_indices, self.bags, is_expressed, *bagged)
        bagged.score_sd[self.held_out.sum(axis=0)[self.bags] < 2] = np.nan
        return bagged

    @cached_property
    def held_out_rows(self) -> list[np.ndarray]:
        """For each model, the isoforms of the genes that it was not trained on."""
        return [np.flatnonzero(held_out[self.bags]) for held_out in self.held_out]

    @cached_property
    def _score_indices(self) -> np.ndarray:
        """(isoforms, draws): the row of `score_held_out`, or -1 where the gene was drawn."""
        held_out = self.held_out[:, self.bags]
        indices = np.cumsum(held_out, dtype=np.int32).reshape(held_out.shape) - 1
        return np.ascontiguousarray(np.where(held_out, indices, -1).T)


@compiled_once
def _summarise_draws(
    scores: np.ndarray,
    indices: np.ndarray,
    bags: np.ndarray,
    is_expressed: np.ndarray,
    median: np.ndarray,
    deviation: np.ndarray,
    best_share: np.ndarray,
) -> None:
    """`indices[isoform, draw]` is a row of `scores`, or -1. Inner loops run along the terms."""
    width = scores.shape[1]
    ranked = np.empty((indices.shape[1], width), np.float32)
    top, ties = np.empty(width, np.float32), np.empty(width, np.float32)
    first = 0
    for row in range(len(bags)):
        count = 0
        for index in indices[row]:
            if index >= 0:
                _insert_sorted(ranked, count, scores[index])
                count += 1
        _compute_median_and_deviation(ranked[:count], median[row], deviation[row])
        if row + 1 < len(bags) and bags[row + 1] == bags[row]:
            continue
        candidates = np.flatnonzero(is_expressed[first : row + 1])
        if len(candidates) == 1:
            best_share[first + candidates[0]].fill(1)
        elif len(candidates) > 1:
            for index in indices[first]:
                if index >= 0:
                    _add_best_share(
                        scores[index:], candidates, np.float32(count), top, ties, best_share[first:]
                    )
        first = row + 1


@compiled
def _insert_sorted(ranked: np.ndarray, count: int, values: np.ndarray) -> None:
    """Insertion sort of each column, without branches."""
    last = ranked[count]
    for j in range(len(last)):
        last[j] = values[j]
    for k in range(count):
        kept = ranked[k]
        for j in range(len(last)):
            a, b = kept[j], last[j]
            kept[j], last[j] = (a if a < b else b), (b if a < b else a)


@compiled
def _compute_median_and_deviation(
    ranked: np.ndarray, median: np.ndarray, deviation: np.ndarray
) -> None:
    count = len(ranked)
    low, high = ranked[(count - 1) // 2], ranked[count // 2]
    for j in range(len(median)):
        median[j] = (low[j] + high[j]) * np.float32(0.5)
    total = np.zeros(len(median), np.float32)
    for values in ranked:
        for j in range(len(median)):
            total[j] += values[j] - median[j]
            deviation[j] += (values[j] - median[j]) * (values[j] - median[j])
    mean_factor, variance_factor = np.float32(1 / count), np.float32(1 / max(count - 1, 1))
    for j in range(len(median)):
        deviation[j] = np.sqrt(
            abs(deviation[j] - total[j] * total[j] * mean_factor) * variance_factor
        )


@compiled
def _add_best_share(
    scores: np.ndarray,
    candidates: np.ndarray,
    draw_count: np.float32,
    top: np.ndarray,
    ties: np.ndarray,
    share: np.ndarray,
) -> None:
    """Add one draw's part to `share` for the best of the rows `candidates` of `scores`."""
    top.fill(-1e30)
    ties.fill(0)
    for k in candidates:
        values = scores[k]
        for j in range(len(top)):
            top[j] = values[j] if values[j] > top[j] else top[j]
    for j in range(len(top)):
        top[j] -= np.float32(TIE_TOLERANCE) * (np.float32(1) + abs(top[j]))
    for k in candidates:
        values = scores[k]
        for j in range(len(top)):
            ties[j] += draw_count if values[j] >= top[j] else np.float32(0)
    for k in candidates:
        values, credit = scores[k], share[k]
        for j in range(len(top)):
            credit[j] += np.float32(1) / ties[j] if values[j] >= top[j] else np.float32(0)
