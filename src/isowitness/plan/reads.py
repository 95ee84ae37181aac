"""The samples of a run, and the inputs and params of the rules that fetch reads and files."""

import json
import shlex
import sys
from collections import UserString
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import digest_location, is_url
from isowitness.common.urls import identify_url
from isowitness.plan.routes import uses_sample_sheet
from isowitness.plan.rules import mark_untracked
from isowitness.plan.sources import get_local_path, require_file
from isowitness.reads import decisions
from isowitness.reads.credentials import export_urls
from isowitness.reads.runs import RunCriteria
from isowitness.reads.sheet import Sample, load_samples, read_sheet
from isowitness.settings import ArchiveSettings, Settings
from isowitness.settings.presets import PRESETS
from isowitness.settings.schema import list_files

DEFAULT_CONCURRENT_DOWNLOADS = 4  # archives throttle clients that open more connections
ARCHIVE_URL_KEYS = ("ncbi_url", "ena_url", "ena_files_url")

# By the location of the sample sheet. Only a rule file has access to Snakemake's checkpoints.
_checkpoint_getters: dict[str, Callable[[], str]] = {}


def register_checkpoint(settings: Settings, get_output: Callable[[], str]) -> None:
    """`get_output` returns the output of `expand_studies`, or raises until that has run."""
    _checkpoint_getters[settings.samples] = get_output


def get_samples(settings: Settings) -> dict[str, Sample]:
    """Return the samples by key, in sheet order. Call it only from input and params functions."""
    if not uses_sample_sheet(settings):
        return {}
    if not _needs_expansion(settings):
        return read_listed_samples(settings)
    expanded_path = get_samples_file(settings)
    return _load_expanded_samples(Path.cwd(), expanded_path, settings.samples)


def get_sample(settings: Settings, wildcards: Any) -> Sample:
    if not (sample := get_samples(settings).get(wildcards.sample)):
        raise InputError(f"the sample sheet has no sample {wildcards.sample}.")
    return sample


def read_listed_samples(settings: Settings) -> dict[str, Sample]:
    """Return the sheet's own samples, with studies unexpanded; none before it is downloaded."""
    if not uses_sample_sheet(settings):
        return {}
    if is_url(settings.samples) and not Path(get_local_path(settings.samples)).exists():
        return {}
    return _read_sheet_once(Path.cwd(), settings.samples)


def get_samples_file(settings: Settings, wildcards: Any = None) -> str:
    if _needs_expansion(settings):
        return _checkpoint_getters[settings.samples]()
    return require_file(settings.samples, "samples")


def list_run_table(settings: Settings, wildcards: Any = None) -> list[str]:
    """For a target to request. No per-sample rule may, or one new row would rerun them all."""
    uses_archive = any(sample.accessions for sample in get_samples(settings).values())
    return [layout.RUN_TABLE] if uses_archive else []


def build_criteria(settings: Settings) -> RunCriteria:
    archive = settings.archive
    preset = None if archive.taxon else PRESETS.get(settings.organism or "")
    return RunCriteria(
        min_reads=settings.qc.min_reads,
        taxon=preset.taxon if preset else archive.taxon,
        species=preset.species if preset else "",
        keep_anyway=archive.keep_anyway,
        leave_out=archive.leave_out,
    )


def export_config_urls(settings: Settings) -> None:
    """Put the config's URLs in the environment, where jobs find their credentials."""
    mirrors = [getattr(settings.archive, key) for key in ARCHIVE_URL_KEYS]
    export_urls([*mirrors, *(location for _, location in list_files(settings))])


def format_job_command(settings: Settings, step: str, *options: str) -> UserString:
    """Untracked: neither a threshold, nor a mirror, nor Python's path changes a run's reads."""
    command = shlex.join([sys.executable, "-m", "isowitness", "job-reads", step, *options])
    return mark_untracked(
        f"{command} {_format_archive_options(settings.archive, build_criteria(settings))}"
    )


def format_fetch_command(settings: Settings, wildcards: Any) -> UserString:
    sources = _format_sources(get_sample(settings, wildcards), get_local_path)
    sheet = get_local_path(settings.samples)
    return format_job_command(settings, "fetch", "--sheet", sheet, "--sources", sources)


def get_criteria_params(settings: Settings) -> dict[str, Any]:
    """Return the criteria as JSON values."""
    return json.loads(json.dumps(asdict(build_criteria(settings))))


def list_local_fastqs(settings: Settings, wildcards: Any) -> list[str]:
    runs = get_sample(settings, wildcards).fastqs
    return [get_local_path(mate) for mates in runs for mate in mates if not is_url(mate)]


def identify_read_sources(settings: Settings, wildcards: Any) -> str:
    """Return JSON without paths or credentials: local files are tracked by their checksums."""
    return _format_sources(get_sample(settings, wildcards), lambda path: "local")


def compute_decision_revision(settings: Settings, wildcards: Any) -> int:
    if not get_sample(settings, wildcards).accessions:
        return 0
    path = decisions.get_decision_path(Path(layout.ARCHIVE), wildcards.sample)
    return decisions.compute_revision(path, build_criteria(settings))


def identify_download(settings: Settings, wildcards: Any) -> str:
    """Return the URL with digest `wildcards.digest`, without its credentials."""
    if url := _find_config_url(settings, wildcards.digest):
        return identify_url(url)
    quants = (sample.quant for sample in get_samples(settings).values())
    return next(identify_url(url) for url in quants if _has_digest(url, wildcards.digest))


def format_download_command(settings: Settings, wildcards: Any) -> UserString:
    if _find_config_url(settings, wildcards.digest):
        return format_job_command(settings, "download")
    return format_job_command(settings, "download", "--sheet", get_local_path(settings.samples))


def _format_sources(sample: Sample, format_path: Callable[[str], str]) -> str:
    fastqs = [
        [identify_url(mate) if is_url(mate) else format_path(mate) for mate in mates]
        for mates in sample.fastqs
    ]
    return json.dumps({"accessions": sample.accessions, "fastqs": fastqs})


def _find_config_url(settings: Settings, digest: str) -> str | None:
    return next((url for _, url in list_files(settings) if _has_digest(url, digest)), None)


def _has_digest(location: str, digest: str) -> bool:
    return is_url(location) and digest_location(location) == digest


def _needs_expansion(settings: Settings) -> bool:
    return is_url(settings.samples) or _has_study(Path.cwd(), settings.samples)


# Input functions run several times per sample. The working directory is part of the cache key
# wherever a path is relative to it.


@cache
def _format_archive_options(archive: ArchiveSettings, criteria: RunCriteria) -> str:
    values = archive.to_params()
    values |= {key: identify_url(values[key]) for key in ARCHIVE_URL_KEYS}
    return shlex.join(["--archive", json.dumps(values), "--criteria", json.dumps(asdict(criteria))])


@cache
def _read_sheet_once(working_directory: Path, location: str) -> dict[str, Sample]:
    return {sample.key: sample for sample in read_sheet(require_file(location, "samples"))}


@cache
def _has_study(working_directory: Path, location: str) -> bool:
    return any(sample.is_study for sample in _read_sheet_once(working_directory, location).values())


@cache
def _load_expanded_samples(working_directory: Path, path: str, sheet: str) -> dict[str, Sample]:
    """The expanded file has no credentials, so samples with URLs are taken from the sheet."""
    listed = {sample.key: sample for sample in read_sheet(get_local_path(sheet))}
    return {
        sample.key: sample if sample.accessions else listed.get(sample.key, sample)
        for sample in load_samples(path)
    }
