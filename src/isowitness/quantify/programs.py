"""External programs: whether they start, and their versions."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from isowitness.common.errors import InputError


@dataclass(frozen=True)
class Program:
    name: str
    version_arguments: tuple[str, ...] = ("--version",)
    version_prefix: str = "version"  # the word before the version number in the program's output
    package: str = ""  # in apt and bioconda; empty if it is named like the program
    install_instruction: str = ""  # replaces the instruction to install `package`
    # Raises InputError for an installation that prints its version but does not work.
    check_installation: Callable[[], None] | None = None


def detect_versions(programs: Iterable[Program]) -> dict[str, str]:
    """Return each program's version, or raise one error for all that are missing or broken."""
    versions, problems = {}, []
    for program in programs:
        try:
            versions[program.name] = _detect_version(program)
        except InputError as error:
            remedy = (
                program.install_instruction
                or f"install the package {program.package or program.name} (apt or bioconda)"
            )
            problems.append(f"{error} Run snakemake with `--sdm conda`, or {remedy}.")
    if problems:
        raise InputError("\n  ".join(problems))
    return versions


def capture_output(*command: str) -> str:
    """Return the standard output and standard error of `command`, whatever its exit status."""
    process = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return (process.stdout + process.stderr).strip()


def _detect_version(program: Program) -> str:
    if not shutil.which(program.name):
        raise InputError(f"The program {program.name} is not on PATH.")
    output = capture_output(program.name, *program.version_arguments)
    if not (match := re.search(rf"{re.escape(program.version_prefix)} v?(\d+(?:\.\d+)+)", output)):
        last_line = output.rpartition("\n")[2] or "it prints nothing"
        raise InputError(f"The program {program.name} is on PATH but does not start ({last_line}).")
    if program.check_installation:
        program.check_installation()
    return match[1]
