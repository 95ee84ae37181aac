"""A gene's answer as plain text."""

import textwrap
from collections.abc import Iterable, Sequence

from tabulate import tabulate

from isowitness.evaluate.leads import DECIDED_LEADS
from isowitness.query.values import (
    Answer,
    format_fold_change,
    format_percentage,
    format_q,
    replace_control_characters,
)

LINE_WIDTH = 100
_MAX_COLUMN_WIDTH = 44
_LEGEND = (
    "Fold: how many times as likely the best isoform is to have the function as a random gene.",
    "Next: the same for the best sibling with another protein.",
    "Prob.: how often a gene that scores like the best isoform is annotated to the function.",
    "Accuracy: how well the function was predicted for held-out genes (AUC; 0.5 is chance).",
)


def format_gene_answer(answer: Answer) -> str:
    isoforms, confidence = answer["isoforms"], answer["confidence"]
    names = " ".join(dict.fromkeys([answer["symbol"], answer["gene"]]))
    title = (
        f"{names}: {len(isoforms)} isoform{'s' * (len(isoforms) > 1)}, method {answer['method']}"
    )
    if other_methods := [name for name in answer["methods"] if name != answer["method"]]:
        title += f" (--method also takes {', '.join(other_methods)})"
    header = ["Isoform", "Exons", "Protein", "Expression", "Highest in", "Leads in"]
    sections = [
        replace_control_characters(title),
        *map(_wrap_text, answer["notes"]),
        "\n".join(_format_table(header, map(_format_isoform, isoforms))),
        _format_functions("Known functions", answer["known"]),
        _format_functions("New predictions", answer["new"]),
    ]
    if answer["has_predictions"]:
        paragraphs = [
            " ".join(confidence["curated"]),
            " ".join(confidence["leads"]),
            confidence["recovery"],
        ]
        sections += map(_wrap_text, filter(None, paragraphs))
        sections.append("\n".join(map(_wrap_text, filter(None, [*_LEGEND, confidence["q"]]))))
    return "\n\n".join(sections)


def _format_isoform(isoform: Answer) -> list[str]:
    expression = "barely" if isoform["barely_expressed"] else f"{isoform['expression_share']:.0%}"
    return [
        isoform["isoform"],
        str(len(isoform["exons"]) or ""),
        isoform["protein"],
        expression if isoform["expressed"] else "none",
        isoform["highest_in"] or "",
        isoform["functions"][0]["name"] if isoform["functions"] else "",
    ]


def _format_functions(title: str, function_list: Answer) -> str:
    """A table with the reason for each pick on the line below its row."""
    functions = function_list["functions"]
    if not functions:
        return f"{title}: none"
    title += f" ({len(functions):,} of {function_list['total']:,})"
    header = [title, "Term", "Best isoform", "Fold", "Next", "Prob.", "q", "Lead", "Accuracy"]
    lines, *rows = _format_table(header, map(_format_function, functions))
    for row, function in zip(rows, functions, strict=True):
        lines += f"\n{row}"
        is_obvious = function["lead"] == "only" and function["best_isoform"]
        if function["lead"] and not is_obvious:
            lines += f"\n{_wrap_text(function['best_reason'], indent='    ')}"
    return lines


def _format_function(function: Answer) -> list[str]:
    fold_changes = (function.get(name) for name in ("best_fold_change", "runner_up_fold_change"))
    is_graded = function["best_isoform"] and function["lead"] in (
        *DECIDED_LEADS,
        "unclear",
        "shared",
    )
    probability = function.get("best_probability")
    auc = "" if function["auc"] is None else f" ({function['auc']:.2f})"
    return [
        function["name"],
        function["term"],
        function["best_isoform"] or "",
        *("" if value is None else format_fold_change(value) for value in fold_changes),
        "" if probability is None else format_percentage(probability),
        format_q(function.get("best_q")),
        function["lead"] if is_graded else "",
        function["accuracy"] + auc,
    ]


def _format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """The text of the header, then that of each row. Empty columns are omitted."""
    cells = [[_wrap_text(cell, _MAX_COLUMN_WIDTH) for cell in row] for row in rows]
    columns = [column for column in range(len(header)) if any(row[column] for row in cells)]
    text = tabulate(
        [[row[column] for column in columns] for row in cells],
        [header[column] for column in columns],
        disable_numparse=True,
    )
    lines = iter(text.splitlines())
    heights = [2, *(1 + max(cell.count("\n") for cell in row) for row in cells)]
    return ["\n".join(next(lines).rstrip() for _ in range(height)) for height in heights]


def _wrap_text(text: str, width: int = LINE_WIDTH, indent: str = "") -> str:
    return textwrap.fill(
        replace_control_characters(text),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )
