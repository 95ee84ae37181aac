"""Refuse to start where the workflow would delete or overwrite a file of the user's.

Snakemake deletes the outputs of a job before it runs, without comparing them with any input.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import is_url
from isowitness.manifest.checksums import list_directory_files
from isowitness.manifest.store import Manifest, ManifestStore
from isowitness.plan.sources import get_local_path

# ruff: noqa: PTH100, PTH112, PTH114, PTH115, PTH118, PTH120 (pathlib doubles the cost, for thousands of calls)

# Snakemake writes it into every finished directory output.
SNAKEMAKE_TIMESTAMP = ".snakemake_timestamp"
MAX_LINK_COUNT = 40  # the limit of Linux on a chain of symbolic links
MAX_LISTED_COUNT = 5  # file names in one message


class InputGuard:
    """Works in the current directory, which is the project directory."""

    def find_conflict(self, label: str, location: str) -> str | None:
        """Return an error message if the workflow writes `location` or a directory above it."""
        if is_url(location):
            return None
        for path in _follow_links(get_local_path(location)):
            while path not in self._written_paths and path != os.path.dirname(path):
                path = os.path.dirname(path)
            if output := self._written_paths.get(path):
                return (
                    f"{label}: {location} would be deleted or overwritten, because the workflow "
                    f"writes {output}{_describe_link(output)}. Move the input to a directory that "
                    "the workflow does not write, such as data/, and give its new path."
                )
        return None

    def list_conflicts(self, inputs: Iterable[tuple[str, str]]) -> list[str]:
        """`inputs` holds a (label for the message, path or URL) for each input."""
        return [conflict for pair in inputs if (conflict := self.find_conflict(*pair))]

    @cached_property
    def _written_paths(self) -> dict[str, str]:
        """Each existing path that the workflow writes, by its resolved path."""
        paths = (str(path) for pattern in list_written_patterns() for path in Path().glob(pattern))
        return {resolved: path for path in paths for resolved in _follow_links(path)}


def list_written_patterns() -> list[str]:
    """Glob patterns of the paths in `layout`. Other files in results/ and resources/ are safe."""
    containers = (layout.RESULTS, layout.RESOURCES, layout.METHOD_DIRECTORY)
    return [
        ".snakemake",
        *(
            _convert_to_glob(value) + (".*" if name.endswith("_STEM") else "")
            for name, value in vars(layout).items()
            if name.isupper() and isinstance(value, str) and value not in containers
        ),
    ]


def find_foreign_directory(directory: str, manifest: Manifest | None) -> str | None:
    """Return an error message if a directory output holds files that the workflow did not write."""
    if not os.path.isdir(directory) or (manifest and manifest.status == "started"):
        return None
    if manifest and "files" in manifest.outputs.get(directory, {}):
        foreign = sorted(
            {*list_directory_files(directory)} - {*manifest.outputs[directory]["files"]}
        )
    elif Path(directory, SNAKEMAKE_TIMESTAMP).exists():
        return None
    else:
        foreign = sorted(path.name for path in Path(directory).iterdir())
    if not foreign:
        return None
    return (
        f"{directory}{_describe_link(directory)} holds files that isowitness did not record as its "
        f"own: {_format_names(foreign)}. The workflow deletes this directory when it writes it. "
        "Move them to a directory that the workflow does not write, such as data/, or delete them."
    )


def list_foreign_directories(sample_keys: Iterable[str]) -> list[str]:
    """Apply `find_foreign_directory` without a DAG. `sample_keys` are those to be quantified."""
    keys = list(sample_keys)
    directories = [
        directory
        for pattern in layout.DIRECTORY_OUTPUTS
        for directory in (
            [pattern.format(sample=key) for key in keys]
            if "{sample}" in pattern
            else sorted(map(str, Path().glob(_convert_to_glob(pattern))))
        )
        if not Path(directory).name.startswith(".")
    ]
    store = ManifestStore()
    messages = (find_foreign_directory(path, store.read_manifest(path)) for path in directories)
    return [message for message in messages if message]


def require_unused_directory(project_directory: Path) -> None:
    """For a new project: refuse a directory that has files where the workflow will write."""
    patterns = [pattern for pattern in list_written_patterns() if pattern != ".snakemake"]
    results = project_directory / layout.RESULTS
    if layout.resolve_path(f"{layout.RUN_RECORD}/outputs.tsv", results).exists():
        return  # the results are those of an isowitness project
    occupied = sorted(
        str(path.relative_to(project_directory))
        for pattern in [f"{layout.RESULTS}/*", *patterns]
        for path in project_directory.glob(pattern)
        if not (path.is_dir() and not any(path.iterdir())) and not path.name.startswith(".")
    )
    if occupied:
        raise InputError(
            f"{project_directory} already has {_format_names(list(dict.fromkeys(occupied)))}, "
            "which isowitness did not write and could overwrite. Move them, or choose another "
            "directory."
        )


def _follow_links(path: str) -> Iterator[str]:
    """Yield the resolved path of the file, and of each link in the chain that leads to it."""
    for _ in range(MAX_LINK_COUNT):
        directory, name = os.path.split(path)
        path = os.path.normpath(f"{os.path.realpath(directory).rstrip('/')}/{name}")
        yield path
        if not os.path.islink(path):
            return
        path = os.path.join(os.path.dirname(path), os.readlink(path))


def _convert_to_glob(pattern: str) -> str:
    return re.sub(r"\{\w+\}", "*", pattern)


def _describe_link(path: str) -> str:
    resolved = os.path.realpath(path)
    return "" if resolved == os.path.abspath(path) else f" (through a link, {resolved})"


def _format_names(names: list[str]) -> str:
    other_count = len(names) - MAX_LISTED_COUNT
    return ", ".join(names[:MAX_LISTED_COUNT]) + (f" and {other_count} more" * (other_count > 0))
