"""Box plots of the tables of `comparison`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isowitness.analyses.comparison import LABELS
from isowitness.common.figures import COLOURS, GREY, create_figure, set_log_scale
from isowitness.evaluate.ranking import METRICS


def plot_by_size(table: pd.DataFrame) -> Figure:
    """A panel per metric, with the groups side by side in each range of term sizes."""
    figure, panels = create_figure(2, 2, height=2.8)
    groups, ranges = table["group"].unique(), table["term_size"].cat.categories
    width = 0.8 / len(groups)
    for axes, metric in zip(panels, METRICS, strict=True):
        for index, group in enumerate(groups):
            values = table[table["group"] == group].groupby("term_size", observed=True)[metric]
            offsets = np.arange(len(ranges)) - 0.4 + (index + 0.5) * width
            _draw_boxes(axes, [part for _, part in values], offsets, width, COLOURS[index])
        axes.set_xticks(range(len(ranges)), ranges, fontsize=8)
        axes.set(xlabel="Genes per term", xlim=(-0.6, len(ranges) - 0.4))
        _format_metric_axis(axes, metric)
    if len(groups) > 1:
        keys = [Patch(color=c, alpha=0.7, label=g) for g, c in zip(groups, COLOURS, strict=False)]
        figure.legend(handles=keys, loc="outside upper center", ncols=min(len(groups), 2))
    return figure


def draw_groups(axes: Axes, table: pd.DataFrame, metric: str = "auc") -> None:
    """A box per group."""
    groups = table.groupby("group", sort=False)[metric]
    _draw_boxes(axes, [part for _, part in groups], np.arange(len(groups)), 0.65, COLOURS[0])
    axes.set_xticks(range(len(groups)), [str(name).replace(", ", ",\n") for name, _ in groups])
    _format_metric_axis(axes, metric)


def _draw_boxes(
    axes: Axes, values: Sequence[pd.Series], positions: np.ndarray, width: float, colour: str
) -> None:
    marks = ("whislo", "q1", "med", "q3", "whishi")
    statistics = [
        dict(zip(marks, np.percentile(part, [10, 25, 50, 75, 90]), strict=True)) for part in values
    ]
    axes.bxp(
        statistics,
        positions,
        widths=0.85 * width,
        showfliers=False,
        patch_artist=True,
        manage_ticks=False,
        boxprops={"facecolor": (colour, 0.7), "edgecolor": colour},
        whiskerprops={"color": colour},
        capprops={"color": colour},
        medianprops={"color": "black"},
    )


def _format_metric_axis(axes: Axes, metric: str) -> None:
    axes.set_ylabel(LABELS[metric])
    if metric == "auc":
        axes.axhline(0.5, color=GREY, linestyle="--", linewidth=1)
    else:
        set_log_scale(axes.yaxis)
