"""Whether an annotation belongs to a genome. If not, aligners give zeros and no error."""

import logging

import pandas as pd
from pyfaidx import Fasta

from isowitness.common.errors import InputError
from isowitness.reference.genome import reverse_complement

log = logging.getLogger(__name__)

# Patches and haplotypes, which a primary assembly lacks, hold far less than half of the isoforms.
MIN_IN_BOUNDS_FRACTION = 0.5
MIN_CANONICAL_FRACTION = 0.5  # about 0.99 on the right assembly and 0.01 on another
CANONICAL_SPLICE_SITES = {"GTAG", "GCAG", "ATAC"}
MIN_INTRON_LENGTH = 10  # shorter gaps correct frameshifts or errors in the assembly
MIN_INTRON_COUNT = 20  # fewer cannot tell two assemblies apart
INTRON_SAMPLE_SIZE = 5000  # estimates the fraction to about 0.01
REMEDY = "Take reference.genome and reference.annotation from the same provider and assembly."


def list_introns(exons: pd.DataFrame) -> pd.DataFrame:
    """The distinct introns: chrom, start, end (1-based, closed) and strand."""
    rows = exons[exons.feature == "exon"].sort_values(["isoform", "start"])
    next_starts = rows.groupby("isoform").start.shift(-1, fill_value=0)
    introns = rows.assign(start=rows.end + 1, end=next_starts - 1)[
        ["chrom", "start", "end", "strand"]
    ]
    introns = introns[introns.end - introns.start + 1 >= MIN_INTRON_LENGTH].drop_duplicates()
    return introns.sort_values(list(introns.columns), ignore_index=True)


def select_matching_exons(exons: pd.DataFrame, genome: Fasta) -> pd.DataFrame:
    """The rows of isoforms that lie within the genome. Raises `InputError` on a mismatch."""
    lengths = {name: entry.rlen for name, entry in genome.faidx.index.items()}
    exons = select_exons_in_bounds(exons, lengths)
    _check_splice_sites(list_introns(exons), genome)
    return exons


def select_exons_in_bounds(exons: pd.DataFrame, lengths: dict[str, int]) -> pd.DataFrame:
    """The rows of isoforms that fit sequences of these lengths. Most must."""
    chrom_lengths = exons.chrom.map(lengths)
    is_in_bounds = (exons.end <= chrom_lengths).groupby(exons.isoform).transform("all")
    isoform_count, in_bounds_count = exons.isoform.nunique(), exons.isoform[is_in_bounds].nunique()
    if in_bounds_count < MIN_IN_BOUNDS_FRACTION * isoform_count:
        if exons.isoform[chrom_lengths.isna()].nunique() > (isoform_count - in_bounds_count) / 2:
            missing_names = ", ".join(exons.chrom[chrom_lengths.isna()].value_counts().index[:3])
            genome_names = ", ".join([*lengths][:3])
            cause = f"it names sequences {missing_names}, and the genome has {genome_names}"
        else:
            cause = "the others run past the end of their sequence"
        raise InputError(
            f"The annotation does not match the genome: only {in_bounds_count} of its "
            f"{isoform_count} isoforms fit its sequences; {cause}. {REMEDY}"
        )
    if in_bounds_count < isoform_count:
        log.warning(
            "Excluding %d of %d isoforms that lie outside the genome, on %s",
            isoform_count - in_bounds_count,
            isoform_count,
            ", ".join(exons.chrom[~is_in_bounds].value_counts().index[:5]),
        )
    return exons[is_in_bounds]


def _check_splice_sites(introns: pd.DataFrame, genome: Fasta) -> None:
    """Two assemblies of one species share their names, but not their positions."""
    if len(introns) < MIN_INTRON_COUNT:
        return
    sample = introns.iloc[:: 1 + len(introns) // INTRON_SAMPLE_SIZE]
    ends = [
        genome[chrom][start - 1 : start + 1] + genome[chrom][end - 2 : end]
        for chrom, start, end in zip(sample.chrom, sample.start, sample.end, strict=True)
    ]
    fraction = sum(bool({e, reverse_complement(e)} & CANONICAL_SPLICE_SITES) for e in ends) / len(
        ends
    )
    if fraction < MIN_CANONICAL_FRACTION:
        raise InputError(
            f"The annotation does not match the genome: only {fraction:.0%} of its introns have "
            f"splice sites such as GT-AG there, so it is for another assembly. {REMEDY}"
        )
