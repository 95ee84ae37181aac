"""What Snakemake would do, asked many times: each call forks a process that has it imported."""

import gc
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from multiprocessing import get_context
from tempfile import TemporaryFile

PRELOADED_MODULES = ("smart_open", "isowitness.project.session", "isowitness.reads.sheet")
TOUCH_DELAY_SECONDS = 0.01  # per job; Snakemake's default is ten times as long


@dataclass(frozen=True)
class Job:
    rule: str
    wildcards: str
    inputs: frozenset[str]
    outputs: frozenset[str]


class Plan:
    """The jobs in Snakemake's output."""

    def __init__(self, output):
        self.output = output
        self.jobs = []
        pattern = r"^(?:local)?(?:rule|checkpoint) (\w+):\n((?: .*\n)+)"
        for rule, block in re.findall(pattern, output, re.M):
            lines = dict(re.findall(r"^ +(\w+): (.*)", block, re.M))
            if "output" in lines:  # a named target does no work
                inputs, outputs = (lines.get(name, "").split(", ") for name in ("input", "output"))
                wildcards = lines.get("wildcards", "")
                self.jobs.append(Job(rule, wildcards, frozenset(inputs), frozenset(outputs)))
        self.outputs = {path for job in self.jobs for path in job.outputs}

    @property
    def rules(self):
        return {job.rule for job in self.jobs}

    @property
    def root_rules(self):
        """The rules of the jobs that depend on no other planned job."""
        return {job.rule for job in self.jobs if not job.inputs & self.outputs}

    def list_wildcard_values(self, wildcard):
        return {v for job in self.jobs for v in re.findall(rf"\b{wildcard}=([^,]+)", job.wildcards)}


def run_forked(directory, *arguments, fails=False):
    """Run Snakemake, for calls that start no job, and return its output."""
    future = _start_fork_server().submit(_run_in_child, directory, list(map(str, arguments)))
    status, output = future.result()
    assert (status != 0) == fails, output
    return output


def plan_jobs(project, *arguments):
    return Plan(run_forked(project.directory, "--dry-run", *arguments))


def simulate_finished_run(project, *targets):
    """Leave the files and manifests of a finished run, without any job. New files are empty."""
    for path in (
        project.directory / name for name in plan_jobs(project, *targets, "--forceall").outputs
    ):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch() if re.search(r"\.\w+$", path.name) else path.mkdir()
    options = ["--touch", "--forceall", "--no-hooks", "--cores", "64", "--scheduler", "greedy"]
    run_forked(project.directory, *targets, *options)


@cache
def _start_fork_server():
    """Not pytest's own process, whose threads a fork would not survive."""
    return ProcessPoolExecutor(1, get_context("spawn"), initializer=_preload_modules)


def _preload_modules():
    import_module("snakemake.cli").get_argument_parser()  # loads the plugins
    for name in PRELOADED_MODULES:
        import_module(name)
    import_module("isowitness.settings.schema").list_keys()
    import_module("snakemake.executors.touch").Executor.SLEEPING_TIME = TOUCH_DELAY_SECONDS
    gc.freeze()


def _run_in_child(directory, arguments):
    with TemporaryFile("w+") as output:
        if not (child := os.fork()):
            status = 1
            try:
                os.chdir(directory)
                for stream in (1, 2):
                    os.dup2(output.fileno(), stream)
                sys.argv = ["snakemake", *arguments]
                import_module("snakemake.cli").main()
            except SystemExit as stop:
                print(stop.code if isinstance(stop.code, str) else "", flush=True)
                status = bool(stop.code)
            finally:
                os._exit(status)
        status = os.waitpid(child, 0)[1]
        output.seek(0)
        return status, output.read()
