"""An annotation's internal exons, and the isoforms that include or skip them."""

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.reference.match import MIN_INTRON_LENGTH
from isowitness.splicing.windows import COORDINATE_COLUMNS, expand_ranges, format_coordinates


def find_internal_exons(annotation: pd.DataFrame) -> pd.DataFrame:
    """A row per exon, with `left` and `right`: the longest intron on that side."""
    rows = _select_internal_exons(_add_neighbour_coordinates(annotation))
    rows = rows.assign(left=rows.start - rows.previous - 1, right=rows.following - rows.end - 1)
    exons = rows.groupby(COORDINATE_COLUMNS, as_index=False).agg(
        {"gene": "first", "symbol": "first", "left": "max", "right": "max"}
    )
    if exons.empty:
        raise InputError(
            "reference.annotation has no exon between two introns. Use an annotation of spliced "
            "transcripts, or name a table in splicing.exons."
        )
    return exons.assign(exon_id=format_coordinates(exons))


def find_cassette_isoforms(annotation: pd.DataFrame) -> pd.DataFrame:
    """Columns exon_id, isoform and includes, for exons that lie within an intron of their gene.

    An isoform that ends before the exon, or has it with other boundaries, is on neither side.
    """
    rows = _add_neighbour_coordinates(annotation)
    # Offset each gene to a disjoint range, so that one binary search finds every intron's exons.
    shift = rows.groupby(["gene", "chrom", "strand"]).ngroup() * (int(annotation.end.max()) + 1)
    rows = rows.assign(shift=shift, global_start=rows.start + shift)
    including, introns = _select_internal_exons(rows), rows[rows.following > 0]
    exons = including.drop_duplicates(["global_start", "end"]).sort_values("global_start")
    low = exons.global_start.searchsorted(introns["shift"] + introns.end + 2)
    high = exons.global_start.searchsorted(introns["shift"] + introns.following)
    intron, exon = expand_ranges(low, (high - low).clip(min=0))
    skipping = exons.iloc[exon].assign(isoform=introns.isoform.to_numpy()[intron])
    skipping = skipping[skipping.end + 1 < introns.following.to_numpy()[intron]]
    including = including.merge(skipping[["global_start", "end"]].drop_duplicates())
    sides = pd.concat(
        [including.assign(includes=True), skipping.assign(includes=False)], ignore_index=True
    )
    return sides.assign(exon_id=format_coordinates(sides))[["exon_id", "isoform", "includes"]]


def _add_neighbour_coordinates(annotation: pd.DataFrame) -> pd.DataFrame:
    """Exons with the end of the previous and the start of the following one, or 0."""
    rows = annotation[(annotation.feature == "exon") & (annotation.strand != ".")]
    rows = rows.sort_values(["gene", "isoform", "start"])
    by_isoform = rows.groupby("isoform")
    return rows.assign(
        previous=by_isoform.end.shift(1, fill_value=0),
        following=by_isoform.start.shift(-1, fill_value=0),
    )


def _select_internal_exons(rows: pd.DataFrame) -> pd.DataFrame:
    after_intron = (rows.previous > 0) & (rows.start - rows.previous > MIN_INTRON_LENGTH)
    return rows[after_intron & (rows.following - rows.end > MIN_INTRON_LENGTH)]
