"""Why a run failed, for its last lines: the jobs' own messages may be thousands of lines up."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from textwrap import indent

MAX_DESCRIBED_COUNT = 10
NO_MESSAGE_CAUSE = (
    "Stopped without a message, as when a job is cancelled or runs out of memory or time. "
    "On Slurm, see .snakemake/slurm_logs/."
)
# The lines that `common.jobs.run_job` ends a log with.
_FINAL_MESSAGE_START = re.compile(r"^\d\d:\d\d:\d\d (Error: |Unexpected failure\n)", re.MULTILINE)


def describe_failures(logs: Collection[str]) -> str:
    """`logs` has the log file of each job that failed."""
    ordered = sorted(logs)
    described, others = ordered[:MAX_DESCRIBED_COUNT], ordered[MAX_DESCRIBED_COUNT:]
    lines = ["Failed jobs:", *(f"  {log}\n{indent(_read_cause(log), '    ')}" for log in described)]
    if others:
        lines.append(f"  and {len(others)} more: {', '.join(others)}")
    return "\n".join([*lines, "Finished work is kept. Remove the cause, and run again."])


def _read_cause(log: str) -> str:
    with suppress(OSError, ValueError):  # no log, or no such line in it
        *_, kind, message = _FINAL_MESSAGE_START.split(
            Path(log).read_text("utf-8", "replace").rstrip()
        )
        return message if kind == "Error: " else f"{kind.strip()}: {message.splitlines()[-1]}"
    return NO_MESSAGE_CAUSE
