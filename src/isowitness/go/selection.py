"""Which terms are learnt, and which genes are their negatives."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.go.namespaces import ROOT_TERMS
from isowitness.go.ontology import Ontology
from isowitness.go.propagation import PropagatedAnnotations
from isowitness.settings import GoSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TermFilter:
    """The fields are the `go` settings of the same names."""

    namespaces: Sequence[str]
    min_genes: int
    max_genes: int | None
    terms: Sequence[str] = ()
    negatives: Literal["annotated", "all"] = "annotated"

    @classmethod
    def from_settings(cls, go: GoSettings) -> Self:
        return cls(go.namespaces, go.min_genes, go.max_genes, go.terms, go.negatives)

    def resolve_terms(self, ontology: Ontology) -> list[str]:
        """The non-obsolete terms that `terms` maps to."""
        resolved_terms = set()
        for name in self.terms:
            status, resolved = ontology.resolve_term(name.strip().upper())
            if not resolved:
                raise InputError(
                    f"go.terms: {name} is {status} in {ontology.path}. Correct or remove it."
                )
            for term in resolved:
                if term in ROOT_TERMS.values():
                    raise InputError(
                        f"go.terms: {name} is a root term, which every gene has. Remove it; "
                        "go.namespaces selects all terms below a root."
                    )
                if (namespace := ontology.terms[term].namespace) not in self.namespaces:
                    raise InputError(
                        f"go.terms: {name} is a {namespace}. Add that to go.namespaces."
                    )
            resolved_terms.update(resolved)
        return sorted(resolved_terms)

    def find_labelled_genes(self, propagated: PropagatedAnnotations) -> dict[str, np.ndarray]:
        """By namespace, (genes,) bool: whether a gene is a positive or a negative of its terms."""
        return {
            namespace: propagated.find_annotated_genes(namespace) | (self.negatives == "all")
            for namespace in sorted(self.namespaces)
        }

    def select_terms(self, propagated: PropagatedAnnotations, ontology: Ontology) -> pd.DataFrame:
        """Term, name, namespace, positives and ancestors of the terms to learn, sorted by term."""
        sizes = propagated.count_genes()
        if self.terms:
            sizes = sizes.reindex(self.resolve_terms(ontology), fill_value=0)
        in_range = sizes.between(self.min_genes, self.max_genes or np.inf)
        if not in_range.any():
            raise InputError(
                f"No GO term has {self._describe_range()} of the matrix's "
                f"{len(propagated.genes):,} genes. {self._describe_sizes(sizes)} "
                "Change go.min_genes or go.max_genes."
            )
        labelled = self.find_labelled_genes(propagated)
        labelled_counts = {namespace: mask.sum() for namespace, mask in labelled.items()}
        limits = [labelled_counts[ontology.terms[term].namespace] for term in sizes.index]
        is_selected = in_range & (sizes < limits)
        if not is_selected.any():
            remedy = ", or set go.negatives to all" * (self.negatives == "annotated")
            raise InputError(
                f"No GO term with {self._describe_range()} genes has a negative gene under "
                f"go.negatives: {self.negatives}. Give annotations of other terms too{remedy}."
            )
        if self.terms and not is_selected.all():
            log.warning(
                "Warning: left out, as not between go.min_genes and go.max_genes, or without a "
                "negative gene: %s",
                _format_sizes(sizes[~is_selected]),
            )
        terms = sizes.index[is_selected].tolist()
        term_set = set(terms)
        return pd.DataFrame(
            {
                "term": terms,
                "name": [ontology.terms[term].name for term in terms],
                "namespace": [ontology.terms[term].namespace for term in terms],
                "positives": sizes[is_selected].to_numpy(),
                "ancestors": [sorted(propagated.ancestors[term] & term_set) for term in terms],
            }
        )

    def _describe_range(self) -> str:
        if self.max_genes is None:
            return f"at least {self.min_genes}"
        return f"{self.min_genes} to {self.max_genes}"

    def _describe_sizes(self, sizes: pd.Series) -> str:
        if self.terms:
            return f"Of go.terms, {_format_sizes(sizes)}."
        if sizes.empty:
            return (
                f"They have no annotation in {', '.join(self.namespaces)}: see go.namespaces, "
                "go.exclude_evidence and go.exclude_relations."
            )
        return f"The {len(sizes):,} terms have {sizes.min()} to {sizes.max()}."


def _format_sizes(sizes: pd.Series) -> str:
    return ", ".join(f"{term} has {size} genes" for term, size in sizes.items())
