"""The measures of whether the right isoform is named, on worked examples and on random scores."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from isowitness.evaluate.curated import measure_isoform_picks, pivot_measure, summarize_measures
from isowitness.evaluate.curated_measures import estimate_mean
from isowitness.evaluate.curated_summary import (
    CuratedSummary,
    Estimate,
    describe_curated_summary,
    read_curated_summary,
    write_curated_summary,
)
from isowitness.evaluate.leads import LeadCalibration
from isowitness.evaluate.study import Study
from isowitness.expression.matrix import convert_to_log2
from isowitness.features.protein_evidence import CODING, NONCODING, UNKNOWN, ProteinEvidence
from isowitness.learn.problem import Problem

TERMS = pd.Index(["t0", "t1"])
CALIBRATION = LeadCalibration(clear_margin=2, likely_margin=1, rates={}, dataset="")


def measure_example(
    bags, carriers, scores, abundance=None, proteins=None, calibration=None, names=TERMS
):
    """`carriers` holds (row, term) pairs. Every gene is annotated to both terms."""
    bags = np.array(bags)
    expression = convert_to_log2(np.ones(len(bags)) if abundance is None else np.array(abundance))
    annotated = sparse.csr_array(np.ones((2, bags[-1] + 1), bool))
    genes = pd.Index([f"G{gene}" for gene in range(bags[-1] + 1)])
    problem = Problem(expression[:, None], bags, annotated)
    study = Study(problem, pd.Index(range(len(bags))).astype(str), genes, TERMS)
    annotations = pd.DataFrame(carriers, columns=["row", "term"]).astype({"row": int, "term": str})
    annotations = annotations.assign(
        curated_term=annotations.term, is_nearest=True, status="scored", source="table"
    ).reset_index(names="line")
    blocks = [(TERMS[[column]], np.float32(scores)[:, [column]]) for column in (0, 1)]
    measures = measure_isoform_picks(
        annotations, study, proteins, blocks, calibration, pd.Series(names, TERMS)
    )
    return measures, annotations


def build_proteins(lengths, representatives=None):
    lengths = np.float32(lengths)
    return ProteinEvidence(
        coding=np.select([lengths > 0, lengths == 0], [CODING, NONCODING], UNKNOWN),
        likely_nmd=np.zeros(len(lengths), bool),
        lengths=lengths,
        sequences=np.full(len(lengths), ""),
        representatives=np.array(representatives or range(len(lengths))),
    )


def test_pairs_are_averaged_within_a_term_and_then_within_a_gene():
    # For t0, row 0 wins one pair and ties one. For t1, rows 0 and 1 both lose against row 2.
    measures, _ = measure_example(
        bags=[0, 0, 0, 1, 1],
        carriers=[(0, "t0"), (0, "t1"), (1, "t1"), (4, "t0")],
        scores=[[2, 0], [1, 1], [2, 5], [0, 0], [1, 0]],
        abundance=[3, 3, 5, 9, 1],
        proteins=build_proteins([100, 100, 50, np.nan, 80], representatives=[0, 0, 2, 3, 4]),
    )
    assert pivot_measure(measures.by_gene, "carrier_wins").to_dict("list") == {
        "method": [0.375, 1],
        "longest_protein": [0.875, 1],
        # Rows 0 and 1 add up to more than row 2, and row 3 has no known protein.
        "most_expressed_protein": [0.875, 1],
    }


@given(st.lists(st.floats(-50, 50, width=32), min_size=4, max_size=4))
def test_scores_that_ignore_the_term_get_exactly_half_of_the_crossed_pairs(values):
    scores = np.add.outer(np.float32(values[:2]), np.float32(values[2:]))
    measures, _ = measure_example([0, 0], [(0, "t0"), (1, "t1")], scores)
    assert pivot_measure(measures.by_gene, "crossed_pairs").to_numpy().tolist() == [[0.5, 0.5]]


def test_a_crossed_pair_passes_if_the_difference_follows_the_term():
    carriers = [(0, "t0"), (1, "t1"), (2, "t0"), (3, "t1"), (4, "t0"), (4, "t1")]
    scores = [[9, 8], [1, 7], [0, 1], [1, 0], [1, 1], [0, 0]]
    measures, _ = measure_example([0, 0, 1, 1, 2, 2], carriers, scores)
    crossed = pivot_measure(measures.by_gene, "crossed_pairs")
    assert crossed["method"].to_dict() == {"G0": 1, "G1": 0}


def test_noncoding_picks_need_no_curated_isoform_and_skip_silent_isoforms():
    measures, annotations = measure_example(
        bags=[0, 0, 1, 1, 2, 2, 3, 3],
        carriers=[],
        scores=[[0, 1], [1, 1], [0, 0], [5, 5], [0, 0], [1, 1], [0, 0], [1, 1]],
        abundance=[1, 1, 1, 0, 1, 1, 0, 0],
        proteins=build_proteins([9, 0, 9, 0, 9, 8, 9, 0]),
    )
    picks = pivot_measure(measures.by_gene, "noncoding_picks")
    assert picks["method"].to_dict() == {"G0": 0.75, "G1": 0}
    summary = summarize_measures(measures.by_gene, annotations, {})
    assert summary.noncoding_picks["method"].value == 0.375
    assert not summary.has_figure and describe_curated_summary(summary, "m") == []


@pytest.mark.parametrize("calibration", [CALIBRATION, None])
def test_leads_are_counted_by_grade_and_by_protein(calibration):
    measures, _ = measure_example(
        bags=[0, 0, 0, 1, 1, 2, 2, 3, 3],
        carriers=[(0, "t0"), (3, "t0"), (5, "t0"), (7, "t0")],
        scores=np.repeat([[0], [3], [1], [0], [1], [4], [4], [9], [0]], 2, axis=1),
        abundance=[1, 1, 1, 2, 1, 1, 1, 1, 0],
        proteins=build_proteins([5, 5, 9, 9, 5, 9, 5, 9, 5], [0, 0, 2, 3, 4, 5, 6, 7, 8]),
        calibration=calibration,
    )
    cases = measures.lead_cases  # G3 has one expressed isoform, so it has no lead
    expected_leads = ["clear", "likely", "unclear"] if calibration else ["ungraded"] * 3
    assert cases.lead.tolist() == expected_leads
    assert cases.drop(columns=["curated_term", "direction", "lead"]).to_dict("list") == {
        "gene": ["G0", "G1", "G2"],
        "margin": [2, 1, 0],
        "method": [1, 0, 0.5],
        "chance": [0.5, 0.5, 0.5],
        "longest_protein": [0, 1, 1],
        "most_expressed_protein": [1, 1, 0.5],
    }


@pytest.mark.parametrize(
    ("other_name", "expected"),
    [("growth", ["likely", "clear"]), ("negative regulation of growth", ["unclear", "unclear"])],
)
def test_leads_for_a_direction_of_regulation_are_graded_lower(other_name, expected):
    measures, _ = measure_example(
        bags=[0, 0],
        carriers=[(0, "t0"), (0, "t1")],
        scores=[[5, 5], [0, 0]],
        calibration=CALIBRATION,
        names=["positive regulation of growth", other_name],
    )
    assert measures.lead_cases.lead.tolist() == expected


def test_random_scores_are_at_chance_and_the_summary_round_trips(tmp_path):
    carriers = [(row, f"t{row % 3}") for row in range(900) if row % 3 < 2]
    scores = np.random.default_rng(0).normal(size=(900, 2))
    proteins = build_proteins(np.tile([9, 9, 1], 300))
    measures, annotations = measure_example(np.arange(900) // 3, carriers, scores, None, proteins)
    write_curated_summary(summarize_measures(measures.by_gene, annotations, {}), tmp_path / "s")
    summary = read_curated_summary(tmp_path / "s")
    for estimate in (summary.carrier_wins["method"], summary.crossed_pairs["method"]):
        assert estimate.value == pytest.approx(0.5, abs=0.1) and estimate.gene_count == 300
    by_gene = scores.reshape(300, 3, 2)
    wins = [by_gene[:, [t], t] > np.delete(by_gene[:, :, t], t, axis=1) for t in (0, 1)]
    assert summary.carrier_wins["method"].value == pytest.approx(np.mean(wins), abs=1e-4)
    assert summary.leads["ungraded"]["chance"].value == pytest.approx(1 / 3, abs=1e-4)
    carrier_sentence, crossed_sentence = describe_curated_summary(summary, "m")
    assert "the longest protein 75% and the most expressed protein 50%" in carrier_sentence
    assert "m is clearly worse than the longest protein" in carrier_sentence
    assert "not clearly above chance" in crossed_sentence


def test_intervals_cover_the_true_mean_and_are_wide_for_few_genes():
    rng = np.random.default_rng(0)
    estimates = [estimate_mean(pd.Series(rng.random(30) < 0.8, dtype=float)) for _ in range(40)]
    assert np.mean([estimate.low <= 0.8 <= estimate.high for estimate in estimates]) >= 0.9
    assert estimate_mean(pd.Series([1.0, 1.0])).low < 0.5
    assert estimate_mean(pd.Series([], dtype=float)).format_interval() == ""


def test_a_gain_is_clear_only_if_its_interval_excludes_zero():
    wins = {"method": Estimate(0.7, 0.6, 0.8, 9), "longest_protein": Estimate(0.6, 0.5, 0.7, 9)}
    for low, expected in ((0.01, "is clearly better"), (-0.01, "is not clearly better")):
        gains = {"longest_protein": Estimate(0.1, low, 0.2, 9)}
        summary = CuratedSummary({}, {}, carrier_wins=wins, carrier_win_gains=gains)
        assert expected in describe_curated_summary(summary, "m")[0]


def test_a_format_1_summary_has_no_figure(tmp_path):
    (tmp_path / "s").write_text('{"lines": {"scored": 3}, "comparisons": {"a": {"low": null}}}')
    summary = read_curated_summary(tmp_path / "s")
    assert summary.lines == {"scored": 3} and not summary.has_figure
