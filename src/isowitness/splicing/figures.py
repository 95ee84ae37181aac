"""The figures of the splicing report, each with a panel or a row for every task."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from isowitness.common.figures import BLUE, COLOURS, GREY, RED, create_figure, create_notice_figure
from isowitness.splicing.windows import FLANK, REGIONS

MIN_CALL_COUNT = 20  # an accuracy on fewer exons is mostly noise
MAX_PLOTTED_KMERS = 10
REGION_TITLES = [f"Upstream intron ({FLANK} nt)", "Exon", f"Downstream intron ({FLANK} nt)"]
CHANCE_LINE_STYLE = {"color": GREY, "linestyle": "--", "linewidth": 1}


def plot_models(metrics: pd.DataFrame) -> Figure:
    tasks = metrics.groupby("task", sort=False)
    figure, panels = create_figure(columns=tasks.ngroups, height=2.2)
    for axes, (task, rows) in zip(panels, tasks, strict=True):
        colours, positions = COLOURS[: len(rows)], np.arange(len(rows))
        axes.hlines(positions, rows["auc_low"], rows["auc_high"], colors=colours)
        axes.scatter(rows["auc"], positions, c=colours)
        axes.axvline(0.5, **CHANCE_LINE_STYLE)
        axes.set(title=task, xlabel="AUC", xlim=(min(0.4, metrics["auc_low"].min()) - 0.02, 1.02))
        axes.set(yticks=positions, yticklabels=rows["model"], ylim=(len(rows) - 0.5, -0.5))
        axes.label_outer()
    return figure


def plot_margins(margins: pd.DataFrame, metrics: pd.DataFrame, by: str) -> Figure:
    """Accuracy above and coverage below, with a line for each value of the column `by`."""
    tasks = margins.groupby("task", sort=False)
    figure, panels = create_figure(rows=2, columns=tasks.ngroups, height=2.2)
    baselines = metrics.groupby("task")["majority_baseline"].first()
    drawn = margins[margins["exons"] >= MIN_CALL_COUNT]
    lowest = min(0.45, drawn["accuracy"].min() - 0.03)
    for accuracy_axes, coverage_axes, (task, rows) in zip(
        *panels.reshape(2, -1), tasks, strict=True
    ):
        for name, curve in rows.groupby(by, sort=False):
            accuracy = curve["accuracy"].where(curve["exons"] >= MIN_CALL_COUNT)
            accuracy_axes.plot(curve["cutoff"], accuracy, marker=".", markersize=3)
            coverage_axes.plot(
                curve["cutoff"], curve["coverage"], marker=".", markersize=3, label=name
            )
        accuracy_axes.axhline(baselines[task], **CHANCE_LINE_STYLE)
        accuracy_axes.set(title=task, ylabel="Accuracy", ylim=(lowest, 1.02))
        coverage_axes.set(xlabel="Margin cut-off", ylabel="Coverage", ylim=(0, 1.04))
        for axes in (accuracy_axes, coverage_axes):
            axes.set_xlim(-0.02, drawn["cutoff"].max() + 0.1)
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.label_outer()
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def plot_kmers(differing: pd.DataFrame, classes: Mapping[str, Sequence[str]]) -> Figure:
    """`differing` holds the rows of kmers.tsv to draw, the most informative first."""
    if differing.empty:
        return create_notice_figure(
            "No 5-mer differs significantly between the classes of any task."
        )
    tasks = differing.groupby("task", sort=False)
    bars = min(differing.groupby(["task", "region"]).size().max(), MAX_PLOTTED_KMERS)
    figure, panels = create_figure(tasks.ngroups, len(REGIONS), height=1.2 + 0.13 * bars)
    axis_limit = differing["log2_ratio"].abs().max() * 1.08
    for row, (task, rows) in zip(panels.reshape(-1, len(REGIONS)), tasks, strict=True):
        for axes, region, title in zip(row, REGIONS, REGION_TITLES, strict=True):
            region_rows = rows[rows["region"] == region]
            _draw_kmer_bars(
                axes, region_rows.head(MAX_PLOTTED_KMERS).sort_values("log2_ratio", ascending=False)
            )
            count = (
                f"{MAX_PLOTTED_KMERS} of {len(region_rows)}"
                if len(region_rows) > MAX_PLOTTED_KMERS
                else len(region_rows)
            )
            axes.set(title=f"{title}: {count or 'none'}", xlim=(-axis_limit, axis_limit))
            axes.set_ylim(bars - 0.4, -0.6)
        row[0].set_ylabel(task, fontweight="bold")
        row[1].set_xlabel("log2 ratio: {} (red) to {} (blue)".format(*classes[str(task)]))
    figure.align_ylabels()
    return figure


def _draw_kmer_bars(axes: Axes, rows: pd.DataFrame) -> None:
    colours, positions = np.where(rows["log2_ratio"] > 0, RED, BLUE).tolist(), np.arange(len(rows))
    axes.barh(positions, rows["log2_ratio"], color=colours)
    labels = rows["kmer"] + np.where(rows["conserved"], "*", " ")
    axes.set_yticks(positions, labels, family="monospace")
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(5, symmetric=True))
    axes.grid(False)
