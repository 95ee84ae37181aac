"""The strict reader for result tables that this package wrote. It infers nothing."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from isowitness.common.errors import InputError
from isowitness.common.table_formulas import unescape_formulas

type Schema = Mapping[str, type]

_ARROW_TYPES: Mapping[type, pa.DataType] = frozendict(
    {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
)
_REMEDY = "Copy the file again, or delete it and run `snakemake`."


def read_result_table(
    path: str | Path, schema: Schema, optional: Collection[str] = ()
) -> pd.DataFrame:
    """Read the columns of `schema`, in its order, from a `write_tsv` or `write_parquet` file.

    `schema` maps column names to `str`, `int`, `float` or `bool`. Text is returned exactly as it
    was written ("NA" and "1e5" stay text), with "" for an empty cell; an empty `float` cell is NaN.
    A `str` or `float` column in `optional` that the file lacks is filled with "" or NaN.
    """
    try:
        table = _read_parquet(path, schema) if _is_parquet(path) else _read_tsv(path, schema)
        columns = {
            name: _convert_column(table, name, column_type, name in optional)
            for name, column_type in schema.items()
        }
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} is not a valid result table: {error}. {_REMEDY}") from error
    return pa.table(columns).to_pandas()


def build_empty_table(schema: Schema) -> pd.DataFrame:
    """A table without rows, with the columns and types that `read_result_table` returns."""
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in schema.items()})


def _is_parquet(path: str | Path) -> bool:
    return Path(path).suffix == ".parquet"


def _read_parquet(path: str | Path, schema: Schema) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read([name for name in schema if name in file.schema_arrow.names])


def _read_tsv(path: str | Path, schema: Schema) -> pa.Table:
    parse_options = pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True)
    column_types = {name: _ARROW_TYPES[column_type] for name, column_type in schema.items()}
    convert_options = pyarrow.csv.ConvertOptions(column_types=column_types, null_values=[""])
    table = pyarrow.csv.read_csv(path, parse_options=parse_options, convert_options=convert_options)
    return pa.table(list(map(unescape_formulas, table.columns)), names=table.column_names)


def _convert_column(
    table: pa.Table, name: str, column_type: type, is_optional: bool
) -> pa.ChunkedArray:
    if name not in table.column_names and not is_optional:
        raise ValueError(f"it has no column {name!r}")
    column = table[name] if name in table.column_names else pa.nulls(len(table))
    column = column.cast(_ARROW_TYPES[column_type])
    if column_type in (int, bool) and column.null_count:
        raise ValueError(f"column {name!r} has an empty cell")
    return column.fill_null("") if column_type is str else column
