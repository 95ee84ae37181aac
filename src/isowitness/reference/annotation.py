"""The annotation as one table of exons and coding regions, which every stage reads."""

import logging
from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.reference.gff import read_parts

log = logging.getLogger(__name__)


def read_annotation(path: str | Path) -> pd.DataFrame:
    """Read GTF or GFF3, plain or compressed.

    The columns are chrom, start, end (1-based, closed), strand, feature ("exon" or "CDS"),
    isoform, gene, symbol, biotype, protein_id ("" if none) and cds_includes_stop. Each isoform
    has exons, lies on one strand of one sequence and has one gene. Isoforms keep the file's order,
    and their rows ascend by start.
    """
    log.info("Reading %s", path)
    parts = read_parts(path)
    parts = parts[parts.isoform != ""].reset_index(drop=True)
    if parts.empty:
        raise InputError(
            f"{path} has no exon line with a transcript_id (GTF) or Parent (GFF3). "
            "Give an annotation of transcripts, such as Ensembl's, GENCODE's or RefSeq's."
        )
    if len(invalid := parts[(parts.start < 1) | (parts.end < parts.start)]):
        first = invalid.iloc[0]
        raise InputError(
            f"{path}: {first.isoform} has a feature from {first.start} to {first.end}. "
            "Positions count from 1 and the start comes first, on either strand."
        )
    parts["strand"] = parts.strand.where(parts.strand.isin(["+", "-"]), ".")
    parts = _assign_genes(_add_missing_exons(_select_primary_locations(parts)))
    parts = parts.drop_duplicates(["isoform", "feature", "start", "end"])
    parts = parts.assign(order=pd.factorize(parts.isoform)[0])
    parts = parts.sort_values(["order", "start", "feature"], ignore_index=True).drop(
        columns="order"
    )
    log.info("Found %d isoforms of %d genes", parts.isoform.nunique(), parts.gene.nunique())
    return parts


def require_isoforms_in_genes(exons: pd.DataFrame, path: str | Path) -> None:
    """Reject an annotation that names each gene after its transcript, as UCSC exports do."""
    isoforms = exons.drop_duplicates("isoform")
    if _is_named_after_isoform(isoforms).all() and len(isoforms) > 1:
        raise InputError(
            f"{path} gives each transcript as its own gene (such as {isoforms.gene.iloc[0]}), as "
            "the UCSC Table Browser does, so no gene has two isoforms. Use a GTF with real gene "
            "identifiers, or name a table of them in expression.isoform_genes."
        )


def _is_named_after_isoform(isoforms: pd.DataFrame) -> pd.Series:
    base_names = isoforms.isoform.str.replace(r"_dup\d+$", "", regex=True)
    return (isoforms.gene == isoforms.isoform) | (isoforms.gene == base_names)


def _select_primary_locations(parts: pd.DataFrame) -> pd.DataFrame:
    """RefSeq-based files repeat an identifier on Y and on haplotypes. Keep the main copy."""
    location_columns = ["isoform", "chrom", "strand"]
    locations = parts.groupby(location_columns, sort=False).size().reset_index(name="parts")
    if not (repeated := locations.isoform.duplicated()).any():
        return parts
    log.info(
        "%d isoforms, such as %s, have several locations; one is kept for each",
        locations.isoform[repeated].nunique(),
        locations.isoform[repeated].iloc[0],
    )
    # Haplotypes and patches have longer names than their chromosome.
    locations = locations.assign(name_length=locations.chrom.str.len(), parts=-locations.parts)
    primary = locations.sort_values(["name_length", "parts", "chrom", "strand"]).drop_duplicates(
        "isoform"
    )
    return parts.merge(primary[location_columns])


def _add_missing_exons(parts: pd.DataFrame) -> pd.DataFrame:
    """Organelle and bacterial genes often have only CDS lines."""
    has_exon = (parts.feature == "exon").groupby(parts.isoform).transform("any")
    return pd.concat([parts, parts[~has_exon].assign(feature="exon")], ignore_index=True)


def _assign_genes(parts: pd.DataFrame) -> pd.DataFrame:
    names = parts[["gene", "symbol"]].replace("", None).groupby(parts.isoform).first()
    names = names.reset_index()
    names["gene"] = names.gene.fillna(names.symbol).fillna(names.isoform)
    if _is_named_after_isoform(names).all() and names.symbol.dropna().duplicated().any():
        names["gene"] = names.symbol.fillna(names.gene)
    names["symbol"] = names.groupby("gene").symbol.transform("first").fillna("")
    return parts.drop(columns=["gene", "symbol"]).merge(names, on="isoform")
