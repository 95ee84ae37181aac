"""A real Slurm cluster of the tests' own."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest

TIMEOUT_SECONDS = 420  # for any one condition


class Job(NamedTuple):
    id: str
    run: str
    state: str
    memory: str
    task: str  # the rule and its wildcards
    directory: str


class Cluster:
    def __init__(self, process, directory):
        self.namespace_prefix = ["nsenter", f"--net=/proc/{process.pid}/ns/net"]
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.env = os.environ | {"SLURM_CONF": f"{directory}/slurm.conf", "PATH": path}
        self.controllers = []

    def run_command(self, *command):
        return subprocess.check_output([*self.namespace_prefix, *command], env=self.env, text=True)

    def list_jobs(self, project):
        listing = self.run_command(
            "squeue", "--noheader", "--states=all", "--format=%i|%j|%T|%m|%k|%Z"
        )
        jobs = [Job(*line.split("|")) for line in listing.splitlines()]
        return [job for job in jobs if job.directory == str(project.directory)]

    def start_workflow(self, project, **env):
        """Start the command that users type. It prints to snakemake.out in the project."""
        with (project.directory / "snakemake.out").open("a") as output:
            controller = subprocess.Popen(
                # A test run in the background ignores SIGINT, and would pass that on.
                [
                    *self.namespace_prefix,
                    "env",
                    "--default-signal=INT",
                    "snakemake",
                    "--profile",
                    "slurm",
                ],
                cwd=project.directory,
                env=self.env | env,
                stdout=output,
                stderr=output,
            )
        self.controllers.append(controller)
        return controller

    def wait_until(self, project, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.read_output(project)
            time.sleep(0.5)

    def read_output(self, project):
        return (project.directory / "snakemake.out").read_text()


@pytest.fixture(scope="module")
def cluster():
    probe = subprocess.run(["unshare", "--net", "--mount", "--pid", "--fork", "true"])
    if probe.returncode and os.environ.get("CI") != "true":
        pytest.skip("starting Slurm needs root, for namespaces of its own")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Not in pytest's directory: the path of a socket must be short.
    with (
        TemporaryDirectory(prefix="slurm-") as directory,
        subprocess.Popen([Path(__file__).with_name("minislurm"), directory], **pipes) as process,
    ):
        assert process.stdout.readline() == "ready\n"
        cluster = Cluster(process, directory)
        yield cluster
        for controller in cluster.controllers:
            controller.kill()
            controller.wait()
