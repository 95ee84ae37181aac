"""Create a project directory with a small simulated organism whose witness isoforms are known."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from isowitness.common.errors import InputError
lazy from isowitness.project.template import create_project
lazy from isowitness.simulate import simulate_study
lazy from isowitness.simulate.project import fill_project
lazy from isowitness.simulate.summary import summarize_demo


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", type=Path, help="created if it does not exist")
    add("--compare", action="store_true", help="compare a finished demo with its ground truth")


def run_command(args: Namespace) -> None:
    (print_comparison if args.compare else create_demo)(args.directory)


def create_demo(directory: Path) -> None:
    if (directory / "data").exists():
        raise InputError(
            f"{directory} already has data. Nothing was changed; choose another directory."
        )
    create_project(directory)
    fill_project(directory, simulate_study(tissues={"brain": 4, "muscle": 4, "liver": 2}))
    print(f"Run `snakemake all splicing --cores 2` in {directory}.")
    print("The ground truth is in data/truth.")


def print_comparison(directory: Path) -> None:
    print(*summarize_demo(directory), sep="\n")
    print(f"Open {directory / 'results/report.html'}. To look up genes in a browser, run")
    print(f"  {Path(sys.executable).with_name('isowitness')} serve --results {directory}")
