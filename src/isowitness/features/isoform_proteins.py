"""Combine the annotation and the protein sequences into one row per isoform of the matrix."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from isowitness.common.identifiers import locate_identifiers
from isowitness.common.text import format_examples
from isowitness.features.coding_regions import orient_positions, summarize_coding_regions
from isowitness.features.protein_evidence import CODING, NONCODING, UNKNOWN, CodingSegments
from isowitness.features.protein_fasta import read_protein_fasta
from isowitness.features.protein_identifiers import match_records, require_matches

log = logging.getLogger(__name__)

_UNKNOWN_ISOFORM: frozendict[str, Any] = frozendict(
    coding=UNKNOWN, length=np.nan, likely_nmd=False, protein_id=""
)


@dataclass(frozen=True)
class IsoformProteins:
    # In the matrix's order: isoform, gene, coding, likely_nmd, length, protein_id, protein and
    # representative (a row index). The values are those of `ProteinEvidence`.
    table: pd.DataFrame
    segments: CodingSegments


def build_isoform_proteins(
    isoforms: pd.DataFrame,
    annotation: pd.DataFrame | None = None,
    fasta: str | Path | None = None,
    translations: pd.DataFrame | None = None,
    *,
    require_fasta_match: bool = True,
) -> IsoformProteins:
    """Describe the protein of each row of `isoforms`, which has the columns isoform and gene.

    `annotation` is the table of `read_annotation`, and `translations` that of `derive_proteins`.
    The annotation decides coding status and length wherever it has CDS lines and the isoform.
    """
    table = isoforms[["isoform", "gene"]].reset_index(drop=True)
    table = table.assign(**_UNKNOWN_ISOFORM, protein="")
    cds = pd.DataFrame({"row": [], "chrom": [], "start": [], "end": []}, dtype=np.int64)
    if annotation is not None:
        table, cds = _add_annotation(table, annotation)
    if fasta:
        table = _add_fasta(table, fasta, require_fasta_match)
    elif translations is not None:
        table = _add_translations(table, translations)
    table = _reconcile_sequences(table)
    table["representative"] = _find_representatives(table, cds)
    table["protein"] = _share_sequences(table)
    log.info(
        f"Of {len(table):,} isoforms, {(table.coding == CODING).sum():,} are coding and "
        f"{(table.coding == NONCODING).sum():,} non-coding; {table.likely_nmd.sum():,} are likely "
        f"targets of nonsense-mediated decay, and {(table.protein != '').sum():,} have a sequence"
    )
    segments = CodingSegments(*(cds[name].to_numpy(np.int64) for name in ("row", "start", "end")))
    return IsoformProteins(table.astype({"coding": np.int8, "length": np.float32}), segments)


def _add_annotation(
    table: pd.DataFrame, annotation: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The updated table, and its CDS segments as row, chrom, start and end."""
    regions = summarize_coding_regions(annotation)
    indices = locate_identifiers(table.isoform, regions.index)
    rows = np.flatnonzero(indices >= 0)
    if len(rows) < len(table):
        log.warning(
            f"reference.annotation lacks {len(table) - len(rows):,} of the matrix's {len(table):,} "
            f"isoforms ({format_examples(table.isoform[indices < 0])})"
        )
    matched = regions.iloc[indices[rows]]
    columns = {
        name: matched[name].set_axis(rows).reindex(table.index, fill_value=default)
        for name, default in _UNKNOWN_ISOFORM.items()
    }
    cds = orient_positions(annotation[annotation.feature == "CDS"])
    cds = cds[["isoform", "chrom", "start", "end"]].merge(
        pd.DataFrame({"isoform": matched.index, "row": rows})
    )
    return table.assign(**columns), cds.sort_values(["row", "start"])


def _add_fasta(table: pd.DataFrame, path: str | Path, require_match: bool) -> pd.DataFrame:
    records = read_protein_fasta(path)
    indices = match_records(records, table.isoform, table.protein_id)
    if require_match:
        require_matches(indices, records.identifier, table.isoform, path)
    matched = records.reindex(indices, fill_value="").set_axis(table.index)
    stated_ids = matched.protein_id.where(matched.protein_id != matched.isoform, "")
    protein_ids = table.protein_id.where(table.protein_id != "", stated_ids)
    return table.assign(protein=matched.protein, protein_id=protein_ids)


def _add_translations(table: pd.DataFrame, translations: pd.DataFrame) -> pd.DataFrame:
    """Where the annotation leaves the status unknown, the open reading frames decide it."""
    indices = locate_identifiers(table.isoform, translations.isoform)
    proteins = np.append(translations.protein.to_numpy(object), "")[indices]
    likely_nmd = np.append(translations.likely_nmd.to_numpy(bool), False)[indices]
    is_predicted = (table.coding == UNKNOWN) & (indices >= 0)
    lacks_orf = is_predicted & (proteins == "")
    return table.assign(
        protein=pd.Series(proteins, dtype=str),
        coding=table.coding.mask(lacks_orf, NONCODING),
        length=table.length.mask(lacks_orf, 0),
        likely_nmd=table.likely_nmd | (is_predicted & likely_nmd),
    )


def _reconcile_sequences(table: pd.DataFrame) -> pd.DataFrame:
    """A sequence makes an isoform of unknown status coding, and is dropped if it is non-coding."""
    has_sequence, is_noncoding = table.protein != "", table.coding == NONCODING
    if len(conflicts := table.isoform[has_sequence & is_noncoding]):
        log.warning(
            f"Ignoring the proteins of {len(conflicts):,} isoforms ({format_examples(conflicts)}) "
            "that have no CDS in reference.annotation"
        )
    is_inferred = has_sequence & (table.coding == UNKNOWN)
    return table.assign(
        coding=table.coding.mask(is_inferred, CODING),
        length=table.length.mask(is_inferred, table.protein.str.len()),
        protein=table.protein.mask(is_noncoding, ""),
    )


def _find_representatives(table: pd.DataFrame, cds: pd.DataFrame) -> np.ndarray:
    """(isoforms,) the first row of the gene that has the same CDS or the same sequence."""
    segments = cds.chrom.astype(str) + ":" + cds.start.astype(str) + ":" + cds.end.astype(str)
    coordinates = (segments + " ").astype(object).groupby(cds.row).sum()
    # Two sequences may differ wherever they have an X.
    complete = table.protein[(table.protein != "") & ~table.protein.str.contains("X")]
    edges = [np.tile(table.index, (2, 1))]
    for keys in (coordinates, complete):
        rows = keys.index.to_series().astype(np.int64)
        first_rows = rows.groupby([table.gene.loc[rows.index], keys]).transform("min")
        edges.append(np.array([rows, first_rows], np.int64))
    sources, targets = np.hstack(edges)
    graph = sparse.coo_array((np.ones(len(sources)), (sources, targets)), (len(table),) * 2)
    labels = connected_components(graph, directed=False)[1]
    return np.asarray(np.unique(labels, return_index=True)[1][labels])


def _share_sequences(table: pd.DataFrame) -> pd.Series:
    """Give all isoforms with one protein the same sequence: that with most known residues."""
    ranked = table.assign(known_count=table.protein.str.len() - table.protein.str.count("X"))
    ranked = ranked.sort_values(["known_count", "protein"], ascending=False)
    return ranked.groupby("representative")["protein"].transform("first").sort_index()
