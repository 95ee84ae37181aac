"""Paths of the prepared reference, named after the locations of the files that they derive from."""

from isowitness import layout
from isowitness.common.files import compute_digest, digest_location
from isowitness.settings import Settings


def get_exons_path(settings: Settings) -> str:
    """The table of `read_annotation`, as Parquet."""
    return layout.REFERENCE_EXONS.format(key=digest_location(settings.reference.annotation))


def get_genome_path(settings: Settings) -> str:
    return layout.GENOME.format(key=digest_location(settings.reference.genome))


def get_genome_index_path(settings: Settings) -> str:
    return f"{get_genome_path(settings)}.fai"


def get_transcriptome_path(settings: Settings) -> str:
    """The directory of `write_transcriptome`."""
    return layout.TRANSCRIPTOME.format(key=_digest_reference(settings))


def get_index_path(settings: Settings) -> str:
    """The directory of the quantifier's index."""
    return layout.INDEX.format(quantifier=settings.quantifier, key=_digest_reference(settings))


def _digest_reference(settings: Settings) -> str:
    reference = settings.reference
    return compute_digest(digest_location(reference.genome), digest_location(reference.annotation))
