"""The splicing report: one page with the figures and the main tables."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from isowitness.common.figures import save_figure
from isowitness.common.pages import Bullets, Part, Picture, Section, Table, write_page
from isowitness.common.table_schema import Schema, read_result_table
from isowitness.splicing import figures

LABEL_COLUMNS = ["task", "model", "features"]
FIGURES = ("models", "margins", "feature_sets", "kmers")
TEST_NAMES = {"chi_square": "chi-square", "mutual_information": "mutual information"}
_METRICS: Schema = {
    **{f"{name}{bound}": float for name in ("auc", "accuracy") for bound in ("", "_low", "_high")},
    "majority_baseline": float,
    "positives": int,
    "negatives": int,
}
SCHEMAS: Mapping[str, Schema] = {
    "metrics": {"task": str, "model": str, **_METRICS},
    "feature_sets": {"task": str, "features": str, **_METRICS},
    "margins": {"task": str, "model": str, "features": str, "exons": int}
    | dict.fromkeys(("cutoff", "coverage", "accuracy"), float),
    "kmers": {"task": str, "region": str, "kmer": str, "log2_ratio": float}
    | dict.fromkeys(("conserved", "significant"), bool),
}


def write_report(
    path: str | Path,
    summary_path: str | Path,
    table_paths: Mapping[str, str | Path],
    figure_paths: Mapping[str, str | Path],
) -> None:
    """`table_paths` has the keys of `SCHEMAS`. The `FIGURES` are written to `figure_paths`."""
    summary = json.loads(Path(summary_path).read_text())
    metrics, feature_sets, margins, kmers = (
        read_result_table(table_paths[name], SCHEMAS[name])
        for name in ("metrics", "feature_sets", "margins", "kmers")
    )
    options = summary["options"]
    svm_margins = margins[margins["model"] == "linear_svm"]
    model_margins = margins[
        (margins["features"] == "all") & margins["model"].isin(options["models"])
    ]
    classes = {task["task"]: task["classes"] for task in summary["tasks"]}
    for name, figure in {
        "models": figures.plot_models(metrics),
        "margins": figures.plot_margins(model_margins, metrics, "model"),
        "feature_sets": figures.plot_margins(svm_margins, metrics, "features"),
        "kmers": figures.plot_kmers(kmers[kmers["significant"]], classes),
    }.items():
        save_figure(figure, figure_paths[name])

    margin = (
        "Accuracy among the exons that score at least the cut-off away from 0 (drawn while "
        f"{figures.MIN_CALL_COUNT} remain), and their share. Dashed: the majority class."
    )
    accuracy: list[Part] = [
        f"Each exon is scored by models that never saw its gene, in {options['folds']} folds; "
        "5-mers are selected anew in each. Skipped exons are tested against as many controls. "
        "The 95% intervals resample genes but do not train again, so one that only just clears 0.5 "
        "is weak evidence.",
        Picture(figure_paths["models"], "AUC and its interval. Dashed: chance."),
        Table(_format_intervals(metrics), "From metrics.tsv."),
        Picture(figure_paths["margins"], margin),
    ]
    comparison: list[Part] = [
        Table(_format_intervals(feature_sets), "The linear SVM with each set; feature_sets.tsv."),
        Picture(figure_paths["feature_sets"], margin),
    ]
    enriched: list[Part] = [
        f"Tested on all of a task's exons, by {TEST_NAMES[options['selection']]}, at a "
        f"corrected p below {options['alpha']:g}. Repeats can pass by chance, so compare the count "
        "with that for shuffled labels. kmers.tsv has every test.",
        Table(_tabulate_kmer_counts(summary)),
        Picture(
            figure_paths["kmers"],
            "5-mers that differ between the classes. * counts conserved ones.",
        ),
    ]
    sections = [
        Section("Summary", [Bullets([*_describe_run(summary, metrics), *summary["notes"]])]),
        Section("Accuracy", accuracy),
        Section("Feature sets", comparison),
        Section("Enriched 5-mers", enriched),
    ]
    write_page(path, "Exon skipping: {} and {}".format(*summary["tissues"]), sections)


def _describe_run(summary: dict[str, Any], metrics: pd.DataFrame) -> list[str]:
    skipped = zip(summary["skipped"], summary["tissues"], strict=True)
    aligned = summary["exons_with_property"].get("conservation_exon")
    lines = [
        f"{summary['exons']:,} exons of {summary['genes']:,} genes are scored in predictions.tsv. "
        f"Of the {summary['measured']:,} measured in both tissues, "
        + " and ".join(f"{count:,} are skipped in {tissue}" for count, tissue in skipped)
        + ".",
        f"There are {summary['kmer_features']:,} 5-mer features; "
        + (f"the alignment covers {aligned:,} exons." if aligned else "no alignment was given."),
    ]
    for row in metrics.drop_duplicates("task").to_dict("records"):
        line = "{task}: {model} has AUC {auc:.2f} ({auc_low:.2f} to {auc_high:.2f})"
        lines.append(
            line.format_map(row) + ("." if row["auc_low"] > 0.5 else ", not clearly above chance.")
        )
    return lines


def _format_intervals(metrics: pd.DataFrame) -> pd.DataFrame:
    def format_interval(name: str) -> list[str]:
        values = metrics[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        return ["{:.2f} ({:.2f} to {:.2f})".format(*row) for row in values]

    return metrics.filter(LABEL_COLUMNS).assign(
        AUC=format_interval("auc"),
        accuracy=format_interval("accuracy"),
        baseline=metrics["majority_baseline"].map("{:.2f}".format),
        exons=(metrics["positives"] + metrics["negatives"]).astype(int),
    )


def _tabulate_kmer_counts(summary: dict[str, Any]) -> pd.DataFrame:
    names = {
        "task": "task",
        "significant": "features that differ",
        "significant_when_shuffled": "with shuffled labels (mean)",
        "mean_selected_in_a_fold": "selected in a fold (mean)",
    }
    return pd.DataFrame(summary["tasks"])[list(names)].rename(columns=names)
