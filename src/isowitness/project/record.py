"""The record of a run in `results/run/`: a summary of the manifests, and the software versions."""

import csv
import json
import platform
import re
import shlex
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
lazy from importlib.metadata import distributions, requires

import yaml

from isowitness import layout
from isowitness.common.files import is_url, write_atomically, write_json
from isowitness.common.urls import redact_url, redact_urls
from isowitness.manifest.checksums import ChecksumCache, list_directory_files
from isowitness.manifest.code import hash_package
from isowitness.manifest.job import Job
from isowitness.manifest.store import FORMAT_VERSION
from isowitness.plan.sources import get_local_path
from isowitness.settings import Settings

type InputRow = tuple[str, int, str]  # location, bytes, sha256


@dataclass(frozen=True)
class RunRecord:
    settings: Settings
    checksums: ChecksumCache
    start_time: datetime = field(default_factory=lambda: datetime.now(UTC))

    def save(self, status: str, jobs: Iterable[Job]) -> None:
        """Write the run's own directory under history/, and copy it to the top as the latest."""
        tracked_jobs = [job for job in jobs if job.is_tracked]
        current_jobs = [job for job in tracked_jobs if _get_state(job) != "pending"]
        name = f"{self.start_time:%Y-%m-%d_%H%M%S.%f}"[:-3]
        directory = Path(layout.RUN_RECORD, "history", name)
        with write_atomically(directory / "config.yaml") as partial:
            partial.write_text(self._format_config())
        inputs = sorted(self._iter_inputs(tracked_jobs))
        _write_rows(directory / "inputs.tsv", ("location", "bytes", "sha256"), inputs)
        _write_rows(
            directory / "outputs.tsv", ("path", "state"), sorted(_iter_outputs(tracked_jobs))
        )
        has_go = any(layout.GO_SUMMARY in job.outputs for job in current_jobs)
        summary = {
            "format": FORMAT_VERSION,
            "status": status,
            "started": self.start_time.isoformat(timespec="seconds"),
            "recorded": datetime.now(UTC).isoformat(timespec="seconds"),
            "command": shlex.join(["snakemake", *_redact_values(sys.argv[1:])]),
            "go_release": _read_json(layout.GO_SUMMARY).get("release") if has_go else None,
            "programs": _count_program_versions(current_jobs),
            "software": _get_software_versions(),
        }
        write_json(summary, directory / "run.json")
        for file in directory.glob("[!.]*"):
            with write_atomically(Path(layout.RUN_RECORD, file.name)) as partial:
                shutil.copyfile(file, partial)

    def is_outdated(self) -> bool:
        """Whether the latest record has other settings, such as a method since removed."""
        path = Path(layout.RUN_RECORD, "config.yaml")
        return path.exists() and path.read_text() != self._format_config()

    def _format_config(self) -> str:
        return yaml.safe_dump(_redact_values(self.settings.to_params()), sort_keys=False)

    def _iter_inputs(self, jobs: Sequence[Job]) -> Iterator[InputRow]:
        """The files that no job makes, the downloads, and the reads."""
        outputs = {path for job in jobs for path in job.outputs}
        paths: dict[str, str] = {}  # by location
        for job in jobs:
            is_current = _get_state(job) != "pending"
            if job.is_download and is_current:
                paths[redact_url(job.read_settings()["url"])] = job.outputs[0]
            elif not _has_output(job, layout.READS):
                paths |= {path: path for path in job.input_paths if path not in outputs}
            elif is_current:  # reads can be terabytes, so their own job has hashed them
                for row in _read_sample_json(job, layout.READ_CHECKSUMS).get("files", []):
                    yield _redact_values(row["location"]), row["bytes"], row["sha256"]
        if not is_url(self.settings.samples) and any("sample" in job.wildcards for job in jobs):
            sheet = get_local_path(self.settings.samples)  # read while planning, not by a job
            paths[sheet] = sheet
        for location, path in paths.items():
            with suppress(OSError):  # the job that reads the file reports it
                names = list_directory_files(path) if Path(path).is_dir() else [""]
                for name in names:
                    file = Path(path, name)
                    checksum = self.checksums.compute_checksum(str(file))
                    yield str(file) if name else location, file.stat().st_size, checksum


def _get_state(job: Job) -> str:
    if job.is_finished:
        return "written"
    return "pending" if job.is_scheduled or job.awaited_checkpoint else "kept"


def _iter_outputs(jobs: Sequence[Job]) -> Iterator[tuple[str, str]]:
    for job in jobs:
        state = _get_state(job)
        if state == "kept" and job.reason:
            continue  # an outdated intermediate file that no job needs
        yield from (
            (path, state) for path in job.outputs if state == "pending" or Path(path).exists()
        )


def _count_program_versions(jobs: Sequence[Job]) -> dict[str, dict[str, int]]:
    """How many samples each version of each program processed, whatever is installed now."""
    sample_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for job in jobs:
        if _has_output(job, layout.READ_COUNTS):
            programs = _read_sample_json(job, layout.READ_COUNTS).get("programs", {})
            for program, version in programs.items():
                sample_counts[program][version] += 1
        elif _has_output(job, layout.READS):
            for version in _read_sample_json(job, layout.READ_CHECKSUMS).get("sra_tools", []):
                sample_counts["sra-tools"][version] += 1
    return {program: dict(counts) for program, counts in sample_counts.items()}


def _get_software_versions() -> dict[str, str]:
    requirements = [line for line in requires("isowitness") or () if "extra ==" not in line]
    names = ["isowitness", *(re.split(r"[^\w.-]", line)[0] for line in requirements)]
    versions = {name: found.version for name in names for found in [*distributions(name=name)][:1]}
    return {"python": platform.python_version(), "isowitness_code": hash_package(), **versions}


def _has_output(job: Job, pattern: str) -> bool:
    return pattern.format(sample=job.wildcards.get("sample")) in job.outputs


def _read_sample_json(job: Job, pattern: str) -> dict[str, Any]:
    return _read_json(pattern.format(sample=job.wildcards["sample"]))


def _read_json(path: str) -> dict[str, Any]:
    try:
        return dict(json.loads(Path(path).read_bytes()))
    except OSError, ValueError:  # a record must never stop the run
        return {}


def _write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with write_atomically(path) as partial, partial.open("w", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([header, *rows])


def _redact_values(value: Any) -> Any:
    """Results are shared, so no URL keeps its password or token."""
    match value:
        case dict():
            return {key: _redact_values(item) for key, item in value.items()}
        case list() | tuple():
            return [_redact_values(item) for item in value]
        case str():
            return redact_url(value) if is_url(value) else redact_urls(value)
    return value
