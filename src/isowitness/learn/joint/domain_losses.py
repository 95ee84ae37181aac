"""Which of its gene's domains each isoform lacks or has broken. No labels are used."""

import numpy as np
import pandas as pd

from isowitness.features.protein_evidence import CODING, CodingSegments, ProteinEvidence

CODON = 3
# A domain that misses this share of its residues cannot fold, and counts as wholly lost.
BROKEN_FRACTION = 0.3
# The ends of a hit vary by a few residues between searches of the same domain.
BOUNDARY_RESIDUES = 3
# Below this share of lost residues, a reason says "part of" the domain.
REMOVED_FRACTION = 0.9


def find_domain_losses(proteins: ProteinEvidence, bags: np.ndarray) -> pd.DataFrame:
    """One row per coding isoform and domain that it has less of than a sibling.

    Columns: `isoform`, `domain`, `severity` (above 0, up to 1), `share` (the domain's share of
    the gene's domain residues) and `reason`.
    """
    hits = _tabulate_hits(proteins, bags)
    coverage = hits.groupby(["gene", "domain", "isoform"], as_index=False).agg(
        residues=("residues", "sum"), start=("start", "min"), end=("end", "max")
    )
    # Ties go to the longest protein, whose numbering the literature mostly uses.
    references = coverage.assign(length=proteins.lengths[coverage.isoform])
    references = references.sort_values(["residues", "length"], ascending=False, kind="stable")
    references = references.drop_duplicates(["gene", "domain"]).rename(
        columns={"isoform": "reference", "residues": "reference_residues"}
    )
    gene_residues = references.groupby("gene").reference_residues.transform("sum")
    references["share"] = references.reference_residues / gene_residues

    coding = np.flatnonzero(proteins.coding == CODING)
    pairs = references.merge(pd.DataFrame({"isoform": coding, "gene": bags[coding]}))
    pairs = pairs.merge(coverage[["isoform", "domain", "residues"]], how="left")
    pairs["lost"] = pairs.reference_residues - pairs.residues.fillna(0)
    pairs = pairs[pairs.lost > BOUNDARY_RESIDUES].reset_index(drop=True)
    if proteins.segments is not None:
        # A table that merely omits an isoform must not take its domains away.
        pairs["lost"] = np.fmin(pairs.lost, _count_missing_residues(pairs, hits, proteins.segments))
        pairs = pairs[pairs.lost > BOUNDARY_RESIDUES]

    fractions = pairs.lost / pairs.reference_residues
    names = proteins.domains.names if proteins.domains else []
    reasons = [
        f"lacks {'' if fraction >= REMOVED_FRACTION else 'part of '}"
        f"domain {names[domain]} (residues {start}-{end})"
        for fraction, domain, start, end in zip(
            fractions, pairs.domain, pairs.start, pairs.end, strict=True
        )
    ]
    losses = pairs.assign(severity=np.minimum(fractions / BROKEN_FRACTION, 1), reason=reasons)
    return losses[["isoform", "domain", "severity", "share", "reason"]]


def _tabulate_hits(proteins: ProteinEvidence, bags: np.ndarray) -> pd.DataFrame:
    if proteins.domains is None:
        raise ValueError("find_domain_losses needs proteins.domains.")
    domains = proteins.domains
    hits = pd.DataFrame(
        {
            "gene": bags[domains.isoforms],
            "isoform": domains.isoforms,
            "domain": domains.domains,
            "start": domains.starts,
            "end": domains.ends,
        }
    ).astype(np.int64)
    # An insertion does not improve a domain: a hit counts up to the family's usual length.
    lengths = hits.end - hits.start + 1
    usual_lengths = lengths.groupby([hits.domain, hits.gene]).max().groupby("domain").median()
    return hits.assign(residues=np.minimum(lengths, hits.domain.map(usual_lengths)))


def _count_missing_residues(
    pairs: pd.DataFrame, hits: pd.DataFrame, segments: CodingSegments
) -> np.ndarray:
    """(pairs,): the residues of the reference's domain whose codons the isoform does not use.

    NaN where either isoform has no coding segments.
    """
    table = pd.DataFrame({"isoform": segments.isoforms, "first": segments.starts}).astype(np.int64)
    table["size"] = segments.ends - segments.starts + 1
    # `offset` counts coding bases before the segment; `first - offset` fixes its reading frame.
    table["offset"] = table.groupby("isoform")["size"].cumsum() - table["size"]
    table["frame"] = (table["first"] - table.offset) % CODON

    keys = pairs[["reference", "domain", "isoform"]].reset_index(names="pair")
    parts = hits[hits.isoform.isin(keys.reference)].merge(table, on="isoform")
    parts = parts.rename(columns={"isoform": "reference"})
    parts["low"] = parts["first"] + ((parts.start - 1) * CODON - parts.offset).clip(lower=0)
    parts["high"] = parts["first"] + np.minimum(parts.end * CODON - parts.offset, parts["size"])
    parts = parts.loc[parts.low < parts.high, ["reference", "domain", "frame", "low", "high"]]
    parts = keys.merge(parts)

    shared = parts.merge(table, on=["isoform", "frame"])
    overlaps = np.minimum(shared.high, shared["first"] + shared["size"]) - np.maximum(
        shared.low, shared["first"]
    )
    totals = np.bincount(parts.pair, parts.high - parts.low, len(pairs))
    retained = np.bincount(shared.pair, np.maximum(overlaps, 0), len(pairs))
    is_known = (totals > 0) & np.isin(pairs.isoform, segments.isoforms)
    return np.where(is_known, (totals - retained) / CODON, np.nan)
