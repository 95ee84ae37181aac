"""Run a quantifier's external programs on a reference or on one sample."""

import logging
import shutil
import signal
import subprocess
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from isowitness.common.errors import InputError
from isowitness.common.files import write_atomically
from isowitness.quantify.counts import Counts
from isowitness.quantify.programs import detect_versions
from isowitness.quantify.record import RECORD_NAME, CountRecord
from isowitness.quantify.spec import ALIGNER_SUMMARY_NAME, IndexJob, Mapper, SampleJob, Tool
from isowitness.quantify.strandedness import StrandDecision, decide_strandedness
from isowitness.reads.library import AUTO, UNSTRANDED, Library
lazy from isowitness.quantify.strand_counts import count_strands

log = logging.getLogger(__name__)

NO_READS = "no reads"
NOTHING_MAPPED = "no read maps to the reference"
PAIRED, SINGLE = LAYOUTS = ("paired", "single")
# Of the reads in the FASTQ files. Programs skip a few, such as reads without bases.
MIN_PROCESSED_FRACTION = 0.99
LOG_TAIL_LINES = 8
KILLED_EXIT_STATUSES = (-signal.SIGKILL, 128 + signal.SIGKILL)  # from Python, and from bash


class ProgramError(InputError):
    """A program failed. The job fails with it, and nothing is recorded about the sample."""


def build_index(mapper: Mapper, job: IndexJob, log_path: Path) -> None:
    detect_versions(mapper.programs)
    with write_atomically(job.output_directory) as partial:
        partial.mkdir()
        # TopHat needs a relative path, in case the project's path has a space.
        relative_path = Path(job.output_directory).parent / partial.parent.name / partial.name
        job = replace(job, output_directory=str(relative_path))
        _run_commands(mapper.build_index_commands(job), log_path)


def map_reads(
    mapper: Mapper, reads_directory: Path, transcriptome: Path, job: SampleJob, log_path: Path
) -> None:
    """Run `mapper` on one sample. `job.strandedness` is `auto` or the value that was stated."""
    output_directory = _create_empty_directory(job.output_directory)
    record_path, library = output_directory / RECORD_NAME, Library.load(reads_directory)
    job = replace(
        job,
        first_mates=tuple(f"{reads_directory}/{first}" for first, _ in library.pairs),
        second_mates=tuple(f"{reads_directory}/{second}" for _, second in library.pairs),
        singles=tuple(f"{reads_directory}/{name}" for name in library.singles),
    )
    if library.excluded or library.reads == 0 or not (job.first_mates or job.singles):
        CountRecord(library.reads, excluded=library.excluded or NO_READS).save(record_path)
        return
    versions = detect_versions(mapper.programs)
    decision = _examine_strands(job, transcriptome, library)
    record = CountRecord(
        library.reads, strandedness=decision.strandedness, sense_fraction=decision.sense_fraction
    )
    if decision.contradiction:
        name = reads_directory.name
        log.warning("Warning: sample %s is not quantified: %s.", name, decision.contradiction)
        replace(record, excluded=decision.contradiction).save(record_path)
        return

    job = replace(job, strandedness=decision.strandedness)
    read_count, mapped_count = _run_mapper(mapper, job, log_path)
    if read_count < MIN_PROCESSED_FRACTION * (library.reads or 0):
        raise ProgramError(
            f"{mapper.name} processed only {read_count} of {library.reads} reads. Check the disk, "
            f"the memory limit and {log_path}, then run again."
        )
    mapped_fraction = mapped_count / read_count if mapped_count else 0.0
    log.info("%.1f%% of %d reads mapped", 100 * mapped_fraction, read_count)
    library.save(output_directory)  # an estimator needs the layout after the reads are deleted
    replace(
        record,
        reads=library.reads or read_count,
        mapped_fraction=mapped_fraction,
        excluded="" if mapped_count else NOTHING_MAPPED,
        programs=versions,
    ).save(record_path)


