"""Time planning a study of the paper's size, from accessions, with the shipped settings.

python benchmarks/dry_run.py [--samples 811]
"""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from isowitness import layout
from isowitness.project.template import create_project

REPEAT_COUNT = 3
# Snakemake's `--touch` otherwise sleeps a tenth of a second per job.
TOUCH_WITHOUT_DELAY = (
    "from snakemake.cli import main; from snakemake.executors.touch import Executor; "
    "Executor.SLEEPING_TIME = 0; main()"
)


def create_paper_sized_project(directory, sample_count=811):
    create_project(directory)
    rows = "".join(f"s{index}\tSRX{100_000 + index}\n" for index in range(sample_count))
    (directory / "config/samples.tsv").write_text(f"sample\taccession\n{rows}")


def simulate_finished_run(directory):
    """Create every permanent output as an empty file, and record its manifest."""
    output = measure_command(directory, "-n")[2]
    for paths in re.findall(r"^ +output: (.*)", output, re.MULTILINE):
        for path in paths.split(", "):
            if re.search(r"/(reads|alignments|shards)/", path):
                continue
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            if Path(path).suffix or path == layout.GO_SOURCES_CHECKED:
                (directory / path).touch()
            else:
                (directory / path).mkdir()
    # Resource requests are computed from these two.
    (directory / layout.MATRIX_SUMMARY).write_text(
        '{"isoforms": {"kept": 1}, "samples": {"kept": 1}}'
    )
    (directory / layout.GO_SUMMARY).write_text('{"terms": {"selected": 1, "annotated": 1}}')
    options = ["--touch", "--forceall", "--cores=10000", "--scheduler=greedy"]
    options += ["--resources", "downloads=10000"]
    command = [sys.executable, "-c", TOUCH_WITHOUT_DELAY, *options]
    subprocess.run(command, cwd=directory, capture_output=True, check=True)


def measure_command(directory, option):
    """Return wall seconds, CPU seconds and Snakemake's output."""
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "snakemake", option]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True)
    return time.perf_counter() - wall, sum(os.times()[2:4]) - cpu, result.stdout + result.stderr


def print_timing(directory, option, state):
    measurements = [measure_command(directory, option) for _ in range(REPEAT_COUNT)]
    wall, cpu, outputs = zip(*measurements, strict=True)
    job_count = "".join(re.findall(r"^total +(\d+)", outputs[0], re.MULTILINE)[:1])
    print(f"{option:<13}{state:<9}{job_count:>7}{median(wall):>8.1f}{median(cpu):>7.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=811)
    sample_count = parser.parse_args().samples
    print(f"{'option':<13}{'project':<9}{'jobs':>7}{'wall s':>8}{'CPU s':>7}")
    with TemporaryDirectory() as name:
        directory = Path(name)
        create_paper_sized_project(directory, sample_count)
        for option in ("-n", "--rulegraph"):
            print_timing(directory, option, "new")
        simulate_finished_run(directory)
        print_timing(directory, "-n", "finished")


if __name__ == "__main__":
    main()
