"""Inputs that make Snakemake run a job, whatever the dates of its outputs."""

import os
from pathlib import Path

from isowitness.manifest.job import Reason

TRIGGER_DIRECTORY = Path(".snakemake/rerun")
# The last second that every file system can store, in 2038.
TRIGGER_TIME = 2**31 - 1


def get_trigger_path(reason: Reason) -> str:
    return f"{TRIGGER_DIRECTORY}/{reason}"


def create_triggers() -> None:
    """Create one symbolic link per reason, to a directory with a date in the future.

    Snakemake plans by the date of a link's target, and checks for clock skew by the date of the
    link itself. It would also compare the checksum of a file, but not of a directory.
    """
    target = TRIGGER_DIRECTORY / "target"
    target.mkdir(parents=True, exist_ok=True)
    if target.stat().st_mtime != TRIGGER_TIME:
        os.utime(target, (TRIGGER_TIME, TRIGGER_TIME))
    for link in map(Path, map(get_trigger_path, Reason)):
        if not link.is_symlink():
            if link.exists():
                link.rmdir()  # a copy that followed links
            link.symlink_to(target.name)
