"""Geometry and colour steps for the templates. Drawings are `WIDTH` wide and stretch to fit."""

from bisect import bisect_right
from itertools import groupby

import numpy as np

from isowitness.evaluate.leads import DECIDED_LEADS
from isowitness.query.values import Answer, format_fold_change, format_q

WIDTH = 1000
FOLD_STEPS = (0.5, 1.5, 2, 3, 5, 10, 20)
INTRON_SHARE = 0.35  # of the drawing's width, so that short exons stay visible
AXIS_CHARACTER_COUNT = 110  # about as many characters as fit under the expression plot
# The size of the tissue labels, which site.css sets in a 12 px font.
_CHARACTER_PIXELS, _LINE_HEIGHT_CHARACTERS = 8, 1.5
_MIN_LABEL_PIXELS, _MAX_LABEL_PIXELS = 18, 120
_MAX_SPACED_BAR_COUNT = 120  # with more samples, a gap between bars is narrower than a pixel


def get_heat_class(fold_change: float) -> str:
    return f"h{bisect_right(FOLD_STEPS, fold_change)}"


def build_heat_cells(function: Answer, isoforms: list[Answer]) -> list[tuple[str, str, str]]:
    """The CSS class, text and tooltip of each isoform's cell."""
    cells = []
    for row, isoform in enumerate(isoforms):
        lines = [isoform["isoform"], function["reason"][row]]
        if not isoform["expressed"]:
            cells.append(("silent", "\N{EN DASH}", "\n".join(lines)))
            continue
        fold_change, score_sd = function["fold_change"][row], function["score_sd"][row]
        lines.append(f"probability {function['probability'][row]:.1%}")
        if "q" in function:
            lines.append(f"q {format_q(function['q'][row])}")
        lines.append(
            f"score {function['score'][row]:.2f}" + (f" ± {score_sd:.2f}" if score_sd else "")
        )
        if len(isoforms) > 1:
            lines.append(f"best in {function['best_share'][row]:.0%} of bootstraps")
        style = get_heat_class(fold_change)
        if function["picked"][row] and function["lead"] in DECIDED_LEADS:
            style += " best"
        cells.append((style, format_fold_change(fold_change), "\n".join(lines)))
    return cells


def compute_exon_shapes(isoforms: list[Answer]) -> list[Answer]:
    """For each isoform, boxes (x, width, kind) from 5' to 3', on an axis with short introns.

    Kinds are exon and cds, with "varies" added where some sibling lacks that interval.
    """
    spans = [(a, b + 1) for isoform in isoforms for a, b in isoform["exons"] + isoform["cds"]]
    if not spans:
        return [{} for _ in isoforms]
    edges = np.unique(spans)
    exonic, coding = (
        np.array([_find_covered_intervals(edges, isoform[part]) for isoform in isoforms])
        for part in ("exons", "cds")
    )
    has_exons, is_intron = exonic.any(axis=1), ~exonic.any(axis=0)
    lengths = np.diff(edges).astype(float)
    if is_intron.any():
        total_intron_length = lengths[~is_intron].sum() * INTRON_SHARE / (1 - INTRON_SHARE)
        lengths[is_intron] = total_intron_length / is_intron.sum()
    x_positions = np.r_[0, np.cumsum(lengths)] / lengths.sum() * WIDTH
    if isoforms[has_exons.argmax()]["strand"] == "-":
        x_positions = WIDTH - x_positions
    kinds = np.char.add(
        np.where(coding, "cds", "exon"), np.where(exonic[has_exons].all(axis=0), "", " varies")
    )
    return [_build_boxes(row, x_positions.tolist()) for row in np.where(exonic, kinds, "").tolist()]


def _find_covered_intervals(edges: np.ndarray, spans: list[list[int]]) -> np.ndarray:
    covered = np.zeros(len(edges) - 1, bool)
    for start, end in spans:
        covered[np.searchsorted(edges, start) : np.searchsorted(edges, end + 1)] = True
    return covered


def _build_boxes(kinds: list[str], x_positions: list[float]) -> Answer:
    boxes = []
    for kind, start, stop in _find_runs(kinds):
        if kind:
            left, right = sorted([x_positions[start], x_positions[stop]])
            boxes.append((round(left, 1), round(max(right - left, 2), 1), kind))
    if not boxes:
        return {}
    return {"boxes": boxes, "start": min(boxes)[0], "end": max(boxes)[0]}


def compute_expression_plot(isoforms: list[Answer], samples: list[Answer]) -> Answer:
    """Bars for each isoform on one square-root axis 100 high, with samples grouped by tissue.

    Horizontal positions count samples.
    """
    group_indices: dict[str, int] = {}
    groups = [group_indices.setdefault(sample["tissue"], len(group_indices)) for sample in samples]
    order = np.argsort(groups, kind="stable")
    values = np.array([isoform["expression"] for isoform in isoforms])[:, order]
    heights = np.rint(100 * np.sqrt(values / (values.max() or 1))).astype(int)
    bar = "h.8V100h.2" if len(samples) <= _MAX_SPACED_BAR_COUNT else "h1"
    bands = _find_runs([samples[index]["tissue"] for index in order])
    shaded = bands[::2] if len(bands) < len(samples) else []
    # Labels are vertical if one is wider than its band. A band narrower than a line has none.
    labelled_bands = [
        (tissue, start / len(samples), width)
        for tissue, start, stop in bands
        if (width := (stop - start) / len(samples)) * AXIS_CHARACTER_COUNT > _LINE_HEIGHT_CHARACTERS
    ]
    has_vertical_labels = any(
        width * AXIS_CHARACTER_COUNT < len(tissue) for tissue, _, width in labelled_bands
    )
    label_lengths = [len(tissue) for tissue, _, _ in labelled_bands if has_vertical_labels]
    label_height = _CHARACTER_PIXELS * max(label_lengths, default=0)
    return {
        "paths": [
            "M.1 100" + "".join(f"V{100 - height}{bar}" for height in row) + "V100z"
            for row in heights.tolist()
        ],
        "labels": [" ".join(f"{value:.4g}" for value in row) for row in values.tolist()],
        "samples": [", ".join(dict.fromkeys(samples[index].values())) for index in order],
        "tissues": labelled_bands,
        "has_vertical_labels": has_vertical_labels,
        "label_height": min(max(label_height, _MIN_LABEL_PIXELS), _MAX_LABEL_PIXELS),
        "shading": "".join(f"M{start} 0H{stop}V100H{start}z" for _, start, stop in shaded),
        "maximum": f"{values.max():,.0f}" if values.max() >= 100 else f"{values.max():.2g}",
    }


def _find_runs(values: list[str]) -> list[tuple[str, int, int]]:
    """Each run of equal values, with its start and stop."""
    runs, start = [], 0
    for value, members in groupby(values):
        runs.append((value, start, start := start + len(list(members))))
    return runs
