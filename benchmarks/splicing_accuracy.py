"""Accuracy on real exons over several seeds, beside that with shuffled labels."""

import logging
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.splicing.analysis import analyze_exons
from isowitness.splicing.exons import load_listed_exons
from isowitness.splicing.features import build_features
from isowitness.splicing.labels import Labeller
from isowitness.splicing.models import ModelOptions
from isowitness.splicing.windows import Windows

TISSUES = ["brain", "muscle"]


def main(seeds=10):
    if not os.environ.get("ISOWITNESS_DATA"):
        print("Skipped: needs real data; set ISOWITNESS_DATA.")
        return
    logging.disable(logging.WARNING)
    table = Path(os.environ["ISOWITNESS_DATA"], "splicing/cassette_exons.tsv.gz")
    exons, labels = load_listed_exons(table, None), Labeller(TISSUES).label_table(table)
    features = build_features(Windows.from_exons(exons))

    def compute_metrics(labels, seed):
        results = analyze_exons(exons, features, labels, TISSUES, ModelOptions(seed=seed))
        return results.tables["metrics"].set_index(["task", "model"])

    runs = []
    for seed in range(seeds):
        order = np.random.default_rng(seed).permutation(labels["skipped_in"])
        shuffled = compute_metrics(labels.assign(skipped_in=order), seed)
        runs.append(
            compute_metrics(labels, seed).assign(
                shuffled_auc=shuffled["auc"], shuffled_above_chance=shuffled["auc_low"] > 0.5
            )
        )
    aggregations = {
        "auc": ["mean", "min", "max"],
        "accuracy": "mean",
        "majority_baseline": "mean",
        "shuffled_auc": "mean",
        "shuffled_above_chance": "sum",
    }
    print(f"{seeds} seeds")
    print(
        pd.concat(runs)
        .groupby(["task", "model"], sort=False)
        .agg(aggregations)
        .round(2)
        .to_string()
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
