"""`snakemake splicing`, as a user runs it."""

import json
import re

import pandas as pd
import pytest
from _planted_exons import SPECIES, plant_exons
from projects import Project
from sklearn.metrics import roc_auc_score

SETTINGS = {
    "exons": "exons.tsv",
    "maf": "aligned.maf",
    "species": SPECIES,
    "models": ["linear_svm"],
    "folds": 3,
}


def read_splicing_table(project, name):
    return pd.read_csv(project.results / f"splicing/{name}.tsv", sep="\t")


def list_planned_rules(project):
    return set(re.findall(r"^(\w+) +\d+$", project.run_snakemake("splicing", "-n"), re.M)) - {
        "total"
    }


@pytest.fixture(scope="module")
def aligned(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("aligned") / "project")
    plant_exons(240, conserved_only=True).write(project.directory)
    project.write_config(reference={"genome": "genome.fa"}, splicing=SETTINGS)
    project.run_snakemake("splicing")
    return project


def test_coordinates_a_genome_and_a_maf_give_all_6144_features(aligned):
    assert read_splicing_table(aligned, "kmers").groupby("task").size().tolist() == [6144] * 3
    assert read_splicing_table(aligned, "metrics")["auc"].min() > 0.9
    page = (aligned.results / "splicing/report.html").read_text()
    assert "the alignment covers 240 exons" in page
    assert page.count("data:image/png") == 4


def test_other_models_and_labels_do_not_rescan_the_maf(aligned, tmp_path):
    project = aligned.copy(tmp_path / "copy")
    changed = SETTINGS | {"C": 0.1, "tissues": ["muscle", "brain"]}
    project.write_config(reference={"genome": "genome.fa"}, splicing=changed)
    assert list_planned_rules(project) == {
        "splicing_labels",
        "splicing_models",
        "splicing_report",
        "splicing",
    }


def test_a_genome_is_fetched_only_for_a_table_without_sequences(project):
    project.write_config(organism="human", splicing={"exons": "exons.tsv"})
    (project.directory / "exons.tsv").write_text("gene\tupstream\texon\tdownstream\nA\tAG\tC\tGT\n")
    with_sequences = list_planned_rules(project)
    (project.directory / "exons.tsv").write_text("gene\tchrom\tstart\tend\tstrand\nA\t1\t5\t9\t+\n")
    extra = {"download", "prepare_genome", "parse_annotation", "splicing_sites"}
    assert list_planned_rules(project) - with_sequences == extra


def test_the_real_exons_need_no_other_setting(project, data):
    exons = str(data / "splicing/cassette_exons.tsv.gz")
    project.write_config(splicing={"exons": exons, "tissues": ["brain", "muscle"]})
    project.run_snakemake("splicing")
    metrics = read_splicing_table(project, "metrics").set_index(["task", "model"])
    assert len(metrics) == 12
    contrast = metrics.loc["brain_vs_muscle"]
    assert contrast[["positives", "negatives"]].drop_duplicates().to_numpy().tolist() == [
        [152, 109]
    ]
    assert contrast["auc"].max() < 0.7  # more would be a leak
    for key, rows in read_splicing_table(project, "cv_scores").groupby(["task", "model"]):
        auc = roc_auc_score(rows["positive"], rows["score"])
        assert metrics.loc[key, "auc"] == pytest.approx(auc, abs=0.001)
    predictions = read_splicing_table(project, "predictions")
    assert predictions["brain_vs_muscle_forest"].count() == 4009
    assert predictions.groupby("gene")["fold"].nunique().max() == 1
    notes = json.loads((project.results / "splicing/summary.json").read_text())["notes"]
    assert "brain_vs_muscle: no 5-mer is significant in 10 of 10 folds" in notes[-1]
