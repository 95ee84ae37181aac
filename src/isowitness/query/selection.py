"""Filtered rows of the results, as data frames."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.evaluate.leads import LEADS
from isowitness.query.assessment import assess_block, find_notable
from isowitness.query.confidence import list_warnings
from isowitness.query.method import MethodResults
from isowitness.query.results import Results
from isowitness.query.scores import ScoreBlock

log = logging.getLogger(__name__)

TABLES = ("predictions", "cv_scores", "metrics", "expression", "exons")
# A smaller selection is built as one frame, since a frame per file would dominate its run time.
MAX_JOINED_CELLS = 2**20

type Names = str | Iterable[str] | None


@dataclass(frozen=True)
class PredictionFilter:
    """`genes` or `terms` of None selects all. A transcript selects its gene.

    Every filter on predictions also excludes the isoforms that are never expressed.
    """

    genes: Names = None
    terms: Names = None
    min_fold_change: float = 0
    max_q: float = 1
    notable_only: bool = False
    min_auc: float = 0
    best_only: bool = False

    def build_table(self, method: MethodResults, table_name: str) -> pd.DataFrame:
        """`table_name` is one of `TABLES`."""
        results = method.results
        if table_name in ("predictions", "cv_scores"):
            return _concatenate_frames(list(self.iterate_frames(method, table_name)))
        if table_name == "metrics":
            if not method.is_evaluated:
                raise method.build_unavailable_error(layout.METRICS)
            return (
                method.metrics.iloc[self._select_terms(method)]
                .reset_index()
                .assign(method=method.name)
            )
        rows = self._select_rows(results)
        isoforms = results.isoforms.iloc[rows].reset_index(drop=True)
        if table_name == "exons":
            return isoforms.merge(results.exons)
        values = pd.DataFrame(results.expression[rows], columns=results.samples["sample"].tolist())
        return pd.concat([isoforms, values], axis=1)

    def iterate_frames(
        self, method: MethodResults, table_name: str = "predictions"
    ) -> Iterator[pd.DataFrame]:
        """At least one frame, each of whole terms, in the order of term, gene and isoform."""
        if table_name == "predictions":
            dataset, pattern, build_frame = (
                method.predictions,
                layout.PREDICTIONS,
                self._build_prediction_frame,
            )
        else:
            dataset, pattern, build_frame = method.cv_scores, layout.CV_SCORES, _build_score_frame
        if not dataset:
            raise method.build_unavailable_error(pattern)
        rows, terms = self._select_rows(method.results), self._select_terms(method)
        if not len(rows) or not len(terms):  # one cell gives the empty frame its columns
            yield build_frame(method, dataset.read_block(np.zeros(1, int), np.zeros(1, int)))[:0]
        elif len(rows) * len(terms) < MAX_JOINED_CELLS:
            yield build_frame(method, dataset.read_block(rows, terms))
        else:
            for block in dataset.iterate_blocks(rows, terms):
                yield build_frame(method, block)

    def _select_rows(self, results: Results) -> np.ndarray:
        genes = _resolve_indices(results, self.genes, "gene", results.genes.index)
        return np.flatnonzero(np.isin(results.bags, genes))

    def _select_terms(self, method: MethodResults) -> np.ndarray:
        terms = _resolve_indices(method.results, self.terms, "term", method.results.terms.index)
        if not self.min_auc:
            return terms
        if not method.is_evaluated:
            raise method.build_unavailable_error(layout.METRICS)
        return terms[method.metrics["auc"].to_numpy()[terms] >= self.min_auc]

    def _apply_thresholds(self, method: MethodResults, block: ScoreBlock) -> np.ndarray:
        """(isoforms, terms) of bool."""
        masks = [find_notable(block.columns)] if self.notable_only else []
        if self.min_fold_change > 0:
            masks.append(block.columns["fold_change"] >= self.min_fold_change)
        if self.max_q < 1:
            if "q" not in block.columns:
                raise InputError(
                    f"The predictions of {method.name} were made by an earlier version and have no "
                    "q. Run `snakemake predict`, or filter by fold change."
                )
            masks.append(block.columns["q"] <= self.max_q)
        if not masks:
            return np.ones(block.columns["score"].shape, bool)
        is_expressed = method.results.siblings.is_expressed[block.rows, None]
        return np.logical_and.reduce(masks) & is_expressed

    def _build_prediction_frame(self, method: MethodResults, block: ScoreBlock) -> pd.DataFrame:
        results = method.results
        is_kept = self._apply_thresholds(method, block)
        # Assessing costs more than reading, so genes without a kept row are dropped first.
        genes = results.bags[block.rows]
        is_needed = np.isin(genes, genes[is_kept.any(axis=1)]) | (genes == genes[0])
        if not is_needed.all():
            block, is_kept = block.select_isoforms(is_needed), is_kept[is_needed]
        assessment = assess_block(method, block)
        if self.best_only:
            is_kept &= assessment.picks.is_picked
        columns, rows = np.nonzero(is_kept.T)
        matrix_rows, terms = block.rows[rows], block.terms[columns]
        stored = {
            name: values[rows, columns]
            for name, values in block.columns.items()
            if name != "reason"
        }
        q = stored.pop("q", np.full(len(rows), np.nan, np.float32))
        table = {
            **_build_name_columns(results, matrix_rows, terms),
            **stored,
            "known": assessment.is_known[rows, columns],
            "lead": _build_categorical(pd.Index(LEADS), assessment.leads[rows, columns]),
            "expression_share": results.expression_shares.astype(np.float32)[matrix_rows],
            "auc": method.metrics["auc"].to_numpy(np.float32)[terms],
            "accuracy": _build_categorical(method.metrics["accuracy"], terms),
            "q": q,
            "notable": assessment.is_notable[rows, columns],
            "reason": assessment.explain(rows, columns),
            "method": _build_method_column(method, len(rows)),
        }
        return pd.DataFrame(table, copy=False)


def load_results(
    directory: str | Path = layout.RESULTS,
    table: str = "predictions",
    *,
    method: str | None = None,
    genes: Names = None,
    terms: Names = None,
    min_fold_change: float = 0,
    max_q: float = 1,
    min_auc: float = 0,
    best_only: bool = False,
) -> pd.DataFrame:
    """Load the predictions, cv_scores, metrics, expression or exons of a run.

    `directory` is a results directory or its project. `method` defaults to the first of the run's
    `model.methods`. `genes` are identifiers, symbols or transcripts, and `terms` are GO identifiers
    or names; the default is all. `min_auc` excludes terms with a lower cross-validated AUC.
    `min_fold_change`, `max_q` and `best_only` (the isoforms picked for each gene and term) filter
    the predictions, and each of them also excludes isoforms that are never expressed.

    Raises `InputError` for an unknown or ambiguous name, and for results that are missing or stale.
    """
    if table not in TABLES:
        raise InputError(f"There is no table {table!r}. Choose from {', '.join(TABLES)}.")
    if not (min_fold_change >= 0 and 0 <= max_q <= 1 and 0 <= min_auc <= 1):
        raise InputError("min_fold_change must be 0 or more, and max_q and min_auc from 0 to 1.")
    row_filter = PredictionFilter(
        genes, terms, min_fold_change, max_q, min_auc=min_auc, best_only=best_only
    )
    with Results(directory).open_snapshot() as results:
        selected_method = results.get_method(method)
        frame = row_filter.build_table(selected_method, table)
        if table == "predictions":
            for warning in list_warnings(selected_method):
                log.warning("%s", warning)
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def _build_score_frame(method: MethodResults, block: ScoreBlock) -> pd.DataFrame:
    results = method.results
    rows, terms = np.tile(block.rows, len(block.terms)), np.repeat(block.terms, len(block.rows))
    is_known = results.known_annotations[:, block.terms][results.bags[block.rows]].toarray()
    table = {
        **_build_name_columns(results, rows, terms),
        **{name: values.T.ravel() for name, values in block.columns.items()},
        "known": is_known.T.ravel(),
        "method": _build_method_column(method, len(rows)),
    }
    return pd.DataFrame(table, copy=False)


def _concatenate_frames(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Each frame has its own categories of reasons, which `pd.concat` would expand into text."""
    if "reason" not in frames[0]:
        return pd.concat(frames, ignore_index=True)
    index = list(frames[0]).index("reason")
    reasons = union_categoricals([frame.pop("reason") for frame in frames])
    table = pd.concat(frames, ignore_index=True)
    table.insert(index, "reason", pd.Series(reasons))
    return table


