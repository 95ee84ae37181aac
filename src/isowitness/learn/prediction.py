"""Calibrated out-of-bag predictions for a block of terms."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from isowitness.learn.calibration import Calibrator, compute_probabilities
from isowitness.learn.compiled import compiled_once
from isowitness.learn.problem import ExplainingModel, Problem
from isowitness.learn.resampling import Ensemble

MAX_SCORE_CELLS = 2**26  # 256 MB of float32, for the held-out scores of all models


class Predictions(NamedTuple):
    """The first four are (isoforms, terms) float32; see `Bagged`."""

    score: np.ndarray
    score_sd: np.ndarray
    best_share: np.ndarray
    probability: np.ndarray  # 0 for an isoform that is never expressed
    slope_z_score: np.ndarray  # (genes, terms)


class Reasons(NamedTuple):
    codes: np.ndarray  # (isoforms, terms) int32 index into `texts`
    texts: list[str]


@dataclass(frozen=True)
class Predictor:
    ensemble: Ensemble
    problem: Problem
    calibration_folds: np.ndarray  # (genes,)

    def predict_terms(self, terms: slice) -> Predictions:
        start, stop, _ = terms.indices(self.problem.annotated.shape[0])
        width = max(1, MAX_SCORE_CELLS // sum(map(len, self.ensemble.held_out_rows)))
        parts = [
            self._predict_part(slice(first, min(first + width, stop)))
            for first in range(start, stop, width)
        ]
        if len(parts) == 1:
            return parts[0]
        return Predictions(*map(np.hstack, zip(*parts, strict=True)))

    def explain_terms(self, terms: slice) -> Reasons | None:
        """Each gene's reasons from the first model that held it out; None if there are none."""
        if not isinstance(self.ensemble.models[0], ExplainingModel):
            return None
        bags = self.problem.bags
        term_count = len(range(*terms.indices(self.problem.annotated.shape[0])))
        codes = np.empty((len(bags), term_count), np.int32)
        text_codes: dict[str, int] = {}
        first_models = self.ensemble.held_out.argmax(axis=0)[bags]
        for index in np.unique(first_models):
            rows = np.flatnonzero(first_models == index)
            model = cast(ExplainingModel, self.ensemble.models[index])
            model_codes, texts = model.explain(rows, terms)
            recoding = np.zeros(len(texts), np.int32)
            for code in np.flatnonzero(np.bincount(model_codes.ravel())).tolist():
                recoding[code] = text_codes.setdefault(texts[code], len(text_codes))
            codes[rows] = recoding[model_codes]
        return Reasons(codes, list(text_codes))

    def _predict_part(self, terms: slice) -> Predictions:
        problem, ensemble = self.problem, self.ensemble
        scores = ensemble.score_held_out(terms)
        calibrator = Calibrator(*problem.get_gene_labels(terms), self.calibration_folds)
        model_edges = np.cumsum([len(rows) for rows in ensemble.held_out_rows])[:-1]
        for rows, block in zip(ensemble.held_out_rows, np.split(scores, model_edges), strict=True):
            calibrator.add_model(
                *_find_best_expressed(block, problem.bags[rows], problem.is_expressed[rows])
            )
        curves = calibrator.compute_curves(ensemble.held_out)
        bagged = ensemble.summarise_scores(scores, problem.is_expressed)
        probabilities = compute_probabilities(bagged.score, curves, problem.bags)
        probabilities[~problem.is_expressed] = 0
        return Predictions(*bagged, probabilities, curves.z_scores)


@compiled_once
def _find_best_expressed(
    scores: np.ndarray, bags: np.ndarray, is_expressed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The genes with an expressed isoform, and their maxima (genes, terms) over those isoforms."""
    genes, maxima, count = np.empty_like(bags), np.empty_like(scores), 0
    for row in np.flatnonzero(is_expressed):
        is_first = count == 0 or genes[count - 1] != bags[row]
        count += is_first
        genes[count - 1] = bags[row]
        values, best = scores[row], maxima[count - 1]
        previous = values if is_first else best
        for j in range(len(best)):
            best[j] = values[j] if values[j] > previous[j] else previous[j]
    return genes[:count], maxima[:count]
