"""The jobs that build the files of `protein_files` from the matrix and the user's inputs."""

import logging
from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.table_schema import read_result_table
from isowitness.features.domain_hits import match_domains
from isowitness.features.domain_tables import read_domain_table
from isowitness.features.isoform_proteins import build_isoform_proteins
from isowitness.features.protein_files import (
    DOMAIN_SCHEMA,
    read_isoform_proteins,
    write_domain_hits,
    write_isoform_proteins,
)
from isowitness.features.proteins import derive_proteins
from isowitness.reference.genome import open_genome

log = logging.getLogger(__name__)


def describe_proteins(
    matrix: str | Path,
    table_path: str | Path,
    sequences_path: str | Path,
    *,
    exons: str | Path | None = None,
    fasta: str | Path | None = None,
    genome: str | Path | None = None,
    require_sequences: bool = True,
) -> None:
    """`matrix` and `exons` are Parquet files of earlier jobs, and `genome` is a prepared genome.

    Without `require_sequences`, a `fasta` or `genome` that does not match is only a warning.
    """
    annotation = pd.read_parquet(exons) if exons else None
    translations = None
    if genome and annotation is not None:
        translations = _translate_annotation(annotation, genome, require_sequences)
    proteins = build_isoform_proteins(
        read_result_table(matrix, {"isoform": str, "gene": str}),
        annotation,
        fasta,
        translations,
        require_fasta_match=require_sequences,
    )
    write_isoform_proteins(proteins, table_path, sequences_path)


def assign_domains(
    table_path: str | Path,
    domains: str | Path | None,
    output_path: str | Path,
    searched_domains: str | Path | None = None,
) -> None:
    """Combine the hits of `domains`, the user's file, and `searched_domains`, our own."""
    table = read_isoform_proteins(table_path)
    hits = []
    if domains:
        hits.append(match_domains(read_domain_table(domains), table, domains))
    if searched_domains:
        searched = read_result_table(searched_domains, DOMAIN_SCHEMA)
        if searched.empty:
            raise InputError(
                "No profile of model.domain_hmms occurs in any protein. Give profiles that occur "
                "in this organism."
            )
        hits.append(match_domains(searched, table, searched_domains))
    write_domain_hits(pd.concat(hits), table.isoform, output_path)


def _translate_annotation(
    annotation: pd.DataFrame, genome_path: str | Path, is_required: bool
) -> pd.DataFrame | None:
    try:
        with open_genome(genome_path) as genome:
            return derive_proteins(annotation, genome)
    except InputError as error:
        if is_required:
            raise
        log.warning(f"No protein sequences are derived. {error}")
        return None
