"""The two learning jobs: cross-validation and the bootstrap, for one shard of the terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from isowitness.common.errors import InputError
from isowitness.common.files import write_atomically
from isowitness.common.progress import iter_with_progress
from isowitness.common.table_schema import read_result_table
from isowitness.evaluate.datasets import split_into_blocks, write_block
from isowitness.evaluate.families import read_families
from isowitness.evaluate.method_inputs import MethodFiles, add_method_inputs, get_optional_path
from isowitness.evaluate.prediction_blocks import save_prediction_block
from isowitness.evaluate.study import Study, StudyFiles
from isowitness.learn.calibration import CALIBRATION_FOLDS
from isowitness.learn.methods import create_learner
from isowitness.learn.prediction import Predictor
from isowitness.learn.problem import Learner
from isowitness.learn.resampling import Ensemble
from isowitness.learn.splits import assign_folds, draw_bootstraps
from isowitness.settings import ModelSettings


@dataclass(frozen=True)
class Shard:
    study: Study
    families: np.ndarray  # (genes,) see `learn.splits`
    method: str
    settings: ModelSettings  # at least `seed` and the method's parameters

    @classmethod
    def from_inputs(
        cls,
        inputs: Any,
        method: str,
        params: Mapping[str, Any],
        shard_index: int = 0,
        shard_count: int = 1,
    ) -> Self:
        """From a rule with `plan.learn.get_method_inputs` and `plan.learn.get_method_params`."""
        files = StudyFiles.from_inputs(inputs)
        genes = read_result_table(files.genes, {"gene": str, "symbol": str})
        families = read_families(get_optional_path(inputs.related_genes), genes)
        study = add_method_inputs(Study.load(files), MethodFiles.from_inputs(inputs))
        study = study.select_shard(shard_index, shard_count)
        return cls(study, families, method, ModelSettings.from_params(params))

    def create_learner(self) -> Learner:
        return create_learner(self.method, self.study.problem, self.settings)

    def cross_validate(self, fold_count: int, output_directory: str | Path) -> None:
        """Write the shard's files of the `cv_scores` dataset."""
        if (family_count := self.families.max() + 1) < fold_count:
            raise InputError(
                f"model.folds is {fold_count}, but there are only {family_count} genes to split."
            )
        study, bags = self.study, self.study.problem.bags
        folds = assign_folds(self.families, fold_count, self.settings.seed)
        with write_atomically(output_directory) as directory:
            directory.mkdir()
            if not len(study.terms):  # there are more shards than terms
                return
            ensemble = Ensemble.cross_validate(self.create_learner(), folds, bags)
            for terms in split_into_blocks(len(study.terms)):
                columns = {
                    "fold": folds[bags, None].astype(np.int32),
                    "score": ensemble.score_out_of_fold(terms),
                }
                write_block(
                    directory, study.terms[terms], study.genes[bags], study.isoforms, columns
                )

    def bootstrap(self, bootstrap_count: int, output_directory: str | Path) -> None:
        """Write the shard's calibrated predictions, as the input of `gather_predictions`."""
        study, seed = self.study, self.settings.seed
        with write_atomically(output_directory) as directory:
            directory.mkdir()
            if not len(study.terms):
                return
            draws = draw_bootstraps(self.families, bootstrap_count, seed)
            ensemble = Ensemble.fit(self.create_learner(), draws, study.problem.bags)
            folds = assign_folds(self.families, CALIBRATION_FOLDS, seed)
            predictor = Predictor(ensemble, study.problem, folds)
            blocks = list(split_into_blocks(len(study.terms)))
            for terms in iter_with_progress(blocks, "blocks of terms scored"):
                save_prediction_block(
                    directory,
                    study.terms[terms],
                    predictor.predict_terms(terms),
                    predictor.explain_terms(terms),
                )
