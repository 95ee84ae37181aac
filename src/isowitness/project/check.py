"""Find what would stop a run, in its config, input files and programs, without the network.

The checks call the jobs' own readers, so they find the same errors, and continue after each one.
"""

import logging

import pandas as pd

from isowitness.analyses.proteins import read_detected
from isowitness.evaluate.curated_matching import read_isoform_map
from isowitness.evaluate.curated_table import read_curated
from isowitness.evaluate.families import read_families
from isowitness.expression.abundances import Abundances
from isowitness.expression.genes import assign_genes, list_gene_symbols, read_isoform_genes
from isowitness.go.annotations import read_annotations
from isowitness.go.gold_standard import GoSources, check_sources
from isowitness.go.matching import read_id_map
from isowitness.go.ontology import Ontology
from isowitness.go.selection import TermFilter
from isowitness.plan.feature_checks import inspect_feature_inputs
from isowitness.plan.inspection import Inspection
from isowitness.plan.routes import select_routes, uses_sample_sheet
from isowitness.project.user_inputs import list_overwrite_problems
from isowitness.reads.sheet import Sample, inspect_sheet
from isowitness.reference.annotation import read_annotation, require_isoforms_in_genes
from isowitness.reference.genome import read_sequence_lengths
from isowitness.reference.match import select_exons_in_bounds
from isowitness.settings import Settings
from isowitness.settings.schema import list_files

log = logging.getLogger(__name__)


def inspect_project(settings: Settings, uses_conda: bool = False) -> Inspection:
    """Check the project in the working directory."""
    inspection = Inspection(settings, uses_conda, problems=list_overwrite_problems(settings))
    for key, location in list_files(settings):
        if key != "samples":
            inspection.locate_file(key, location)
    routes = select_routes(settings, _read_samples(inspection))
    needs_genome = _requires_translation(settings) or any(route.needs_genome for route in routes)
    exons = _check_reference(inspection, needs_genome)
    isoforms = _read_known_isoforms(inspection, exons)
    for route in routes:
        if abundances := route.validate(
            inspection, None if isoforms is None else isoforms["isoform"]
        ):
            isoforms = _assign_genes(inspection, abundances, isoforms)
    _check_go_files(inspection, None if isoforms is None else list_gene_symbols(isoforms))
    inspect_feature_inputs(inspection, isoforms, exons)
    _check_evaluation_tables(inspection, isoforms)
    return inspection


def _requires_translation(settings: Settings) -> bool:
    """Whether the user asked for features of the proteins that the genome encodes."""
    model, reference = settings.model, settings.reference
    is_translated = reference.genome and reference.annotation and not reference.proteins
    uses_proteins = model.sequence_features or model.domain_hmms or model.protein_model
    return bool(is_translated and uses_proteins)


def _read_samples(inspection: Inspection) -> list[Sample]:
    if not uses_sample_sheet(inspection.settings):
        return []
    if not (sheet := inspection.locate_required_file("samples")):
        return []
    samples, problems = inspect_sheet(sheet)
    inspection.problems += problems
    return samples


def _check_reference(inspection: Inspection, needs_genome: bool) -> pd.DataFrame | None:
    """Check the annotation against the genome, and return its exons if it is readable."""
    locate = inspection.locate_required_file if needs_genome else inspection.locate_optional_file
    annotation = locate("reference.annotation")
    exons = inspection.try_call(read_annotation, annotation) if annotation else None
    if needs_genome and (genome := inspection.locate_required_file("reference.genome")):
        log.info("Reading %s", genome)
        if (lengths := inspection.try_call(read_sequence_lengths, genome)) and exons is not None:
            inspection.try_call(select_exons_in_bounds, exons, lengths)
    has_gene_table = bool(inspection.settings.expression.isoform_genes)
    if needs_genome and not has_gene_table and annotation and exons is not None:
        inspection.try_call(require_isoforms_in_genes, exons, annotation)
    return exons


def _read_known_isoforms(inspection: Inspection, exons: pd.DataFrame | None) -> pd.DataFrame | None:
    """Return each isoform's gene and symbol, if a readable file gives them."""
    if inspection.settings.expression.isoform_genes:
        table = inspection.locate_required_file("expression.isoform_genes")
        return inspection.try_call(read_isoform_genes, table) if table else None
    return None if exons is None else exons.drop_duplicates("isoform")


def _assign_genes(
    inspection: Inspection, abundances: Abundances, known_isoforms: pd.DataFrame | None
) -> pd.DataFrame | None:
    """Return the genes of the measured isoforms, or `known_isoforms` if those do not match."""
    expression = inspection.settings.expression
    source = expression.isoform_genes or inspection.settings.reference.annotation
    if source and known_isoforms is None:  # the source is invalid, or not downloaded yet
        return None
    assigned = inspection.try_call(
        assign_genes, abundances, known_isoforms, source or "", expression.min_match_rate
    )
    return known_isoforms if assigned is None else assigned


def _check_go_files(inspection: Inspection, genes: pd.DataFrame | None) -> None:
    go = inspection.settings.go
    ontology = inspection.locate_required_file("go.ontology")
    annotations = inspection.locate_required_file("go.annotations")
    id_map = inspection.locate_optional_file("go.id_map")
    term_filter = TermFilter.from_settings(go)
    problem_count = len(inspection.problems)
    if genes is not None and ontology and annotations and (id_map or not go.id_map):
        log.info("Reading %s and %s", annotations, ontology)
        sources = GoSources.from_settings(go, ontology, annotations, id_map)
        inspection.try_call(check_sources, genes, sources, term_filter, go.min_match_rate)
        if len(inspection.problems) == problem_count:
            return
    # File by file, since the combined check stops at its first error.
    if annotations:
        inspection.try_call(
            read_annotations, annotations, go.taxon, go.exclude_evidence, go.exclude_relations
        )
    if id_map:
        inspection.try_call(read_id_map, id_map)
    if ontology and (terms := inspection.try_call(Ontology, ontology)):
        inspection.try_call(term_filter.resolve_terms, terms)


def _check_evaluation_tables(inspection: Inspection, isoforms: pd.DataFrame | None) -> None:
    if curated := inspection.locate_optional_file("evidence.curated_isoforms"):
        inspection.try_call(read_curated, curated)
    if isoform_map := inspection.locate_optional_file("evidence.isoform_map"):
        inspection.try_call(read_isoform_map, isoform_map)
    if isoforms is None:
        return
    for key in ("model.related_genes", "analyses.paralogs"):
        if pairs := inspection.locate_optional_file(key):
            inspection.try_call(read_families, pairs, list_gene_symbols(isoforms))
    if proteins := inspection.locate_optional_file("analyses.proteins"):
        inspection.try_call(read_detected, proteins, pd.Index(isoforms["isoform"]))
