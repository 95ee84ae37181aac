"""Make one sample's reads directory. Downloads go to a work directory, so that a retry resumes."""

import json
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from isowitness.common.download import HttpClient
from isowitness.common.errors import InputError
from isowitness.common.files import (
    compute_checksum,
    compute_digest,
    is_url,
    write_atomically,
    write_json,
)
from isowitness.common.urls import identify_url, redact_url
from isowitness.reads.archive import Archive
from isowitness.reads.fastq import (
    InvalidFastqError,
    ReadSet,
    RunUnavailableError,
    assemble_library,
    validate_fastqs,
)
from isowitness.reads.library import Library
from isowitness.reads.runs import Run, RunSelection
from isowitness.reads.sra_tools import SraTools

log = logging.getLogger(__name__)


# files: the location, bytes and sha256 of each FASTQ file; sra_tools: the versions that made any
Provenance = dict[str, list[Any]]


def fetch_files(
    fastqs: Sequence[Sequence[str]], directory: Path, work_directory: Path, client: HttpClient
) -> Provenance:
    """Reads given as paths or URLs: for each run, one file or two mates."""
    read_sets = [_fetch_listed_run(locations, work_directory, client) for locations in fastqs]
    names = [_format_location(location) for run in fastqs for location in run]
    return _write_library(read_sets, names, "no reads", directory, work_directory)


def fetch_runs(
    selection: RunSelection,
    directory: Path,
    work_directory: Path,
    archive: Archive,
    threads: int = 1,
) -> Provenance:
    """Reads from the archive. Only a permanent cause excludes a sample; any other raises."""
    skipped = dict(selection.skipped)
    read_sets = []
    for run in selection.chosen:
        try:
            read_sets += _fetch_archive_run(run, work_directory / run.accession, archive, threads)
        except RunUnavailableError as error:
            skipped[run.accession] = str(error)
    for accession, reason in skipped.items():
        log.info("Skipped %s: %s", accession, reason)
    reason = RunSelection([], skipped).reason if skipped or not selection.chosen else "no reads"
    names = [file.name for read_set in read_sets for file in read_set.files]
    return _write_library(read_sets, names, reason, directory, work_directory)


def _write_library(
    read_sets: Sequence[ReadSet],
    names: list[str],
    reason_if_empty: str,
    directory: Path,
    work_directory: Path,
) -> Provenance:
    files = [file for read_set in read_sets for file in read_set.files]
    checksums = [
        {"location": n, **compute_checksum(file)} for n, file in zip(names, files, strict=True)
    ]
    with write_atomically(directory) as partial:
        partial.mkdir()
        library = assemble_library(read_sets, partial, work_directory)
        if not library.reads:
            log.warning("Left out %s: %s", directory.name, reason_if_empty)
            library = Library(excluded=reason_if_empty)
        library.save(partial)
    shutil.rmtree(work_directory, ignore_errors=True)
    return {"files": checksums, "sra_tools": sorted({s.sra_tools for s in read_sets} - {""})}


def _format_location(location: str) -> str:
    return redact_url(location) if is_url(location) else location


def _fetch_listed_run(
    locations: Sequence[str], work_directory: Path, client: HttpClient
) -> ReadSet:
    files = [
        work_directory / compute_digest(identify_url(location))
        if is_url(location)
        else Path(location)
        for location in locations
    ]
    for location, file in zip(locations, files, strict=True):
        if is_url(location) and not file.exists():
            client.download(location, file)
    try:
        return validate_fastqs(files, list(map(_format_location, locations)))
    except InvalidFastqError:
        for file in files:
            if file.is_relative_to(work_directory):
                file.unlink()
        raise


def _fetch_archive_run(
    run: Run, work_directory: Path, archive: Archive, threads: int
) -> list[ReadSet]:
    completion_record = work_directory / "done.json"
    if completion_record.exists():
        saved = json.loads(completion_record.read_bytes())
        read_sets = [ReadSet(tuple(map(Path, files)), *rest) for files, *rest in saved]
        if all(file.exists() for read_set in read_sets for file in read_set.files):
            return read_sets
    read_sets = _download_run(run, work_directory, archive, threads)
    write_json(
        [(list(map(str, s.files)), s.reads, s.sra_tools) for s in read_sets], completion_record
    )
    return read_sets


def _download_run(run: Run, work_directory: Path, archive: Archive, threads: int) -> list[ReadSet]:
    downloaders = {"ena": archive.ena.download, "sra": SraTools(archive.client, threads).download}
    failures: dict[str, InputError] = {}
    for source in archive.settings.sources:
        log.info("Fetching %s from %s", run.accession, source.upper())
        try:
            return downloaders[source](run, work_directory / source)
        except InputError as error:
            log.info("%s", error)
            failures[source] = error
    # ENA lacks FASTQ for many good runs, so only NCBI can confirm that a run is withdrawn.
    if "sra" in failures and all(isinstance(e, RunUnavailableError) for e in failures.values()):
        raise failures["sra"]
    causes = " ".join(f"{name.upper()}: {str(e).rstrip('.')}." for name, e in failures.items())
    remedy = "" if "sra" in failures else " Adding sra to archive.sources may help."
    raise InputError(f"Could not fetch {run.accession}. {causes}{remedy}")
