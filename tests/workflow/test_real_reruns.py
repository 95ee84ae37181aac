"""Changes to the finished demo, run for real or planned from its real records."""

import os
import shutil

import pandas as pd
import pytest
import yaml
from plans import Plan, plan_jobs
from projects import copy_sources, require_programs

from isowitness.quantify.record import CountRecord
from isowitness.query.freshness import Freshness

SAMPLE_RULES = {"fetch_reads", "map_reads", "cufflinks", "collect_abundance"}
UPSTREAM_RULES = {*SAMPLE_RULES, "build_index", "build_matrix", "build_gold_standard"}
SMALLEST_SAMPLE = "results/quant/contaminated/counts.json"  # of the sample with the fewest reads


@pytest.fixture
def project(demo, tmp_path):
    return demo.copy(tmp_path / "project")


def set_config_section(project, section, value):
    config = yaml.safe_load((project.directory / "config/config.yaml").read_text())
    project.write_config(**config | {section: value})


def edit_sheet(project, old, new):
    sheet = project.directory / "config/samples.tsv"
    sheet.write_text(sheet.read_text().replace(old, new))


def test_more_bootstraps_rerun_no_cross_validation(project):
    set_config_section(project, "model", {"shards": 2, "bootstraps": 31})
    rules = plan_jobs(project).rules
    assert {"bootstrap", "gather_predictions", "list_top_predictions"} <= rules
    assert not rules & {"cross_validate", "measure_accuracy", *UPSTREAM_RULES}


def test_a_new_method_reruns_no_other(project):
    set_config_section(
        project, "model", {"shards": 2, "methods": ["max_witness", "joint", "mi_svm"]}
    )
    planned = plan_jobs(project)
    assert "results/max_witness/predictions" in planned.outputs
    assert not [path for path in planned.outputs if path.startswith("results/mi_svm/")]


def test_a_threshold_realigns_nothing_although_the_reads_are_gone(project):
    assert not [*project.results.glob("reads/[!.]*"), *project.results.glob("alignments/*")]
    set_config_section(project, "qc", {"min_reads": 5, "min_mapped_fraction": 0.1})
    rules = plan_jobs(project).rules
    assert {"build_matrix", "cross_validate", "bootstrap"} <= rules
    assert not rules & SAMPLE_RULES


def test_one_more_sample_is_the_only_one_quantified(project):
    reads = project.directory / "data/reads"
    shutil.copy(reads / "contaminated_1.fastq.gz", reads / "new.fastq.gz")
    edit_sheet(project, "contaminated\t", "new\tdata/reads/new.fastq.gz\t\tliver\ncontaminated\t")
    executed = Plan(project.run_snakemake("results/qc/samples.tsv"))
    assert executed.rules == {*SAMPLE_RULES, "assess_samples"}
    assert executed.list_wildcard_values("sample") == {"new"}
    qc = pd.read_csv(project.results / "qc/samples.tsv", sep="\t", index_col="sample")
    assert qc.loc["new", "reads"] == 2000


def test_old_results_are_not_taken_for_those_of_reads_that_failed_to_arrive(project):
    broken = project.directory / "data/reads/broken.fastq"
    broken.write_text("@cut short\n")
    os.utime(broken, (1e9, 1e9))
    edit_sheet(project, "contaminated_2.fastq.gz", broken.name)
    assert "not a whole FASTQ" in project.run_snakemake(SMALLEST_SAMPLE, fails=True)
    assert plan_jobs(project, SMALLEST_SAMPLE).rules == SAMPLE_RULES
    edit_sheet(project, broken.name, "contaminated_2.fastq.gz")
    assert not plan_jobs(project, SMALLEST_SAMPLE).jobs


def test_a_change_that_failed_is_tried_again(project):
    target = "results/mi_svm/cv_scores"
    set_config_section(project, "qc", {"min_reads": 10**9})
    assert "No sample passes QC" in project.run_snakemake(target, fails=True)
    assert "cross_validate" in plan_jobs(project, target).rules


def test_fewer_shards_leave_no_old_rows(demo, project):
    set_config_section(project, "model", {"shards": 1})
    project.run_snakemake("results/mi_svm/cv_scores")
    before, after = (pd.read_parquet(p.results / "mi_svm/cv_scores") for p in (demo, project))
    both = before.merge(after, on=["term", "isoform"], validate="1:1")
    assert len(before) == len(after) == len(both)
    assert both["score_x"].to_numpy() == pytest.approx(both["score_y"].to_numpy(), abs=1e-3)


@require_programs("kallisto")
def test_a_new_quantifier_reuses_no_quantification(project):
    set_config_section(project, "quantifier", "kallisto")
    project.run_snakemake(SMALLEST_SAMPLE)
    record = CountRecord.load(project.directory / SMALLEST_SAMPLE)
    assert (record.unit, list(record.programs)) == ("TPM", ["kallisto"])
    assert not [*project.results.glob("quant/contaminated/raw/*fpkm*")]
    assert len(plan_jobs(project, "matrix").list_wildcard_values("sample")) == 10


def test_a_change_in_one_learner_reruns_only_its_methods(project, tmp_path):
    sources = copy_sources(tmp_path / "sources")
    env = os.environ | {"PYTHONPATH": str(sources / "src")}
    with (sources / "src/isowitness/learn/joint/model.py").open("a") as code:
        code.write("# edited\n")
    planned = Plan(project.run_snakemake("--dry-run", env=env))
    assert {"cross_validate", "bootstrap"} <= planned.root_rules
    assert not planned.rules & UPSTREAM_RULES
    assert "results/mi_svm/predictions" not in planned.outputs


def test_removing_a_method_updates_the_run_record_without_any_job(project):
    assert Freshness(project.results).list_methods() == ["joint", "mi_svm"]
    set_config_section(project, "model", {"shards": 2, "methods": ["mi_svm"]})
    assert "Nothing to be done" in project.run_snakemake("predict")
    assert Freshness(project.results).list_methods() == ["mi_svm"]
