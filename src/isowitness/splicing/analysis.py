"""From features and labels to the tables in results/splicing."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isowitness.common.files import write_json
from isowitness.common.tables import write_tsv
from isowitness.splicing.features import Features
from isowitness.splicing.labels import NEITHER
from isowitness.splicing.metrics import measure_by_margin, measure_scores
from isowitness.splicing.models import ModelOptions
from isowitness.splicing.motifs import count_shuffled_hits, describe_kmers
from isowitness.splicing.tasks import (
    Task,
    assign_gene_groups,
    assign_stratified_folds,
    define_tasks,
)
from isowitness.splicing.validation import Scores, cross_validate
from isowitness.splicing.windows import REGIONS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SplicingResults:
    tables: dict[str, pd.DataFrame]  # metrics, feature_sets, margins, cv_scores, kmers, predictions
    summary: dict[str, Any]

    def write_files(self, table_paths: Mapping[str, str | Path], summary_path: str | Path) -> None:
        for name, table in self.tables.items():
            write_tsv(table, table_paths[name])
        write_json(self.summary, summary_path)


def analyze_exons(
    exons: pd.DataFrame,
    features: Features,
    labels: pd.DataFrame,
    tissues: Sequence[str],
    options: ModelOptions,
) -> SplicingResults:
    groups = assign_gene_groups(exons)
    exons = exons.drop(columns=REGIONS).merge(labels, how="left", on="exon_id")
    if "expression_ratio" in exons:
        properties = features.properties.assign(expression_ratio=exons["expression_ratio"])
        features = replace(features, properties=properties)
    skipped_in = exons["skipped_in"].fillna("").to_numpy()
    tasks, notes = define_tasks(groups, skipped_in, tissues, options.seed)
    exons["fold"] = fold = assign_stratified_folds(
        groups, skipped_in, tissues, options.folds, options.seed
    )

    tables_by_task: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    predictions: dict[str, pd.Series] = {}
    task_summaries = []
    for task in tasks:
        scores = cross_validate(features, task, fold, options)
        kmers = describe_kmers(features.kmers, task, scores.selected, options)
        for name, table in {
            **_evaluate_task(task, scores, exons, groups, options),
            "kmers": kmers,
        }.items():
            tables_by_task[name][task.name] = table
        predictions |= {f"{task.name}_{model}": s for model, s in scores.by_model.items()}
        task_summaries.append(
            {
                "task": task.name,
                "classes": task.classes,
                "significant": int(kmers["significant"].sum()),
                "significant_when_shuffled": count_shuffled_hits(features.kmers, task, options),
                "mean_selected_in_a_fold": np.mean([len(columns) for columns in scores.selected]),
            }
        )
        if empty_fold_count := sum(not len(columns) for columns in scores.selected):
            notes.append(
                f"{task.name}: no 5-mer is significant in {empty_fold_count} of "
                f"{len(scores.selected)} folds. Their models use only the other features."
            )
            log.info(notes[-1])

    tables = {
        name: pd.concat(part, names=["task"]).reset_index(0)
        for name, part in tables_by_task.items()
    }
    call = _call_skipping(predictions, tissues, options.models[0])
    tables["predictions"] = exons.assign(predicted_skipped_in=call, **predictions)
    summary = {
        "tissues": tissues,
        "exons": len(exons),
        "genes": exons["gene"].nunique(),
        "measured": int(np.sum(skipped_in != "")),
        "skipped": [int(np.sum(skipped_in == name)) for name in tissues],
        "kmer_features": features.kmers.shape[1],
        "exons_with_property": features.properties.count().to_dict(),
        "options": vars(options),
        "tasks": task_summaries,
        "notes": notes,
    }
    return SplicingResults(tables, summary)


def _evaluate_task(
    task: Task, scores: Scores, exons: pd.DataFrame, groups: np.ndarray, options: ModelOptions
) -> dict[str, pd.DataFrame]:
    positive, groups = task.positive[task.tested], groups[task.tested]
    by_model, by_set = scores.by_model[task.tested], scores.by_feature_set[task.tested]
    tested = exons.loc[task.tested, ["exon_id", "gene", "fold"]].assign(positive=positive)
    margins = [
        measure_by_margin(by_model, positive).reset_index(names="model").assign(features="all"),
        measure_by_margin(by_set, positive)
        .reset_index(names="features")
        .assign(model="linear_svm"),
    ]
    curves = pd.concat(margins).drop_duplicates(["model", "features", "cutoff"])
    return {
        "metrics": measure_scores(by_model, positive, groups, options.seed).reset_index(
            names="model"
        ),
        "feature_sets": measure_scores(by_set, positive, groups, options.seed).reset_index(
            names="features"
        ),
        "margins": curves.set_index(["model", "features"]).reset_index(),
        "cv_scores": tested.join(by_model).melt(list(tested), var_name="model", value_name="score"),
    }


def _call_skipping(
    predictions: Mapping[str, pd.Series], tissues: Sequence[str], model: str
) -> pd.Series | str:
    """The tissue whose skipping scores highest, if that is above 0."""
    names = {tissue: f"{tissue}_skipped_{model}" for tissue in tissues}
    scores = pd.DataFrame(
        {t: predictions[name] for t, name in names.items() if name in predictions}
    )
    return "" if scores.empty else scores.idxmax(axis=1).where(scores.max(axis=1) > 0, NEITHER)
