"""Which exons each tissue skips, from PSI, exon-level expression or the isoform matrix.

Labels are a table by exon_id of the exons with enough data: each tissue's measurement,
`difference` (positive where the first tissue includes the exon more), `skipped_in` (a tissue or
"neither") and, if asked for, the gene's log2 `expression_ratio`.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from isowitness.common.errors import InputError
from isowitness.common.identifiers import locate_identifiers
from isowitness.common.table_numbers import parse_numbers
from isowitness.common.tables import read_table
from isowitness.common.text import format_examples
from isowitness.expression.matrix import convert_to_linear
from isowitness.splicing.cassettes import find_cassette_isoforms
from isowitness.splicing.exon_table import read_exon_table

log = logging.getLogger(__name__)

NEITHER = "neither"
REPLICATE_ALPHA = 0.05
MIN_EXONS_PER_GENE = 3  # below this, a gene's median cannot identify the outlier
ROUNDING_TOLERANCE = 1e-9  # 0.3 - 0.2 must reach 0.1


@dataclass(frozen=True)
class Labeller:
    tissues: Sequence[str]
    min_difference: float = 0.1
    min_abundance: float = 1
    scale: str | None = None
    standard_deviations: float = 2
    expression_ratio: bool = False

    def __post_init__(self) -> None:
        if len({NEITHER, *map(_normalize_name, self.tissues)}) < 3:
            raise InputError(
                f"splicing.tissues: name two tissues, not {format_examples(self.tissues)}."
            )

    def label_table(self, path: str | Path) -> pd.DataFrame:
        table = read_exon_table(path)
        if (psi := self._read_tissue_columns(table, "psi", path)) is not None:
            labels = self._label_psi_table(table, psi, path)
        elif (levels := self._read_tissue_columns(table, "expression", path)) is not None:
            labels = self._label_expression_table(table, levels, path)
        else:
            measured = [
                name
                for name in table.columns
                if _normalize_name(name).startswith(("psi", "expression"))
            ]
            raise InputError(
                f"{path} lacks psi_{self.tissues[0]} or psi_{self.tissues[1]} (or the same with "
                f"expression_), and has {format_examples(measured or table, 8)}. Add them, or "
                "change splicing.tissues."
            )
        return self._finalize_labels(labels)

    def label_matrix(
        self, matrix: str | Path, tissues: str | Path, annotation: str | Path
    ) -> pd.DataFrame:
        """PSI is the including isoforms' share of those that include or skip the exon."""
        samples = self._read_tissue_samples(tissues)
        table = pd.read_parquet(matrix, columns=["isoform", "gene", *samples[0], *samples[1]])
        abundances = table.iloc[:, 2:].astype(float).transform(convert_to_linear)
        sides = find_cassette_isoforms(pd.read_parquet(annotation))
        names = pd.Index(sides["isoform"].unique())
        sides["row"] = locate_identifiers(names, table["isoform"])[
            names.get_indexer(sides["isoform"])
        ]
        sides = sides[sides["row"] >= 0]
        sides = sides[sides.groupby("exon_id")["includes"].transform("nunique") == 2]
        if sides.empty:
            raise InputError(
                "The matrix has no pair of isoforms that differ by a cassette exon in "
                f"reference.annotation. Its isoforms are {format_examples(table['isoform'])}. Use "
                "the annotation that it was quantified with, or name a table in splicing.exons."
            )
        amounts = abundances.iloc[sides["row"]].set_axis(pd.Index(sides["exon_id"]))
        totals = amounts.groupby("exon_id").sum()
        included = amounts[sides["includes"].to_numpy()].groupby("exon_id").sum()
        psi = (included / totals).where(totals >= self.min_abundance)
        first, second = (psi[names] for names in samples)
        labels = self._label_psi(
            self._name_tissue_columns("psi", first.mean(axis=1), second.mean(axis=1))
        )
        by_gene = abundances.groupby(table["gene"]).transform("sum").iloc[sides["row"]]
        by_gene = by_gene.set_axis(amounts.index).groupby("exon_id").mean()
        labels["expression_ratio"] = _compute_log_ratio(
            *(by_gene[names].mean(axis=1) for names in samples)
        )
        is_ambiguous = (labels["skipped_in"] != NEITHER) & _is_insignificant(first, second)
        log.info("Leaving out %d exons whose replicates disagree", is_ambiguous.sum())
        return self._finalize_labels(labels[~is_ambiguous])

    def _label_psi_table(
        self, table: pd.DataFrame, psi: pd.DataFrame, path: str | Path
    ) -> pd.DataFrame:
        in_percent = (psi > 1).to_numpy().sum() > (psi > 0).to_numpy().sum() / 2
        psi = psi / (100 if in_percent else 1)
        if (is_invalid := ((psi < 0) | (psi > 1)).any(axis=1)).any():
            raise InputError(
                f"{path}, line {is_invalid.idxmax()}: PSI is out of range. Give it from 0 to 1 "
                "throughout, or from 0 to 100, and NA where it is unknown."
            )
        labels = self._label_psi(psi.groupby(table["exon_id"]).mean())
        if self.expression_ratio:
            levels = self._read_tissue_columns(table, "gene_expression", path)
            if levels is None or (levels < 0).any(axis=None):
                raise InputError(
                    f"splicing.expression_ratio needs gene_expression_{self.tissues[0]} and "
                    f"gene_expression_{self.tissues[1]} in {path}, as FPKM or TPM. Add them."
                )
            ratios = _compute_log_ratio(levels.iloc[:, 0], levels.iloc[:, 1])
            labels["expression_ratio"] = ratios.groupby(table["exon_id"]).mean()
        return labels

    def _label_expression_table(
        self, table: pd.DataFrame, levels: pd.DataFrame, path: str | Path
    ) -> pd.DataFrame:
        """`difference` is the exon's log ratio less its gene's median, in standard deviations."""
        if not self.scale:
            raise InputError(
                f"splicing.scale is required with the expression columns of {path}. Set it to "
                "linear for FPKM or TPM, log2p1 for log2(x + 1), or log2."
            )
        if self.scale != "log2" and (is_invalid := (levels < 0).any(axis=1)).any():
            raise InputError(
                f"{path}, line {is_invalid.idxmax()}: expression is negative. Is "
                "splicing.scale log2?"
            )
        levels = levels.groupby(table["exon_id"]).mean().replace(-np.inf, np.nan).dropna()
        logs = (levels + 1).transform("log2") if self.scale == "linear" else levels
        genes = table.groupby("exon_id")["gene"].min().reindex(levels.index)
        gene_medians = 2 ** logs.groupby(genes).transform("median") - (self.scale != "log2")
        usable = (gene_medians >= self.min_abundance).all(axis=1)
        usable &= genes.groupby(genes).transform("size") >= MIN_EXONS_PER_GENE
        ratios = (logs.iloc[:, 0] - logs.iloc[:, 1])[usable]
        of_gene = ratios.groupby(genes).transform("median")
        deviations = (ratios - of_gene) / (ratios - of_gene).std()
        skipped_in = self._call_skipped_tissue(deviations, self.standard_deviations)
        return levels[usable].assign(
            difference=deviations, skipped_in=skipped_in, expression_ratio=of_gene
        )

    def _read_tissue_columns(
        self, table: pd.DataFrame, kind: str, path: str | Path
    ) -> pd.DataFrame | None:
        """The two tissues' columns of one kind, as numbers."""
        columns_by_key = {_normalize_name(name): name for name in table.columns}
        names = [
            columns_by_key.get(
                _normalize_name(kind + tissue), columns_by_key.get(_normalize_name(tissue + kind))
            )
            for tissue in self.tissues
        ]
        if None in names:
            return None
        numbers = parse_numbers(table[names], path)
        return self._name_tissue_columns(kind, numbers.iloc[:, 0], numbers.iloc[:, 1])

    def _name_tissue_columns(self, kind: str, *columns: pd.Series) -> pd.DataFrame:
        return pd.DataFrame({f"{kind}_{t}": c for t, c in zip(self.tissues, columns, strict=True)})

    def _read_tissue_samples(self, path: str | Path) -> list[list[str]]:
        table = read_table(path, required=["sample", "tissue"])
        named = table["tissue"].map(_normalize_name)
        samples = [
            table["sample"][named == _normalize_name(name)].tolist() for name in self.tissues
        ]
        if not all(samples):
            raise InputError(
                f"splicing.tissues: no sample that passed QC is {self.tissues[samples.index([])]}. "
                f"There are {format_examples(table['tissue'].unique(), 20)}. Choose two of those, "
                "or fill in the sample sheet's tissue column (with a matrix, expression.tissues)."
            )
        return samples

    def _label_psi(self, psi: pd.DataFrame) -> pd.DataFrame:
        difference = psi.iloc[:, 0] - psi.iloc[:, 1]
        skipped_in = self._call_skipped_tissue(difference, self.min_difference)
        return psi.assign(difference=difference, skipped_in=skipped_in)

    def _call_skipped_tissue(self, difference: pd.Series, threshold: float) -> np.ndarray:
        tissue = np.where(difference < 0, *self.tissues)
        return np.where(difference.abs() >= threshold - ROUNDING_TOLERANCE, tissue, NEITHER)

    def _finalize_labels(self, labels: pd.DataFrame) -> pd.DataFrame:
        labels = labels.dropna(subset="difference")
        if not self.expression_ratio:
            labels = labels.drop(columns="expression_ratio", errors="ignore")
        counts = [f"{(labels['skipped_in'] == name).sum()} in {name}" for name in self.tissues]
        log.info("Of %d measured exons, skipped: %s", len(labels), ", ".join(counts))
        return labels.reset_index()


def _normalize_name(name: str) -> str:
    """Without case and separators. A sign that ends a name stays: CD4+ is not CD4-."""
    return re.sub(r"[\s_.()]|-(?=[^\W_])", "", name).casefold()


def _compute_log_ratio(first: pd.Series, second: pd.Series) -> pd.Series:
    return ((first + 1) / (second + 1)).transform("log2")


def _is_insignificant(first: pd.DataFrame, second: pd.DataFrame) -> np.ndarray:
    """By Welch's test, for each row that has replicates on both sides."""
    moments = [
        values.to_numpy()
        for side in (first, second)
        for values in (side.mean(axis=1), side.std(axis=1), side.count(axis=1))
    ]
    with np.errstate(all="ignore"):
        return stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue > REPLICATE_ALPHA
