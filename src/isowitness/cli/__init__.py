"""The `isowitness` command. Each module here is one subcommand, named as the module.

A module has a docstring for the help, `add_arguments(parser)` and `run_command(args)`. It imports
heavy libraries lazily, so that the help appears at once. The `job-*` subcommands are called by the
workflow's shell rules, and the help does not list them.
"""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
lazy from importlib.metadata import version

from isowitness.common.errors import InputError

JOB_PREFIX = "job-"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    args = build_parser(arguments[0] if arguments else None).parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("isowitness").setLevel(logging.INFO)
    try:
        args.run_command(args)
        sys.stdout.flush()  # raises here, and not at exit, if the pipe is closed
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader, such as `head`, has exited
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return 0


def build_parser(requested_command: str | None) -> argparse.ArgumentParser:
    """A parser for `requested_command` alone, or for all user commands if there is no such one."""
    parser = argparse.ArgumentParser(
        prog="isowitness", description="Predict which splice isoform carries which GO function."
    )
    modules = {found.name.replace("_", "-"): found.name for found in iter_modules(__path__)}
    if requested_command in modules:
        commands = [requested_command]
    else:
        commands = [command for command in modules if not command.startswith(JOB_PREFIX)]
        parser.add_argument("--version", action="version", version=version("isowitness"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in commands:
        module = import_module(f"{__name__}.{modules[command]}")
        subparser = subparsers.add_parser(command, help=module.__doc__, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.set_defaults(run_command=module.run_command)
    return parser
