"""Whether files under results/ belong together, since a rerun replaces them one at a time.

The evidence is in the results directory itself, so it holds in a copy: the manifests, and for
format 1, which has none, the record of the latest run.
"""

import csv
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from isowitness import layout
from isowitness.manifest.checksums import list_directory_files
from isowitness.manifest.store import Manifest, ManifestStore

# The many samples act only through the matrix, and resources do not travel with results/.
_IGNORED_INPUT_PREFIX = layout.ABUNDANCE.partition("{")[0]


class Freshness:
    """Files are named by their path under results/. One without any record counts as current."""

    def __init__(self, results_directory: Path) -> None:
        self._directory = results_directory
        self._run_directory = layout.resolve_path(layout.RUN_RECORD, results_directory)
        self._store = ManifestStore(results_directory)
        self._manifests: dict[str, Manifest | None] = {}
        self._is_current: dict[str, bool] = {}

    def list_methods(self) -> list[str] | None:
        """Return `model.methods` of the latest run, in order; None if no run is recorded."""
        with suppress(OSError, yaml.YAMLError, KeyError, TypeError):
            config = yaml.safe_load((self._run_directory / "config.yaml").read_bytes())
            return list(config["model"]["methods"])
        return None

    def compute_stamp(self, names: Iterable[str]) -> list[object]:
        """Return a value that changes with any of the files, their manifests or the run record."""
        paths = [self._run_directory / "config.yaml", self._run_directory / "outputs.tsv"]
        for name in names:
            paths += [self._directory / name, *map(Path, self._store.list_paths(_get_output(name)))]
            with suppress(OSError):
                paths += sorted((self._directory / name).iterdir())
        stamp: list[object] = []
        for path in paths:
            with suppress(OSError):
                status = path.stat()
                stamp.append((path, status.st_ino, status.st_size, status.st_mtime_ns))
        return stamp

    def is_current(self, name: str) -> bool:
        """Whether the file is finished, and made from the other results as they are now."""
        return self._is_output_current(_get_output(name))

    def is_superseded(self, name: str, other_names: Iterable[str]) -> bool:
        """Whether another output of the same method was learned later, with other settings."""
        if not (manifest := self._read_manifest(_get_output(name))):
            return False
        settings = self._collect_settings(manifest)
        others = filter(None, (self._read_manifest(_get_output(other)) for other in other_names))
        return any(
            settings.get(key, value) != value
            for other in others
            if other.time > manifest.time
            for key, value in self._collect_settings(other).items()
        )

    def _is_output_current(self, output: str) -> bool:
        if output not in self._is_current:
            self._is_current[output] = self._check_output(output)
        return self._is_current[output]

    def _check_output(self, output: str) -> bool:
        if not (manifest := self._read_manifest(output)):
            return output not in self._pending_outputs
        if manifest.status != "finished" or not self._has_recorded_size(output, manifest):
            return False
        for path, checksum in (file for files in manifest.recipe.inputs.values() for file in files):
            if not path.startswith(f"{layout.RESULTS}/") or path.startswith(_IGNORED_INPUT_PREFIX):
                continue
            if not self._is_output_current(path):
                return False
            if (producer := self._read_manifest(path)) and checksum not in (
                producer.outputs.get(path, {}).get("sha256"),
                producer.recipe.compute_fingerprint(),
            ):
                return False
        return True

    def _has_recorded_size(self, output: str, manifest: Manifest) -> bool:
        """Hashing would take seconds. A deleted file contradicts no result made from it."""
        path = self._directory / Path(output).relative_to(layout.RESULTS)
        with suppress(OSError):
            names = list_directory_files(str(path)) if path.is_dir() else [""]
            byte_count = sum((path / name).stat().st_size for name in names)
            return byte_count == manifest.outputs.get(output, {}).get("bytes")
        return True

    def _collect_settings(self, manifest: Manifest) -> dict[str, Any]:
        """Return the settings of a job and of its temporary shards, by dotted name."""
        settings: dict[str, Any] = {}
        for path, checksum in (file for files in manifest.recipe.inputs.values() for file in files):
            shard = self._read_manifest(path)
            if shard and checksum == shard.recipe.compute_fingerprint():
                settings |= _flatten_settings(shard.recipe.settings)
        return settings | _flatten_settings(manifest.recipe.settings)

    def _read_manifest(self, output: str) -> Manifest | None:
        if output not in self._manifests:
            self._manifests[output] = self._store.read_manifest(output)
        return self._manifests[output]

    @cached_property
    def _pending_outputs(self) -> set[str]:
        with suppress(OSError, KeyError), (self._run_directory / "outputs.tsv").open() as file:
            rows = csv.DictReader(file, delimiter="\t")
            return {row["path"] for row in rows if row["state"] == "pending"}
        return set()


def _get_output(name: str) -> str:
    return f"{layout.RESULTS}/{name}"


def _flatten_settings(settings: dict[str, Any]) -> dict[str, Any]:
    flattened = {}
    for name, value in settings.items():
        if not isinstance(value, dict):
            flattened[name] = value
        elif name != "wildcards":
            flattened |= {f"{name}.{key}": item for key, item in value.items()}
    return flattened
