"""A project of format 1 has a run record and no manifests. Its samples are not aligned again."""

import json
import os
import shutil

import pytest
import yaml
from plans import Plan, plan_jobs, run_forked

from isowitness.common.files import compute_digest
from isowitness.plan.sources import get_local_path
from isowitness.project.adoption import migrate_download
from isowitness.query.freshness import Freshness
from isowitness.reads import decisions
from isowitness.reads.runs import Run, RunSelection

ALIGNMENT_RULES = {"build_index", "fetch_reads", "map_reads", "cufflinks"}
SAMPLE_COUNT = 11


@pytest.fixture
def project(demo, tmp_path):
    project = demo.copy(tmp_path / "project")
    for directory in ("results/manifests", "resources/manifests", ".snakemake"):
        shutil.rmtree(project.directory / directory)
    for path in project.results.glob("run/**/run.json"):
        record = json.loads(path.read_text())
        del record["format"]
        path.write_text(json.dumps(record))
        config = path.with_name("config.yaml")
        config.write_text(
            config.read_text().replace("strandedness: auto", "strandedness: unstranded")
        )
    return project


def list_realigned_samples(project):
    jobs = plan_jobs(project, "matrix").jobs
    return {job.wildcards.removeprefix("sample=") for job in jobs if job.rule == "map_reads"}


def modify_last_byte(path):
    content = path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    os.utime(path, (1e9, 1e9))


def test_samples_are_adopted_and_stay_adopted_after_a_partial_run(project):
    assert Freshness(project.results).is_current("mi_svm/predictions")
    assert not plan_jobs(project).rules & ALIGNMENT_RULES
    assert not (project.results / "manifests").exists()
    executed = Plan(project.run_snakemake("results/quant/brain_1/counts.json"))
    assert executed.rules == {"collect_abundance"}
    assert (project.results / "manifests/quant/brain_1/raw.json").exists()
    assert not plan_jobs(project).rules & ALIGNMENT_RULES


def test_a_sample_whose_reads_or_row_changed_is_not_adopted(project):
    modify_last_byte(project.directory / "data/reads/liver_1_2.fastq.gz")
    sheet = project.directory / "config/samples.tsv"
    header, first_row, *rows = sheet.read_text().splitlines()
    sheet.write_text("\n".join([f"{header}\tstrandedness", f"{first_row}\treverse", *rows]))
    assert list_realigned_samples(project) == {"liver_1", "brain_1"}


def test_nothing_is_adopted_with_another_genome(project):
    modify_last_byte(project.directory / "data/genome.fa")
    assert len(list_realigned_samples(project)) == SAMPLE_COUNT
    assert "build_index" in plan_jobs(project, "matrix").rules


@pytest.mark.parametrize(
    "change", [{"quantifier": "salmon"}, {"library": {"strandedness": "forward"}}]
)
def test_no_sample_is_adopted_with_other_settings(project, change):
    project.write_config(
        **yaml.safe_load((project.directory / "config/config.yaml").read_text()) | change
    )
    assert len(list_realigned_samples(project)) == SAMPLE_COUNT


def test_a_download_named_after_its_token_is_moved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = "https://example.org/genome.fa?token=secret"
    directory = tmp_path / "resources/downloads" / compute_digest(url)
    directory.mkdir(parents=True)
    (directory / "genome.fa").write_text("ACGT")
    migrate_download(url)
    assert (tmp_path / get_local_path(url.replace("secret", "new"))).read_text() == "ACGT"


def test_an_archive_sample_is_adopted_only_with_its_recorded_runs(project):
    runs = [Run("SRR000001", experiment="SRX000001", reads=5000)]
    for sample in ("brain_1", "brain_2"):
        path = decisions.get_decision_path(project.results / "archive", sample)
        decisions.save_decision(path, 0, runs, RunSelection(runs, {}))
    sheet = "sample\taccession\nbrain_1\tSRX000001\nbrain_2\tSRX000002\n"
    (project.directory / "config/samples.tsv").write_text(sheet)
    assert list_realigned_samples(project) == {"brain_2"}


def test_without_a_run_record_touch_accepts_the_samples(project):
    shutil.rmtree(project.results / "run")
    assert len(list_realigned_samples(project)) == SAMPLE_COUNT
    targets = [path.relative_to(project.directory) for path in project.results.glob("quant/*/raw")]
    run_forked(project.directory, "--touch", "--cores", "1", *targets)
    assert not list_realigned_samples(project)
