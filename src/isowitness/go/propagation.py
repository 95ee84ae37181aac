"""Propagate each gene's annotations to every ancestor term, except the root terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.go.namespaces import ROOT_TERMS
from isowitness.go.ontology import Ontology


@dataclass(frozen=True)
class PropagatedAnnotations:
    terms: pd.Index  # sorted
    genes: pd.Index
    membership: sparse.csr_array  # (terms, genes) bool
    ancestors: dict[str, set[str]]
    namespaces: np.ndarray  # (terms,) of str

    def count_genes(self) -> pd.Series:
        return pd.Series(np.diff(self.membership.indptr).astype(int), self.terms)

    def find_annotated_genes(self, namespace: str) -> np.ndarray:
        """(genes,) bool: whether a gene has any term of `namespace`."""
        return np.asarray(self.membership[self.namespaces == namespace].sum(axis=0) > 0)

    def list_pairs(self, terms: pd.Index) -> pd.DataFrame:
        """One row for each gene of each of these terms."""
        rows, columns = self.membership[self.terms.get_indexer(terms)].sorted_indices().nonzero()
        return pd.DataFrame({"term": terms[rows], "gene": self.genes[columns]})


def propagate_annotations(
    genes: pd.Index,
    annotated: Sequence[Collection[str]],
    ontology: Ontology,
    namespaces: Collection[str],
) -> PropagatedAnnotations:
    """`annotated` holds each gene's terms, as written in the annotation file."""
    written_terms = sorted(set().union(*annotated))
    resolved = [
        [
            term
            for term in ontology.resolve_term(name)[1]
            if ontology.terms[term].namespace in namespaces
        ]
        for name in written_terms
    ]
    ancestors = ontology.find_ancestors(set().union(*resolved))
    roots = set(ROOT_TERMS.values())
    terms = sorted(ancestors.keys() - roots)
    reached = [
        set(direct).union(*(ancestors[term] for term in direct)) - roots for direct in resolved
    ]
    membership = (
        _build_incidence(annotated, written_terms) @ _build_incidence(reached, terms)
    ).T.tocsr()
    term_namespaces = np.array([ontology.terms[term].namespace for term in terms], str)
    return PropagatedAnnotations(
        pd.Index(terms, dtype=str), genes, membership, ancestors, term_namespaces
    )


def _build_incidence(sets: Sequence[Collection[str]], names: Sequence[str]) -> sparse.csr_array:
    column = {name: position for position, name in enumerate(names)}
    indices = np.array([column[name] for members in sets for name in members], np.int32)
    starts = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array((np.ones(len(indices), bool), indices, starts), (len(sets), len(names)))
