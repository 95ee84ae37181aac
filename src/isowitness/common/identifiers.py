"""Gene and isoform identifiers in the forms that different files use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.text import format_examples

type Identifiers = Sequence[str] | pd.Series | pd.Index
GENE_ALIASES = ["gene_id", "ensembl_gene_id", "gene stable id"]  # other names of a `gene` column

# Only Ensembl, RefSeq and UCSC accessions: in AT1G01010.2 or H2-M10.1 the dot is part of the name.
_ACCESSION_PATTERN = (
    r"^(?:transcript:|gene:|rna-)?(ENS[A-Z]*\d+|[NX][MR]_\d+|uc\d{3}[a-z]{3})"
    r"(\.\d+)?(?:_\d+)?(_PAR_Y)?(?:\|.*)?$"
)
_MONTH_PATTERN = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec)"
_DATE_PATTERN = (
    rf"(?i)\d{{1,2}}[-./ ]+{_MONTH_PATTERN}(?:[-./ ]+\d{{2,4}})?|{_MONTH_PATTERN}-(?:0\d|\d\d)"
    r"|\d{4}-\d\d-\d\d(?:[ T].*)?|\d{1,2}[/.]\d{1,2}[/.](?:19|20)?\d\d"
)


def strip_versions(identifiers: Identifiers) -> pd.Index:
    """Accessions without version, GFF3 prefix or GENCODE header fields. `_PAR_Y` stays."""
    return pd.Index(identifiers, dtype=str).str.replace(_ACCESSION_PATTERN, r"\1\3", regex=True)


def extract_versions(identifiers: Identifiers) -> pd.Index:
    """Each accession's version, such as ".2", and "" where there is none."""
    names = pd.Index(identifiers, dtype=str)
    return names.str.replace(_ACCESSION_PATTERN, r"\2", regex=True).where(
        names.str.match(_ACCESSION_PATTERN), ""
    )


def locate_identifiers(requested: Identifiers, known: Identifiers) -> np.ndarray:
    """For each requested identifier, its index among the distinct `known` ones, or -1.

    An exact match takes precedence. Otherwise versions are ignored where this leaves one candidate.
    """
    requested, known = pd.Index(requested, dtype=str), pd.Index(known, dtype=str)
    indices = known.get_indexer(requested)
    if (missing := indices < 0).any():
        unversioned = strip_versions(known)
        unique_indices = np.flatnonzero(~unversioned.duplicated(keep=False))
        matches = unversioned[unique_indices].get_indexer(strip_versions(requested[missing]))
        indices[missing] = np.append(unique_indices, -1)[matches]
    return indices


def check_identifiers(column: pd.Series, path: str | Path) -> None:
    """Refuse a column from `read_table` that has empty cells or dates."""
    if len(empty := column.index[column == ""]):
        raise InputError(f"{path}, line {empty[0]}: no {column.name}. Fill it in or drop the row.")
    if len(dates := column[column.str.fullmatch(_DATE_PATTERN)]):
        raise InputError(
            f"{path}, line {dates.index[0]}: a spreadsheet has turned {column.name} names into "
            f"dates ({format_examples(dates.unique())}). Restore them, and keep the column as text."
        )


def check_unique(column: pd.Series, path: str | Path) -> None:
    if len(duplicates := column[column.duplicated()]):
        lines = column.index[column == duplicates.iloc[0]]
        raise InputError(
            f"{path}, lines {lines[0]} and {lines[1]}: duplicate {column.name} "
            f"{format_examples(duplicates.unique())}. Keep one row for each."
        )
