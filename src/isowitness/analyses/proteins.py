"""The user's list of isoforms that were detected as protein."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import locate_identifiers
from isowitness.common.table_schema import read_result_table
from isowitness.common.tables import read_table, write_parquet
from isowitness.common.text import format_examples
from isowitness.expression.genes import COLUMN_ALIASES

log = logging.getLogger(__name__)


def read_detected(path: str | Path, isoforms: pd.Index) -> np.ndarray:
    """(isoforms,) bool: whether each isoform of the matrix is listed."""
    listed = read_table(path, ["isoform"], {"isoform": COLUMN_ALIASES["isoform"]})["isoform"]
    rows = locate_identifiers(listed, isoforms)
    if not (rows >= 0).any():
        raise InputError(
            f"{path} names no isoform of the matrix. It has "
            f"{format_examples(listed) or 'no rows'}; list transcript identifiers such as "
            f"{format_examples(isoforms, 1)}, not those of proteins."
        )
    log.info("%d of the %d rows of %s name an isoform", (rows >= 0).sum(), len(rows), path)
    return np.isin(np.arange(len(isoforms)), rows)


def write_detected(path: str | Path, matrix: str | Path, output_path: str | Path) -> None:
    """Write the columns isoform and detected, in the order of the matrix."""
    isoforms = read_result_table(matrix, {"isoform": str})
    is_detected = read_detected(path, pd.Index(isoforms["isoform"]))
    write_parquet(isoforms.assign(detected=is_detected), output_path)
