# Include this file after the last rule that has outputs. See docs/reruns.md.
from snakemake.exceptions import IncompleteCheckpointException
from snakemake.iocontainers import Wildcards

from isowitness.plan.rules import exit_on_input_error

# A cluster job runs what the main process has planned, and Snakemake calls no handler in it.
if workflow.is_main_process:
    from isowitness.project.session import Session, SnakemakeApi

    snakemake_api = SnakemakeApi(
        workflow, logger, ancient, unpack, Wildcards, IncompleteCheckpointException
    )
    session = exit_on_input_error(Session)(settings, snakemake_api)


# Handlers see every run, whatever its target and outcome, and add no job to any.
onstart:
    session.save_record("unfinished")


onsuccess:
    session.save_record("finished")


onerror:
    session.save_record("failed")
    session.report_failures()
