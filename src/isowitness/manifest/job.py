"""A job of the workflow, as the planner sees it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from isowitness import layout
from isowitness.manifest.store import Manifest


class Reason(StrEnum):
    """Why a job has to run. Users see the value in Snakemake's output."""

    FORCED = auto()
    UPSTREAM_JOB_RUNS = auto()
    OUTPUT_MISSING = auto()
    MANIFEST_MISSING = auto()
    LAST_ATTEMPT_UNFINISHED = auto()
    SETTINGS_CHANGED = auto()
    CODE_CHANGED = auto()
    INPUT_CHANGED = auto()
    OUTPUT_CHANGED = auto()


@dataclass(eq=False)
class Job:
    rule: str
    outputs: list[str]
    inputs: dict[str, list[str]] = field(default_factory=dict)
    read_settings: Callable[[], dict[str, Any]] = dict
    hash_code: Callable[[], str] = str
    temporary_outputs: frozenset[str] = frozenset()
    directory_outputs: frozenset[str] = frozenset()
    wildcards: dict[str, str] = field(default_factory=dict)
    is_tracked: bool = True  # False for targets and for the user's own rules: they have no manifest
    is_forced: bool = False
    # The output of an unfinished checkpoint that this job depends on, directly or not.
    awaited_checkpoint: str | None = None

    # Set by the planner.
    manifest: Manifest | None = None
    consumers: list[Job] = field(default_factory=list, repr=False)
    reason: Reason | None = None  # None if the outputs match the manifest
    is_scheduled: bool = False
    invalidates_consumers: bool = False
    is_finished: bool = False  # in this run

    def __post_init__(self) -> None:
        outputs = self.outputs if self.is_tracked else []
        self.input_paths = [path for paths in self.inputs.values() for path in paths]
        self.is_download = any(path.startswith(f"{layout.DOWNLOADS}/") for path in outputs)
        self.is_resource = (
            bool(outputs) and not self.is_download and all(map(is_resource_path, outputs))
        )
        # Its outputs are identified by its recipe, and are made only when a consumer runs.
        self.is_intermediate = self.is_resource or (
            bool(outputs) and self.temporary_outputs.issuperset(outputs)
        )


def is_resource_path(path: str) -> bool:
    return path.startswith(f"{layout.RESOURCES}/")
