"""The command-line options that `serve`, `show` and `export` share."""

from argparse import ArgumentParser
from pathlib import Path


def add_results_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--results",
        type=Path,
        default=Path(),
        metavar="DIRECTORY",
        help="a results directory, or its project; default: the current directory",
    )


def add_method_option(parser: ArgumentParser) -> None:
    parser.add_argument("--method", help="default: the first of the run's model.methods")
