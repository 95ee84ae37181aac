"""The inputs and outputs of the splicing rules."""

from functools import cache
from typing import Any

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import is_url
from isowitness.plan import reference
from isowitness.plan.sources import get_config_file, require_file
from isowitness.settings import Settings
lazy from isowitness.splicing.exon_table import has_sequences, read_columns

_TABLES = ("metrics", "predictions", "cv_scores", "feature_sets", "margins", "kmers")
_FIGURES = ("models", "margins", "feature_sets", "kmers")
TABLE_PATHS = frozendict({name: layout.SPLICING_TABLE.format(table=name) for name in _TABLES})
FIGURE_PATHS = frozendict({name: layout.SPLICING_FIGURE.format(figure=name) for name in _FIGURES})

type Inputs = dict[str, str | list[str]]  # a file that is not needed is an empty list


def needs_genome(settings: Settings) -> bool:
    """A table with sequences must not start the download of a genome that `organism` names."""
    table = settings.splicing.exons
    if not table or not settings.reference.genome:
        return not table
    return is_url(table) or not _read_has_sequences(get_config_file(settings, "splicing.exons"))


@cache
def _read_has_sequences(path: str) -> bool:
    return has_sequences(read_columns(path))


def get_annotation_inputs(settings: Settings, wildcards: Any = None) -> Inputs:
    """The inputs from which every internal exon of the annotation is extracted."""
    return {
        "table": [],
        "annotation": reference.get_exons_path(settings),
        "genome": reference.get_genome_path(settings),
        "genome_index": reference.get_genome_index_path(settings),
    }


def get_exon_inputs(settings: Settings, wildcards: Any = None) -> Inputs:
    inputs = get_annotation_inputs(settings)
    if settings.splicing.exons:
        inputs |= {"table": get_config_file(settings, "splicing.exons"), "annotation": []}
    elif not (settings.reference.genome and settings.reference.annotation):
        raise InputError(
            "The splicing target needs a table in splicing.exons, or else reference.genome and "
            "reference.annotation with samples or a matrix. Set them in the config."
        )
    return inputs if needs_genome(settings) else inputs | {"genome": [], "genome_index": []}


def get_label_inputs(settings: Settings, wildcards: Any = None) -> Inputs:
    if settings.splicing.exons:
        return {"table": get_config_file(settings, "splicing.exons")}
    return {
        "table": [],
        "matrix": layout.MATRIX,
        "tissues": layout.TISSUES,
        "annotation": reference.get_exons_path(settings),
    }


def _index_alignments(settings: Settings) -> dict[str, str]:
    """The locations of splicing.maf by the wildcard `maf`: an index, which a rename keeps."""
    return {str(index): location for index, location in enumerate(settings.splicing.maf)}


def list_conservation_scans(settings: Settings) -> list[str]:
    return [layout.SPLICING_CONSERVATION.format(maf=key) for key in _index_alignments(settings)]


def get_alignment_file(settings: Settings, wildcards: Any) -> str:
    if len(settings.splicing.species) < 2:
        raise InputError(
            "splicing.maf needs splicing.species: the exons' assembly, then at least one to "
            "compare it with, such as [hg38, mm10, rn6, canFam3]."
        )
    return require_file(_index_alignments(settings)[wildcards.maf], "splicing.maf")


def list_training_sites(settings: Settings, wildcards: Any = None) -> list[str]:
    """The annotation's splice sites, where a model is trained for a table of coordinates."""
    splicing = settings.splicing
    trains_model = not (splicing.maxent_donor and splicing.maxent_acceptor)
    is_needed = trains_model and splicing.exons and settings.reference.annotation
    return [layout.SPLICING_SITES] if is_needed and needs_genome(settings) else []
