"""Conversion of tables and numbers to the JSON values and the text of an answer."""

import json
from typing import Any

import numpy as np
import pandas as pd

type Answer = dict[str, Any]

# float32 has about 7 significant digits, and further ones would be conversion noise.
_JSON_DECIMALS = 7
_MIN_PRINTED_Q = 0.001


def convert_to_records(table: pd.DataFrame) -> list[Answer]:
    """One dictionary per row, with None for NaN."""
    return json.loads(table.to_json(orient="records", double_precision=_JSON_DECIMALS))


def convert_to_lists(values: np.ndarray) -> list[list[Any]]:
    """The rows of a two-dimensional array, with None for NaN."""
    return json.loads(
        pd.DataFrame(values).to_json(orient="values", double_precision=_JSON_DECIMALS)
    )


def format_fold_change(fold_change: float) -> str:
    """One decimal below 10, and none from there on."""
    return f"{fold_change:.0f}" if round(fold_change, 1) >= 10 else f"{fold_change:.1f}"


def format_q(q: float | None) -> str:
    if q is None:
        return ""
    return f"<{_MIN_PRINTED_Q}" if q < _MIN_PRINTED_Q else f"{q:.2g}"


def format_percentage(share: float | None) -> str:
    if share is None:
        return "?"
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def replace_control_characters(text: str) -> str:
    """Names come from users' files, and must not contain terminal escapes or separators."""
    return "".join(character if character.isprintable() else " " for character in text)
