import subprocess
import sys

from isowitness.project.failures import NO_MESSAGE_CAUSE, describe_failures

JOB_SCRIPT = """
import logging, os, sys
from isowitness.common.errors import InputError
from isowitness.common.jobs import run_job

with run_job(sys.argv[1]):
    logging.getLogger("isowitness").info("Started")
    exec(sys.argv[2])
"""


def test_each_kind_of_failure_has_its_own_description(tmp_path):
    statements = {"a": "raise InputError('No.\\n  Why')", "b": "{}['key']", "c": "os._exit(9)"}
    for name, statement in statements.items():
        subprocess.run(
            [sys.executable, "-c", JOB_SCRIPT, tmp_path / name, statement], capture_output=True
        )
    lines = describe_failures([str(tmp_path / name) for name in "dcba"]).splitlines()
    assert [line.strip().removeprefix(f"{tmp_path}/") for line in lines[1:-1]] == [
        *("a", "No.", "Why"),
        *("b", "Unexpected failure: KeyError: 'key'"),
        *("c", NO_MESSAGE_CAUSE),
        *("d", NO_MESSAGE_CAUSE),
    ]


def test_many_failures_are_all_named_but_not_all_explained():
    description = describe_failures([f"logs/{number:02}.log" for number in range(12)])
    assert description.count(NO_MESSAGE_CAUSE) == 10
    assert "and 2 more: logs/10.log, logs/11.log" in description


def test_a_failed_run_ends_with_the_cause(project):
    (project.directory / "m.csv").write_text("isoform,gene,a\nT1,G,1\nT1,G,2\n")
    project.write_config(expression={"matrix": "m.csv", "scale": "linear"})
    last_lines = "\n".join(project.run_snakemake("matrix", fails=True).splitlines()[-10:])
    assert "Failed jobs:" in last_lines
    assert "m.csv" in last_lines
    assert "'T1'" in last_lines
