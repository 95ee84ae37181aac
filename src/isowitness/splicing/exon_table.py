"""The user's table of exons: their identifiers, and their coordinates or sequences."""

from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.files import compute_digest
from isowitness.common.identifiers import check_identifiers
from isowitness.common.table_layout import normalize_column_name
from isowitness.common.table_numbers import parse_numbers
from isowitness.common.tables import read_table
from isowitness.common.text import format_examples
from isowitness.splicing.windows import COORDINATE_COLUMNS, FLANK, REGIONS, format_coordinates

ALIASES = {
    "gene": ["gene_id", "gene_name", "gene_symbol", "symbol"],
    "exon_id": ["id", "event_id", "event"],
    "chrom": ["chromosome", "chr", "seqname", "seqnames"],
    "start": ["exon_start"],
    "end": ["exon_end", "stop"],
    "strand": [],
    "assembly": [],
    "upstream": ["upstream_intron", "upstream_sequence", "upstream_seq"],
    "exon": ["exon_sequence", "exon_seq", "sequence"],
    "downstream": ["downstream_intron", "downstream_sequence", "downstream_seq"],
}
SYMBOLS = {"genename", "genesymbol", "symbol"}
STRANDS = {"+": "+", "1": "+", "+1": "+", "-": "-", "-1": "-", "\N{MINUS SIGN}": "-"}
MAX_EXON_LENGTH = 1_000_000


def read_columns(path: str | Path) -> pd.DataFrame:
    return read_table(path, required=["gene"], aliases=ALIASES)


def read_exon_table(path: str | Path) -> pd.DataFrame:
    """Every column, with exon_id and symbol filled in. An exon may have several rows."""
    table = read_columns(path)
    if table.empty:
        raise InputError(f"{path} has a header but no exon. Give one row for each.")
    check_identifiers(table["gene"], path)
    has_coordinates = set(COORDINATE_COLUMNS) <= set(table)
    if not has_coordinates and not has_sequences(table):
        raise InputError(
            f"{path} needs the columns {', '.join(COORDINATE_COLUMNS)}, or else "
            f"{', '.join(REGIONS)}, but has {format_examples(table, 12)}. Add the missing ones."
        )
    if has_coordinates:
        table = _parse_coordinates(table, path)
    if has_sequences(table):
        table = _parse_sequences(table, path)
    elif "assembly" in table and table["assembly"].nunique() > 1:
        raise InputError(
            f"{path} mixes the assemblies {format_examples(table['assembly'].unique())}, and "
            "reference.genome is only one. Keep that one's rows, or give sequences."
        )
    symbols = next(
        (table[name] for name in table.columns if normalize_column_name(name) in SYMBOLS), ""
    )
    return _assign_exon_ids(table, path).assign(symbol=symbols)


def has_sequences(table: pd.DataFrame) -> bool:
    return set(REGIONS) <= set(table)


def _reject_rows(is_invalid: pd.Series, path: str | Path, problem: str) -> None:
    if is_invalid.any():
        raise InputError(f"{path}, line {is_invalid.idxmax()}: {problem}")


def _parse_coordinates(table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    check_identifiers(table["chrom"], path)
    span = parse_numbers(table[["start", "end"]], path)
    length = span["end"] - span["start"] + 1
    _reject_rows(
        ~((span % 1 == 0).all(axis=1) & (span["start"] >= 1) & length.between(1, MAX_EXON_LENGTH)),
        path,
        "start and end are not those of an exon. Give whole numbers that count from 1, with the "
        "smaller as the start on either strand.",
    )
    strand = table["strand"].map(STRANDS)
    _reject_rows(strand.isna(), path, "the strand is neither + nor -. Fill it in or drop the row.")
    chrom = table["chrom"].str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return table.assign(chrom=chrom, strand=strand, **span.astype(int))


def _parse_sequences(table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    upstream, exon, downstream = (table[name].str.upper().str.replace("U", "T") for name in REGIONS)
    for column in (upstream, exon, downstream):
        _reject_rows(
            ~column.str.fullmatch("[ACGTNRYKMSWBDHV]+") | (column == "NA"),
            path,
            f"{column.name} is not a DNA sequence. Fill it in or drop the row.",
        )
    if set(COORDINATE_COLUMNS) <= set(table):
        _reject_rows(
            exon.str.len() != table["end"] - table["start"] + 1,
            path,
            "the exon's sequence is not as long as from start to end. Both count from 1 and "
            "belong to the exon; add 1 to the starts of a BED file.",
        )
    return table.assign(
        upstream=upstream.str[-FLANK:], exon=exon, downstream=downstream.str[:FLANK]
    )


def _assign_exon_ids(table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    """Without identifiers, an exon is named by its content, so that row order does not matter."""
    if set(COORDINATE_COLUMNS) <= set(table):
        identity = format_coordinates(table)
    else:
        identity = table["gene"] + ":" + table[REGIONS].sum(axis=1).map(compute_digest)
    if "exon_id" not in table:
        return table.assign(exon_id=identity)
    check_identifiers(table["exon_id"], path)
    _reject_rows(
        identity != identity.groupby(table["exon_id"]).transform("first"),
        path,
        "this exon's identifier is already that of another exon. Give each its own.",
    )
    return table
