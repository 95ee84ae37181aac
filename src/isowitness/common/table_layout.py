"""Detection of a table's layout: its separator or worksheet, and its header line."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from io import BytesIO
from itertools import chain, islice
from pathlib import Path

lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from isowitness.common.errors import InputError
from isowitness.common.text import format_examples

# The header is searched for in this part of a file, which bounds the cost for a wide matrix.
HEADER_SEARCH_ROW_COUNT = 60
HEADER_SEARCH_COLUMN_COUNT = 200

type Row = tuple[int, list[str]]  # line number and cells


def normalize_column_name(name: str) -> str:
    """A column name without regard to case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name).casefold()


def is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def is_comment(cells: list[str]) -> bool:
    """A comment or a code fence. A name such as `#1` with cells beside it is data."""
    return cells[0].startswith(("#", "```")) and (cells[0].startswith("# ") or is_blank(cells[1:]))


def iterate_text_rows(
    lines: Iterable[str], path: str | Path, known: Collection[str]
) -> Iterator[Row]:
    """The rows from the header on. `known` holds the expected column names, normalized."""
    lines = iter(lines)
    head = list(islice(lines, HEADER_SEARCH_ROW_COUNT))
    # A space separates only in a file that has no other separator, as R writes by default.
    last = next((line for line in reversed(head) if line.strip()), "")
    separators = "\t;," + " " * (not re.search("[\t;,]", last))
    candidates = {
        separator: _Header.detect(list(_parse_rows(head, separator, path, strict=False)), known)
        for separator in separators
    }
    if " " in candidates and not candidates[" "].is_consistent:
        del candidates[" "]
    separator = max(
        candidates, key=lambda s: (candidates[s].known_name_count, candidates[s].is_consistent)
    )
    skipped_line_count = candidates[separator].line - 1
    return _parse_rows(
        chain(head[skipped_line_count:], lines), separator, path, first_line=skipped_line_count + 1
    )


def iterate_workbook_rows(
    content: bytes, path: str | Path, known: Collection[str]
) -> Iterator[Row]:
    """Like `iterate_text_rows`, for the one worksheet that holds the table."""
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for name in names
        }
    except CalamineError as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}. Save it again.") from error
    headers = {
        name: _Header.detect(
            list(islice(_convert_sheet_to_text(cells), HEADER_SEARCH_ROW_COUNT)), known
        )
        for name, cells in sheets.items()
        if cells
    }
    table_sheets = [name for name, header in headers.items() if header.known_name_count] or list(
        headers
    )
    if len(table_sheets) > 1:
        raise InputError(
            f"{path} has several worksheets ({format_examples(table_sheets)}). Keep only one."
        )
    for name in table_sheets:
        yield from islice(_convert_sheet_to_text(sheets[name]), headers[name].line - 1, None)


@dataclass(frozen=True)
class _Header:
    line: int
    known_name_count: int
    is_consistent: bool  # whether it has several columns, and most rows below have as many

    @classmethod
    def detect(cls, head: list[Row], known: Collection[str]) -> _Header:
        """The row with most known names, or else the first with about the modal cell count."""
        rows = {line: cells for line, cells in head if not is_blank(cells)}
        filled_cell_counts = {line: sum(map(bool, cells)) for line, cells in rows.items()}
        names = {
            line: sum(
                normalize_column_name(cell) in known for cell in cells[:HEADER_SEARCH_COLUMN_COUNT]
            )
            for line, cells in rows.items()
        }
        data_lines = [line for line in rows if not is_comment(rows[line])]
        if any(names.values()):
            line = max(
                rows, key=lambda line: (names[line], line in data_lines, filled_cell_counts[line])
            )
        elif data_lines:
            modal_count = Counter(
                filled_cell_counts[line] for line in reversed(data_lines)
            ).most_common(1)[0][0]
            line = next(
                line
                for line in data_lines
                if filled_cell_counts[line] >= max(modal_count - 1, min(modal_count, 2))
            )
        else:
            return cls(1, 0, False)
        column_count = len(rows[line])
        widths_below = [len(rows[other]) for other in data_lines if other > line] or [column_count]
        consistent_row_count = sum(
            count > 1 and count - column_count in (0, 1) for count in widths_below
        )
        return cls(line, names[line], consistent_row_count > len(widths_below) / 2)


def _parse_rows(
    lines: Iterable[str], separator: str, path: str | Path, first_line: int = 1, strict: bool = True
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        if strict:
            raise InputError(
                f'{path}, line {line}: {error}. Look there for a stray quotation mark (").'
            ) from error


def _convert_sheet_to_text(sheet: Iterable[Iterable[object]]) -> Iterator[Row]:
    def format_cell(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0")
        return cell.isoformat() if isinstance(cell, date) else str(getattr(cell, "value", cell))

    return ((line, list(map(format_cell, cells))) for line, cells in enumerate(sheet, 1))
