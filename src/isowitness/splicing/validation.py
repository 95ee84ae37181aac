"""Cross-validation, with 5-mers selected inside each fold."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from isowitness.splicing.enrichment import select_significant_columns
from isowitness.splicing.features import Features
from isowitness.splicing.kmers import KMER_COLUMN_COUNT
from isowitness.splicing.models import (
    FOREST_ONLY_PROPERTIES,
    MODELS,
    ModelOptions,
    Split,
    score_with_linear_svm,
)
from isowitness.splicing.tasks import Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scores:
    """Every exon's scores, each from a model that never saw its gene."""

    by_model: pd.DataFrame
    by_feature_set: pd.DataFrame  # of the linear SVM
    selected: list[np.ndarray]  # each fold's 5-mer columns


def cross_validate(
    features: Features, task: Task, fold: np.ndarray, options: ModelOptions
) -> Scores:
    by_model, by_feature_set, selected = [], [], []
    properties = [
        name for name in features.properties.columns if name not in FOREST_ONLY_PROPERTIES
    ]
    for held_out in np.unique(fold):
        rows = np.flatnonzero(task.trained & (fold != held_out))
        test_rows = np.flatnonzero(fold == held_out)
        train, positive = features[rows], task.positive[rows]
        labels = (positive, task.skipped[rows], options.selection, options.alpha)
        kmers = select_significant_columns(train.kmers, *labels)
        split = Split(train, positive, features[test_rows], kmers, properties)
        variants = {
            "all": split,
            "only_kmers": replace(split, properties=[]),
            "no_kmers": replace(split, kmers=kmers[:0]),
        }
        if features.has_conservation:
            unconserved_columns = select_significant_columns(
                train.kmers[:, :KMER_COLUMN_COUNT], *labels
            )
            variants["no_conservation"] = _drop_properties(
                replace(split, kmers=unconserved_columns), "conservation"
            )
        if "expression_ratio" in properties:
            variants["no_expression"] = _drop_properties(split, "expression")
        scores = {name: MODELS[name](split, options) for name in options.models}
        by_model.append(pd.DataFrame(scores, test_rows))
        scores = {
            name: score_with_linear_svm(variant, options) for name, variant in variants.items()
        }
        by_feature_set.append(pd.DataFrame(scores, test_rows))
        selected.append(kmers)
        log.info("%s, fold %d: %d 5-mer features selected", task.name, held_out, len(kmers))
    return Scores(
        pd.concat(by_model).sort_index(), pd.concat(by_feature_set).sort_index(), selected
    )


def _drop_properties(split: Split, kind: str) -> Split:
    return replace(split, properties=[p for p in split.properties if not p.startswith(kind)])
