"""The exons of the matrix's isoforms, stored in the results so that a copy of them is complete."""

from pathlib import Path

import pandas as pd

from isowitness.common.identifiers import locate_identifiers
from isowitness.common.table_schema import build_empty_table, read_result_table
from isowitness.common.tables import write_parquet

EXON_SCHEMA = frozendict(isoform=str, chrom=str, start=int, end=int, strand=str, feature=str)


def write_isoform_exons(
    matrix_path: str | Path, reference_exons_path: str | Path | None, output_path: str | Path
) -> None:
    """Isoforms are named as in the matrix. Without an annotation the table has no rows."""
    isoforms = read_result_table(matrix_path, {"isoform": str})
    exons = (
        read_result_table(reference_exons_path, EXON_SCHEMA)
        if reference_exons_path
        else build_empty_table(EXON_SCHEMA)
    )
    codes, annotated_isoforms = pd.factorize(exons.pop("isoform"))
    isoforms["code"] = locate_identifiers(isoforms["isoform"], annotated_isoforms)
    write_parquet(isoforms.merge(exons.assign(code=codes))[list(EXON_SCHEMA)], output_path)
