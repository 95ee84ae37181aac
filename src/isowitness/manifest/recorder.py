"""Build the manifest of a job from the current files, and compare it with the stored one."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from isowitness.common.errors import InputError
from isowitness.manifest.checksums import (
    ChecksumCache,
    FileStatus,
    get_file_status,
    list_directory_files,
)
from isowitness.manifest.job import Job, Reason
from isowitness.manifest.store import Manifest, ManifestStore, Recipe, Status

# ruff: noqa: PTH110, PTH112, PTH202 (pathlib doubles the cost, for thousands of calls)


@dataclass
class Recorder:
    store: ManifestStore
    checksums: ChecksumCache
    find_producer: Callable[[str], Job | None]
    _fingerprints: dict[Job, str] = field(default_factory=dict)
    _initial_statuses: dict[Job, dict[str, FileStatus]] = field(default_factory=dict)

    def find_difference(self, job: Job) -> Reason | None:
        """Compare `job.manifest` with the job's settings, code, inputs and existing outputs."""
        if not (manifest := job.manifest):
            return Reason.MANIFEST_MISSING
        if manifest.status != "finished":
            return Reason.LAST_ATTEMPT_UNFINISHED
        recipe = self.build_recipe(job)
        if recipe.settings != manifest.recipe.settings:
            return Reason.SETTINGS_CHANGED
        if recipe.code != manifest.recipe.code:
            return Reason.CODE_CHANGED
        if recipe.get_input_checksums() != manifest.recipe.get_input_checksums():
            return Reason.INPUT_CHANGED
        for path in job.outputs:
            recorded = manifest.outputs.get(path)
            if recorded != (self._describe_output(job, path) or recorded or {}):
                return Reason.OUTPUT_CHANGED
        return None

    def build_recipe(self, job: Job) -> Recipe:
        inputs = {
            name: [(path, self._identify_input(job, path)) for path in paths]
            for name, paths in job.inputs.items()
        }
        recipe = Recipe(job.read_settings(), job.hash_code(), inputs)
        if job.is_intermediate:
            self._fingerprints[job] = recipe.compute_fingerprint()
        return recipe

    def build_manifest(self, job: Job) -> Manifest:
        outputs = {path: self._describe_output(job, path) for path in job.outputs}
        described = {path: description for path, description in outputs.items() if description}
        return Manifest(job.rule, "finished", _format_time(), self.build_recipe(job), described)

    def record_start(self, job: Job) -> None:
        self._initial_statuses[job] = self._get_source_statuses(job)
        self._record_status(job, "started")

    def record_failure(self, job: Job) -> None:
        self._record_status(job, "failed")

    def record_success(self, job: Job, known_checksums: dict[str, str] | None = None) -> None:
        """`known_checksums` holds those of the user's files that the job itself has hashed."""
        job.is_finished = True
        statuses = self._get_source_statuses(job)
        if statuses != self._initial_statuses.pop(job):
            return  # an input was modified meanwhile: the manifest stays `started`
        for path, checksum in (known_checksums or {}).items():
            if path in statuses:
                self.checksums.add_checksum(path, statuses[path], checksum)
        job.manifest = self.build_manifest(job)
        self.store.write_manifest(job.manifest, job.outputs)

    def _record_status(self, job: Job, status: Status) -> None:
        job.manifest = Manifest(job.rule, status, _format_time())
        self.store.write_manifest(job.manifest, job.outputs)

    def _get_source_statuses(self, job: Job) -> dict[str, FileStatus]:
        sources = (path for path in job.input_paths if not self.find_producer(path))
        return {path: get_file_status(path) for path in sources if os.path.exists(path)}

    def _identify_input(self, job: Job, path: str) -> str:
        producer = self.find_producer(path)
        if producer and producer.is_intermediate:
            if producer not in self._fingerprints:
                self.build_recipe(producer)
            return self._fingerprints[producer]
        try:
            return self.checksums.compute_checksum(path)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Check its permissions."
            ) from error
        # A deleted file invalidates nothing: it keeps its last recorded checksum.
        if producer and producer.manifest:
            return str(producer.manifest.outputs.get(path, {}).get("sha256", ""))
        recorded = job.manifest.recipe.inputs.values() if job.manifest else ()
        return next((c for files in recorded for other, c in files if other == path), "")

    def _describe_output(self, job: Job, path: str) -> dict[str, Any]:
        """Return {} if `path` does not exist."""
        description: dict[str, Any]
        try:
            if path in job.directory_outputs and os.path.isdir(path):
                names = list_directory_files(path)
                byte_count = sum(os.path.getsize(f"{path}/{name}") for name in names)
                description = {"bytes": byte_count, "files": names}
            else:
                description = {"bytes": os.path.getsize(path)}
        except FileNotFoundError, NotADirectoryError:
            return {}
        if path not in job.temporary_outputs:  # reads and alignments are too large to hash here
            description["sha256"] = self.checksums.compute_checksum(path)
        return description


def _format_time() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
