"""Load the matrix and the gold standard as the arrays that the learners take."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness import layout
from isowitness.common.table_schema import read_result_table
from isowitness.expression.matrix import load_matrix
from isowitness.go.namespaces import NAMESPACES
from isowitness.learn.problem import Problem


@dataclass(frozen=True)
class StudyFiles:
    """The results that every study is loaded from. `plan.learn.STUDY_INPUTS` has these keys."""

    matrix: str | Path
    genes: str | Path
    gold_standard: str | Path
    terms: str | Path
    labelled_genes: str | Path

    @classmethod
    def from_inputs(cls, inputs: Any) -> Self:
        """From a rule's named inputs. A missing name raises AttributeError."""
        return cls(**{field.name: getattr(inputs, field.name) for field in fields(cls)})

    @classmethod
    def from_results(cls, results_directory: str | Path) -> Self:
        return cls(
            matrix=layout.resolve_path(layout.MATRIX, results_directory),
            genes=layout.resolve_path(layout.GENES, results_directory),
            gold_standard=layout.resolve_path(layout.GOLD_STANDARD, results_directory),
            terms=layout.resolve_path(layout.TERMS, results_directory),
            labelled_genes=layout.resolve_path(layout.LABELLED_GENES, results_directory),
        )


@dataclass(frozen=True)
class Study:
    """A learning problem, with the names of its rows and columns."""

    problem: Problem
    isoforms: pd.Index
    genes: pd.Index
    terms: pd.Index

    @classmethod
    def load(cls, files: StudyFiles) -> Self:
        matrix = load_matrix(files.matrix)
        bags, genes = pd.Index(matrix.genes).factorize()
        terms, annotated = read_labels(files.gold_standard, genes)
        term_table = read_result_table(files.terms, {"term": str, "namespace": str})
        problem = Problem(
            matrix.values,
            bags,
            annotated,
            labelled=_read_labelled_genes(files.labelled_genes, genes),
            term_groups=find_term_groups(term_table, terms),
            term_ids=terms.to_numpy(str),
            ancestry=read_ancestry(files.terms, terms),
        )
        return cls(problem, pd.Index(matrix.isoforms), genes, terms)

    def select_terms(self, terms: slice | np.ndarray) -> Self:
        """The study with the terms at these indices only."""
        return replace(self, problem=self.problem.select_terms(terms), terms=self.terms[terms])

    def select_shard(self, shard_index: int, shard_count: int) -> Self:
        """A range of consecutive terms, so that a query for one term opens one file."""
        edges = (len(self.terms) * edge // shard_count for edge in (shard_index, shard_index + 1))
        return self.select_terms(slice(*edges))


def read_term_names(path: str | Path) -> pd.Series:
    return read_result_table(path, {"term": str, "name": str}).set_index("term")["name"]


def read_ancestry(path: str | Path, terms: pd.Index) -> np.ndarray:
    """(pairs, 2): the indices in `terms` of each term and each of its ancestors."""
    pairs = pd.read_parquet(path, columns=["term", "ancestors"]).explode("ancestors").dropna()
    indices = np.column_stack([terms.get_indexer(pd.Index(pairs[side])) for side in pairs])
    return np.asarray(indices[(indices >= 0).all(axis=1)])


def read_labels(path: str | Path, genes: pd.Index) -> tuple[pd.Index, sparse.csr_array]:
    """The sorted terms of a (term, gene) table, and its pairs as (terms, genes)."""
    pairs = read_result_table(path, {"term": str, "gene": str})
    rows, terms = pd.Index(pairs["term"]).factorize(sort=True)
    gene_codes, listed_genes = pd.Index(pairs["gene"]).factorize()
    entries = np.ones(len(pairs), bool), (rows, genes.get_indexer(listed_genes)[gene_codes])
    return terms, sparse.csr_array(entries, shape=(len(terms), len(genes)))


def find_term_groups(table: pd.DataFrame, terms: pd.Index) -> np.ndarray:
    """(terms,) index into `NAMESPACES`, from a table with the columns term and namespace."""
    namespaces = table.drop_duplicates("term").set_index("term")["namespace"]
    return np.asarray(pd.Index(NAMESPACES).get_indexer(pd.Index(namespaces[terms])))


def _read_labelled_genes(path: str | Path, genes: pd.Index) -> np.ndarray:
    """(namespaces, genes) bool."""
    table = read_result_table(path, {"gene": str, "namespace": str})
    return np.array([genes.isin(table["gene"][table["namespace"] == name]) for name in NAMESPACES])
