"""A snapshot of a results directory. Each part is read on first use, and may be missing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.table_schema import build_empty_table
from isowitness.evaluate.leads import Siblings
from isowitness.evaluate.regulation import Regulation
from isowitness.expression.matrix import convert_to_linear, load_matrix, read_sample_names
from isowitness.query.directory import STUDY_FILES, ResultsDirectory, get_relative_name
from isowitness.query.method import MethodResults
from isowitness.query.names import NameIndex, build_name_index
from isowitness.query.structure import EXON_SCHEMA
from isowitness.settings import ModelSettings

# The matrix is converted to abundances in this many parts, so that no whole copy is in memory.
_MATRIX_PART_COUNT = 64
_TERM_SCHEMA = {"term": str, "name": str, "namespace": str, "positives": int, "ancestors": object}


class ResultsChangedError(InputError):
    """A file of the results directory changed while a snapshot was open."""


class Results:
    """Use it inside `open_snapshot`, which verifies that no file changed between the reads."""

    def __init__(self, path: str | Path) -> None:
        """`path` is the results directory, or the project that contains it."""
        self.directory = ResultsDirectory(path)

    @contextmanager
    def open_snapshot(self) -> Iterator[Results]:
        path = self.directory.path
        try:
            yield self
        except (OSError, pa.ArrowException) as error:
            raise InputError(
                f"{path} has a file that cannot be read: {error}. "
                "Copy it again, or delete it and run `snakemake`."
            ) from error
        finally:
            if self.directory.has_changed():
                raise ResultsChangedError(f"A run is replacing the files in {path}. Try again.")

    @cached_property
    def isoforms(self) -> pd.DataFrame:
        """Isoform and gene, in the order of the matrix."""
        self._require_matrix()
        return self.directory.read_table(layout.MATRIX, {"isoform": str, "gene": str})

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Indexed by gene: symbol (the identifier if it has none), and number of isoforms."""
        isoform_counts = self.isoforms.groupby("gene", sort=False).size()
        table = self.directory.read_table(layout.GENES, {"gene": str, "symbol": str})
        symbols = table.set_index("gene")["symbol"].reindex(isoform_counts.index, fill_value="")
        symbols = symbols.mask(symbols == "", symbols.index.to_series())
        return pd.DataFrame({"symbol": symbols, "isoforms": isoform_counts})

    @cached_property
    def bags(self) -> np.ndarray:
        """(isoforms,): the index of each isoform's gene."""
        return np.repeat(np.arange(len(self.genes)), self.genes["isoforms"])

    @cached_property
    def terms(self) -> pd.DataFrame:
        """Indexed by term: name, namespace, positives and ancestors."""
        if all(map(self.directory.is_current, [layout.TERMS, layout.GOLD_STANDARD])):
            return pd.read_parquet(self.directory.get_path(layout.TERMS)).set_index("term")
        return build_empty_table(_TERM_SCHEMA).set_index("term")

    @cached_property
    def known_annotations(self) -> sparse.csr_array:
        """(genes, terms) of bool: the gold standard."""
        shape = len(self.genes), len(self.terms)
        if self.terms.empty:
            return sparse.csr_array(shape, dtype=bool)
        pairs = self.directory.read_table(layout.GOLD_STANDARD, {"gene": str, "term": str})
        genes = self.genes.index.get_indexer(pd.Index(pairs["gene"]))
        terms = self.terms.index.get_indexer(pd.Index(pairs["term"]))
        if (genes < 0).any() or (terms < 0).any():
            raise InputError(
                f"{self.directory.get_path(layout.GOLD_STANDARD)} is from another run than the "
                "matrix. Run `snakemake` again."
            )
        return sparse.csr_array((np.ones(len(pairs), bool), (genes, terms)), shape)

    @cached_property
    def regulation(self) -> Regulation:
        return Regulation.build(self.terms["name"], self.known_annotations)

    @cached_property
    def expression(self) -> np.ndarray:
        """(isoforms, samples), in log2."""
        return load_matrix(self.directory.get_path(layout.MATRIX)).values

    @cached_property
    def expression_shares(self) -> np.ndarray:
        """(isoforms,): the share of the gene's abundance over all samples; 0 if never expressed."""
        parts = np.array_split(self.expression, _MATRIX_PART_COUNT)
        totals = np.concatenate(
            [convert_to_linear(part).sum(axis=1, dtype=float) for part in parts]
        )
        gene_totals = np.bincount(self.bags, totals)[self.bags]
        return totals / np.where(gene_totals > 0, gene_totals, 1)

    @cached_property
    def proteins(self) -> pd.DataFrame | None:
        """A row per isoform of the matrix: coding, likely_nmd, length and representative."""
        if not self.directory.is_current(layout.ISOFORM_PROTEINS):
            return None
        table = pd.read_parquet(self.directory.get_path(layout.ISOFORM_PROTEINS))
        return table if table["isoform"].tolist() == self.isoforms["isoform"].tolist() else None

    @cached_property
    def siblings(self) -> Siblings:
        """Without `proteins`, no two isoforms are taken to have the same protein."""
        proteins = None if self.proteins is None else self.proteins["representative"].to_numpy()
        return Siblings.build(self.bags, self.expression_shares > 0, proteins)

    @cached_property
    def unit(self) -> str:
        if not self.directory.is_current(layout.MATRIX_SUMMARY):
            return ""
        return json.loads(self.directory.get_path(layout.MATRIX_SUMMARY).read_bytes())["unit"]

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Sample and tissue. Without a matching tissue table, each sample is its own tissue."""
        names = read_sample_names(self.directory.get_path(layout.MATRIX))
        table = self.directory.read_table(layout.TISSUES, {"sample": str, "tissue": str})
        if table["sample"].tolist() == names:
            return table
        return pd.DataFrame({"sample": names, "tissue": names})

    @cached_property
    def exons(self) -> pd.DataFrame:
        return self.directory.read_table(layout.ISOFORM_EXONS, EXON_SCHEMA)

    @cached_property
    def names(self) -> NameIndex:
        matches = self.directory.read_table(
            layout.GENE_MATCHES, {"gene": str, "matched_symbol": str}
        )
        return build_name_index(self.genes["symbol"], self.isoforms, matches, self.terms["name"])

    @cached_property
    def stale_files(self) -> list[str]:
        """The files that all methods share and that exist but are not used."""
        names = [name for name in STUDY_FILES if self.directory.is_stale(name)]
        if self.directory.is_current(layout.ISOFORM_PROTEINS) and self.proteins is None:
            names.append(layout.ISOFORM_PROTEINS)
        return names

    @cached_property
    def methods(self) -> dict[str, MethodResults]:
        """The run's `model.methods`, in order.

        Without a record of the run: every method that has files, the default methods first.
        """
        names = self.directory.read_run_methods()
        if not names:
            stored, defaults = self.directory.list_stored_methods(), ModelSettings().methods
            names = [name for name in defaults if name in stored] + stored or [*defaults[:1]]
        return {name: MethodResults(self, name) for name in dict.fromkeys(names)}

    def get_method(self, name: str | None = None) -> MethodResults:
        """The method `name`. By default, the first of `methods` that has predictions.

        A method outside `methods`, such as one that an analysis compares, is returned only by name.
        """
        self._require_matrix()
        if not name:
            methods = self.methods.values()
            with_predictions = (method for method in methods if method.predictions)
            return next(with_predictions, None) or max(methods, key=lambda m: m.is_evaluated)
        if name in self.methods:
            return self.methods[name]
        if name in self.directory.list_stored_methods():
            return MethodResults(self, name)
        raise InputError(
            f"These results have no method {name[:60]!r}. They have: {', '.join(self.methods)}."
        )

    def _require_matrix(self) -> None:
        if not all(map(self.directory.is_current, [layout.MATRIX, layout.GENES])):
            raise InputError(
                f"{self.directory.path} has no finished {get_relative_name(layout.MATRIX)}. "
                "Name the results directory of a project, or run `snakemake` there first."
            )
