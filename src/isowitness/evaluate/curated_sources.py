"""Collect a run's curated isoform annotations, from the user's table and from the GAF."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import locate_identifiers
from isowitness.common.table_schema import Schema, read_result_table
from isowitness.common.tables import write_parquet
from isowitness.common.text import format_examples
from isowitness.evaluate.curated_matching import (
    list_protein_identifiers,
    match_gaf_rows,
    read_isoform_map,
)
from isowitness.evaluate.curated_summary import describe_gaf_lines
from isowitness.evaluate.curated_table import (
    GAF,
    TABLE,
    count_lines,
    propagate_curated,
    read_curated,
)
from isowitness.go.ontology import Ontology

log = logging.getLogger(__name__)

_GAF_SCHEMA: Schema = frozendict(line=int, identifier=str, term=str, is_not=bool)
_PROTEIN_SCHEMA: Schema = frozendict(isoform=str, representative=str, protein_id=str)


def write_curated_annotations(
    output_path: str | Path,
    *,
    matrix: str | Path,
    terms: str | Path,
    ontology: str | Path,
    gaf_rows: str | Path,
    curated_table: str | Path | None = None,
    isoform_map: str | Path | None = None,
    isoform_proteins: str | Path | None = None,
) -> None:
    """Write the result of `propagate_curated` for both sources, with each term's name."""
    isoforms = read_result_table(matrix, {"isoform": str, "gene": str})
    sources, mappings = [], []
    if curated_table:
        table = read_curated(curated_table)
        _require_overlap(table["isoform"], isoforms["isoform"], curated_table)
        sources.append(table.assign(source=TABLE, identifier=""))
    if isoform_map:
        mappings.append(read_isoform_map(isoform_map))
        _require_overlap(mappings[0]["isoform"], isoforms["isoform"], isoform_map)
    if isoform_proteins:
        proteins = read_result_table(isoform_proteins, _PROTEIN_SCHEMA)
        mappings.append(list_protein_identifiers(proteins))
    matches = match_gaf_rows(
        read_result_table(gaf_rows, _GAF_SCHEMA), isoforms["isoform"], mappings
    )
    curated = pd.concat([*sources, matches.assign(source=GAF)], ignore_index=True)

    if curated.empty:  # parsing the ontology would take seconds
        propagated = curated.assign(row=0, gene="", term="", status="", is_nearest=False, name="")
    else:
        learnt = read_result_table(terms, {"term": str, "name": str, "positives": int})
        learnt = learnt.set_index("term")
        propagated = propagate_curated(curated, isoforms, learnt["positives"], Ontology(ontology))
        propagated["name"] = propagated["term"].map(learnt["name"])
    write_parquet(propagated, output_path)
    if curated_table:
        counts = count_lines(propagated, TABLE).items()
        log.info("%s: %s", curated_table, ", ".join(f"{s} {n:,}" for s, n in counts if n))
    if sentence := describe_gaf_lines(count_lines(propagated, GAF)):
        log.info(sentence)


def _require_overlap(listed: pd.Series, isoforms: pd.Series, path: str | Path) -> None:
    if np.all(locate_identifiers(listed, isoforms) < 0):
        raise InputError(
            f"{path}: none of its isoforms ({format_examples(listed.unique())}) is in the matrix "
            f"({format_examples(isoforms)}). Use the matrix's identifiers."
        )
