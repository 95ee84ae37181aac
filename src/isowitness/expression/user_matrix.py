"""The user's own table of isoforms by samples."""

import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import check_identifiers, check_unique, locate_identifiers
from isowitness.common.table_layout import normalize_column_name
from isowitness.common.table_numbers import MISSING_VALUES, NUMBER_PATTERN, parse_numbers
from isowitness.common.tables import UNNAMED_COLUMN_PREFIX, read_table
from isowitness.common.text import format_examples
from isowitness.expression.abundances import Abundances
from isowitness.expression.genes import COLUMN_ALIASES, normalize_gene_table
from isowitness.expression.matrix import convert_to_linear
from isowitness.expression.qc import NOTHING_EXPRESSED

log = logging.getLogger(__name__)

# Columns of numbers that describe the isoforms, and are not samples.
ANNOTATION_COLUMNS = {
    *("length", "efflength", "effectivelength", "transcriptlength"),
    *("chr", "chrom", "chromosome", "start", "end", "strand", "entrezid"),
}
# No abundance or read count reaches 2^32, and hardly any log2 abundance passes 20.
MAX_LOG2 = 32
MAX_USUAL_LOG2 = 20
# Abundances have a long tail (skewness in the tens), and their logarithms do not (about 1).
MAX_LOG_SKEW = 2.5
# Fewer rows may be a panel of chosen genes, whose values prove nothing about the scale.
MIN_ROWS_FOR_SCALE_CHECK = 1000


def read_matrix(
    path: str | Path, scale: str, known_isoforms: pd.Series | None = None
) -> tuple[Abundances, dict[str, str]]:
    """The samples' abundances and, for every sample, why it is left out or ""."""
    table = _normalize_isoform_column(read_table(path, aliases=COLUMN_ALIASES, numeric=True), path)
    _check_orientation(table, known_isoforms, path)
    check_identifiers(table["isoform"], path)
    check_unique(table["isoform"], path)
    samples = _list_sample_columns(table, path)

    numbers = parse_numbers(table[samples], path)
    _check_scale(numbers, scale, path)
    linear = {
        name: _convert_to_linear(numbers[name].to_numpy(), scale).astype(np.float32)
        for name in samples
    }
    expressed = {name: column for name, column in linear.items() if (column > 0).any()}
    failures = {name: "" if name in expressed else NOTHING_EXPRESSED for name in samples}
    abundances = Abundances(
        source=str(path),
        isoforms=pd.Index(table["isoform"]),
        samples=list(expressed),
        values=list(expressed.values()),
        unit="",
        genes=normalize_gene_table(table, path)
        if "gene" in table and known_isoforms is None
        else None,
    )
    return abundances, failures


def _normalize_isoform_column(table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    first = table.columns[0]
    if "isoform" in table:
        table = table.drop(columns=f"{UNNAMED_COLUMN_PREFIX}0", errors="ignore")  # row numbers
    elif first in COLUMN_ALIASES or table[first].dtype.kind == "f":
        raise InputError(f"{path} has no column 'isoform'. Give one row per isoform.")
    elif (
        table.columns[1:].str.contains(NUMBER_PATTERN).all()
        and table.columns.str.contains("[.,]").any()
    ):
        raise InputError(f"{path} starts with values. Add a header line that names the samples.")
    else:
        table = table.rename(columns={first: "isoform"})
    if table.empty:
        raise InputError(f"{path} has no rows. Give one row per isoform.")
    return table.iloc[:-1] if table["isoform"].iloc[-1].lower() in ("total", "sum") else table


def _list_sample_columns(table: pd.DataFrame, path: str | Path) -> list[str]:
    others = [name for name in table.columns if name not in COLUMN_ALIASES]
    samples = [
        n
        for n in others
        if normalize_column_name(n) not in ANNOTATION_COLUMNS and not _is_text_column(table[n])
    ]
    if not samples:
        raise InputError(f"{path} has no column of numbers. Give one column per sample.")
    if unnamed := [name for name in samples if name.startswith(UNNAMED_COLUMN_PREFIX)]:
        position = int(unnamed[0].removeprefix(UNNAMED_COLUMN_PREFIX)) + 1
        raise InputError(f"{path}: column {position} has no name. Put its sample in the header.")
    if len(samples) < len(others):
        skipped = format_examples((name for name in others if name not in samples), 10)
        log.warning("Warning: not taken as samples in %s: %s", path, skipped)
    return samples


def _is_text_column(column: pd.Series) -> bool:
    if column.dtype.kind == "f" or re.match(NUMBER_PATTERN, column.iloc[0]):
        return False
    return not column.isin(MISSING_VALUES).all() and not column.str.contains(NUMBER_PATTERN).any()


def _convert_to_linear(values: np.ndarray, scale: str) -> np.ndarray:
    if scale == "log2p1":
        return np.expm1(values * np.log(2))
    return convert_to_linear(values) if scale == "log2" else values


def _has_low_skewness(values: np.ndarray) -> bool:
    deviations = values[values > 0] - values[values > 0].mean()
    return bool(np.mean(deviations**3) < MAX_LOG_SKEW * deviations.std() ** 3)


def _check_orientation(table: pd.DataFrame, known: pd.Series | None, path: str | Path) -> None:
    samples = table.columns.drop("isoform")
    if known is None or samples.empty or (locate_identifiers(samples, known) >= 0).mean() <= 0.5:
        return
    if (locate_identifiers(table["isoform"], known) >= 0).mean() <= 0.5:
        raise InputError(
            f"{path} is transposed: its columns are isoforms ({format_examples(samples)}). "
            "Give one row per isoform and one column per sample."
        )


def _check_scale(numbers: pd.DataFrame, scale: str, path: str | Path) -> None:
    def format_cell(sample: Any, line: Any) -> str:
        return f"{path}, line {line}, sample {sample!r}: {numbers[sample][line]:g}"

    minima, maxima = numbers.min(), numbers.max()
    if maxima.isna().all():
        return
    lowest = format_cell(sample := minima.idxmin(), numbers[sample].idxmin())
    highest = format_cell(sample := maxima.idxmax(), numbers[sample].idxmax())
    if maxima.max() > np.finfo(np.float32).max:
        raise InputError(f"{highest} is no abundance. Put a number or NA there.")
    if scale != "log2" and minima.min() < 0:
        raise InputError(
            f"{lowest} is negative, which expression.scale: {scale} rules out. "
            "If the values are log2 abundances, set expression.scale: log2."
        )
    if scale != "linear" and maxima.max() > MAX_LOG2:
        raise InputError(
            f"{highest} is too large for expression.scale: {scale}. "
            "If the values are FPKM or TPM, set expression.scale: linear."
        )
    if len(numbers) < MIN_ROWS_FOR_SCALE_CHECK:
        return
    highest_sample = numbers[maxima.idxmax()].to_numpy()
    if (
        scale == "linear"
        and 1 < maxima.max() <= MAX_USUAL_LOG2
        and _has_low_skewness(highest_sample)
    ):
        raise InputError(
            f"{highest} is the largest value, so these look like logarithms, not like FPKM or "
            "TPM. Set expression.scale to log2p1 if they are log2(x + 1)."
        )
    if scale == "log2" and minima.min() == 0 and (numbers == 0).mean().mean() > 0.01:
        raise InputError(
            f"{path} has many zeros and no negative value, so it looks like log2(x + 1), not like "
            "log2(x). Set expression.scale: log2p1."
        )
