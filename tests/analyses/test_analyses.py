"""Each analysis on inputs small enough to work out by hand, or checked against scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import build_planted_problem
from scipy import sparse
from sklearn.metrics import average_precision_score, roc_auc_score

from isowitness.analyses import comparison
from isowitness.analyses.catalog import calibration, expression, multi_isoform, paralogs, proteins
from isowitness.analyses.catalog.curves import compute_curve
from isowitness.analyses.catalog.divergence import LeadCollector
from isowitness.analyses.catalog.isoforms_per_gene import count_isoforms
from isowitness.analyses.catalog.variants import VARIANTS, compare_variants
from isowitness.analyses.proteins import read_detected
from isowitness.analyses.refits import cross_validate
from isowitness.common.errors import InputError
from isowitness.evaluate.shards import Shard
from isowitness.evaluate.study import Study
from isowitness.expression.matrix import convert_to_log2
from isowitness.learn.problem import Problem
from isowitness.settings import ModelSettings


def build_named_study(problem):
    counts = {"T": len(problem.bags), "G": problem.gene_count, "GO:": problem.annotated.shape[0]}
    return Study(problem, *(pd.Index([f"{p}{i}" for i in range(n)]) for p, n in counts.items()))


def build_shard(problem, cost=1e-4):
    return Shard(
        build_named_study(problem), np.arange(problem.gene_count), "mi_svm", ModelSettings(C=cost)
    )


def build_study(bags, annotated, abundance=None):
    values = convert_to_log2(np.ones(len(bags)) if abundance is None else abundance)[:, None]
    return build_named_study(
        Problem(values, np.array(bags), sparse.csr_array(np.array(annotated, bool)))
    )


@given(st.lists(st.integers(1, 40), min_size=1, max_size=60))
def test_size_ranges_hold_their_terms_and_do_not_overlap(sizes):
    table = comparison.add_size_groups(pd.DataFrame({"term": range(len(sizes))}), pd.Series(sizes))
    spans = {name: [int(n) for n in name.split(" to ")] for name in table.term_size.cat.categories}
    assert all(
        spans[r][0] <= s <= spans[r][-1] for r, s in zip(table.term_size, sizes, strict=True)
    )
    assert all(a[-1] < b[0] for a, b in zip(spans.values(), list(spans.values())[1:], strict=False))
    if len(set(sizes)) == len(sizes) >= 5:
        assert len(spans) == 5 and np.ptp(table.term_size.value_counts()) <= 1


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), max_size=50))
def test_the_corners_of_a_curve_keep_its_areas(cases):
    scores, labels = map(np.array, zip(*cases, (3, True), (5, False), strict=True))
    points = compute_curve(scores, labels)
    area = np.trapezoid(points.recall, points.false_positive_rate)
    assert area == pytest.approx(roc_auc_score(labels, scores))
    average = (points.recall.diff() * points.precision).sum()
    assert average == pytest.approx(average_precision_score(labels, scores))


@given(st.lists(st.integers(1, 30), min_size=4, max_size=4))
def test_subsampling_keeps_all_positives_at_equal_prevalence(counts):
    labels = np.repeat([True, False, True, False], counts)
    groups = np.split(np.arange(len(labels)), [counts[0] + counts[1]])
    drawn = multi_isoform.sample_equal_prevalence(labels, groups, np.random.default_rng(0))
    ratio = min(counts[1] / counts[0], counts[3] / counts[2])
    for genes, group, positives in zip(drawn, groups, counts[::2], strict=True):
        assert len(set(genes) & set(group)) == len(genes)
        assert labels[genes].sum() == positives
        assert abs((~labels[genes]).sum() - ratio * positives) <= 0.5 + 1e-9


def test_the_controls_expose_an_advantage_that_comes_from_the_maximum_alone():
    rng = np.random.default_rng(0)
    sizes = rng.choice([1, 2, 12], 1500)
    study = build_study(np.repeat(np.arange(1500), sizes), rng.random((20, 1500)) < sizes / 40)
    noise = rng.normal(size=(sizes.sum(), 20))
    table = multi_isoform.compare_multi_with_single([(np.arange(20), noise)], study, 0).table
    auc = table.groupby("group").auc.mean()
    assert auc[multi_isoform.COUNT] > auc[multi_isoform.MULTI] > 0.6
    assert auc[[multi_isoform.SINGLE, multi_isoform.RANDOM]].between(0.44, 0.56).all()


def test_tertiles_follow_the_summed_abundance_of_a_gene():
    # The last third is highest only in sum, and only there do the scores know the labels.
    bags = np.repeat(np.arange(60), [1] * 40 + [3] * 20)
    labels = np.arange(60) % 2 == 0
    study = build_study(bags, [labels], np.repeat([4.0, 1.0, 2.0], [20, 20, 60]))
    scores = np.concatenate([np.zeros(20), ~labels[20:40], labels[40:]])[bags, None]
    result = expression.compare_tertiles([(np.array([0]), scores)], study)
    assert result.table.set_index("group").auc.to_dict() == {"low": 0, "medium": 0.5, "high": 1}


def test_paralog_aware_splits_remove_a_planted_leak():
    # Twins share random expression and random labels, so only memory can predict anything.
    rng = np.random.default_rng(0)
    families = np.repeat(np.arange(100), 2)
    values = rng.normal(size=(100, 150)).astype(np.float32)[families]
    annotated = sparse.csr_array((rng.random((8, 100)) < 0.3)[:, families])
    shard = build_shard(Problem(values, np.arange(200), annotated), cost=0.1)
    auc = paralogs.compare_splits(shard, families, 5).table.groupby("group").auc.mean()
    assert auc[paralogs.RANDOM] > 0.85 and abs(auc[paralogs.TOGETHER] - 0.5) < 0.08


def test_calibration_shows_an_overconfident_predictor():
    probability = np.repeat([0.8, 0.3, 0.25, 0], 100)[:, None].astype(np.float32)
    problem = build_study(range(400), [np.isin(np.arange(400), range(90, 130))]).problem
    totals = calibration.bin_probabilities([(np.array([0]), probability)], problem)
    result = calibration.check_calibration(totals)
    expected = [[0.5, 100, 0.8, 0.1], [0.25, 200, 0.275, 0.15], [0, 100, 0, 0]]
    np.testing.assert_allclose(result.table[["from", "pairs", "predicted", "observed"]], expected)
    assert "80.0% of 100 pairs" in result.finding and "10.0% are" in result.finding


def test_divergence_needs_two_expressed_proteins_with_stable_notable_leads():
    crossed = [[8, 1], [0.5, 4]]
    genes = {  # fold changes of two isoforms for two terms, best share, score SD, abundances, q
        "stable": (crossed, 1, 0, [1, 1], 0.01),
        "noisy": (crossed, 1, 3, [1, 1], 0.01),
        "less stable": (crossed, 0.8, 0, [1, 1], 0.01),
        "unstable": (crossed, 0.6, 0, [1, 1], 0.01),
        "nearly silent": (crossed, 1, 0, [1, 0.01], 0.01),
        "one isoform leads both": ([[8, 8], [1, 1]], 1, 0, [1, 1], 0.01),
        "both high": ([[9, 8], [8, 9]], 1, 0, [1, 1], 0.01),
        "not notable": (crossed, 1, 0, [1, 1], 0.2),
        "same protein": (crossed, 1, 0, [1, 1], 0.01),
    }
    folds, shares, deviations, abundances, q = map(np.array, zip(*genes.values(), strict=True))
    study = build_study(np.repeat(range(9), 2), [[1] * 9, [0] * 9], abundances.ravel())
    shares, deviations, q = (a[:, None, None] * np.ones((2, 2)) for a in (shares, deviations, q))
    shares = np.where(folds == folds.max(1, keepdims=True), shares, 1 - shares)
    columns = {"score": folds, "fold_change": folds, "score_sd": deviations}
    columns |= {"best_share": shares, "q": q}
    collector = LeadCollector(study, representatives=np.minimum(np.arange(18), 16))
    for term in (0, 1):
        block = {name: values.reshape(18, 2)[:, [term]] for name, values in columns.items()}
        collector.add_block(np.array([term]), block)
    names = pd.Series(["first", "second"], study.terms)
    table = collector.rank_genes(np.array(list(genes)), names, pd.Series(0.7, study.terms)).table
    assert list(table.symbol) == ["stable", "less stable", "noisy"]
    assert list(table.divergence) == pytest.approx([2, 2 * 0.8, 2 * 3 / (3 + 3)])
    top = table.iloc[0][["isoform_1", "name_1", "known_1", "isoform_2", "name_2", "known_2"]]
    assert list(top) == ["T0", "first", True, "T1", "second", False]


def test_genes_without_a_label_are_not_ranked_as_negatives():
    # The scores only tell labelled genes from the rest, which would give an AUC of 0.75 or more.
    genes = np.arange(240)
    is_labelled = genes % 3 == 0
    study = build_study(np.repeat(genes, 1 + genes % 2), [genes % 15 == 0])
    study = replace(study, problem=replace(study.problem, labelled=np.tile(is_labelled, (3, 1))))
    blocks = [(np.array([0]), is_labelled[study.problem.bags, None].astype(np.float32))]
    multi = multi_isoform.compare_multi_with_single(blocks, study, 0).table
    tertiles = expression.compare_tertiles(blocks, study).table
    assert (multi.auc.tolist(), tertiles.auc.tolist()) == ([0.5] * 4, [0.5] * 3)
    pair_count, _, positive_count = calibration.bin_probabilities(blocks, study.problem).sum(axis=1)
    assert (pair_count, positive_count) == (80, 16)


def test_protein_check_never_picks_a_silent_isoform():
    study, score = build_study([0, 0], [[1]], np.array([0, 1.0])), np.array([[9.0], [1]])
    result = proteins.check_picks([(np.array([0]), score, score)], study, np.array([False, True]))
    assert result.table[["isoform", "predicted"]].to_numpy().tolist() == [["T1", 1]]


def test_protein_check_counts_each_gene_once_and_shares_ties():
    bags, abundance = [0, 0, 1, 1, 1, 1, 2, 2, 3], np.array([1.0, 9, 9, 1, 1, 1, 1, 2, 1])
    study = build_study(bags, [[1, 1, 1, 1], [1, 0, 1, 1]], abundance)
    detected = np.array([1, 0, 1, 0, 0, 0, 1, 1, 1], bool)  # the last two genes tell nothing
    score = np.array([[5, 1, 2, 2 + 1e-7, 1, 1, 1, 2, 1], [3, 2, 9, 1, 1, 1, 1, 2, 1]]).T
    result = proteins.check_picks([(np.arange(2), score, score)], study, detected)
    assert result.table.predicted.tolist() == [1, 1, 0.5]
    assert result.summary.iloc[:, 1:].to_numpy().tolist() == [
        [2, 3, 0.75, 0.5, 0.375],
        [1, 1, 1, 0, 0.5],
    ]


def test_detected_isoforms_match_without_versions_and_proteins_are_rejected(tmp_path):
    path, isoforms = tmp_path / "detected.csv", pd.Index(["NM_1.2", "NM_2.1"])
    path.write_text("Peptides,Transcript ID\r\n4,NM_2\r\n1,NM_9\r\n")
    assert read_detected(path, isoforms).tolist() == [False, True]
    path.write_text("isoform\nNP_1\n")
    with pytest.raises(InputError, match="not those of proteins"):
        read_detected(path, isoforms)


def test_isoforms_per_gene():
    result = count_isoforms(np.array([1, 1, 2, 30]))
    assert result.table.to_numpy().tolist() == [[1, 2], [2, 1], [30, 1]]
    assert result.finding.startswith("2 of 4 genes (50%)")


def test_too_few_positives_give_a_sentence():
    problem = build_planted_problem(genes=30, terms=1, positives=2)[0]
    shard = build_shard(problem)
    scores = cross_validate(shard, shard.families, 2)
    results = [
        multi_isoform.compare_multi_with_single(scores, shard.study, 0),
        paralogs.compare_splits(shard, np.arange(30) // 2, 2),
    ]
    assert all(o.figure is None and o.finding.startswith("No term has 5") for o in results)


def test_stricter_variants_make_fewer_witnesses():
    problem = build_planted_problem(terms=3)[0]
    shard = build_shard(problem)
    metrics = pd.DataFrame(0.5, shard.study.terms, comparison.MEASURES)
    result = compare_variants(shard, dict.fromkeys(VARIANTS, metrics))
    share = result.summary.set_index("Method")["Witness share"]
    sizes = np.bincount(problem.bags)[problem.annotated.indices]
    one_each = (sizes > 1).sum() / sizes[sizes > 1].sum()
    assert share[["max_witness", "random_witness"]].tolist() == pytest.approx([one_each] * 2)
    assert 1 > share["mi_svm_mode"] > share["mi_svm"] > share["mi_svm_max"] >= one_each
