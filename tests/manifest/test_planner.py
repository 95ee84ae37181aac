"""The planner on a small pipeline of text files, without Snakemake."""

import os
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.manifest.checksums import ChecksumCache
from isowitness.manifest.job import Job, Reason
from isowitness.manifest.planner import Planner
from isowitness.manifest.recorder import Recorder
from isowitness.manifest.store import ManifestStore
from isowitness.query.freshness import Freshness

SOURCES = ("genome", "a.fq", "b.fq")
# Each output with its inputs, producers first.
PIPELINE = {
    "resources/index": ["genome"],
    "results/reads/a": ["a.fq", "resources/index"],
    "results/reads/b": ["b.fq", "resources/index"],
    "results/a": ["results/reads/a", "resources/index"],
    "results/b": ["results/reads/b", "resources/index"],
    "results/matrix": ["results/a", "results/b"],
    "results/shard": ["results/matrix"],
    "results/scores": ["results/shard"],
}
TEMPORARY_OUTPUTS = frozenset({"results/reads/a", "results/reads/b", "results/shard"})
TARGET = "results/scores"


class Pipeline:
    """Each job writes its setting followed by the content of its inputs."""

    def __init__(self):
        self.values = dict.fromkeys(PIPELINE, 0)
        for name in SOURCES:
            Path(name).write_text("0")

    def plan(self, target=TARGET, forced_output=None):
        jobs = {
            output: Job(
                rule=output,
                outputs=[output],
                inputs={"files": inputs},
                read_settings=lambda value=self.values[output]: {"value": value},
                temporary_outputs=TEMPORARY_OUTPUTS & {output},
                is_forced=output == forced_output,
            )
            for output, inputs in PIPELINE.items()
        }
        self.recorder = Recorder(ManifestStore(), ChecksumCache(layout.CHECKSUM_CACHE), jobs.get)
        Planner(self.recorder).add_target(jobs[target])
        return {output: job for output, job in jobs.items() if job.is_scheduled}

    def run(self, target=TARGET, interrupted_output=None, forced_output=None):
        jobs = self.plan(target, forced_output)
        for output, job in jobs.items():
            self.recorder.record_start(job)
            Path(output).parent.mkdir(parents=True, exist_ok=True)
            if output == interrupted_output:
                Path(output).write_text("partial")
                return set(jobs)
            contents = [Path(path).read_text() for path in PIPELINE[output]]
            Path(output).write_text(f"{self.values[output]}({','.join(contents)})")
            self.recorder.record_success(job)
        for output in TEMPORARY_OUTPUTS & set(jobs):
            Path(output).unlink()
        return set(jobs)

    def compute_expected_content(self, path):
        if path in SOURCES:
            return Path(path).read_text()
        return (
            f"{self.values[path]}({','.join(map(self.compute_expected_content, PIPELINE[path]))})"
        )


@pytest.fixture
def pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pipeline = Pipeline()
    assert pipeline.run() == set(PIPELINE)
    return pipeline


OUTPUTS = st.sampled_from(list(PIPELINE))
VALUES = st.integers(0, 2)
ACTIONS = st.one_of(
    st.tuples(st.just("replace source"), st.sampled_from(SOURCES), VALUES),
    st.tuples(st.just("change setting"), OUTPUTS, VALUES),
    st.tuples(st.sampled_from(["run", "interrupt", "delete", "corrupt"]), OUTPUTS, st.none()),
    st.tuples(st.sampled_from(["back up", "restore"]), st.none(), st.none()),
)


@settings(max_examples=100)
@given(st.lists(ACTIONS, max_size=10))
def test_after_any_history_one_run_gives_the_result_of_a_new_project(actions):
    with TemporaryDirectory() as directory, chdir(directory):
        pipeline = Pipeline()
        pipeline.run()
        shutil.copytree("results", "backup")
        for action, path, value in actions:
            match action:
                case "replace source":
                    Path(path).write_text(str(value))
                    os.utime(path, (1e9, 1e9))
                case "change setting":
                    pipeline.values[path] = value
                case "run":
                    pipeline.run(target=path)
                case "interrupt":
                    pipeline.run(interrupted_output=path)
                case "delete":
                    Path(path).unlink(missing_ok=True)
                case "corrupt":
                    Path(path).write_text("corrupt")
                case "back up":
                    shutil.copytree("results", "backup", dirs_exist_ok=True)
                case "restore":
                    shutil.copytree("backup", "results", dirs_exist_ok=True)
        pipeline.run()
        assert Path(TARGET).read_text() == pipeline.compute_expected_content(TARGET)
        assert not pipeline.plan()


def test_a_deleted_resource_is_rebuilt_only_for_the_jobs_that_run(pipeline):
    shutil.rmtree("resources")
    assert not pipeline.plan()
    Path("b.fq").write_text("1")
    assert set(PIPELINE) - pipeline.run() == {"results/reads/a", "results/a"}
    assert not pipeline.plan()


def test_a_forced_resource_reruns_all_consumers(pipeline):
    assert pipeline.run(forced_output="resources/index") == set(PIPELINE)


def test_a_resource_outlives_the_results(pipeline):
    shutil.rmtree("results")
    assert set(PIPELINE) - pipeline.run() == {"resources/index"}


def test_a_result_that_is_rebuilt_identically_invalidates_nothing(pipeline):
    assert pipeline.run("results/matrix", forced_output="results/matrix") == {"results/matrix"}
    assert not pipeline.plan()


def test_an_input_that_changes_while_its_job_runs_is_not_certified(pipeline):
    (job,) = pipeline.plan("resources/index", forced_output="resources/index").values()
    pipeline.recorder.record_start(job)
    Path("genome").write_text("modified")
    pipeline.recorder.record_success(job)
    reason = pipeline.plan("resources/index")["resources/index"].reason
    assert reason is Reason.LAST_ATTEMPT_UNFINISHED


@pytest.mark.parametrize("content", ["", "[]", '{"format": 2}'])
def test_a_damaged_manifest_reruns_its_job(pipeline, content):
    Path("results/manifests/scores.json").write_text(content)
    assert set(pipeline.plan()) == {"results/shard", TARGET}


def test_a_manifest_of_a_newer_format_is_refused(pipeline):
    Path("results/manifests/scores.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match=r"scores\.json has format 3.*Upgrade isowitness"):
        pipeline.plan()


def test_a_renamed_copy_of_the_results_knows_what_is_stale(pipeline):
    assert Freshness(shutil.copytree("results", Path("before"))).is_current("scores")
    Path("a.fq").write_text("1")
    pipeline.run("results/matrix")
    freshness = Freshness(shutil.copytree("results", Path("after")))
    assert (freshness.is_current("matrix"), freshness.is_current("scores")) == (True, False)
    Path("before/scores").write_text("from another run")
    assert not Freshness(Path("before")).is_current("scores")
