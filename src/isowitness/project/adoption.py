"""Adopt the costly results of a format 1 project, which has no manifests.

The evidence is the run history in `results/run/`. Adopted are the quantified samples and the
prepared reference; every later step runs again.
"""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from isowitness import layout
from isowitness.common.files import compute_digest, is_url
from isowitness.common.urls import redact_url
from isowitness.manifest.checksums import ChecksumCache
from isowitness.manifest.job import Job
from isowitness.plan.reads import build_criteria, get_samples
from isowitness.plan.sources import get_local_path
from isowitness.reads import decisions
from isowitness.reads.sheet import Sample
from isowitness.settings import Settings

# The outputs that depend on the reference and the quantifier alone.
ADOPTED_RESOURCES = tuple(
    pattern.partition("{")[0]
    for pattern in (layout.GENOME, layout.TRANSCRIPTOME, layout.INDEX, layout.PROGRAM_VERSIONS)
)
FORMAT_1_STRANDEDNESS = "unstranded"  # the default, which `auto` has replaced


@dataclass(frozen=True)
class RecordedRun:
    directory: Path

    @cached_property
    def is_format_1(self) -> bool:
        return "format" not in json.loads((self.directory / "run.json").read_bytes())

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(yaml.safe_load((self.directory / "config.yaml").read_bytes()))

    @cached_property
    def states(self) -> dict[str, str]:
        """`written`, `kept` or `pending`, by output path."""
        return self._read_columns("outputs.tsv", "path", "state")

    @cached_property
    def checksums(self) -> dict[str, str]:
        return self._read_columns("inputs.tsv", "location", "sha256")

    def get_checksum(self, location: str) -> str | None:
        return self.checksums.get(location if is_url(location) else get_local_path(location))

    def _read_columns(self, name: str, key_column: str, value_column: str) -> dict[str, str]:
        with (self.directory / name).open(newline="") as file:
            rows = csv.DictReader(file, delimiter="\t")
            return {row[key_column]: row[value_column] for row in rows}


@dataclass
class Adoption:
    settings: Settings
    checksums: ChecksumCache

    def can_adopt(self, job: Job) -> bool:
        """Whether a format 1 run made the outputs of `job` from today's inputs and settings."""
        output, sample_key = job.outputs[0], job.wildcards.get("sample")
        is_sample = output == layout.RAW_QUANTIFICATION.format(sample=sample_key)
        if not (is_sample or output.startswith(ADOPTED_RESOURCES)):
            return False
        with suppress(OSError, ValueError, KeyError):  # incomplete evidence adopts nothing
            runs = self._list_runs_since_written(output)
            if not runs or not self._has_same_reference(runs):
                return False
            if not sample_key:
                return True
            prepared = (path for path in self._reference_outputs if path in runs[-1].states)
            return all(
                self._has_same_reference(self._list_runs_since_written(path)) for path in prepared
            ) and self._has_same_sample(get_samples(self.settings)[sample_key], runs)
        return False

    @cached_property
    def _runs(self) -> list[RecordedRun]:
        """Oldest first."""
        records = sorted(Path(layout.RUN_RECORD, "history").glob("*/run.json"))
        return [RecordedRun(record.parent) for record in records]

    @cached_property
    def _reference_outputs(self) -> set[str]:
        paths = (path for run in self._runs if run.is_format_1 for path in run.states)
        return {path for path in paths if path.startswith(ADOPTED_RESOURCES[:2])}

    def _list_runs_since_written(self, output: str) -> list[RecordedRun]:
        """Return the format 1 runs that list `output`, from the one that made it; [] if stale."""
        runs = [run for run in self._runs if run.is_format_1 and output in run.states]
        later_runs = (run for run in self._runs if not run.is_format_1)
        if (
            not runs
            or runs[-1].states[output] == "pending"
            or any(run.states.get(output) == "written" for run in later_runs)
        ):
            return []
        # A run that was killed lists the outputs that it went on to write as pending.
        indices = (index for index, run in enumerate(runs) if run.states[output] != "kept")
        return runs[max(indices, default=0) :]

    def _has_same_reference(self, runs: list[RecordedRun]) -> bool:
        """Use the earliest checksum: a later run records a replaced file beside the old result."""
        if not runs:
            return False
        for key in ("genome", "annotation"):
            recorded = (run.get_checksum(run.config["reference"][key] or "") for run in runs)
            checksum = next(filter(None, recorded), None)
            location = getattr(self.settings.reference, key)
            if checksum and not (location and checksum == self._compute_checksum(location)):
                return False
        return True

    def _has_same_sample(self, sample: Sample, runs: list[RecordedRun]) -> bool:
        config, library = runs[-1].config, self.settings.library
        is_same_sheet = is_url(self.settings.samples) or (
            runs[-1].get_checksum(config["samples"])
            == self._compute_checksum(self.settings.samples)
        )
        recorded_strandedness = config["library"]["strandedness"]
        accepted = {recorded_strandedness}
        if recorded_strandedness == FORMAT_1_STRANDEDNESS:
            accepted.add("auto")
        has_same_strandedness = (sample.strandedness and is_same_sheet) or (
            (sample.strandedness or library.strandedness) in accepted
        )
        has_only_pairs = sample.fastqs and all(len(mates) == 2 for mates in sample.fastqs)
        has_same_fragments = has_only_pairs or all(
            getattr(library, key) == config["library"][key]
            for key in ("fragment_mean", "fragment_sd")
        )
        return bool(
            config["quantifier"] == self.settings.quantifier
            and has_same_strandedness
            and has_same_fragments
            and (
                self._has_same_runs(sample, is_same_sheet)
                if sample.accessions
                else self._has_same_fastqs(sample)
            )
        )

    def _has_same_fastqs(self, sample: Sample) -> bool:
        record = Path(layout.READ_CHECKSUMS.format(sample=sample.key))
        rows = json.loads(record.read_bytes())["files"]
        recorded = [row["location" if is_url(row["location"]) else "sha256"] for row in rows]
        current = [
            redact_url(location) if is_url(location) else self._compute_checksum(location)
            for mates in sample.fastqs
            for location in mates
        ]
        # Format 1 ordered pooled runs differently.
        return (
            recorded == current if len(sample.fastqs) == 1 else sorted(recorded) == sorted(current)
        )

    def _has_same_runs(self, sample: Sample, is_same_sheet: bool) -> bool:
        path = decisions.get_decision_path(Path(layout.ARCHIVE), sample.key)
        decision = json.loads(path.read_bytes())
        if decisions.compute_revision(path, build_criteria(self.settings)) != decision["revision"]:
            return False
        accessions = set(sample.accessions)
        matches = [accessions.intersection(_iter_strings(run)) for run in decision["runs"]]
        return is_same_sheet or (all(matches) and set().union(*matches) == accessions)

    def _compute_checksum(self, location: str) -> str:
        return self.checksums.compute_checksum(get_local_path(location))


def migrate_download(url: str) -> None:
    """Format 1 named a download after its whole URL, credentials included."""
    path = Path(get_local_path(url))
    format_1_directory = Path(layout.DOWNLOADS, compute_digest(url))
    if format_1_directory.is_dir() and not path.parent.exists():
        format_1_directory.rename(path.parent)


def _iter_strings(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case dict() | list():
            for item in value.values() if isinstance(value, dict) else value:
                yield from _iter_strings(item)
