"""The rows of a sample sheet, or of an archive's run table, under one set of column names."""

import re
from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.tables import read_table
from isowitness.reads.accessions import classify_accession

MAX_ROWS = 50_000  # each sample is several jobs to plan; the paper has 811
_COLUMNS = {
    "sample": ["sample_id", "sample_name"],
    "accession": [],
    "fastq_1": ["fq1", "fastq"],
    "fastq_2": ["fq2"],
    "quant": [],
    "tissue": [],
    "strandedness": [],
}
_ARCHIVE_COLUMNS = {"run": ["run_accession"], "experiment": ["experiment_accession"]}

Row = dict[str, str]


def read_rows(path: str | Path) -> dict[int, Row]:
    """Each row by its line number, with "" where the sheet lacks a column."""
    table = read_table(path, aliases=_COLUMNS | _ARCHIVE_COLUMNS)
    if len(table) > MAX_ROWS:
        raise InputError(
            f"{path} has {len(table):,} rows, and the limit is {MAX_ROWS:,}. Choose fewer samples."
        )
    if len(table.columns) == 1 and classify_accession(first := table.columns[0].upper()):
        table = _convert_accession_list(first, table)
    elif "run" in table and "fastq_1" not in table and "quant" not in table:
        table = _convert_run_table(table)
    if not {"accession", "fastq_1", "quant"} & set(table.columns):
        raise InputError(
            f"{path} has no column accession, fastq_1 or quant, but only "
            f"{', '.join(table.columns)}. Add one of them to say where the reads come from."
        )
    if table.empty:
        raise InputError(f"{path} lists no samples. Add a row for each.")
    cells = table.reindex(columns=list(_COLUMNS), fill_value="").to_numpy().tolist()
    return {
        line: _normalize_row(dict(zip(_COLUMNS, row, strict=True)))
        for line, row in zip(table.index, cells, strict=True)
    }


def _convert_accession_list(first: str, rest: pd.DataFrame) -> pd.DataFrame:
    """A list without a header, whose first entry was taken for one."""
    return pd.DataFrame({"accession": [first, *rest.iloc[:, 0]]}, index=[1, *rest.index])


def _convert_run_table(table: pd.DataFrame) -> pd.DataFrame:
    table = table[~table["run"].isin(["Run", "run_accession"])]  # long tables repeat their header

    def has_accession_column(kind: str) -> bool:
        return kind in table and all(
            classify_accession(cell.upper()) == kind for cell in table[kind]
        )

    if (
        has_accession_column("run") or "accession" not in table
    ):  # in ENA's tables `accession` is the sample's
        table = table.assign(accession=table["run"])
    return table.assign(sample=table["experiment"]) if has_accession_column("experiment") else table


def _normalize_row(row: Row) -> Row:
    # R writes NA for an empty cell.
    row |= {column: "" for column, cell in row.items() if cell == "NA" and column != "sample"}
    row["strandedness"] = row["strandedness"].lower()
    row["accession"] = " ".join(re.findall(r"[^\s,;]+", row["accession"].upper()))
    if not row["sample"] or classify_accession(row["accession"]) == "study":
        row["sample"] = row["accession"]
    for column in ("fastq_1", "fastq_2", "quant"):
        if row[column].startswith("~/"):
            row[column] = str(Path(row[column]).expanduser())
    return row
