"""The files of a results directory, and whether each one is missing, stale or current."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from isowitness import layout
from isowitness.common.table_schema import Schema, build_empty_table, read_result_table
from isowitness.query.freshness import Freshness

# The files that the query layer reads. A change to any of them invalidates an open snapshot.
STUDY_FILES = (
    layout.MATRIX,
    layout.GENES,
    layout.MATRIX_SUMMARY,
    layout.TISSUES,
    layout.TERMS,
    layout.GOLD_STANDARD,
    layout.GENE_MATCHES,
    layout.ISOFORM_EXONS,
    layout.ISOFORM_PROTEINS,
)
# A method's files, each with the output of the learning job that it derives from.
METHOD_FILES = frozendict(
    {
        layout.PREDICTIONS: layout.PREDICTIONS,
        layout.TOP_PREDICTIONS: layout.PREDICTIONS,
        layout.CV_SCORES: layout.CV_SCORES,
        layout.METRICS: layout.CV_SCORES,
        layout.CURATED_SUMMARY: layout.CV_SCORES,
        layout.WITNESS_RECOVERY: layout.WITNESS_RECOVERY,
    }
)


class ResultsDirectory:
    """A `name` is a path of `isowitness.layout` with its wildcards filled in."""

    def __init__(self, path: str | Path) -> None:
        """`path` is the results directory, or the project that contains it."""
        self.path = Path(path).absolute()
        if (self.path / layout.RESULTS).is_dir():
            self.path /= layout.RESULTS
        self._freshness = Freshness(self.path)
        self._stamp = self._compute_stamp()

    def has_changed(self) -> bool:
        """Whether a file was written or deleted since this object was created."""
        return self._compute_stamp() != self._stamp

    def get_path(self, name: str) -> Path:
        return self.path / get_relative_name(name)

    def exists(self, name: str) -> bool:
        return self.get_path(name).exists()

    def is_current(self, name: str) -> bool:
        return (
            self.exists(name)
            and self._freshness.is_current(get_relative_name(name))
            and not self._is_superseded(name)
        )

    def is_stale(self, name: str) -> bool:
        return self.exists(name) and not self.is_current(name)

    def read_table(self, name: str, schema: Schema, optional: Collection[str] = ()) -> pd.DataFrame:
        """See `read_result_table`. A file that is missing or stale gives no rows."""
        if not self.is_current(name):
            return build_empty_table(schema)
        return read_result_table(self.get_path(name), schema, optional)

    def list_stored_methods(self) -> list[str]:
        """Every method that has files here, including those that an earlier run left behind."""
        patterns = (get_relative_name(pattern.format(method="*")) for pattern in METHOD_FILES)
        names = {path.parent.name for pattern in patterns for path in self.path.glob(pattern)}
        return sorted(names - {Path(layout.SPLICING_TABLE).parent.name})

    def read_run_methods(self) -> list[str] | None:
        """`model.methods` of the latest run, or None if no run is recorded."""
        return self._freshness.list_methods()

    def _is_superseded(self, name: str) -> bool:
        """Whether another of the same method's outputs was learned later, with other settings."""
        method = Path(name).parent.name
        sources = {
            pattern.format(method=method): get_relative_name(source.format(method=method))
            for pattern, source in METHOD_FILES.items()
        }
        return name in sources and self._freshness.is_superseded(
            sources[name], set(sources.values())
        )

    def _compute_stamp(self) -> list[object]:
        methods = self.list_stored_methods()
        names = [pattern.format(method=method) for method in methods for pattern in METHOD_FILES]
        return self._freshness.compute_stamp(map(get_relative_name, [*STUDY_FILES, *names]))


def get_relative_name(name: str) -> str:
    """`results/go/terms.parquet` becomes `go/terms.parquet`."""
    return name.removeprefix(f"{layout.RESULTS}/")
