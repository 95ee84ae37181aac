"""Cross-validation on other splits than the main one."""

import numpy as np

from isowitness.analyses.context import ScoreBlocks
from isowitness.evaluate.datasets import split_into_blocks
from isowitness.evaluate.shards import Shard
from isowitness.learn.resampling import Ensemble
from isowitness.learn.splits import assign_folds


def cross_validate(shard: Shard, families: np.ndarray, fold_count: int) -> ScoreBlocks:
    """Out-of-fold scores. `families` is (genes,), equal for genes that must share a fold."""
    folds = assign_folds(families, fold_count, shard.settings.seed)
    ensemble = Ensemble.cross_validate(shard.create_learner(), folds, shard.study.problem.bags)
    for terms in split_into_blocks(len(shard.study.terms)):
        yield np.arange(terms.start, terms.stop), ensemble.score_out_of_fold(terms)
