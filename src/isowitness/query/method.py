"""The results of one learning method."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.table_schema import Schema
from isowitness.evaluate.curated_summary import CuratedSummary, read_curated_summary
from isowitness.evaluate.leads import LeadCalibration, get_lead_calibration
from isowitness.evaluate.ranking import METRICS
from isowitness.evaluate.term_grades import grade_terms, is_explained_by_expression
from isowitness.learn.problem import compute_gene_maxima
from isowitness.query.directory import METHOD_FILES
from isowitness.query.scores import ScoreDataset

if TYPE_CHECKING:
    from isowitness.query.results import Results

_METRICS_SCHEMA = {"term": str} | dict.fromkeys(
    ["positives", "prevalence", *METRICS, "baseline_auc"], float
)
_RECOVERY_SCHEMA = {"term": str} | dict.fromkeys(
    ["cases", "recovered", "baseline_recovered"], float
)
_TOP_SCHEMA = {"gene": str, "term": str, "fold_change": float, "best_share": float, "q": float}


class MethodResults:
    """A dataset that is missing or stale is None, and such a table has no values."""

    def __init__(self, results: Results, name: str) -> None:
        self.results = results
        self.name = name

    @cached_property
    def predictions(self) -> ScoreDataset | None:
        return self._open_dataset(layout.PREDICTIONS)

    @cached_property
    def cv_scores(self) -> ScoreDataset | None:
        return self._open_dataset(layout.CV_SCORES)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """A row for each of the results' terms, with NaN where nothing was measured."""
        table = self.results.terms[["name", "positives"]]
        measured = self._read_table(layout.METRICS, _METRICS_SCHEMA, "baseline_auc")
        measured = measured.set_index("term")
        if measured["positives"].to_dict() != table["positives"].to_dict():
            measured = measured[:0]
        table = table.join(measured.drop(columns="positives"))
        if len(measured) and measured["baseline_auc"].isna().all():
            table["baseline_auc"] = self._compute_format1_baseline()
        table["accuracy"] = grade_terms(table)
        table["explained_by_expression"] = is_explained_by_expression(table)
        recovery = self._read_table(layout.WITNESS_RECOVERY, _RECOVERY_SCHEMA, "baseline_recovered")
        return table.join(recovery.set_index("term"))

    @property
    def is_evaluated(self) -> bool:
        return bool(self.metrics["auc"].notna().any())

    @property
    def is_in_run(self) -> bool:
        """Whether the method is in `model.methods` of the latest run."""
        return self.name in self.results.methods

    @property
    def lead_calibration(self) -> LeadCalibration | None:
        return get_lead_calibration(self.name, has_proteins=self.results.proteins is not None)

    @cached_property
    def top_predictions(self) -> pd.DataFrame:
        return self._read_table(layout.TOP_PREDICTIONS, _TOP_SCHEMA, "q")

    @cached_property
    def curated_summary(self) -> CuratedSummary | None:
        directory, name = self.results.directory, self._get_name(layout.CURATED_SUMMARY)
        if not directory.is_current(name):
            return None
        return read_curated_summary(directory.get_path(name))

    @cached_property
    def stale_files(self) -> list[str]:
        """The method's files that exist but are out of date, or have other isoforms or terms."""
        directory = self.results.directory
        names = {name for name in map(self._get_name, METHOD_FILES) if directory.is_stale(name)}
        is_used = {layout.PREDICTIONS: bool(self.predictions), layout.METRICS: self.is_evaluated}
        unused = (self._get_name(pattern) for pattern in is_used if not is_used[pattern])
        return sorted(names.union(filter(directory.exists, unused)))

    def build_unavailable_error(self, pattern: str) -> InputError:
        """The error for a request that needs the missing or stale file `pattern` of `layout`."""
        directory, name = self.results.directory, self._get_name(pattern)
        state = "is out of date" if directory.exists(name) else "has not been made"
        target = "predict" if pattern == layout.PREDICTIONS else "evaluate"
        remedy = "Run" if self.is_in_run else f"Add {self.name} to model.methods and run"
        return InputError(f"{directory.get_path(name)} {state}. {remedy} `snakemake {target}`.")

    def _get_name(self, pattern: str) -> str:
        return pattern.format(method=self.name)

    def _read_table(self, pattern: str, schema: Schema, optional: str) -> pd.DataFrame:
        """`optional` is the column that format 1 lacks."""
        return self.results.directory.read_table(self._get_name(pattern), schema, [optional])

    def _open_dataset(self, pattern: str) -> ScoreDataset | None:
        results, name = self.results, self._get_name(pattern)
        if not results.directory.is_current(name):
            return None
        dataset = ScoreDataset(results.directory.get_path(name), results.terms.index)
        is_complete = dataset.has_exactly(results.isoforms["isoform"].tolist(), len(results.terms))
        return dataset if is_complete else None

    def _compute_format1_baseline(self) -> np.ndarray:
        """(terms,): the AUC of mean expression among all genes, as format 1 evaluated models."""
        results = self.results
        scores = compute_gene_maxima(results.expression.mean(axis=1, dtype=float), results.bags)
        ranks = pd.Series(scores).rank().to_numpy()
        positive_counts = results.known_annotations.sum(axis=0)
        wins = ranks @ results.known_annotations - positive_counts * (positive_counts + 1) / 2
        return wins / (positive_counts * (len(ranks) - positive_counts))
