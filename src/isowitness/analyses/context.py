"""What an analysis can read: the inputs and settings that its `AnalysisSpec` declares."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from isowitness import layout
from isowitness.analyses.spec import get_input_name
from isowitness.common.table_schema import Schema, read_result_table
from isowitness.evaluate.datasets import Block, read_blocks
from isowitness.evaluate.ranking import METRICS
from isowitness.evaluate.study import Study, read_term_names
from isowitness.expression.matrix import convert_to_linear
from isowitness.features.protein_files import read_isoform_proteins
from isowitness.learn.problem import Problem
from isowitness.settings import Settings
lazy from isowitness.evaluate.shards import Shard

# Indices into the study's terms, and values (isoforms, terms).
type ScoreBlocks = Iterable[tuple[np.ndarray, np.ndarray]]

METRICS_SCHEMA: Schema = frozendict(
    {"term": str, "name": str, "positives": int, "prevalence": float}
    | dict.fromkeys([*METRICS, "baseline_auc"], float)
)


@dataclass(frozen=True)
class AnalysisContext:
    """Reading a file or a setting that the spec does not declare raises AttributeError."""

    method: str  # "" for an analysis of the whole study that has no `fixed_method`
    methods: tuple[str, ...]  # `method`, then the compared methods
    settings: Settings
    inputs: Any  # the job's named inputs
    loaded_study: Study | None = None
    loaded_shard: Shard | None = None

    @property
    def study(self) -> Study:
        if self.loaded_study is None:
            raise AttributeError('AnalysisContext.study requires needs="study" or "learner".')
        return self.loaded_study

    @property
    def shard(self) -> Shard:
        """All terms, with the method's inputs and parameters."""
        if self.loaded_shard is None:
            raise AttributeError('AnalysisContext.shard requires needs="learner".')
        return self.loaded_shard

    def get_path(self, pattern: str, method: str = "") -> str:
        """The path of one of the spec's `inputs`, by default for the method under analysis."""
        return str(getattr(self.inputs, get_input_name(pattern, method or self.method)))

    def get_config_file(self, key: str) -> str:
        """The local path of one of the spec's `file_keys`."""
        return str(getattr(self.inputs, get_input_name(key)))

    def read_metrics(self, method: str = "") -> pd.DataFrame:
        """Indexed by term."""
        path = self.get_path(layout.METRICS, method)
        return read_result_table(path, METRICS_SCHEMA).set_index("term")

    def read_genes(self) -> pd.DataFrame:
        """Gene and symbol, in the order of the study's genes."""
        return read_result_table(self.inputs.genes, {"gene": str, "symbol": str})

    def read_term_names(self) -> pd.Series:
        return read_term_names(self.inputs.terms)

    def read_representatives(self) -> np.ndarray:
        """(isoforms,) the row of the first sibling known to have the same protein, or its own."""
        if not self.inputs.protein_table:
            return np.arange(len(self.study.isoforms))
        return read_isoform_proteins(*self.inputs.protein_table)["representative"].to_numpy()

    def read_blocks(self, dataset: str, method: str = "") -> Iterator[tuple[np.ndarray, Block]]:
        """Each file of `layout.CV_SCORES` or `layout.PREDICTIONS`, after its terms' indices."""
        for block in read_blocks(self.get_path(dataset, method)):
            yield self.study.terms.get_indexer(block.terms), block

    def read_column(
        self, dataset: str, column: str, method: str = "", terms: Collection[str] | None = None
    ) -> ScoreBlocks:
        """One column of a dataset, for all terms or only for `terms`."""
        for indices, block in self.read_blocks(dataset, method):
            if terms is None:
                yield indices, block.read_column(column)
            elif (is_requested := block.terms.isin(terms)).any():
                yield indices[is_requested], block.read_column(column)[:, is_requested]


def compute_mean_abundance(problem: Problem) -> np.ndarray:
    """(isoforms,) the mean over the samples, on the linear scale."""
    return convert_to_linear(problem.expression).mean(axis=1, dtype=np.float64)
