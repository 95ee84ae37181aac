"""The reader for users' tables, and the writers for result tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from isowitness.common.errors import InputError
from isowitness.common.files import write_atomically
from isowitness.common.table_cells import is_text_table, read_cells
from isowitness.common.table_formulas import escape_formulas, unescape_formulas
from isowitness.common.table_layout import normalize_column_name
from isowitness.common.text import format_examples

__all__ = [
    "UNNAMED_COLUMN_PREFIX",
    "is_text_table",
    "read_table",
    "write_parquet",
    "write_tsv",
]

UNNAMED_COLUMN_PREFIX = "Unnamed: "  # and the column's index, as pandas has it


def read_table(
    path: str | Path,
    required: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    *,
    numeric: bool = False,
    headerless: str = "",
) -> pd.DataFrame:
    """Read a user's table with every cell as stripped text, and "" for an empty cell.

    Headers come back stripped. One that matches a name in `required` or `aliases`, or one of that
    name's aliases, in whatever case and spacing, comes back as that name. The index holds each
    row's line number in the file, for error messages.

    `numeric` is for a table that goes on to `parse_numbers`: a row that is cut short is refused,
    and Parquet's floats stay floats. A table of the two `required` columns may lack its header if
    its second column matches the pattern `headerless`.
    """
    names = {name: (aliases or {}).get(name, ()) for name in (*required, *(aliases or ()))}
    known = {
        normalize_column_name(other): name
        for name, name_aliases in names.items()
        for other in (name, *name_aliases)
    }
    cells = read_cells(path, known, numeric, headerless)
    labels = unescape_formulas(
        pa.chunked_array([[name.strip() for name in cells.header]], pa.string())
    )
    header = _apply_aliases(labels.to_pylist(), names, path)
    if required and required[0] not in header and not header[0]:
        header[0] = required[0]  # R's row names
    if missing := [name for name in required if name not in header]:
        raise InputError(
            f"{path} has no column {missing[0]!r}, but {format_examples(filter(None, header), 8)}. "
            "Add it to the header line."
        )
    columns = {
        name or f"{UNNAMED_COLUMN_PREFIX}{index}": unescape_formulas(column)
        for index, (name, column) in enumerate(zip(header, cells.columns, strict=True))
        if name or column.unique().to_pylist() not in ([], [""])
    }
    return pa.table(columns).to_pandas(split_blocks=True).set_axis(cells.lines)


def _apply_aliases(
    header: list[str], names: Mapping[str, Sequence[str]], path: str | Path
) -> list[str]:
    normalized = [normalize_column_name(label) for label in header]
    renamed = list(header)
    for name, name_aliases in names.items():
        best = next(
            (s for s in map(normalize_column_name, (name, *name_aliases)) if s in normalized), None
        )
        renamed = [name if s == best else old for s, old in zip(normalized, renamed, strict=True)]
    if duplicates := [name for name, count in Counter(renamed).items() if name and count > 1]:
        raise InputError(
            f"{path} has the duplicate column {format_examples(duplicates)}. Give each its own "
            "name."
        )
    return renamed


def write_tsv(table: pd.DataFrame, path: str | Path) -> None:
    """Text that a spreadsheet would evaluate as a formula is prefixed with an apostrophe."""
    header = escape_formulas(pd.Series(table.columns, dtype=str)).tolist()
    escaped = pd.DataFrame(
        {index: escape_formulas(column) for index, (_, column) in enumerate(table.items())}
    )
    with write_atomically(path) as temporary_path:
        escaped.to_csv(temporary_path, sep="\t", index=False, header=header, float_format="%.6g")


def write_parquet(table: pd.DataFrame, path: str | Path) -> None:
    with write_atomically(path) as temporary_path:
        table.to_parquet(temporary_path, index=False)
