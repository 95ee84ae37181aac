"""Numbers in a table's text, with a decimal point or a decimal comma."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isowitness.common.errors import InputError

MISSING_VALUES = ["", "NA", "N/A", "#N/A", "na", "n/a", "NaN", "nan", "null", "NULL", "None"]
_GROUPING_CHARACTERS = " '\u00a0\u202f"


class _NumberFormat(NamedTuple):
    decimal: str
    thousands: str

    @property
    def pattern(self) -> str:
        integer_part = (
            rf"(?:\d+|[1-9]\d{{0,2}}(?:[{self.thousands}{_GROUPING_CHARACTERS}]\d{{3}})+)"
        )
        decimal_mark = f"[{self.decimal}]"
        return (
            rf"^[+-]?(?:{integer_part}(?:{decimal_mark}\d*)?|{decimal_mark}\d+)(?:[eE][+-]?\d+)?$"
        )

    def match_cells(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.match_substring_regex(texts, self.pattern)


_POINT, _COMMA = _NumberFormat(".", ","), _NumberFormat(",", ".")
NUMBER_PATTERN = f"{_POINT.pattern}|{_COMMA.pattern}"


def parse_numbers(table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    """Turn columns from `read_table` into floats, with NaN for empty and NA cells.

    The decimal mark is a point unless some cell can only be read with a comma.
    """
    columns = {name: pa.chunked_array(pa.array(column)) for name, column in table.items()}
    texts = {name: cells for name, cells in columns.items() if not pa.types.is_floating(cells.type)}
    parser = _NumberParser(texts, table.index, path)
    number_format = parser.detect_format()
    numbers = {
        name: (parser.parse_column(name, number_format) if name in texts else cells).to_numpy()
        for name, cells in columns.items()
    }
    return pd.DataFrame(numbers, table.index, copy=False)


class _NumberParser(NamedTuple):
    texts: Mapping[object, pa.ChunkedArray]
    lines: pd.Index
    path: str | Path

    def detect_format(self) -> _NumberFormat:
        if not any(pc.any(pc.match_substring(cells, ",")).as_py() for cells in self.texts.values()):
            return _POINT
        point = comma = ambiguous_cell = ""
        for name, cells in self.texts.items():
            as_point, as_comma = _POINT.match_cells(cells), _COMMA.match_cells(cells)
            point = point or self._describe_first_cell(name, pc.and_not(as_point, as_comma))
            comma = comma or self._describe_first_cell(name, pc.and_not(as_comma, as_point))
            ambiguous_cell = ambiguous_cell or self._describe_first_cell(
                name, pc.and_(as_point, pc.match_substring(cells, ","))
            )
        if point and comma:
            raise InputError(
                f"{self.path} has both decimal points ({point}) and decimal commas ({comma}). "
                "Use one kind throughout."
            )
        if ambiguous_cell and not point and not comma:
            raise InputError(
                f"{self.path}, {ambiguous_cell} may have a decimal comma or a thousands separator. "
                "Save the numbers with decimal points and without thousands separators."
            )
        return _COMMA if comma else _POINT

    def parse_column(self, name: object, number_format: _NumberFormat) -> pa.ChunkedArray:
        cells = self.texts[name]
        if number_format == _POINT:
            try:
                return cells.cast(pa.float64())
            except pa.ArrowInvalid:
                pass  # some cell is missing, grouped or invalid
        is_present = pc.invert(pc.is_in(cells, pa.array(MISSING_VALUES)))
        # R writes -Inf for the logarithm of zero.
        is_infinite = pc.is_in(cells, pa.array(["-Inf", "-inf"]))
        if invalid_cell := self._describe_first_cell(
            name, pc.and_not(is_present, pc.or_(number_format.match_cells(cells), is_infinite))
        ):
            raise InputError(
                f"{self.path}, {invalid_cell} is not a number. Put a number or NA there."
            )
        ungrouped = pc.replace_substring_regex(
            cells, f"[{number_format.thousands}{_GROUPING_CHARACTERS}]", ""
        )
        return pc.if_else(is_present, pc.replace_substring(ungrouped, ",", "."), None).cast(
            pa.float64()
        )

    def _describe_first_cell(self, name: object, mask: pa.ChunkedArray) -> str:
        """The line, column and text of the first cell at which `mask` is set, or ""."""
        row = pc.index(mask, True).as_py()
        if row < 0:
            return ""
        return f"line {self.lines[row]}, column {name!r}: {self.texts[name][row].as_py()[:60]!r}"
