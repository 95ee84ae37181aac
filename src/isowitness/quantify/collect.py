"""One abundance table and one count record per sample, whichever program quantified it."""

import logging
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pandas as pd

from isowitness.common.tables import write_parquet
from isowitness.quantify.counts import read_counts
from isowitness.quantify.formats import Quantification, read_quantification
from isowitness.quantify.locate import find_side_file, find_table
from isowitness.quantify.record import RECORD_NAME, CountRecord
from isowitness.quantify.run import LAYOUTS
from isowitness.quantify.spec import QuantifierSpec

log = logging.getLogger(__name__)


def collect_abundance(
    source: str | Path,
    abundance_path: str | Path,
    record_path: str | Path,
    quantifier: QuantifierSpec | None = None,
) -> None:
    """`source` is the output directory of `quantifier`, or else a user's table or directory."""
    source = Path(source)
    table, record = _read_own_output(source, quantifier) if quantifier else _read_imported(source)
    if not record.excluded and not (table.abundance > 0).any():
        record = replace(record, excluded="no isoform has any reads")
    if record.excluded:
        log.info("The sample is excluded: %s", record.excluded)
        table = table.iloc[:0]
    elif unknown_count := table.abundance.isna().sum():
        log.info(
            "%d of %d isoforms have no estimate and count as missing", unknown_count, len(table)
        )
    # In one order, most samples' identifiers need no lookup when they are joined.
    table = table.astype({"isoform": str, "abundance": float}).sort_values("isoform")
    write_parquet(table, abundance_path)
    record.save(record_path)


def pool_quantifications(parts: list[Quantification]) -> pd.DataFrame:
    """The TPM of one sample from its paired and its single reads, weighted by their depth."""
    if len(parts) == 1:
        return parts[0].table[["isoform", "abundance"]]
    weighted = pd.concat(part.table.set_index("isoform").abundance * part.density for part in parts)
    total_density = sum(part.density for part in parts)
    return (weighted.groupby("isoform", sort=False).sum() / total_density).reset_index()


def _read_own_output(directory: Path, spec: QuantifierSpec) -> tuple[pd.DataFrame, CountRecord]:
    record = CountRecord.load(directory / RECORD_NAME)
    if record.excluded:
        return pd.DataFrame({"isoform": [], "abundance": []}), record
    directories = [directory / layout for layout in LAYOUTS if (directory / layout).is_dir()]
    read_abundances = spec.read_abundances or (lambda path: read_quantification(find_table(path)))
    parts = [read_abundances(path) for path in directories or [directory]]
    table = pool_quantifications(parts)
    if table.isoform.str.contains("%").any():  # percent-encoded in the transcriptome
        table = table.assign(isoform=table.isoform.map(unquote))
    return table, replace(record, unit=parts[0].unit)


def _read_imported(source: Path) -> tuple[pd.DataFrame, CountRecord]:
    path = find_table(source)
    quantification = read_quantification(path)
    side_file = find_side_file(path)
    counts = read_counts(side_file) if side_file else None
    if not counts:
        log.info("No read counts were found beside %s", path)
        return quantification.table, CountRecord(unit=quantification.unit)
    mapped_count = quantification.fragments if counts.mapped is None else counts.mapped
    fraction = None if mapped_count is None else min(1.0, mapped_count / max(counts.reads, 1))
    return quantification.table, CountRecord(counts.reads, fraction, quantification.unit)
