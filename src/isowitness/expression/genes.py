"""Which gene each isoform belongs to."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import (
    GENE_ALIASES,
    check_identifiers,
    check_unique,
    locate_identifiers,
)
from isowitness.common.tables import read_table
from isowitness.common.text import format_examples
from isowitness.expression.abundances import Abundances

log = logging.getLogger(__name__)

# NA is a name like any other, until it would make one huge gene of all that R failed to look up.
MAX_ISOFORMS_OF_NA = 20
GENE_TABLE_COLUMNS = ["isoform", "gene", "symbol"]
# As tximport, BioMart, Cufflinks, kallisto and StringTie name these columns.
COLUMN_ALIASES = {
    "isoform": [
        *("isoform_id", "transcript_id", "transcript", "tx_id", "txname", "target_id"),
        *("tracking_id", "t_name", "ensembl_transcript_id", "transcript stable id"),
    ],
    "gene": GENE_ALIASES,
    "symbol": ["gene_symbol", "gene_name", "gene_short_name", "external_gene_name"],
}


def read_isoform_genes(path: str | Path) -> pd.DataFrame:
    table = read_table(path, required=["isoform"], aliases=COLUMN_ALIASES)
    if "gene" not in table:
        if "symbol" not in table:
            raise InputError(f"{path} has no column 'gene'. Add it to the header line.")
        table["gene"] = table["symbol"]
    return normalize_gene_table(table, path)


def normalize_gene_table(table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    """The isoform, gene and symbol of a user's table, with one row per isoform that has a gene."""
    table = table.reindex(columns=GENE_TABLE_COLUMNS, fill_value="")
    if (unknown := table["gene"].isin(["NA", "#N/A", "-"])).sum() > MAX_ISOFORMS_OF_NA:
        table = table[~unknown]
    table = table[table["gene"] != ""].drop_duplicates(["isoform", "gene"])
    check_identifiers(table["gene"], path)
    check_identifiers(table["symbol"][table["symbol"] != ""], path)
    check_identifiers(table["isoform"], path)
    check_unique(table["isoform"], path)
    return table


def read_known_genes(
    isoform_genes: str | Path | None, exons: str | Path | None
) -> pd.DataFrame | None:
    """Isoform, gene and symbol from the user's table, or else from the parsed annotation."""
    if isoform_genes:
        return read_isoform_genes(isoform_genes)
    if not exons:
        return None
    table = pd.read_parquet(exons, columns=GENE_TABLE_COLUMNS).drop_duplicates("isoform")
    return table.astype(str).fillna("")


def list_gene_symbols(isoforms: pd.DataFrame) -> pd.DataFrame:
    """Gene and symbol, sorted by gene. Only some of a gene's isoforms may give its symbol."""
    named_first = isoforms.sort_values(["gene", "symbol"], ascending=[True, False])
    return named_first.drop_duplicates("gene", ignore_index=True)[["gene", "symbol"]]


def assign_genes(
    abundances: Abundances, genes: pd.DataFrame | None, source: str, min_match_rate: float
) -> pd.DataFrame:
    """Isoform, gene and symbol in matrix order, indexed by position in `abundances`."""
    if genes is None:
        genes, source = abundances.genes, "their gene column"
    if genes is None:
        raise InputError(
            f"Nothing names the genes of the isoforms in {abundances.source}. "
            "Set expression.isoform_genes or reference.annotation."
        )
    positions = locate_identifiers(abundances.isoforms, genes["isoform"])
    matched = np.flatnonzero(positions >= 0)
    if len(matched) < len(positions):
        unmatched = abundances.isoforms[positions < 0]
        description = (
            f"{len(unmatched):,} of the {len(positions):,} isoforms in {abundances.source} "
            f"({format_examples(unmatched)}) have no gene in {source}"
        )
        if len(matched) < max(1, min_match_rate * len(positions)):
            raise InputError(
                f"{description}, which has {format_examples(genes['isoform'])}. Name the "
                "annotation that was quantified in reference.annotation or "
                "expression.isoform_genes, or lower expression.min_match_rate to leave those "
                "isoforms out."
            )
        log.warning("Warning: %s. They are left out.", description)
    rows = genes.iloc[positions[matched]].set_axis(matched)
    return rows.assign(isoform=abundances.isoforms[matched]).sort_values(["gene", "isoform"])
