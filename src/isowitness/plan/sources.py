"""The user's input files, given as paths or URLs, as the local paths that rules read."""

import os
import re
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import Any

from isowitness import layout
from isowitness.common.compression import COMPRESSION_SUFFIXES
from isowitness.common.errors import InputError
from isowitness.common.files import digest_location, is_url
from isowitness.common.urls import redact_url
from isowitness.plan.rules import exit_on_input_error

MAX_DOWNLOAD_NAME_LENGTH = 100  # leaves room for suffixes within the usual limit of 255 bytes


def get_local_path(location: str) -> str:
    """Return the path of `location` on disk; for a URL, the path that it is downloaded to."""
    if not is_url(location):
        return str(Path(os.path.expanduser(location)))  # noqa: PTH111 (Path raises on ~nobody)
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", PurePosixPath(redact_url(location)).name)
    name = name[-MAX_DOWNLOAD_NAME_LENGTH:].lstrip(".") or "file"
    return layout.DOWNLOAD.format(digest=digest_location(location), name=name)


def require_path(location: str | None, key: str) -> str:
    """Return the local path of `location`, the value of config key `key`. It must exist."""
    if not location:
        raise InputError(f"{key} is not set, and this target needs it. Set it in the config.")
    path = get_local_path(location)
    if not is_url(location) and not Path(path).exists():
        remedy = (
            "Give a URL, or a path that is absolute or relative to the project directory, "
            f"{Path.cwd()}."
        )
        for suffix in COMPRESSION_SUFFIXES:
            if Path(path + suffix).exists():
                remedy = f"Did you mean {location}{suffix}?"
        raise InputError(f"{key}: there is no file {location}. {remedy}")
    if re.search(r"\{.*\}", path):
        raise InputError(
            f"{key}: Snakemake takes the braces in {location} for a wildcard. Link to the file by "
            "another name."
        )
    return path


def require_file(location: str | None, key: str) -> str:
    """Like `require_path`, and refuse a directory."""
    path = require_path(location, key)
    if Path(path).is_dir():
        raise InputError(f"{key}: {location} is a directory. Name the file in it.")
    return path


def get_config_file(settings: object, key: str) -> str:
    """Return the local path of the file at a dotted config key such as `go.ontology`."""
    return require_file(attrgetter(key)(settings), key)


def list_config_files(settings: object, key: str) -> list[str]:
    """Like `get_config_file`, for a key that may be unset or hold a list."""
    value = attrgetter(key)(settings) or ()
    return [require_file(item, key) for item in ([value] if isinstance(value, str) else value)]


def make_file_input(settings: object, key: str) -> Callable[[Any], str]:
    """Return an input function for `key`, so that only targets that read the file require it."""
    return lambda wildcards: exit_on_input_error(get_config_file)(settings, key)


def make_optional_input(settings: object, key: str) -> Callable[[Any], list[str]]:
    """Like `make_file_input`, for a key that may be unset or hold a list."""
    return lambda wildcards: exit_on_input_error(list_config_files)(settings, key)
