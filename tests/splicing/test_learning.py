"""Tests of enrichment, and whole analyses of planted and shuffled labels."""

import numpy as np
import pandas as pd
import pytest
from _planted_exons import SPECIES, plant_exons
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score, roc_auc_score

from isowitness.common.errors import InputError
from isowitness.reference.genome import prepare_genome
from isowitness.simulate import MOTIFS
from isowitness.splicing.analysis import analyze_exons
from isowitness.splicing.conservation import load_states, scan_alignment
from isowitness.splicing.enrichment import compute_mutual_information, run_chi_square_tests
from isowitness.splicing.exons import load_listed_exons
from isowitness.splicing.features import build_features
from isowitness.splicing.kmers import KMER_COLUMN_COUNT
from isowitness.splicing.labels import Labeller
from isowitness.splicing.metrics import measure_by_margin, measure_scores
from isowitness.splicing.models import ModelOptions
from isowitness.splicing.tasks import Task, assign_gene_groups, assign_stratified_folds
from isowitness.splicing.validation import cross_validate
from isowitness.splicing.windows import Windows

TISSUES = ["brain", "muscle"]
FAST_OPTIONS = ModelOptions(models=["linear_svm"], folds=3)


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr("isowitness.splicing.models.TREE_COUNT", 30)


def build_study(directory, conserved_only):
    plant_exons(400, conserved_only).write(directory)
    prepare_genome(directory / "genome.fa", directory / "ready.fa")
    exons = load_listed_exons(directory / "exons.tsv", directory / "ready.fa")
    scan_alignment(exons, directory / "aligned.maf", SPECIES, directory / "scan.npz")
    windows = Windows.from_exons(exons)
    features = build_features(windows, load_states([directory / "scan.npz"], windows, SPECIES))
    return exons, features, Labeller(TISSUES).label_table(directory / "exons.tsv")


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return build_study(tmp_path_factory.mktemp("planted"), conserved_only=False)


def assert_recovered(results, conserved):
    scores = results.tables["cv_scores"].merge(results.tables["predictions"][["exon_id", "strand"]])
    by_strand = scores.groupby(["task", "model", "strand"])
    assert by_strand.ngroups == 2 * len(results.tables["metrics"])
    assert min(roc_auc_score(rows["positive"], rows["score"]) for _, rows in by_strand) > 0.9
    assert results.tables["metrics"]["accuracy"].min() > 0.85
    kmers = results.tables["kmers"].query("task == 'brain_vs_muscle' and conserved == @conserved")
    assert set(kmers.head(4)[["enriched_in", "region", "kmer"]].itertuples(index=False)) == {
        (f"skipped in {tissue}", region, motif[offset : offset + 5])
        for tissue, (region, motif) in MOTIFS.items()
        for offset in (0, 1)
    }
    assert kmers.head(4)[["significant", "folds_selected"]].to_numpy().tolist() == [[True, 3]] * 4


def test_every_model_recovers_planted_motifs_on_both_strands(planted):
    results = analyze_exons(*planted, TISSUES, ModelOptions(folds=3))
    assert len(results.tables["metrics"]) == 12
    assert_recovered(results, conserved=False)
    for task in results.summary["tasks"]:
        assert task["significant_when_shuffled"] < 1 < 4 <= task["significant"]
    predictions = results.tables["predictions"]
    assert (predictions["predicted_skipped_in"] == predictions["skipped_in"]).mean() > 0.95


@pytest.mark.parametrize("selection", ["chi_square", "mutual_information"])
def test_conserved_only_motifs_are_found_only_with_the_alignment(tmp_path, selection):
    options = ModelOptions(models=["linear_svm", "naive_bayes"], selection=selection, folds=3)
    results = analyze_exons(*build_study(tmp_path, conserved_only=True), TISSUES, options)
    assert_recovered(results, conserved=True)
    auc = results.tables["feature_sets"].groupby("features")["auc"].mean()
    assert auc["no_conservation"] == pytest.approx(0.5, abs=0.08)
    assert auc["only_kmers"] > 0.9


def test_shuffled_labels_score_at_chance_with_any_selection_threshold(planted, monkeypatch):
    def select_top_columns(kmers, positive, *_):
        return np.argsort(compute_mutual_information(kmers, positive)[0])[-100:]

    monkeypatch.setattr(
        "isowitness.splicing.validation.select_significant_columns", select_top_columns
    )
    exons, features, labels = planted
    shuffled = labels.assign(skipped_in=np.random.default_rng(0).permutation(labels["skipped_in"]))
    auc = analyze_exons(exons, features, shuffled, TISSUES, ModelOptions(folds=3)).tables[
        "metrics"
    ]["auc"]
    assert auc.mean() == pytest.approx(0.5, abs=0.05)
    assert auc.max() < 0.7  # one AUC of 200 exons has a standard deviation near 0.05


