"""`snakemake --profile slurm` on a real Slurm. One run of the demo meets every kind of failure."""

import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from projects import DEMO_PROGRAMS, Project, copy_sources, require_programs

from isowitness.cli import main

pytestmark = require_programs(
    "slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare", *DEMO_PROGRAMS
)

MAX_JOB_COUNT = 5
FINAL_STATES = {"COMPLETED", "CANCELLED", "FAILED", "OUT_OF_MEMORY"}


# The plugin waits ten seconds longer whenever no job has ended, and no setting turns that off.
POLL_EVERY_SECOND = """
import asyncio
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

RemoteExecutor.sleep = lambda self: asyncio.sleep(1)
"""


def edit_profile(project, edits):
    path = project.directory / "slurm/config.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | edits))


def list_samples_on_disk(project):
    directories = [*project.results.glob("reads/[!.]*"), *project.results.glob("alignments/[!.]*")]
    return {directory.name for directory in directories}


@pytest.fixture(scope="module")
def clone(cluster, tmp_path_factory):
    """A small job in a clone, left running beside the demo."""
    project = Project(copy_sources(tmp_path_factory.mktemp("clone")))
    project.use_simulated_matrix()
    return SimpleNamespace(project=project, controller=cluster.start_workflow(project))


@pytest.fixture(scope="module")
def faulty_run(cluster, clone, tmp_path_factory):
    """The demo in an `init` directory, where faulty-cufflinks holds one sample for each failure."""
    faults, directory = tmp_path_factory.mktemp("faults"), tmp_path_factory.mktemp("on-slurm")
    assert main(["demo", str(directory)]) == 0
    project = Project(directory)
    edit_profile(project, {"jobs": MAX_JOB_COUNT})
    with (directory / "Snakefile").open("a") as snakefile:
        snakefile.write(POLL_EVERY_SECOND)
    (faults / "cufflinks").symlink_to(Path(__file__).with_name("faulty-cufflinks"))
    (faults / "attempts").touch()
    (faults / "waiting").touch()
    env = {
        "PATH": f"{faults}:{cluster.env['PATH']}",
        "FAULTS": str(faults),
        "REAL_CUFFLINKS": shutil.which("cufflinks"),
    }
    observations = SimpleNamespace(project=project, sample_counts=[])

    def list_attempts():
        return (faults / "attempts").read_text().split()

    def has_ended():
        observations.sample_counts.append(len(list_samples_on_disk(project)))
        return controller.poll() is not None

    def wait_for_attempt(number):
        cluster.wait_until(project, lambda: has_ended() or len(list_attempts()) == number)
        assert controller.poll() is None, cluster.read_output(project)
        return list_attempts()[-1]

    def list_unfinished_jobs():
        return {job.id for job in cluster.list_jobs(project) if job.state not in FINAL_STATES}

    controller = cluster.start_workflow(project, **env)
    cluster.run_command("scancel", wait_for_attempt(1))

    wait_for_attempt(2)
    controller.send_signal(signal.SIGINT)
    cluster.wait_until(project, has_ended)

    controller = cluster.start_workflow(project, **env)
    orphan = wait_for_attempt(3)
    cluster.wait_until(
        project, lambda: list_unfinished_jobs() & set((faults / "waiting").read_text().split())
    )
    controller.kill()
    observations.peak_before_kill = max(observations.sample_counts)
    observations.surviving_jobs = list_unfinished_jobs() - {orphan}
    (faults / "go").touch()
    cluster.wait_until(project, lambda: list_unfinished_jobs() == {orphan})

    project.run_snakemake("--unlock")
    controller = cluster.start_workflow(project, **env)
    cluster.wait_until(project, has_ended)
    assert controller.returncode == 0, cluster.read_output(project)

    observations.jobs = {job.id: job for job in cluster.list_jobs(project)}
    observations.attempts = [observations.jobs[number] for number in list_attempts()]
    return observations


@pytest.mark.parametrize(
    "name",
    [
        "qc/samples.tsv",
        "expression/matrix.parquet",
        "go/gold_standard.parquet",
        "mi_svm/cv_scores",
        "mi_svm/metrics.tsv",
        "mi_svm/predictions",
        "mi_svm/top_predictions.tsv",
    ],
)
def test_the_results_equal_those_of_a_local_run(faulty_run, demo, name):
    def read_result(project):
        path = project.results / name
        return pd.read_csv(path, sep="\t") if path.suffix == ".tsv" else pd.read_parquet(path)

    pd.testing.assert_frame_equal(read_result(faulty_run.project), read_result(demo), atol=1e-5)


def test_a_cancelled_job_is_retried_in_the_same_run(faulty_run):
    cancelled, retried = faulty_run.attempts[:2]
    assert cancelled.state == "CANCELLED"
    assert retried.run == cancelled.run


def test_a_job_interrupted_while_writing_is_cancelled_and_done_again(faulty_run):
    interrupted, resumed = faulty_run.attempts[1:3]
    assert interrupted.state == "CANCELLED"
    assert resumed.run != interrupted.run


def test_a_job_that_outlives_a_killed_snakemake_is_cancelled_by_its_successor(faulty_run):
    orphan, successor = faulty_run.attempts[2:4]
    assert orphan.state == "CANCELLED"
    assert successor.run != orphan.run


def test_jobs_that_ended_while_snakemake_was_down_are_recorded_and_cleaned_up(faulty_run):
    assert "COMPLETED" in {faulty_run.jobs[number].state for number in faulty_run.surviving_jobs}
    output = faulty_run.project.run_snakemake("--dry-run")
    assert "Nothing to be done" in output
    assert max(faulty_run.sample_counts) <= MAX_JOB_COUNT
    assert not list_samples_on_disk(faulty_run.project)


def test_a_job_killed_for_memory_passes_with_twice_as_much(faulty_run):
    killed, passed = faulty_run.attempts[3:]
    assert killed.state in FINAL_STATES - {"COMPLETED"}
    assert passed.state == "COMPLETED"
    assert int(passed.memory[:-1]) == pytest.approx(2 * int(killed.memory[:-1]), abs=1)


def test_no_more_samples_are_on_disk_than_there_are_jobs(faulty_run):
    assert 1 < faulty_run.peak_before_kill <= MAX_JOB_COUNT


def test_the_same_command_works_in_a_clone(cluster, clone):
    cluster.wait_until(clone.project, lambda: clone.controller.poll() is not None)
    assert clone.controller.returncode == 0, cluster.read_output(clone.project)
    assert clone.project.measure_recovery().rate > 0.9
    jobs = cluster.list_jobs(clone.project)
    assert {job.state for job in jobs} == {"COMPLETED"}
    assert any(job.task.startswith("rule_bootstrap") for job in jobs)
