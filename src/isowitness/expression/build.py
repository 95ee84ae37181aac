"""From samples or the user's matrix to the filtered log2 matrix and its side files."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from isowitness.common.errors import InputError
from isowitness.common.files import write_atomically, write_json
from isowitness.common.tables import write_parquet
from isowitness.expression.abundances import Abundances
from isowitness.expression.genes import assign_genes, list_gene_symbols, read_known_genes
from isowitness.expression.matrix import FLOOR, ID_COLUMNS, convert_to_log2
from isowitness.expression.qc import QcThresholds, require_passing_sample
from isowitness.expression.quantified import join_samples
from isowitness.expression.user_matrix import read_matrix
from isowitness.quantify.record import CountRecord

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MatrixBuilder:
    thresholds: QcThresholds
    min_match_rate: float
    outputs: Mapping[str, str | Path]  # matrix, genes and summary
    isoform_genes: str | Path | None = None
    exons: str | Path | None = None

    def build_from_matrix(self, path: str | Path, scale: str) -> None:
        genes = read_known_genes(self.isoform_genes, self.exons)
        abundances, failures = read_matrix(path, scale, None if genes is None else genes["isoform"])
        self._write_outputs(abundances, genes, failures)

    def build_from_samples(
        self, tables: Mapping[str, str | Path], counts: Mapping[str, str | Path]
    ) -> None:
        """Both arguments are keyed by sample name."""
        genes = read_known_genes(self.isoform_genes, self.exons)
        records = {name: CountRecord.load(path) for name, path in counts.items()}
        failures = {
            name: self.thresholds.describe_failure(record) for name, record in records.items()
        }
        passed = {name: path for name, path in tables.items() if not failures[name]}
        if reserved_names := [name for name in passed if name in ID_COLUMNS]:
            raise InputError(
                f"The matrix has its own column {reserved_names[0]!r}. Rename that sample."
            )
        abundances, unexpressed = join_samples(passed, records)
        self._write_outputs(abundances, genes, failures | unexpressed)

    def _write_outputs(
        self,
        abundances: Abundances,
        genes: pd.DataFrame | None,
        failures: Mapping[str, str],
    ) -> None:
        require_passing_sample(failures)
        source = str(self.isoform_genes or "reference.annotation")
        assigned = assign_genes(abundances, genes, source, self.min_match_rate)
        rows = _filter_detected_genes(
            abundances.values, assigned, self.thresholds.min_detected_fraction
        )
        symbols = list_gene_symbols(rows)
        if rows["gene"].is_unique:
            log.warning("Warning: no gene has two isoforms. Check where the genes come from.")

        _write_matrix(abundances, rows, self.outputs["matrix"])
        write_parquet(symbols, self.outputs["genes"])
        summary = {
            "unit": abundances.unit,
            "samples": {"given": len(failures), "kept": len(abundances.samples)},
            "isoforms": {
                "given": len(abundances.isoforms),
                "with_gene": len(assigned),
                "kept": len(rows),
            },
            "genes": {"given": assigned["gene"].nunique(), "kept": len(symbols)},
        }
        write_json(summary, self.outputs["summary"])
        log.info(
            f"Kept {len(abundances.samples):,} of {len(failures):,} samples, and {len(rows):,} "
            f"isoforms of {len(symbols):,} genes"
        )


def _filter_detected_genes(
    values: list[np.ndarray], rows: pd.DataFrame, min_fraction: float
) -> pd.DataFrame:
    """The rows of genes whose isoforms sum to more than the floor in enough samples."""
    gene_indices, _ = pd.factorize(rows["gene"])
    isoform_indices = rows.index.to_numpy()
    detections = sum(
        np.bincount(gene_indices, np.fmax(sample[isoform_indices], 0)) > 2**FLOOR
        for sample in values
    )
    is_kept = np.asarray(detections) / len(values) >= min_fraction
    if not is_kept.any():
        raise InputError(
            f"No gene is detected in {min_fraction:.0%} of the {len(values)} kept samples. "
            "Check the abundances, or lower qc.min_detected_fraction."
        )
    return rows[is_kept[gene_indices]]


def _write_matrix(abundances: Abundances, rows: pd.DataFrame, path: str | Path) -> None:
    isoform_indices = rows.index.to_numpy()
    columns = [pa.array(rows[name], pa.string()) for name in ID_COLUMNS]
    for sample in abundances.values:
        # In place, since at full size a second copy would be most of the job's memory.
        sample[: len(rows)] = convert_to_log2(sample[isoform_indices])
        columns.append(pa.array(sample[: len(rows)]))
    table = pa.table(columns, names=[*ID_COLUMNS, *abundances.samples])
    with write_atomically(path) as partial:
        pq.write_table(table, partial, use_dictionary=False, write_statistics=False)
