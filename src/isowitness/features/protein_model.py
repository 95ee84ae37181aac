"""The files of a protein language model: which are needed, their download and their digest."""

import hashlib
import json
import logging
import shutil
from contextlib import suppress
from pathlib import Path

lazy import huggingface_hub

from isowitness.common.errors import InputError

log = logging.getLogger(__name__)

CONFIG_FILES = ("config.json", "vocab.txt", "tokenizer_config.json", "special_tokens_map.json")
REQUIRED_FILES = CONFIG_FILES[:2]
# In order of preference. The largest ESM-2 models are published only in PyTorch's own format.
WEIGHT_PATTERNS = ("model*.safetensors*", "pytorch_model*.bin*")
_REMEDY = (
    "Set model.protein_model to an ESM-2 model's Hugging Face name, such as "
    "facebook/esm2_t6_8M_UR50D, or to a directory with its config.json, vocab.txt and "
    "model.safetensors."
)


def list_model_files(directory: str | Path) -> list[Path]:
    """The files that decide the embeddings. Raises `InputError` unless they are an ESM model's."""
    directory = Path(directory)
    _validate_config(directory, str(directory))
    if not (weights := _list_weight_files(directory)):
        raise InputError(f"{directory} has no model.safetensors. {_REMEDY}")
    return [*(directory / name for name in REQUIRED_FILES), *weights]


def digest_model(directory: str | Path) -> str:
    """A checksum of the model's content, which is the same for every copy of it."""
    digest = hashlib.sha256()
    for path in list_model_files(directory):
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def download_model(name: str, output_directory: str | Path) -> None:
    """Download the configuration and one format of weights. An interrupted download resumes."""
    output_directory = Path(output_directory)
    staging_directory = output_directory.with_name(f".partial-{output_directory.name}")
    log.info(f"Downloading {name}")
    _download_files(name, list(CONFIG_FILES), staging_directory)
    _validate_config(staging_directory, name)  # before gigabytes of weights
    for pattern in WEIGHT_PATTERNS:
        _download_files(name, [pattern], staging_directory)
        if _list_weight_files(staging_directory):
            break
    list_model_files(staging_directory)
    # The client's own records hold timestamps, so they would change the directory's checksum.
    shutil.rmtree(staging_directory / ".cache")
    staging_directory.replace(output_directory)


def _download_files(name: str, patterns: list[str], directory: Path) -> None:
    try:
        huggingface_hub.snapshot_download(name, allow_patterns=patterns, local_dir=directory)
    except Exception as error:  # its errors and those of its HTTP client share no other base class
        raise InputError(
            f"model.protein_model: {name} is not a directory, and its download from Hugging Face "
            f"failed ({type(error).__name__}). Check the name and the connection. On a cluster "
            "with offline nodes, set archive.on_login_node."
        ) from error


def _list_weight_files(directory: Path) -> list[Path]:
    matches = (sorted(directory.glob(pattern)) for pattern in WEIGHT_PATTERNS)
    return next(filter(None, matches), [])


def _validate_config(directory: Path, source: str) -> None:
    if missing := [name for name in REQUIRED_FILES if not (directory / name).is_file()]:
        raise InputError(f"{source} has no {missing[0]}. {_REMEDY}")
    model_type = None
    with suppress(ValueError, AttributeError):
        model_type = json.loads((directory / "config.json").read_bytes()).get("model_type")
    if model_type != "esm":
        raise InputError(
            f"{source}: config.json has model_type {model_type!r}, where 'esm' is expected. "
            + _REMEDY
        )
