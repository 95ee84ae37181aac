"""Which isoform or gene of the matrix each row of a feature table describes."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.gene_names import locate_genes
from isowitness.common.identifiers import check_identifiers, locate_identifiers
from isowitness.common.tables import UNNAMED_COLUMN_PREFIX
from isowitness.common.text import format_examples
from isowitness.expression.genes import GENE_TABLE_COLUMNS

log = logging.getLogger(__name__)

MIN_MATCHED_FRACTION = 0.1  # of the table's identifiers or the matrix's, whichever are fewer
MIN_MATCH_RATIO = 10  # times as many matches of one kind as of the other


@dataclass(frozen=True)
class KeyedTable:
    cells: pd.DataFrame  # the table without its identifier columns
    keys: pd.Series
    rows: np.ndarray  # each key's index in the matrix, or -1
    per_gene: bool
    row_count: int  # how many isoforms or genes the matrix has


@dataclass(frozen=True)
class MatrixIdentifiers:
    """The matrix's isoforms, and its (gene, symbol) table."""

    isoforms: pd.Index
    genes: pd.DataFrame

    @classmethod
    def load(cls, matrix: str | Path, genes: str | Path) -> MatrixIdentifiers:
        isoforms = pd.read_parquet(matrix, columns=["isoform"])["isoform"]
        return cls(pd.Index(isoforms), pd.read_parquet(genes))

    def match_table(self, table: pd.DataFrame, path: str | Path) -> KeyedTable:
        """Match a table from `read_table` by its isoform, gene or symbol column, or its first."""
        key_columns = [name for name in GENE_TABLE_COLUMNS if name in table]
        if not key_columns:
            table = self._restore_first_row(table)
        identifiers = key_columns or [table.columns[0]]
        table = table[table[identifiers[0]] != ""]
        keys = table[identifiers[0]].astype(str)
        check_identifiers(keys, path)
        per_gene = key_columns[0] != "isoform" if key_columns else self._has_gene_keys(keys, path)
        rows = self.match_keys(keys, per_gene, path)
        row_count = len(self.genes if per_gene else self.isoforms)
        return KeyedTable(table.drop(columns=identifiers), keys, rows, per_gene, row_count)

    def match_keys(self, keys: pd.Series, per_gene: bool, source: str | Path) -> np.ndarray:
        """Each key's row, or -1. Raises `InputError` if too few keys are in the matrix."""
        kind, known = ("genes", self.genes["gene"]) if per_gene else ("isoforms", self.isoforms)
        rows = self._locate_keys(keys, per_gene)
        matched_count = len(np.unique(rows[rows >= 0]))
        if matched_count < max(1, MIN_MATCHED_FRACTION * min(keys.nunique(), len(known))):
            raise InputError(
                f"{source}: only {matched_count:,} of its {keys.nunique():,} identifiers "
                f"({format_examples(keys.unique())}) are {kind} of the matrix "
                f"({format_examples(known)}). Use the matrix's identifiers, and say in the header "
                "which kind they are: isoform or gene."
            )
        log.info(f"{source} describes {matched_count:,} of the matrix's {len(known):,} {kind}")
        return rows

    def _locate_keys(self, keys: pd.Series, per_gene: bool) -> np.ndarray:
        codes, names = pd.Index(keys).factorize()
        rows = (
            locate_genes(names, self.genes)
            if per_gene
            else locate_identifiers(names, self.isoforms)
        )
        return rows[codes]

    def _has_gene_keys(self, keys: pd.Series, path: str | Path) -> bool:
        isoforms, genes = (
            (self._locate_keys(keys.drop_duplicates(), per_gene) >= 0).sum()
            for per_gene in (False, True)
        )
        if not isoforms and not genes:
            raise InputError(
                f"{path}: the first column ({format_examples(keys.unique())}) names no isoform "
                f"({format_examples(self.isoforms)}) and no gene "
                f"({format_examples(self.genes['gene'])}) of the matrix. Use the matrix's "
                "identifiers, in a column named `isoform` or `gene`."
            )
        if MIN_MATCH_RATIO * min(isoforms, genes) > max(isoforms, genes):
            raise InputError(
                f"{path}: the first column names {isoforms:,} isoforms and {genes:,} genes of the "
                "matrix. Name the column `isoform` or `gene`, and use one table for each kind."
            )
        return bool(genes > isoforms)

    def _restore_first_row(self, table: pd.DataFrame) -> pd.DataFrame:
        """Restore a first row that was parsed as the header."""
        first = pd.Series(table.columns[:1])
        if all(self._locate_keys(first, per_gene)[0] < 0 for per_gene in (False, True)):
            return table
        cells = ["" if name.startswith(UNNAMED_COLUMN_PREFIX) else name for name in table.columns]
        line = table.index[0] - 1 if len(table) else 1
        restored = pd.concat([pd.DataFrame([cells], [line], table.columns), table])
        return restored.set_axis([f"column {index + 1}" for index in range(len(cells))], axis=1)
