"""Escaping text cells that a spreadsheet would evaluate as formulas, and the inverse."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isowitness.common.table_numbers import NUMBER_PATTERN

# A single sign, as in a strand column, is not a formula.
_FORMULA_PATTERN = r"(?s)'*\s*[=+\-@]."


def escape_formulas(column: pd.Series) -> pd.Series:
    """Prefix each formula with an apostrophe. Numbers, also those stored as text, are unchanged."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = escape_formulas(column.cat.categories.to_series())
        return column.cat.rename_categories(categories.tolist())
    if column.dtype.kind != "O" or pd.api.types.infer_dtype(column) in ("floating", "integer"):
        return column
    texts = column.astype(str)
    is_formula = texts.str.contains(f"^{_FORMULA_PATTERN}") & ~texts.str.contains(NUMBER_PATTERN)
    return texts.mask(is_formula, "'" + texts)


def unescape_formulas(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The inverse of `escape_formulas`."""
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    if not is_text or not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, f"^'({_FORMULA_PATTERN})", r"\1")
