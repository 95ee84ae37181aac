"""From a matrix to the result files, through Snakemake."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from _workflow import build_real_config
from planted import build_planted_problem, write_inputs
from projects import Project
from sklearn.metrics import average_precision_score, roc_auc_score

from isowitness import snakefile

METHODS = ["mi_svm", "joint"]
TERMS = 140  # more than one file holds
PARENTS = {"GO:0000001": "GO:0000139", "GO:0000002": "GO:0000001"}


def read_result(project, name):
    if name.endswith(".tsv"):
        return pd.read_csv(project.results / name, sep="\t")
    rows = pd.read_parquet(project.results / name)
    rows = rows.astype({key: str for key in ("term", "gene", "isoform") if key in rows})
    return rows.sort_values(list(rows.columns[:3]), ignore_index=True)


def add_labels(project, rows):
    gold = read_result(project, "go/gold_standard.parquet").assign(annotated=1)
    return rows.merge(gold, how="left").fillna({"annotated": 0})


def select_labelled(project, rows):
    """The rows of genes with any planted term."""
    return rows[rows["gene"].isin(read_result(project, "go/gold_standard.parquet")["gene"])]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("study"))
    problem, _ = build_planted_problem(
        genes=700, samples=10, terms=TERMS, positives=20, strength=0.6
    )
    project.config = write_inputs(problem, project.directory, PARENTS)
    del project.config["go"]["negatives"]
    project.write_config(
        **project.config, model={"methods": METHODS, "shards": 3, "bootstraps": 12}
    )
    project.run_snakemake("evaluate", "predict")
    return project


@pytest.mark.parametrize("method", METHODS)
def test_metrics_are_those_of_the_genes_best_out_of_fold_scores(study, method):
    scores = read_result(study, f"{method}/cv_scores")
    assert list(scores) == ["term", "gene", "isoform", "fold", "score"]
    assert len(scores) == TERMS * len(read_result(study, "expression/matrix.parquet"))
    assert (scores.groupby("gene")["fold"].nunique() == 1).all()
    assert scores["fold"].equals(read_result(study, "mi_svm/cv_scores")["fold"])
    best = add_labels(study, scores.groupby(["term", "gene"], as_index=False)["score"].max())
    best = select_labelled(study, best)
    assert 600 < best["gene"].nunique() < 700
    matrix = read_result(study, "expression/matrix.parquet").set_index(["isoform", "gene"])
    expression = matrix.mean(axis=1).groupby("gene").max()
    metrics = read_result(study, f"{method}/metrics.tsv").set_index("term")
    for term, genes in list(best.groupby("term"))[::10]:
        labels, row = genes["annotated"], metrics.loc[term]
        assert (row["name"], row["positives"]) == (f"process {term}", labels.sum())
        expected = [
            score(labels, genes["score"]) for score in (roc_auc_score, average_precision_score)
        ]
        assert [row["auc"], row["auprc"], row["prevalence"]] == pytest.approx(
            [*expected, labels.mean()], rel=1e-4
        )
        baseline_auc = roc_auc_score(labels, expression[genes["gene"]])
        assert row["baseline_auc"] == pytest.approx(baseline_auc, abs=1e-3)
    assert metrics["auc"].median() > 0.6


@pytest.mark.parametrize("method", METHODS)
def test_probabilities_are_calibrated_and_fold_changes_follow(study, method):
    rows = read_result(study, f"{method}/predictions")
    assert not rows.drop(columns="score_sd").isna().any(axis=None)
    assert rows["gene"].nunique() == 700
    rows = add_labels(study, select_labelled(study, rows))
    positives = read_result(study, "go/terms.parquet").set_index("term")["positives"]
    prevalence = (rows["term"].map(positives) - rows["annotated"]) / (rows["gene"].nunique() - 1)
    expected = rows["probability"] / prevalence
    np.testing.assert_allclose(rows["fold_change"], expected, rtol=1e-4)
    best = rows.groupby(["term", "gene"])[["probability", "fold_change", "annotated"]].max()
    bins = best.groupby(pd.cut(best["fold_change"], [0, 0.8, 1.2, 2, np.inf]))
    means = bins[["probability", "annotated"]].mean()
    np.testing.assert_allclose(means["probability"], means["annotated"], rtol=0.25)
    assert means["annotated"].iloc[-1] > 3 * means["annotated"].iloc[0]


def test_only_joint_keeps_terms_below_their_ancestors(study):
    def compute_excess(method):
        rows = read_result(study, f"{method}/predictions")
        wide = rows.pivot(index="isoform", columns="term", values="probability")
        return max((wide[term] - wide[parent]).max() for term, parent in PARENTS.items())

    assert compute_excess("joint") <= 0 < compute_excess("mi_svm")


@pytest.mark.parametrize("method", METHODS)
def test_top_predictions_are_each_genes_five_best_terms(study, method):
    rows = read_result(study, f"{method}/predictions")
    rows = rows.sort_values(["gene", "fold_change"], ascending=[True, False], kind="stable")
    best = add_labels(study, rows.drop_duplicates(["gene", "term"]).groupby("gene").head(5))
    top = read_result(study, f"{method}/top_predictions.tsv")
    assert top[["gene", "term"]].to_numpy().tolist() == best[["gene", "term"]].to_numpy().tolist()
    assert (top["known"] == best["annotated"]).all()
    listed = top[["isoform", "term"]].merge(rows)
    np.testing.assert_allclose(listed["fold_change"], best["fold_change"])
    np.testing.assert_allclose(top["probability"], best["probability"], rtol=1e-4)
    np.testing.assert_allclose(top["q"], listed["q"], rtol=1e-4)


def test_results_do_not_depend_on_shards_or_the_order_of_rows(study, tmp_path):
    other = study.copy(tmp_path / "other")
    for name in ("matrix.tsv", "genes.tsv", "go.tsv"):
        header, *lines = (other.directory / name).read_text().splitlines(keepends=True)
        (other.directory / name).write_text(
            "".join([header, *np.random.default_rng(0).permutation(lines)])
        )
    other.write_config(**study.config, model={"methods": METHODS, "shards": 1, "bootstraps": 12})
    other.run_snakemake("evaluate", "predict")
    for name in (
        f"{method}/{dataset}" for method in METHODS for dataset in ("cv_scores", "predictions")
    ):
        pd.testing.assert_frame_equal(
            read_result(other, name), read_result(study, name), rtol=2e-3, atol=2e-4
        )


def test_more_shards_than_terms_one_bootstrap_and_related_genes(project):
    config = write_inputs(build_planted_problem(terms=2)[0], project.directory)
    pairs = pd.DataFrame(
        {"a": [f"G{2 * k:04}" for k in range(99)], "b": [f"G{2 * k + 1:04}" for k in range(99)]}
    )
    pairs.to_csv(project.directory / "pairs.csv", index=False)
    project.write_config(
        **config, model={"shards": 3, "bootstraps": 1, "related_genes": "pairs.csv"}
    )
    project.run_snakemake("evaluate", "predict")
    folds = read_result(project, "mi_svm/cv_scores").groupby("gene")["fold"].first()
    assert folds[pairs["a"]].tolist() == folds[pairs["b"]].tolist()
    scores = read_result(project, "mi_svm/predictions")["score"]
    assert (scores != 0).sum() == len(scores) == len(read_result(project, "mi_svm/cv_scores"))


def test_one_added_module_is_a_method_of_the_workflow_and_the_report(project, tmp_path, request):
    root, checkout = Path(snakefile()).parent, tmp_path / "checkout"
    for name in ("src", "workflow"):  # with __pycache__, which holds the compiled kernels
        shutil.copytree(root / name, checkout / name)
    shutil.copy(root / "Snakefile", checkout)
    module = request.path.parents[1] / "learn/toy_method.py"
    shutil.copy(module, checkout / "src/isowitness/learn/methods")
    config = write_inputs(build_planted_problem(terms=3, positives=40)[0], project.directory)
    project.write_config(**config, model={"methods": ["centroid"], "shards": 1})
    assert "centroid" in project.run_snakemake("-n", fails=True)

    project.run_snakemake(env=os.environ | {"PYTHONPATH": str(checkout / "src")})
    assert read_result(project, "centroid/metrics.tsv")["auc"].min() > 0.85
    assert (
        (read_result(project, "centroid/top_predictions.tsv").query("q < 0.05")["known"]).mean()
        > 0.5
    )
    assert read_result(project, "centroid/witness_recovery.tsv")["cases"].sum() > 20
    report = (project.results / "report.html").read_text()
    assert "centroid is the similarity to the summed profile" in report


def test_shuffled_annotations_of_highly_expressed_mouse_genes_score_at_chance(project, data):
    config = build_real_config(data, "mouse")
    config["go"]["namespaces"] = ["biological_process"]
    project.write_config(**config)
    project.run_snakemake("gold_standard")
    matrix = read_result(project, "expression/matrix.parquet").set_index(["isoform", "gene"])
    pairs = read_result(project, "go/gold_standard.parquet")
    levels = matrix.mean(axis=1).groupby("gene").max()
    genes = levels[pairs["gene"].unique()].nlargest(641).index
    pairs["gene"] = pairs["gene"].map(pd.Series(np.random.default_rng(0).permutation(genes), genes))
    pairs.dropna().to_csv(project.directory / "shuffled.tsv", sep="\t", index=False)
    config["go"]["annotations"] = "shuffled.tsv"

    def measure_median_auc(method):
        return read_result(project, f"{method}/metrics.tsv")["auc"].median()

    project.write_config(**config, model={"methods": METHODS, "shards": 1})
    project.run_snakemake("evaluate")
    assert list(map(measure_median_auc, METHODS)) == pytest.approx([0.5, 0.5], abs=0.025)
    config["go"]["negatives"] = "all"
    project.write_config(**config, model={"methods": ["mi_svm"], "shards": 1})
    project.run_snakemake("evaluate")
    assert measure_median_auc("mi_svm") > 0.8


def test_real_mouse_matrix(project, data):
    project.write_config(
        **build_real_config(data, "mouse"), model={"methods": METHODS, "shards": 1}
    )
    project.run_snakemake("evaluate")
    aucs = [read_result(project, f"{method}/metrics.tsv")["auc"].median() for method in METHODS]
    assert aucs[0] == pytest.approx(0.595, abs=0.01)
    assert aucs[1] > 0.65
