"""Pinned references for the organisms that `organism` can name."""

from dataclasses import dataclass

from isowitness.common.files import is_url
from isowitness.settings.sections import Settings

ENSEMBL_RELEASE = 113
ENSEMBL_URL = f"https://ftp.ensembl.org/pub/release-{ENSEMBL_RELEASE}"
GO_RELEASE_URL = "https://release.geneontology.org/2025-06-01"
CURRENT_ONTOLOGY = "https://purl.obolibrary.org/obo/go/go-basic.obo"


@dataclass(frozen=True)
class Preset:
    taxon: int
    species: str
    genome: str
    annotation: str
    proteins: str
    go_annotations: str
    go_ontology: str = f"{GO_RELEASE_URL}/ontology/go-basic.obo"


def _build_ensembl_preset(taxon: int, species: str, assembly: str, gaf: str) -> Preset:
    name = species.replace(" ", "_")
    stem = f"{name}.{assembly}"
    return Preset(
        taxon=taxon,
        species=species,
        genome=f"{ENSEMBL_URL}/fasta/{name.lower()}/dna/{stem}.dna.primary_assembly.fa.gz",
        annotation=f"{ENSEMBL_URL}/gtf/{name.lower()}/{stem}.{ENSEMBL_RELEASE}.gtf.gz",
        proteins=f"{ENSEMBL_URL}/fasta/{name.lower()}/pep/{stem}.pep.all.fa.gz",
        go_annotations=f"{GO_RELEASE_URL}/annotations/{gaf}.gaf.gz",
    )


PRESETS: dict[str, Preset] = {
    "mouse": _build_ensembl_preset(10090, "Mus musculus", "GRCm39", "mgi"),
    "human": _build_ensembl_preset(9606, "Homo sapiens", "GRCh38", "goa_human"),
}


def apply_preset(settings: Settings) -> Settings:
    """A copy of `settings` in which `organism` supplies the files that are unset."""
    reference, expression, go = settings.reference, settings.expression, settings.go
    # The user's own annotations may use terms that are newer than the pinned release.
    values: dict[str, str | int] = {"go.ontology": go.ontology or CURRENT_ONTOLOGY}
    if settings.organism:
        preset = PRESETS[settings.organism]
        # Only as a pair: two assemblies can share chromosome names and differ in coordinates.
        has_reference = reference.genome or reference.annotation
        if not has_reference and not _has_only_local_inputs(settings):
            values["reference.genome"] = preset.genome
            values["reference.annotation"] = preset.annotation
            if expression.matrix:  # 15 MB, where translation would download the whole genome
                values["reference.proteins"] = reference.proteins or preset.proteins
        values["go.taxon"] = go.taxon or preset.taxon
        if not go.annotations:
            values["go.annotations"] = preset.go_annotations
            values["go.ontology"] = go.ontology or preset.go_ontology
    return settings.replace_values(values)


def _has_only_local_inputs(settings: Settings) -> bool:
    """Whether this is a matrix project that runs offline, which a preset must not change."""
    expression, go = settings.expression, settings.go
    locations = (expression.matrix, expression.isoform_genes, go.annotations, go.ontology)
    return all(location and not is_url(location) for location in locations)
