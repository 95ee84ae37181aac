"""Assign the domains of a table or of a profile search to the matrix's isoforms."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.features.protein_evidence import NONCODING
from isowitness.features.protein_identifiers import match_records, parse_headers, require_matches

log = logging.getLogger(__name__)

# Another release of the proteins puts under 1% of the hits past the end. Nucleotide positions put
# most of them there.
MAX_OUT_OF_RANGE_FRACTION = 0.25


def match_domains(domains: pd.DataFrame, table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    """The hits as row (of `table`), domain, start and end.

    `domains` is the table of `read_domain_table`, read from `path`, and `table` that of
    `IsoformProteins`. Isoforms with the same protein get the same hits, and non-coding ones none.
    """
    codes, identifiers = pd.factorize(domains.isoform, sort=True)
    records = parse_headers(pd.Series(identifiers)).assign(identifier=identifiers)
    indices = match_records(records, table.isoform, table.protein_id)
    require_matches(indices, records.identifier, table.isoform, path)
    proteins = table.assign(row=np.arange(len(table)), code=indices)
    proteins = proteins[proteins.coding != NONCODING]
    # Of the isoforms with one protein, that with most hits supplies them. Ties go by identifier,
    # so that the order of the matrix's rows changes nothing.
    ranked = proteins.assign(hit_count=np.append(np.bincount(codes), 0)[proteins.code])
    ranked = ranked.sort_values(["hit_count", "isoform"], ascending=[False, True])
    shared_codes = ranked.groupby("representative")["code"].transform("first")
    hits = proteins[["row", "length"]].assign(code=shared_codes).merge(domains.assign(code=codes))
    hits = _clip_to_proteins(hits, path)
    log.info(
        f"{path}: {hits.domain.nunique():,} domains occur in {hits.row.nunique():,} of the "
        f"matrix's {len(table):,} isoforms"
    )
    return hits[["row", "domain", "start", "end"]]


def _clip_to_proteins(hits: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    """Cut each hit at its protein's length, where that is known."""
    # One more, for a program that counts the stop codon as a residue.
    out_of_range = hits[hits.end > hits.length + 1]
    if len(out_of_range) > MAX_OUT_OF_RANGE_FRACTION * hits.length.count():
        hit = out_of_range.iloc[0]
        raise InputError(
            f"{path}: {len(out_of_range):,} of {hits.length.count():,} domains end past their "
            f"protein, such as {hit.domain} at {hit.end} in {hit.isoform}, which has "
            f"{hit.length:.0f} residues. Give positions in the protein, not in the transcript or "
            "genome, and use the same release as the annotation."
        )
    if len(out_of_range):
        log.warning(f"{path}: truncating {len(out_of_range):,} domains that end past their protein")
    hits = hits.assign(end=np.fmin(hits.end, hits.length).astype(int))
    return hits[hits.start <= hits.end]
