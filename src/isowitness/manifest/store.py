"""The manifest format, and its files under `results/manifests/`."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import write_json

# Format 1 is a results directory without manifests.
FORMAT_VERSION = 2

type Status = Literal["started", "failed", "finished"]


@dataclass(frozen=True)
class Recipe:
    """Everything that determines the outputs of a job."""

    settings: dict[str, Any] = field(default_factory=dict)
    code: str = ""
    # For each input name, a (path, checksum) per file. The checksum of an intermediate file, which
    # may be deleted or rebuilt, is the fingerprint of its recipe.
    inputs: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def get_input_checksums(self) -> dict[str, list[str]]:
        return {name: [checksum for _, checksum in files] for name, files in self.inputs.items()}

    def compute_fingerprint(self) -> str:
        """Hash the recipe without the paths of its inputs."""
        text = json.dumps([self.settings, self.code, self.get_input_checksums()], sort_keys=True)
        return f"recipe:{hashlib.sha256(text.encode()).hexdigest()}"


@dataclass(frozen=True)
class Manifest:
    rule: str
    status: Status
    time: str  # ISO 8601, in UTC
    recipe: Recipe = field(default_factory=Recipe)
    # For each path: `bytes`; `sha256` unless it is temporary; `files` if it is a directory.
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)

    def get_timestamp(self) -> float:
        return datetime.fromisoformat(self.time).timestamp()


class ManifestStore:
    """One file per output. Outputs are named by their paths relative to the project directory."""

    def __init__(self, results_directory: str | Path = layout.RESULTS) -> None:
        self._directory = layout.resolve_path(layout.MANIFESTS, results_directory)
        self._resource_directory = Path(results_directory).parent / layout.RESOURCE_MANIFESTS

    def list_paths(self, output: str) -> list[str]:
        """A resource has a second manifest beside it, which outlives `results/`."""
        top_directory, _, name = output.partition("/")
        if top_directory == layout.RESULTS:
            return [f"{self._directory}/{name}.json"]
        copy_in_results = f"{self._directory}/{output}.json"
        if top_directory == layout.RESOURCES:
            return [f"{self._resource_directory}/{name}.json", copy_in_results]
        return [copy_in_results]

    def read_manifest(self, output: str) -> Manifest | None:
        for path in self.list_paths(output):
            try:
                with open(path, "rb") as file:  # noqa: PTH123 (thousands of calls in a dry run)
                    return _parse_manifest(file.read(), path)
            except FileNotFoundError, NotADirectoryError:
                continue
        return None

    def write_manifest(self, manifest: Manifest, outputs: list[str]) -> None:
        content = {
            "format": FORMAT_VERSION,
            "rule": manifest.rule,
            "status": manifest.status,
            "time": manifest.time,
            "settings": manifest.recipe.settings,
            "code": manifest.recipe.code,
            "inputs": {
                name: [{"path": path, "checksum": checksum} for path, checksum in files]
                for name, files in manifest.recipe.inputs.items()
            },
            "outputs": manifest.outputs,
        }
        # The planner reads the manifest of the first output, so that one is written last.
        for output in reversed(outputs):
            for path in reversed(self.list_paths(output)):
                write_json(content, path)


def _parse_manifest(text: bytes, path: str) -> Manifest:
    """A damaged manifest certifies nothing, like that of a failed job."""
    try:
        content = json.loads(text)
        if content["format"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {content['format']}, and this version of isowitness reads "
                f"formats up to {FORMAT_VERSION}. Upgrade isowitness."
            )
        inputs = {
            name: [(file["path"], file["checksum"]) for file in files]
            for name, files in content["inputs"].items()
        }
        recipe = Recipe(content["settings"], content["code"], inputs)
        return Manifest(
            content["rule"], content["status"], content["time"], recipe, content["outputs"]
        )
    except ValueError, KeyError, TypeError, AttributeError:
        return Manifest(rule="", status="failed", time="")