def test_a_folds_scores_do_not_depend_on_its_own_labels(planted):
    exons, features, labels = planted
    positive = (exons.merge(labels)["skipped_in"] == "brain").to_numpy()
    fold, all_rows = np.arange(400) % 2, np.ones(400, bool)
    first, second = (
        cross_validate(
            features, Task("t", ("a", "b"), p, p, all_rows, all_rows), fold, ModelOptions()
        ).by_model
        for p in (positive, positive ^ (fold == 0))
    )
    assert first[fold == 0].equals(second[fold == 0])
    assert (first[fold == 1] != second[fold == 1]).any().all()


def test_without_a_significant_kmer_the_other_features_are_used(planted):
    exons, features, labels = planted
    ratio = np.random.default_rng(0).normal(size=len(labels))
    labels = labels.assign(expression_ratio=ratio, skipped_in=np.where(ratio > 0, *TISSUES))
    results = analyze_exons(exons, features, labels, TISSUES, FAST_OPTIONS)
    auc = results.tables["feature_sets"].groupby("features")["auc"].mean()
    assert auc["all"] > 0.95
    assert auc["no_expression"] < 0.6


def test_tasks_with_too_few_exons_are_left_out_by_name(planted):
    exons, features, labels = planted
    results = analyze_exons(
        exons, features, labels.replace("muscle", "neither"), TISSUES, FAST_OPTIONS
    )
    assert results.tables["metrics"]["task"].tolist() == ["brain_skipped"]
    assert results.summary["notes"][0].startswith("muscle_skipped is left out: 0 exons")
    with pytest.raises(InputError, match=r"Lower splicing\.min_difference"):
        analyze_exons(exons, features, labels.assign(skipped_in="neither"), TISSUES, FAST_OPTIONS)


ROW = st.tuples(st.integers(0, 15), st.integers(0, 40), st.sampled_from([*TISSUES, "neither", ""]))


@given(st.lists(ROW, min_size=1, max_size=40), st.integers(2, 10))
def test_a_gene_and_copies_of_an_exon_stay_in_one_fold(rows, folds):
    exons = pd.DataFrame(rows, columns=["gene", "exon", "skipped_in"])
    fold = assign_stratified_folds(
        assign_gene_groups(exons), exons["skipped_in"].to_numpy(), TISSUES, folds, 0
    )
    for key in ("gene", "exon"):
        assert pd.Series(fold).groupby(exons[key]).nunique().max() == 1


def test_the_three_tests_and_the_information_agree_with_scipy_and_scikit_learn():
    rng = np.random.default_rng(0)
    positive, column = np.arange(200) < 80, 1030
    plain = rng.poisson(0.4, (200, KMER_COLUMN_COUNT))
    plain[positive, column] += 1
    conserved = rng.binomial(plain, np.where(np.arange(KMER_COLUMN_COUNT) == column, 0.9, 0.3))
    kmers = np.hstack([plain, conserved]).astype(np.uint8)

    def compute_expected_p(*sides):
        table = [[side[:, column].sum(), side[:, 1024:2048].sum()] for side in sides]
        p = chi2_contingency([[this, total - this] for this, total in table]).pvalue
        return pytest.approx(p * 3 * KMER_COLUMN_COUNT, rel=1e-6, abs=0)

    tests = run_chi_square_tests(kmers, positive, positive)
    assert {name: p[column] for name, p in tests.items()} == {
        "count": compute_expected_p(plain[positive], plain[~positive]),
        "conserved_count": compute_expected_p(conserved[positive], conserved[~positive]),
        "conservation_rate": compute_expected_p(conserved[positive], (plain - conserved)[positive]),
    }
    assert [np.flatnonzero(p < 0.001).tolist() for p in tests.values()] == [[column]] * 3
    nats = mutual_info_score(positive, plain[:, column].clip(max=2))
    assert compute_mutual_information(kmers, positive)[0][column] == pytest.approx(nats / np.log(2))


def test_intervals_count_genes_and_not_exons():
    positive = np.arange(60) < 20
    scores = pd.DataFrame({"m": np.random.default_rng(0).normal(positive - 0.5)})
    once = measure_scores(scores, positive, np.arange(60), 0).iloc[0]
    copies = np.arange(60).repeat(9)
    ninefold = measure_scores(scores.iloc[copies], positive[copies], copies, 0).iloc[0]
    assert once["auc_low"] < once["auc"] == pytest.approx(roc_auc_score(positive, scores["m"]))
    assert once["majority_baseline"] == pytest.approx(2 / 3)
    assert ninefold[:7].tolist() == pytest.approx(once[:7].tolist())


def test_a_margin_trades_coverage_for_accuracy():
    curve = measure_by_margin(pd.DataFrame({"m": [2, 0.5, -0.2, -1]}), np.array([1, 0, 1, 0], bool))
    curve = curve.set_index("cutoff")[["coverage", "accuracy"]]
    assert curve.loc[[0, 1, 2]].to_numpy().tolist() == [[1, 0.5], [0.5, 1], [0.25, 1]]
