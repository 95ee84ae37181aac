"""Each isoform's coding status, protein length and likely decay, from the annotation alone."""

import numpy as np
import pandas as pd

from isowitness.features.protein_evidence import CODING, NONCODING, UNKNOWN

CODON_LENGTH = 3
# Decay is likely when more bases than this lie between the stop codon and the last junction.
NMD_DISTANCE = 50
NMD_BIOTYPE = "nonsense_mediated_decay"
# An annotation of exons alone may still have CDS lines for a few genes, such as an organelle's.
MIN_CDS_FRACTION = 0.05


def orient_positions(parts: pd.DataFrame) -> pd.DataFrame:
    """Negate start and end on the minus strand, so that they ascend from 5' to 3' on both."""
    is_minus = parts.strand == "-"
    return parts.assign(
        start=np.where(is_minus, -parts.end, parts.start),
        end=np.where(is_minus, -parts.start, parts.end),
    )


def measure_transcripts(parts: pd.DataFrame) -> pd.DataFrame:
    """By isoform: gene, exons (a count), and in bases length, last_exon, cds and after_cds."""
    parts = orient_positions(parts).assign(length=parts.end - parts.start + 1)
    cds = parts[parts.feature == "CDS"].groupby("isoform")
    exons = parts[parts.feature == "exon"].sort_values("end")
    past_cds = exons.end - cds["end"].max().reindex(exons.isoform).to_numpy()
    transcripts = (
        exons.assign(after_cds=past_cds.clip(0, exons.length))
        .groupby("isoform")
        .agg(
            gene=("gene", "first"),
            length=("length", "sum"),
            exons=("length", "size"),
            last_exon=("length", "last"),
            after_cds=("after_cds", "sum"),
        )
    )
    return transcripts.assign(cds=cds["length"].sum().reindex(transcripts.index, fill_value=0))


def predict_decay(bases_after_stop: pd.Series, last_exon_lengths: pd.Series) -> pd.Series:
    return bases_after_stop - last_exon_lengths > NMD_DISTANCE


def find_decay_biotypes(parts: pd.DataFrame) -> pd.Index:
    """The isoforms that the annotation itself marks as targets of nonsense-mediated decay."""
    return pd.Index(parts.isoform[parts.biotype == NMD_BIOTYPE].unique())


def list_protein_ids(parts: pd.DataFrame) -> pd.Series:
    """By isoform, for those that have one."""
    return parts[parts.protein_id != ""].groupby("isoform")["protein_id"].first()


def summarize_coding_regions(parts: pd.DataFrame) -> pd.DataFrame:
    """By isoform: coding, length (residues), likely_nmd and protein_id.

    `parts` is the table of `read_annotation`. If it has too few CDS lines, an isoform without any
    is UNKNOWN, with length NaN.
    """
    transcripts = measure_transcripts(parts)
    has_cds = transcripts.cds > 0
    status_without_cds = NONCODING if has_cds.mean() >= MIN_CDS_FRACTION else UNKNOWN
    coding = np.where(has_cds, CODING, status_without_cds)
    stop_in_cds = CODON_LENGTH * int(parts.cds_includes_stop.any())
    residues = ((transcripts.cds - stop_in_cds) // CODON_LENGTH).clip(lower=1).where(has_cds, 0)
    bases_after_stop = transcripts.after_cds + stop_in_cds - CODON_LENGTH
    likely_nmd = has_cds & predict_decay(bases_after_stop, transcripts.last_exon)
    return pd.DataFrame(
        {
            "coding": coding,
            "length": residues.where(coding != UNKNOWN),
            "likely_nmd": likely_nmd | transcripts.index.isin(find_decay_biotypes(parts)),
            "protein_id": list_protein_ids(parts).reindex(transcripts.index, fill_value=""),
        }
    )
