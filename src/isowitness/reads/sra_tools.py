"""A run's reads through NCBI's prefetch and fasterq-dump."""

import logging
import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from isowitness.common.download import (
    CorruptDownloadError,
    HttpClient,
    TransferError,
    repeat_if_corrupt,
)
from isowitness.common.errors import InputError
from isowitness.reads.fastq import ReadSet, RunUnavailableError, group_fastqs, write_gzip
from isowitness.reads.runs import Run

log = logging.getLogger(__name__)

PROGRAMS = ("prefetch", "fasterq-dump")
_REASONS_BY_STATUS = {"403": "under controlled access", "404": "withdrawn", "410": "withdrawn"}
_DISK_FULL_PATTERN = "disk-limit|storage exhausted|exhausted your space|quota exceeded"


def require_sra_tools() -> None:
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        raise InputError(
            f"Accessions need {' and '.join(missing)} from sra-tools, not found on PATH. Install "
            "sra-tools (sra-toolkit on Debian), or run with `--sdm conda`, or set "
            "`archive.sources: [ena]` to do without."
        )


@dataclass(frozen=True)
class SraTools:
    client: HttpClient
    threads: int = 1

    def download(self, run: Run, directory: Path) -> list[ReadSet]:
        require_sra_tools()
        directory.mkdir(parents=True, exist_ok=True)
        return repeat_if_corrupt(
            lambda: self._dump_fastqs(run, directory, self._prefetch_with_retries(run, directory))
        )

    def _prefetch_with_retries(self, run: Run, directory: Path) -> str:
        denials: list[RunUnavailableError] = []

        def attempt_prefetch() -> str:
            try:
                return _prefetch_run(run, directory)
            except RunUnavailableError as denial:
                # Accepted only if every attempt reports it, since it excludes the run permanently.
                denials.append(denial)
                raise TransferError(f"NCBI reports {run.accession} as {denial}.") from None

        try:
            return self.client.call_with_retries(attempt_prefetch)
        except TransferError:
            if len(denials) == self.client.attempts:
                raise denials[-1] from None
            raise

    def _dump_fastqs(self, run: Run, directory: Path, version: str) -> list[ReadSet]:
        archive, output = directory / run.accession, directory / "fastq"
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir()
        # Given the directory, it finds the run as .sra or .sralite, and the run's references.
        options = ["--split-3", "--skip-technical", "--threads", str(self.threads)]
        directory_options = ["--temp", output.name, "--outdir", output.name]
        process = _run_program(
            directory, "fasterq-dump", *options, *directory_options, f"./{run.accession}"
        )
        if process.returncode:
            shutil.rmtree(output)
            # What is on PATH starts the real program, and exits with 1 if that is killed.
            is_killed = process.returncode < 0 or (
                process.returncode == 1 and not process.stdout.strip()
            )
            if is_killed or re.search(_DISK_FULL_PATTERN, process.stdout):
                raise InputError(
                    f"fasterq-dump ran out of disk space or memory: {format_process_error(process)}"
                    " It needs space under results/ for about ten times the size of the download."
                )
            shutil.rmtree(archive)
            raise CorruptDownloadError(f"fasterq-dump failed: {format_process_error(process)}")
        spot_match = re.search(r"spots read\s*:\s*([\d,]+)", process.stdout)
        spot_count = int(spot_match[1].replace(",", "")) if spot_match else 0
        expected = (spot_count, 2 * spot_count) if run.mates_may_count else (spot_count,)
        if not spot_match or run.reads not in (None, *expected):
            shutil.rmtree(archive)
            raise CorruptDownloadError(
                f"The download holds {spot_count:,} reads, but the run has {run.reads}."
            )
        for uncompressed in list(output.glob("*.fastq")):
            write_gzip(uncompressed, uncompressed.with_suffix(".fastq.gz"))
            uncompressed.unlink()
        read_sets = group_fastqs(list(output.glob("*.fastq.gz")))
        shutil.rmtree(archive)
        return [replace(read_set, sra_tools=version) for read_set in read_sets]


def _prefetch_run(run: Run, directory: Path) -> str:
    """Download a run, and return the version that prefetch gives in its messages."""
    # A lock that a killed job left would block prefetch for a day.
    for lock in directory.rglob("*.lock"):
        lock.unlink()
    # Without `--max-size u` a run over 20 GB is skipped, and the exit status is still 0.
    process = _run_program(
        directory, "prefetch", "--max-size", "u", "--output-directory", ".", run.accession
    )
    status = re.search(rf"resolve accession '{run.accession}'.*\( (\d+) \)", process.stdout)
    if process.returncode and status and status[1] in _REASONS_BY_STATUS:
        raise RunUnavailableError(_REASONS_BY_STATUS[status[1]])
    expected_files = [
        directory / run.accession / f"{run.accession}.{suffix}" for suffix in ("sra", "sralite")
    ]
    if process.returncode or not any(file.exists() for file in expected_files):
        raise TransferError(f"prefetch failed: {format_process_error(process)}")
    version = re.search(r"prefetch\.(\d[\d.]*)", process.stdout)
    return version[1] if version else "unknown"


def _run_program(directory: Path, *command: str) -> subprocess.CompletedProcess[str]:
    # From within the directory, so that the project's own path never reaches sra-tools' parser.
    log.info("Running %s", " ".join(command))
    return subprocess.run(
        command,
        cwd=directory,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def format_process_error(process: subprocess.CompletedProcess[str]) -> str:
    lines = process.stdout.strip().splitlines()
    errors = [line for line in lines if " err: " in line] or lines
    return " ".join([*errors[-3:], f"(exit status {process.returncode})."])
