"""Which feature and protein files the settings call for, and what each is built from."""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import compute_digest
from isowitness.features.protein_model import list_model_files
from isowitness.plan.reference import get_exons_path, get_genome_index_path, get_genome_path
from isowitness.plan.sources import get_config_file, get_local_path
from isowitness.settings import Settings
from isowitness.settings.presets import PRESETS

PROTEIN_EXTRA_MODULES = ("torch", "transformers", "huggingface_hub")
_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"  # owner/model


def get_feature_inputs(settings: Settings) -> dict[str, str]:
    """`features`, the file for `load_features`, if `model.features` names a table."""
    return {"features": layout.FEATURES} if settings.model.features else {}


def get_protein_table_inputs(settings: Settings) -> dict[str, str]:
    """`isoform_proteins`, the table of one row per isoform, if any input describes proteins."""
    if settings.reference.annotation or _has_domains(settings) or requires_sequences(settings):
        return {"isoform_proteins": layout.ISOFORM_PROTEINS}
    return {}


def get_protein_inputs(settings: Settings) -> dict[str, str]:
    """The keyword arguments of `load_protein_evidence`; empty if no input describes proteins."""
    inputs = get_protein_table_inputs(settings)
    if inputs:
        inputs["isoform_sequences"] = layout.ISOFORM_SEQUENCES
    if _has_domains(settings):
        inputs["isoform_domains"] = layout.ISOFORM_DOMAINS
    if settings.model.protein_model:
        inputs["isoform_embeddings"] = layout.EMBEDDINGS
    return inputs


def get_describe_inputs(settings: Settings, wildcards: Any = None) -> dict[str, str]:
    """`reference.proteins` takes precedence over translation, so the genome is then not read."""
    if settings.model.sequence_features:
        require_protein_source(settings, "model.sequence_features")
    reference = settings.reference
    inputs = {"exons": get_exons_path(settings)} if reference.annotation else {}
    if reference.proteins:
        inputs["fasta"] = get_config_file(settings, "reference.proteins")
    elif reference.annotation and reference.genome:
        inputs |= {"genome": get_genome_path(settings), "index": get_genome_index_path(settings)}
    return inputs


def requires_sequences(settings: Settings) -> bool:
    """Whether the user asked for sequences. Those that a default supplies may fail to match."""
    preset_locations = {preset.proteins for preset in PRESETS.values()}
    has_own_fasta = settings.reference.proteins not in {None, *preset_locations}
    return has_own_fasta or settings.model.sequence_features or bool(settings.model.protein_model)


def get_search_inputs(settings: Settings, wildcards: Any = None) -> dict[str, str]:
    """The search reads all proteins, not the matrix's, so a new matrix does not repeat it."""
    inputs = {"hmms": get_config_file(settings, "model.domain_hmms")}
    require_protein_source(settings, "model.domain_hmms")
    if settings.reference.proteins:
        return inputs | {"proteins": get_config_file(settings, "reference.proteins")}
    return inputs | {"proteins": layout.PROTEINS}


def get_domain_inputs(settings: Settings, wildcards: Any = None) -> dict[str, str]:
    inputs = {"searched_domains": layout.DOMAINS} if settings.model.domain_hmms else {}
    if settings.model.domains or not inputs:
        inputs["domains"] = get_config_file(settings, "model.domains")
    return inputs


def is_model_directory(protein_model: str) -> bool:
    """Whether a value of `model.protein_model` is a local path, and not a Hugging Face name."""
    return not re.fullmatch(_HUB_NAME, protein_model) or os.path.lexists(protein_model)


def get_model_download_path(settings: Settings) -> str:
    return layout.PROTEIN_MODEL.format(key=compute_digest(settings.model.protein_model))


def get_model_directory(settings: Settings, wildcards: Any = None) -> str:
    """The model's directory. Raises `InputError` if the embedding jobs could not run."""
    if not (protein_model := settings.model.protein_model):
        raise InputError("model.protein_model is not set, and this target needs it.")
    require_protein_extra()
    require_protein_source(settings, "model.protein_model")
    if not is_model_directory(protein_model):
        return get_model_download_path(settings)
    directory = get_local_path(protein_model)
    if not Path(directory).is_dir():
        raise InputError(
            "model.protein_model is neither a directory nor a Hugging Face name. Give a directory, "
            "or a name of the form owner/model, such as facebook/esm2_t6_8M_UR50D."
        )
    list_model_files(directory)
    return directory


def list_embedding_shards(settings: Settings) -> list[str]:
    shard_count = settings.model.embedding_shards
    return [
        layout.EMBEDDING_SHARD.format(shard=index, shards=shard_count)
        for index in range(shard_count)
    ]


def require_protein_extra() -> None:
    if missing := [name for name in PROTEIN_EXTRA_MODULES if not find_spec(name)]:
        raise InputError(
            f"model.protein_model needs {', '.join(missing)}. Install the extra "
            "isowitness[protein] (in a clone: pip install '.[protein]'), or unset the key."
        )


def require_protein_source(settings: Settings, key: str) -> None:
    reference = settings.reference
    if not (reference.proteins or (reference.genome and reference.annotation)):
        raise InputError(
            f"{key} needs protein sequences. Set reference.proteins, or both reference.genome and "
            "reference.annotation."
        )


def _has_domains(settings: Settings) -> bool:
    return bool(settings.model.domains or settings.model.domain_hmms)
