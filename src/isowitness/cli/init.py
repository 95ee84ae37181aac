"""Create a project directory in which plain `snakemake` runs the workflow."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

lazy from isowitness.project.template import create_project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, help="created if it does not exist")


def run_command(args: Namespace) -> None:
    create_project(args.directory)
    print(
        f"In {args.directory.absolute()}, edit config/config.yaml and config/samples.tsv, then run:"
    )
    print("  isowitness check\n  snakemake --cores 8    # or: snakemake --profile slurm")
