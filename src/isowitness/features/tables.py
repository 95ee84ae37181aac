"""A user's table of numbers or categories as a set of features."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from isowitness.common.errors import InputError
from isowitness.common.table_numbers import MISSING_VALUES, NUMBER_PATTERN, parse_numbers
from isowitness.common.tables import read_table
from isowitness.common.text import format_examples
from isowitness.expression.genes import COLUMN_ALIASES
from isowitness.features.keys import KeyedTable, MatrixIdentifiers
from isowitness.features.sets import FeatureSet, align_rows, build_indicators

log = logging.getLogger(__name__)

# A header's last word says whether its numbers are amounts or names: `domain_count`, `cluster_id`.
_AMOUNT_WORDS = "value|count|length|size|score|level|weight|mass|distance|rank|fraction|percent"
_CATEGORY_WORDS = (
    "category|class|cluster|module|group|family|domain|pfam|interpro|pathway|complex|type|label"
    "|code|id|accession|chr|chrom|chromosome"
)
# pandas writes 3.0 in a column with gaps, and clustering tools label noise -1.
_INTEGER_PATTERN = r"-?\d+(?:\.0)?"
_NO_CATEGORY = [*MISSING_VALUES, "-"]
_BOOLEANS = {"TRUE": "1", "True": "1", "true": "1", "FALSE": "0", "False": "0", "false": "0"}


def read_feature_table(path: str | Path, names: MatrixIdentifiers) -> FeatureSet:
    table = names.match_table(read_table(path, aliases=COLUMN_ALIASES, numeric=True), path)
    if list(table.cells) == ["domain", "start", "end"]:  # results/features/domains.tsv
        table = replace(table, cells=table.cells[["domain"]])
    if not table.cells.shape[1]:
        raise InputError(f"{path} holds only identifiers. Add a column of numbers or categories.")
    values = (
        _parse_categories(table) if _is_categorical(table, path) else _parse_numbers(table, path)
    )
    if not (np.isfinite(values).any() if isinstance(values, np.ndarray) else values.nnz):
        raise InputError(f"{path} has no value for any row of the matrix. Fill in its columns.")
    return FeatureSet(Path(path).name, table.per_gene, values)


def _is_categorical(table: KeyedTable, path: str | Path) -> bool:
    if table.cells.shape[1] > 1:
        return False
    header, cells = table.cells.columns[0], table.cells.iloc[:, 0].dropna().astype(str)
    present = cells[~cells.isin(_NO_CATEGORY)]
    kind = _infer_header_kind(header)
    if kind == "category" or present.str.contains(NUMBER_PATTERN).sum() <= len(present) / 2:
        return True
    if (
        kind == "amount"
        or not present.str.fullmatch(_INTEGER_PATTERN).all()
        or present.isin(["0", "1", "0.0", "1.0"]).all()
    ):
        return False
    if present.groupby(table.keys).nunique().max() > 1:
        log.warning(
            f"{path} gives some identifiers several integers, so they are read as categories"
        )
        return True
    raise InputError(
        f"{path}: the integers in {header!r} ({format_examples(present.unique())}) could be "
        "amounts or codes for categories. Name the column `value` or `category`."
    )


def _infer_header_kind(header: object) -> str:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(header)) or [""]
    if words[0].lower() in ("n", "num") or re.fullmatch(_AMOUNT_WORDS, words[-1].lower()):
        return "amount"
    return "category" if re.fullmatch(_CATEGORY_WORDS, words[-1].lower()) else ""


def _parse_categories(table: KeyedTable) -> sparse.csr_array:
    # UniProt and InterPro exports list a row's categories in one cell.
    categories = table.cells.iloc[:, 0].set_axis(table.rows).dropna().astype(str)
    categories = categories.str.split(";").explode().str.strip()
    categories = categories[~categories.isin(_NO_CATEGORY)]
    return build_indicators(categories.index.to_numpy(), categories.to_numpy(), table.row_count)


def _parse_numbers(table: KeyedTable, path: str | Path) -> np.ndarray:
    try:
        numbers = parse_numbers(table.cells.replace(_BOOLEANS), path)
    except InputError as error:
        raise InputError(
            f"{error} Categories need a table of two columns, the second named `category`."
        ) from error
    for header, column in numbers.items():
        present = column.dropna()
        if (
            _infer_header_kind(header) == "category"
            and (present % 1 == 0).all()
            and present.nunique() > 2
        ):
            raise InputError(
                f"{path}: {header!r} appears to contain codes for categories. Move it to a table "
                "of two columns or, if these are amounts, add `_value` to its name."
            )
    with np.errstate(over="ignore"):
        values = numbers.to_numpy(np.float32, copy=True)
    values[np.isinf(values)] = np.nan
    _reject_conflicting_rows(table, values, path)
    return align_rows(table.rows, values, table.row_count)


def _reject_conflicting_rows(table: KeyedTable, values: np.ndarray, path: str | Path) -> None:
    _, first_indices, groups = np.unique(table.rows, return_index=True, return_inverse=True)
    first = first_indices[groups]
    for index in np.flatnonzero((first != np.arange(len(first))) & (table.rows >= 0)).tolist():
        if not np.array_equal(values[index], values[first[index]], equal_nan=True):
            lines = table.keys.index
            raise InputError(
                f"{path}, lines {lines[first[index]]} and {lines[index]}: different numbers for "
                f"{table.keys.iloc[index]!r}. Keep one row for each, or name a single column of "
                "codes `category`."
            )
