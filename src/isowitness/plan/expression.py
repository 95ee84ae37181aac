"""The inputs and params of the rules that check samples and build the matrix."""

from typing import Any

from isowitness.plan.reads import get_samples
from isowitness.plan.reference import get_exons_path
from isowitness.plan.routes import list_matrix_inputs, uses_sample_sheet
from isowitness.plan.sources import get_config_file
from isowitness.settings import Settings

# Memory per GB of input: text is parsed whole, while the samples' Parquet files are read in turn.
TEXT_MATRIX_MB_PER_GB = 12_000
SAMPLE_TABLES_MB_PER_GB = 1000


def get_gene_inputs(settings: Settings, wildcards: Any = None) -> dict[str, str]:
    """Return `isoform_genes` or `exons`, whichever assigns isoforms to genes; or neither."""
    if settings.expression.isoform_genes:
        return {"isoform_genes": get_config_file(settings, "expression.isoform_genes")}
    return {"exons": get_exons_path(settings)} if settings.reference.annotation else {}


def get_matrix_inputs(settings: Settings, wildcards: Any = None) -> dict[str, Any]:
    return list_matrix_inputs(settings, get_samples(settings).values()) | get_gene_inputs(settings)


def get_assessment_inputs(settings: Settings, wildcards: Any = None) -> dict[str, Any]:
    """Only a user's matrix needs the genes, by which a transposed table is recognised."""
    if uses_sample_sheet(settings):
        return list_matrix_inputs(settings, get_samples(settings).values())
    return get_matrix_inputs(settings)


def list_sample_names(settings: Settings, wildcards: Any = None) -> list[str]:
    return [sample.name for sample in get_samples(settings).values()]


def get_sheet_tissues(settings: Settings, wildcards: Any = None) -> dict[str, str]:
    return {sample.name: sample.tissue for sample in get_samples(settings).values()}


def get_read_thresholds(settings: Settings) -> dict[str, Any]:
    """A user's matrix has no read counts, so their thresholds must not rerun it."""
    thresholds = settings.qc.to_params("min_reads", "min_mapped_fraction")
    return thresholds if uses_sample_sheet(settings) else dict.fromkeys(thresholds, 0)


def get_matrix_scale(settings: Settings) -> str | None:
    return None if uses_sample_sheet(settings) else settings.expression.scale


def get_memory_per_input_gb(settings: Settings) -> int:
    return SAMPLE_TABLES_MB_PER_GB if uses_sample_sheet(settings) else TEXT_MATRIX_MB_PER_GB