def estimate_abundances(estimator: Tool, alignments: Path, job: SampleJob, log_path: Path) -> None:
    """Run `estimator` on the output of `map_reads`, with the strandedness that was used there."""
    output_directory = _create_empty_directory(job.output_directory)
    record = CountRecord.load(alignments / RECORD_NAME)
    if not record.excluded:
        record = replace(record, programs=record.programs | detect_versions(estimator.programs))
        # Alignments of format 1 record no strandedness, and its default was unstranded.
        unrecorded = UNSTRANDED if job.strandedness == AUTO else job.strandedness
        job = replace(
            job,
            alignments=str(alignments),
            first_mates=tuple(first for first, _ in Library.load(alignments).pairs),
            strandedness=record.strandedness or unrecorded,
        )
        _run_commands(estimator.build_sample_commands(job), log_path)
        if (summary := alignments / ALIGNER_SUMMARY_NAME).exists():
            summary.copy_into(output_directory)
    record.save(output_directory / RECORD_NAME)


def _examine_strands(job: SampleJob, transcriptome: Path, library: Library) -> StrandDecision:
    paths = [Path(path) for path in job.first_mates + job.singles]
    mean_count = (library.reads or 0) // len(paths)  # format 1 has no count per file
    read_counts = {path: library.reads_by_file.get(path.name, mean_count) for path in paths}
    run_counts = count_strands(read_counts, transcriptome / "transcripts.fa")
    for path, counts in zip(paths, run_counts, strict=True):
        log.info("%s: %d sense and %d antisense reads", path, counts.sense, counts.antisense)
    decision = decide_strandedness(job.strandedness, run_counts)
    log.info("Strandedness: %s (requested: %s)", decision.strandedness, job.strandedness)
    return decision


def _run_mapper(mapper: Mapper, job: SampleJob, log_path: Path) -> Counts:
    jobs_by_directory = {"": job}
    if mapper.separates_layouts:
        jobs_by_directory = {
            PAIRED: replace(job, singles=()),
            SINGLE: replace(job, first_mates=(), second_mates=()),
        }
    parts = [
        _run_mapper_job(mapper, part, Path(job.output_directory, name), log_path)
        for name, part in jobs_by_directory.items()
        if part.first_mates or part.singles
    ]
    return Counts(sum(part.reads for part in parts), sum(part.mapped or 0 for part in parts))


def _run_mapper_job(mapper: Mapper, job: SampleJob, directory: Path, log_path: Path) -> Counts:
    for command in mapper.build_sample_commands(job):
        exit_status = _run_command(command, log_path)
        if exit_status and exit_status == mapper.unmapped_exit_status:
            # Failures have the same status, so the program's own counts must confirm it.
            counts = mapper.read_counts(directory)
            if counts and counts.mapped == 0:
                return counts
        _require_success(command, exit_status, log_path)
    return mapper.read_counts(directory) or Counts(0, 0)


def _create_empty_directory(path: str) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    Path(path).mkdir(parents=True)
    return Path(path)


def _run_commands(commands: Iterable[str], log_path: Path) -> None:
    for command in commands:
        _require_success(command, _run_command(command, log_path), log_path)


def _run_command(command: str, log_path: Path) -> int:
    log.info("Running: %s", command)
    with log_path.open("ab") as log_file:
        arguments = ["bash", "-o", "pipefail", "-c", command]
        return subprocess.run(arguments, stdout=log_file, stderr=log_file, check=False).returncode


def _require_success(command: str, exit_status: int, log_path: Path) -> None:
    if exit_status == 0:
        return
    is_killed = exit_status in KILLED_EXIT_STATUSES
    cause = " It was killed, most likely for lack of memory." if is_killed else ""
    last_lines = log_path.read_text(errors="replace").splitlines()[-LOG_TAIL_LINES:]
    raise ProgramError(
        f"{command.split()[0]} failed with status {exit_status}.{cause} Finished samples are kept. "
        f"{log_path} ends with:\n  " + "\n  ".join(last_lines)
    )
