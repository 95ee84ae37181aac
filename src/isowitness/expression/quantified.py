"""Join the samples' abundance tables, which must share one unit and one annotation."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from isowitness.common.errors import InputError
from isowitness.common.identifiers import extract_versions, locate_identifiers
from isowitness.common.progress import iter_with_progress
from isowitness.common.text import format_examples
from isowitness.expression.abundances import Abundances
from isowitness.expression.qc import NOTHING_EXPRESSED
from isowitness.quantify.record import CountRecord

log = logging.getLogger(__name__)

# On one annotation, Cufflinks omits a few transcripts and salmon drops those of equal sequence.
MAX_ABSENT_FRACTION = 0.05
ANNOTATION_REMEDY = "Quantify all samples against one annotation, or leave out those that differ."


def get_common_unit(records: Mapping[str, CountRecord]) -> str:
    by_unit: dict[str, list[str]] = {}
    for name, record in records.items():
        by_unit.setdefault(record.unit, []).append(name)
    if len(by_unit) > 1:
        groups = " and ".join(
            f"{unit} ({format_examples(names)})" for unit, names in by_unit.items()
        )
        raise InputError(
            f"The samples mix {groups}, which cannot be compared. Use quantifiers that report "
            "the same unit for all samples, or leave out those that differ."
        )
    return next(iter(by_unit), "")


def join_samples(
    tables: Mapping[str, str | Path], records: Mapping[str, CountRecord]
) -> tuple[Abundances, dict[str, str]]:
    """The samples' abundances, and the reason for each sample that is left out."""
    unit = get_common_unit({name: records[name] for name in tables})
    union = IsoformUnion()
    columns = read_abundance_columns(tables, union)
    union.check_coverage()
    samples, values, genes = list(columns), list(columns.values()), union.build_gene_table()
    failures = {name: NOTHING_EXPRESSED for name in tables if name not in columns}
    return Abundances("the samples", union.isoforms, samples, values, unit, genes), failures


def read_abundance_columns(
    tables: Mapping[str, str | Path], union: IsoformUnion
) -> dict[str, np.ndarray]:
    """Return an array of shape (isoforms of `union`,) for each sample with any expression."""
    columns: dict[str, np.ndarray] = {}
    for name, path in iter_with_progress(list(tables.items()), "samples read"):
        table = pq.ParquetFile(path).read()
        abundance = table["abundance"].to_numpy().astype(np.float32)
        if (abundance > 0).any():
            rows = union.add_sample(name, table.drop_columns("abundance"))
            columns[name] = np.full(len(union.isoforms), np.nan, np.float32)
            columns[name][rows] = abundance
    for name, column in columns.items():
        columns[name] = np.pad(
            column, (0, len(union.isoforms) - len(column)), constant_values=np.nan
        )
    return columns


class IsoformUnion:
    """All isoforms seen so far, each with the first sample that had it."""

    def __init__(self, check_versions: bool = True) -> None:
        self._requires_equal_versions = check_versions
        self.isoforms = pd.Index([], dtype=str)
        self.first_sample = np.empty(0, object)
        self.gene = np.empty(0, object)
        self._has_gene = np.empty(0, bool)
        self._identifiers = pa.array([], pa.string())
        self._row_by_identifier = np.empty(0, int)
        # Most samples list the same isoforms in the same order, and need no second lookup.
        self._previous_sample: tuple[pa.Table, np.ndarray] | None = None
        self._smallest_sample: tuple[str, np.ndarray] | None = None

    def add_sample(self, sample: str, table: pa.Table) -> np.ndarray:
        """The row index of each of the sample's isoforms."""
        if self._previous_sample is None or not table.equals(self._previous_sample[0]):
            self._previous_sample = table, self._merge_table(sample, table)
        rows = self._previous_sample[1]
        if self._smallest_sample is None or len(rows) < len(self._smallest_sample[1]):
            self._smallest_sample = sample, rows
        return rows

    def _merge_table(self, sample: str, table: pa.Table) -> np.ndarray:
        names = table["isoform"].cast(pa.string())
        identifier_indices = pc.index_in(names, self._identifiers).fill_null(-1).to_numpy().copy()
        if (is_unseen := identifier_indices < 0).any():
            identifier_indices[is_unseen] = len(self._identifiers) + np.arange(is_unseen.sum())
            self._register_identifiers(sample, names.filter(is_unseen).combine_chunks())
        rows = self._row_by_identifier[identifier_indices]
        if "gene" in table.column_names and (lacks_gene := ~self._has_gene[rows]).any():
            self.gene[rows[lacks_gene]] = table["gene"].filter(lacks_gene).fill_null("").to_numpy()
            self._has_gene[rows[lacks_gene]] = self.gene[rows[lacks_gene]] != ""
        return rows

    def _register_identifiers(self, sample: str, identifiers: pa.Array) -> None:
        """Map each new identifier to a known isoform, or else to a new one."""
        isoforms = pd.Index(identifiers.to_pandas(), dtype=str)
        rows = locate_identifiers(isoforms, self.isoforms)
        new = rows < 0
        if self._requires_equal_versions:
            self._check_versions(sample, isoforms[~new], rows[~new])
        rows[new] = len(self.isoforms) + np.arange(new.sum())
        self.isoforms = self.isoforms.append(isoforms[new])
        self.first_sample = np.append(self.first_sample, np.full(new.sum(), sample, object))
        self.gene = np.append(self.gene, np.full(new.sum(), "", object))
        self._has_gene = np.append(self._has_gene, np.zeros(new.sum(), bool))
        self._identifiers = pa.concat_arrays([self._identifiers, identifiers])
        self._row_by_identifier = np.append(self._row_by_identifier, rows)

    def _check_versions(self, sample: str, isoforms: pd.Index, rows: np.ndarray) -> None:
        new, old = extract_versions(isoforms), extract_versions(self.isoforms[rows])
        if len(conflicts := np.flatnonzero((new != old) & (new != "") & (old != ""))):
            row = rows[conflicts[0]]
            raise InputError(
                f"Samples {self.first_sample[row]!r} and {sample!r} come from different "
                f"annotations: one has {self.isoforms[row]}, the other {isoforms[conflicts[0]]}. "
                + ANNOTATION_REMEDY
            )

    def check_coverage(self) -> None:
        total = len(self.isoforms)
        if self._smallest_sample is None or len(self._smallest_sample[1]) == total:
            return
        sample, rows = self._smallest_sample
        absent = np.setdiff1d(np.arange(total), rows)
        description = (
            f"{sample!r} lacks {len(absent):,} of the {total:,} isoforms, such as "
            f"{self.isoforms[absent[0]]} of {self.first_sample[absent[0]]!r}"
        )
        if len(absent) > MAX_ABSENT_FRACTION * total:
            raise InputError(
                f"The samples come from different annotations: {description}. {ANNOTATION_REMEDY}"
            )
        log.warning(
            f"Warning: {description}. An isoform that a sample lacks counts as unknown there. "
            "Check that all samples were quantified against one annotation."
        )

    def build_gene_table(self) -> pd.DataFrame | None:
        table = pd.DataFrame({"isoform": self.isoforms, "gene": self.gene, "symbol": ""}, dtype=str)
        return table[self._has_gene] if self._has_gene.any() else None
