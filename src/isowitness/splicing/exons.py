"""The exons to study, each with its sequence and flanks. Nothing here depends on the tissues."""

import logging
from pathlib import Path

import pandas as pd
from pyfaidx import Fasta

from isowitness.common.errors import InputError
from isowitness.common.text import format_examples
from isowitness.reference.genome import open_genome, reverse_complement
from isowitness.reference.match import (
    CANONICAL_SPLICE_SITES,
    MIN_CANONICAL_FRACTION,
    MIN_INTRON_COUNT,
    select_matching_exons,
)
from isowitness.splicing.cassettes import find_internal_exons
from isowitness.splicing.exon_table import has_sequences, read_exon_table
from isowitness.splicing.windows import COORDINATE_COLUMNS, FLANK, REGIONS, normalize_chromosome

log = logging.getLogger(__name__)

ID_COLUMNS = ["exon_id", "gene", "symbol"]


def load_annotated_exons(annotation: str | Path, fasta: str | Path) -> pd.DataFrame:
    """Every internal exon of a parsed annotation. Flanks stop where the intron does."""
    with open_genome(fasta) as genome:
        exons = find_internal_exons(select_matching_exons(pd.read_parquet(annotation), genome))
        exons[["left", "right"]] = exons[["left", "right"]].clip(upper=FLANK)
        return _sort_exons(_add_sequences(exons, genome))


def load_listed_exons(path: str | Path, fasta: str | Path | None) -> pd.DataFrame:
    """The exons of the user's table. The genome is read only if the table has no sequences."""
    table = read_exon_table(path)
    if has_sequences(table):
        if problem := _describe_noncanonical_sites(table):
            log.warning("Warning: in %s, %s. Sequences must read 5' to 3'.", path, problem)
        return _sort_exons(table)
    if not fasta:
        raise InputError(
            f"{path} has coordinates but no sequences. Set reference.genome, or add the columns "
            f"{', '.join(REGIONS)}."
        )
    with open_genome(fasta) as genome:
        _require_within_genome(table, genome, path)
        table = _add_sequences(table.assign(left=FLANK, right=FLANK), genome)
    if problem := _describe_noncanonical_sites(table):
        raise InputError(
            f"{path} does not match reference.genome: {problem}. Check the assembly and the "
            "strands, and that starts count from 1 (add 1 to those of a BED file)."
        )
    return _sort_exons(table)


def _sort_exons(exons: pd.DataFrame) -> pd.DataFrame:
    coordinate_columns = COORDINATE_COLUMNS if set(COORDINATE_COLUMNS) <= set(exons) else []
    exons = exons[[*ID_COLUMNS, *coordinate_columns, *REGIONS]].sort_values(
        ["gene", *coordinate_columns, "exon_id"]
    )
    exons = exons.drop_duplicates("exon_id", ignore_index=True)
    log.info("Found %d exons of %d genes", len(exons), exons["gene"].nunique())
    return exons


def _match_chromosomes(chroms: pd.Series, genome: Fasta) -> pd.Series:
    known = {normalize_chromosome(name): name for name in genome.faidx.index}
    return chroms.map(
        {c: c if c in genome else known.get(normalize_chromosome(c)) for c in set(chroms)}
    )


def _require_within_genome(table: pd.DataFrame, genome: Fasta, path: str | Path) -> None:
    lengths = {name: entry.rlen for name, entry in genome.faidx.index.items()}
    outside = ~(table["end"] <= _match_chromosomes(table["chrom"], genome).map(lengths))
    if outside.any():
        raise InputError(
            f"{path}, line {outside.idxmax()}: {outside.sum()} exons lie outside reference.genome, "
            f"on {format_examples(table['chrom'][outside].unique())}; it has "
            f"{format_examples(lengths)}. Use the table's assembly, or drop those rows."
        )


def _add_sequences(exons: pd.DataFrame, genome: Fasta) -> pd.DataFrame:
    def extract_regions(
        chrom: str, start: int, end: int, strand: str, left: int, right: int
    ) -> list[str]:
        left = min(left, start - 1)
        window = genome[chrom][start - 1 - left : end + right]
        stop = left + end - start + 1
        parts = [window[:left], window[left:stop], window[stop:]]
        return parts if strand == "+" else [reverse_complement(part) for part in parts[::-1]]

    spans = exons[[*COORDINATE_COLUMNS, "left", "right"]].assign(
        chrom=_match_chromosomes(exons["chrom"], genome)
    )
    sequences = pd.DataFrame(
        [extract_regions(*span) for span in spans.to_numpy()], exons.index, REGIONS
    )
    return exons.assign(**sequences)


def _describe_noncanonical_sites(exons: pd.DataFrame) -> str:
    share = (
        (exons["downstream"].str[:2] + exons["upstream"].str[-2:])
        .isin(CANONICAL_SPLICE_SITES)
        .mean()
    )
    if len(exons) < MIN_INTRON_COUNT or share >= MIN_CANONICAL_FRACTION:
        return ""
    return f"only {share:.0%} of the exons lie between splice sites such as AG and GT"
