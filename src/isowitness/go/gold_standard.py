"""The positives and negatives of every GO term among the matrix's genes, with a summary."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.files import write_json
from isowitness.common.table_schema import read_result_table
from isowitness.common.tables import write_parquet, write_tsv
from isowitness.go.annotations import Annotations, read_annotations
from isowitness.go.matching import (
    ROUTES,
    Match,
    build_match_table,
    check_match_rate,
    match_genes,
    read_id_map,
)
from isowitness.go.ontology import Ontology
from isowitness.go.propagation import PropagatedAnnotations, propagate_annotations
from isowitness.go.selection import TermFilter
from isowitness.settings import GoSettings

log = logging.getLogger(__name__)

# Releases some years apart lose a few percent. Far more means a slim or another ontology.
MAX_UNKNOWN_FRACTION = 0.25
ISOFORM_ANNOTATION_SCHEMA = frozendict(line=int, identifier=str, term=str, is_not=bool)


@dataclass(frozen=True)
class GoSources:
    """The local GO files, and the `go` settings that filter their rows."""

    ontology: str | Path
    annotations: str | Path
    id_map: str | Path | None = None
    taxon: int | None = None
    exclude_evidence: Collection[str] = ()
    exclude_relations: Collection[str] = ()

    @classmethod
    def from_settings(
        cls, go: GoSettings, ontology: str, annotations: str, id_map: str | None = None
    ) -> Self:
        return cls(
            ontology, annotations, id_map, go.taxon, go.exclude_evidence, go.exclude_relations
        )


@dataclass(frozen=True)
class GoldStandardOutputs:
    gold_standard: str | Path
    terms: str | Path
    all_annotations: str | Path
    labelled_genes: str | Path
    isoform_annotations: str | Path
    gene_matches: str | Path
    summary: str | Path


def build_gold_standard(
    genes_path: str | Path,
    sources: GoSources,
    term_filter: TermFilter,
    min_match_rate: float,
    outputs: GoldStandardOutputs,
) -> None:
    genes = read_result_table(genes_path, {"gene": str, "symbol": str})
    genes = genes.sort_values("gene", ignore_index=True)
    annotations, matches, rates = _match_annotations(genes, sources, min_match_rate)
    routes = Counter(match.route for match in matches)
    route_counts = {route: routes[route] for route in ROUTES}
    log.info(
        f"Matched {rates['match_rate']:.1%} of {len(genes):,} genes: "
        + ", ".join(f"{route} {count:,}" for route, count in route_counts.items())
    )

    ontology = Ontology(sources.ontology)
    status_counts = _count_term_statuses(annotations, ontology, sources)
    propagated = _propagate_matches(genes, annotations, matches, ontology, term_filter)
    terms = term_filter.select_terms(propagated, ontology)
    labelled = term_filter.find_labelled_genes(propagated)

    write_parquet(propagated.list_pairs(pd.Index(terms["term"])), outputs.gold_standard)
    namespaces = pd.Categorical(propagated.namespaces).repeat(propagated.count_genes().to_numpy())
    all_pairs = propagated.list_pairs(propagated.terms).assign(namespace=namespaces)
    write_parquet(all_pairs, outputs.all_annotations)
    write_parquet(terms, outputs.terms)
    labelled_tables = [
        genes.loc[mask, ["gene"]].assign(namespace=namespace)
        for namespace, mask in labelled.items()
    ]
    write_parquet(pd.concat(labelled_tables), outputs.labelled_genes)
    isoform_rows = pd.DataFrame(annotations.isoform_rows, columns=list(ISOFORM_ANNOTATION_SCHEMA))
    write_parquet(isoform_rows.astype(dict(ISOFORM_ANNOTATION_SCHEMA)), outputs.isoform_annotations)
    write_tsv(build_match_table(genes, matches), outputs.gene_matches)
    summary: dict[str, Any] = {
        "release": ontology.release,
        "genes": len(genes),
        **rates,
        "matched_by": route_counts,
        "annotation_rows": annotations.counts,
        "annotation_rows_by_relation": annotations.relation_counts,
        "excluded_relations": sorted(sources.exclude_relations),
        "annotations_by_term_status": status_counts,
        "negatives": term_filter.negatives,
        "labelled_genes": {namespace: int(mask.sum()) for namespace, mask in labelled.items()},
        "terms": {"annotated": len(propagated.terms), "selected": len(terms)},
    }
    write_json(summary, outputs.summary)
    log.info(f"Selected {len(terms):,} of {len(propagated.terms):,} terms")


def check_sources(
    genes: pd.DataFrame, sources: GoSources, term_filter: TermFilter, min_match_rate: float
) -> None:
    """Validate the GO files and settings on all genes (gene, symbol), before any is quantified."""
    # Half the rate, since many of these genes will not be detected, and those match least.
    annotations, matches, _ = _match_annotations(genes, sources, min_match_rate / 2)
    ontology = Ontology(sources.ontology)
    _count_term_statuses(annotations, ontology, sources)
    propagated = _propagate_matches(genes, annotations, matches, ontology, term_filter)
    # The matrix will have fewer genes, which can bring a term below go.max_genes only.
    has_large_term = (propagated.count_genes() >= term_filter.min_genes).any()
    upper_limit = None if has_large_term else term_filter.max_genes
    replace(term_filter, max_genes=upper_limit).select_terms(propagated, ontology)


def _propagate_matches(
    genes: pd.DataFrame,
    annotations: Annotations,
    matches: list[Match],
    ontology: Ontology,
    term_filter: TermFilter,
) -> PropagatedAnnotations:
    annotated = [set().union(*(annotations.terms[p] for p in match.products)) for match in matches]
    gene_index = pd.Index(genes["gene"])
    return propagate_annotations(gene_index, annotated, ontology, term_filter.namespaces)


def _match_annotations(
    genes: pd.DataFrame, sources: GoSources, min_rate: float
) -> tuple[Annotations, list[Match], dict[str, float]]:
    annotations = read_annotations(
        sources.annotations, sources.taxon, sources.exclude_evidence, sources.exclude_relations
    )
    matches = match_genes(genes, annotations, read_id_map(sources.id_map) if sources.id_map else {})
    rates = check_match_rate(genes, matches, annotations, sources.annotations, min_rate)
    return annotations, matches, rates


def _count_term_statuses(
    annotations: Annotations, ontology: Ontology, sources: GoSources
) -> dict[str, int]:
    """The number of distinct annotations for each status that `Ontology.resolve` returns."""
    counts = dict.fromkeys(("current", "alt_id", "replaced", "obsolete", "unknown"), 0)
    for name, count in Counter(t for terms in annotations.terms.values() for t in terms).items():
        counts[ontology.resolve_term(name)[0]] += count
    total = sum(counts.values())
    if counts["unknown"] > MAX_UNKNOWN_FRACTION * total:
        raise InputError(
            f"{counts['unknown']:,} of the {total:,} annotations in {sources.annotations} name "
            f"terms that {sources.ontology} lacks. Set go.ontology to the whole ontology, not a "
            "slim, in a release as new as the annotations."
        )
    if dropped := counts["obsolete"] + counts["unknown"]:
        log.warning(f"Left out {dropped:,} of {total:,} annotations, to obsolete or unknown terms")
    return counts
