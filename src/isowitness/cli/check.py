"""List every problem in a project's config, input files and programs. Works offline."""

from argparse import ArgumentParser, Namespace
from contextlib import chdir
from pathlib import Path

from isowitness.common.errors import InputError
lazy from isowitness.project.check import inspect_project
lazy from isowitness.project.config import inspect_config
lazy from isowitness.project.config_files import (
    CONFIG_PATH,
    combine_config_files,
    find_repeated_keys,
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", type=Path, nargs="?", default=Path(), help="default: the current one")
    add("--configfile", type=Path, nargs="+", default=[], help="as for snakemake")
    add("--sdm", choices=["conda"], help="as for snakemake: the programs will come from conda")


def run_command(args: Namespace) -> None:
    base_file = args.directory / CONFIG_PATH
    if not base_file.is_file() and not (args.configfile and args.directory.is_dir()):
        raise InputError(
            f"There is no {base_file}. Name a project directory, or create one with `init`."
        )
    config_files = [base_file] * base_file.is_file() + args.configfile
    settings, config_problems = inspect_config(combine_config_files(base_file, args.configfile))
    config_problems = [*find_repeated_keys(config_files), *config_problems]
    with chdir(args.directory):
        inspection = inspect_project(settings, uses_conda=bool(args.sdm))
    if keys := inspection.undownloaded_keys:
        print(f"Not checked, since they are not downloaded yet: {', '.join(keys)}.")
    if problems := config_problems + inspection.problems:
        count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
        raise InputError("\n- ".join([f"{count} to fix:", *problems]))
    print("No problems found.")
