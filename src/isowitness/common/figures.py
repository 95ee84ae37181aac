"""The style of every figure, and saving one. No display is needed."""

import textwrap
from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from PIL import Image

from isowitness.common.files import write_atomically

# Okabe and Ito's colours, which remain distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, _, GREY = COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
    "#8a8f98",
)
WIDTH_INCHES = 9.0
STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # a $ in a user's name stays a $
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#e6e8eb",
    "legend.frameon": False,
}


def create_figure(
    rows: int = 1, columns: int = 1, height: float = 3.2
) -> tuple[Figure, np.ndarray]:
    """A page-wide figure, `height` inches per row, and its axes as a flat array."""
    matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
    figure = Figure((WIDTH_INCHES, rows * height), dpi=130, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).ravel()


def create_notice_figure(text: str) -> Figure:
    """A figure that says why there is nothing to draw."""
    figure, (axes,) = create_figure(height=1)
    axes.set_axis_off()
    axes.text(0.5, 0.5, textwrap.fill(text, 120), ha="center", va="center")
    return figure


def set_log_scale(axis: Axis) -> None:
    """Make `axes.xaxis` or `axes.yaxis` logarithmic, with labels that need no typesetting."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    axis.set_major_formatter("{x:g}")

    def format_minor_label(value: float, _: float) -> str:
        low, high = sorted(axis.get_view_interval())
        is_labelled = high < 4 * low or (high < 50 * low and f"{value:.0e}"[0] in "25")
        return f"{value:g}" if is_labelled else ""

    axis.set_minor_formatter(format_minor_label)


def save_figure(figure: Figure, path: str | Path) -> None:
    """As PNG, whose size does not grow with the number of points; a palette cuts it to a third."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png", pil_kwargs={"compress_level": 0})
    image = Image.open(buffer).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    with write_atomically(path) as partial:
        image.save(partial, "png")
