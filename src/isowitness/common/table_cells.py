"""The header and the columns of a text, spreadsheet or Parquet table, before any conversion."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from isowitness.common.errors import InputError
from isowitness.common.limits import check_shape, count_lines, read_binary_table
from isowitness.common.table_layout import (
    HEADER_SEARCH_ROW_COUNT,
    Row,
    is_blank,
    is_comment,
    iterate_text_rows,
    iterate_workbook_rows,
    normalize_column_name,
)
from isowitness.common.text import open_text, read_first_bytes

_BATCH_CELL_COUNT = 1_000_000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_SIGNATURE = b"PAR1"
_TEXT_TYPE = pa.large_string()


@dataclass(frozen=True)
class Cells:
    header: list[str]
    columns: list[pa.ChunkedArray]
    lines: np.ndarray


def is_text_table(path: str | Path) -> bool:
    return read_first_bytes(path, 4) not in (*_WORKBOOK_SIGNATURES, _PARQUET_SIGNATURE)


def read_cells(path: str | Path, known: Mapping[str, str], numeric: bool, headerless: str) -> Cells:
    """`known` maps normalized to canonical names, the key column first. See `read_table`."""
    signature = read_first_bytes(path, 4)
    if signature == _PARQUET_SIGNATURE:
        return _read_parquet_cells(path, numeric)
    if signature in _WORKBOOK_SIGNATURES:
        rows = iterate_workbook_rows(read_binary_table(path), path, known)
        return _collect_cells(rows, path, known, False, headerless)
    row_count = count_lines(path)
    with open_text(path) as lines:
        return _collect_cells(
            iterate_text_rows(lines, path, known), path, known, numeric, headerless, row_count
        )


def _collect_cells(
    rows: Iterator[Row],
    path: str | Path,
    known: Mapping[str, str],
    rejects_short_rows: bool,
    headerless: str,
    row_count: int = 0,
) -> Cells:
    line, header = next(rows, (1, []))
    if is_blank(header):
        raise InputError(f"{path} is empty. It needs a header line, and rows below that.")
    check_shape(len(header), row_count, path)
    body = (row for row in rows if not is_blank(row[1]) and not is_comment(row[1]))
    if headerless and len(header) == 2 and re.match(headerless, header[1].strip()):
        body = (row for row in chain([(line, header)], body))
        header = list(dict.fromkeys(known.values()))[:2]
    head = list(islice(body, HEADER_SEARCH_ROW_COUNT))
    if _has_row_names(header, [cells for _, cells in head], known):
        header = ["", *header]

    column_count = len(header)
    named_width = max(index for index, name in enumerate(header, 1) if name.strip())
    lines: list[int] = []
    pending: list[str] = []
    batches = []
    for line, cells in chain(head, body):
        if len(cells) != column_count:
            if not is_blank(cells[column_count:]) or (
                rejects_short_rows and len(cells) < named_width
            ):
                raise InputError(
                    f"{path}, line {line}: {len(cells)} cells, but the header has {column_count}. "
                    "Check the separators in that line, and quote a cell that contains one."
                )
            cells = (cells + [""] * column_count)[:column_count]
        lines.append(line)
        pending += cells
        if len(pending) >= _BATCH_CELL_COUNT:
            batches.append(_transpose_cells(pending, column_count))
            pending.clear()
    batches.append(_transpose_cells(pending, column_count))
    columns = [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]
    return Cells(header, columns, np.array(lines, int))


def _has_row_names(header: list[str], head: list[list[str]], known: Mapping[str, str]) -> bool:
    """Whether R left out the header's first cell, rather than each row having a cell too many."""
    if any(len(cells) != len(header) + 1 for cells in head) or is_blank([c[-1] for c in head]):
        return False
    key = next(iter(known.values()), "")
    if key not in (known.get(normalize_column_name(name)) for name in header):
        return True
    return all(cells[0].isdigit() or cells[0] == cells[1] for cells in head)


def _transpose_cells(cells: list[str], column_count: int) -> list[pa.Array]:
    by_column = np.arange(len(cells)).reshape(-1, column_count).T.ravel()
    texts = pc.utf8_trim_whitespace(pa.array(cells, _TEXT_TYPE)).take(by_column)
    row_count = len(cells) // column_count
    return [texts.slice(column * row_count, row_count) for column in range(column_count)]


def _read_parquet_cells(path: str | Path, numeric: bool) -> Cells:
    try:
        file = pq.ParquetFile(pa.BufferReader(read_binary_table(path)))
        check_shape(file.metadata.num_columns, file.metadata.num_rows, path)
        table = file.read()
        # pandas stores its index last, and under a generated name if it has none.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        order = np.argsort([name not in index for name in table.column_names], kind="stable")
        table = table.select(order.tolist())
        columns = [
            column
            if numeric and pa.types.is_floating(column.type)
            else pc.utf8_trim_whitespace(column.cast(_TEXT_TYPE)).fill_null("")
            for column in table.columns
        ]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as a flat Parquet table: {error}") from error
    header = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return Cells(header, columns, np.arange(len(table)) + 2)