def _resolve_indices(results: Results, names: Names, kind: str, index: pd.Index) -> np.ndarray:
    if names is None:
        return np.arange(len(index))
    texts = [names] if isinstance(names, str) else map(str, names)
    identifiers = [text if text in index else results.names.resolve(text, kind) for text in texts]
    return np.unique(index.get_indexer(pd.Index(identifiers)))


def _build_name_columns(
    results: Results, rows: np.ndarray, terms: np.ndarray
) -> dict[str, pd.Categorical]:
    genes = results.bags[rows]
    return {
        "term": _build_categorical(results.terms.index, terms),
        "name": _build_categorical(results.terms["name"], terms),
        "gene": _build_categorical(results.genes.index, genes),
        "symbol": _build_categorical(results.genes["symbol"], genes),
        "isoform": _build_categorical(results.isoforms["isoform"], rows),
    }


def _build_method_column(method: MethodResults, row_count: int) -> pd.Categorical:
    return _build_categorical(pd.Index([method.name]), np.zeros(row_count, np.int8))


def _build_categorical(values: pd.Index | pd.Series, indices: np.ndarray) -> pd.Categorical:
    """`values[indices]`, with all of `values` as categories, so that frames can be concatenated."""
    codes, categories = pd.factorize(values, sort=True)
    return pd.Categorical.from_codes(codes.astype(np.int32)[indices], pd.Index(categories))
