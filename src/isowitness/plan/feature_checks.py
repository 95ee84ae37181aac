"""Find the errors in the feature, protein and domain inputs, with the jobs' own readers."""

import pandas as pd

from isowitness.expression.genes import list_gene_symbols
from isowitness.features.domain_hits import match_domains
from isowitness.features.domain_search import count_profiles
from isowitness.features.domain_tables import read_domain_table
from isowitness.features.isoform_proteins import build_isoform_proteins
from isowitness.features.keys import MatrixIdentifiers
from isowitness.features.protein_fasta import read_protein_fasta
from isowitness.features.tables import read_feature_table
from isowitness.plan.features import (
    get_model_directory,
    require_protein_source,
    requires_sequences,
)
from isowitness.plan.inspection import Inspection


def inspect_feature_inputs(
    inspection: Inspection, isoforms: pd.DataFrame | None, exons: pd.DataFrame | None
) -> None:
    """`isoforms` has isoform, gene and symbol, and `exons` is the table of `read_annotation`.

    Either is None if it is unknown. Files are then parsed, but their identifiers are not matched.
    """
    settings = inspection.settings
    if settings.model.protein_model:
        inspection.try_call(get_model_directory, settings)
    for key in ("model.sequence_features", "model.domain_hmms"):
        if settings.get_value(key):
            inspection.try_call(require_protein_source, settings, key)
    if hmms := inspection.locate_optional_file("model.domain_hmms"):
        inspection.try_call(count_profiles, hmms)
    proteins = _inspect_proteins(inspection, isoforms, exons)
    if path := inspection.locate_optional_file("model.domains"):
        domains = inspection.try_call(read_domain_table, path)
        if domains is not None and proteins is not None:
            inspection.try_call(match_domains, domains, proteins, path)
    if isoforms is not None:
        names = MatrixIdentifiers(pd.Index(isoforms["isoform"]), list_gene_symbols(isoforms))
        for location in settings.model.features:
            if table := inspection.locate_file("model.features", location):
                inspection.try_call(read_feature_table, table, names)


def _inspect_proteins(
    inspection: Inspection, isoforms: pd.DataFrame | None, exons: pd.DataFrame | None
) -> pd.DataFrame | None:
    """The table of `IsoformProteins`, if every file that it derives from is readable."""
    settings = inspection.settings
    fasta = inspection.locate_optional_file("reference.proteins")
    # Protein identifiers match through these two files, so without them a mismatch proves nothing.
    lacks_annotation = settings.reference.annotation and exons is None
    lacks_fasta = settings.reference.proteins and not fasta
    if isoforms is None or lacks_annotation or lacks_fasta:
        if fasta:
            inspection.try_call(read_protein_fasta, fasta)
        return None
    if not (fasta or settings.model.domains):
        return None
    require_match = requires_sequences(settings)
    proteins = inspection.try_call(
        build_isoform_proteins, isoforms, exons, fasta, require_fasta_match=require_match
    )
    return proteins.table if proteins else None
