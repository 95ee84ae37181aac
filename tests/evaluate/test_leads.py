import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from isowitness.evaluate.leads import (
    LEADS,
    LeadCalibration,
    Siblings,
    grade_leads,
    pick_isoforms,
)
from isowitness.evaluate.regulation import Regulation
from isowitness.evaluate.term_grades import grade_terms

CALIBRATION = LeadCalibration(clear_margin=2, likely_margin=1, rates={}, dataset="test data")


def grade_gene(scores, proteins, silent=(), calibration=CALIBRATION, **columns):
    """`proteins` has a letter per isoform, and "-" for a non-coding one."""
    is_expressed = ~np.isin(np.arange(len(scores)), silent)
    sequences = np.array([letter.strip("-") for letter in proteins])
    siblings = Siblings.build(np.zeros(len(scores)), is_expressed, sequences)
    picks = pick_isoforms(np.array(scores, np.float32)[:, None], siblings)
    arrays = {name: np.array(values, np.float32)[:, None] for name, values in columns.items()}
    return " ".join(LEADS[code] for code in grade_leads(picks, calibration, arrays)[:, 0])


@pytest.mark.parametrize(
    ("scores", "proteins", "silent", "expected"),
    [
        ([0], "A", [], "only"),
        ([0], "A", [0], "silent"),
        ([9, 0], "AB", [0], "silent only"),
        ([9, 3, 0], "AAB", [0], "silent clear behind"),
        ([3, 1], "AB", [], "clear behind"),
        ([0, 1], "AB", [], "behind likely"),
        ([1, 0.5], "AB", [], "unclear behind"),
        ([1, 1, 0, 0], "ABBC", [], "unclear unclear unclear behind"),
        ([9, 0], "AA", [], "shared shared"),
        ([9, 0, 9], "AAB", [2], "shared shared silent"),
        ([3, 2.9, 0], "AAB", [], "clear clear behind"),
        ([3, 2.5, -9], "ABA", [], "unclear behind unclear"),
        ([3, 0], "--", [], "clear behind"),
    ],
)
def test_lead_grades(scores, proteins, silent, expected):
    assert grade_gene(scores, proteins, silent) == expected


@pytest.mark.parametrize(
    ("best_share", "score_sd", "expected"),
    [
        ([1, 0, 0], 0.1, "likely"),
        ([0.4, 0.35, 0.25], 0.1, "likely"),
        ([0.4, 0.3, 0.3], 0.1, "unclear"),
        ([1, 0, 0], np.nan, "unclear"),
    ],
)
def test_an_uncalibrated_method_has_no_clear_lead(best_share, score_sd, expected):
    columns = {"best_share": best_share, "score_sd": [score_sd] * 3}
    leads = grade_gene([99, 98, 0], "AAB", calibration=None, **columns)
    assert leads == f"{expected} {expected} behind"


def test_a_direction_of_regulation_lowers_the_grade():
    names = ["positive regulation of x", "negative regulation of x", "regulation of x"]
    names += ["positive regulation of y", "y involved in negative regulation of x"]
    annotated = sparse.csr_array(
        np.array([[1, 1, 1, 1, 1], [0, 1, 1, 0, 1], [1, 1, 1, 0, 0]], bool)
    )
    genes = np.array([0, 0, 1, 1, 2])
    directions = Regulation.build(names, annotated).get_directions(genes, np.arange(5))
    scores = np.tile([[9.0], [0], [9], [0], [0]], 5)
    picks = pick_isoforms(scores, Siblings.build(genes, np.ones(5, bool)))
    grades = np.array(LEADS)[grade_leads(picks, CALIBRATION, directions=directions)]
    assert grades[0].tolist() == ["unclear", "unclear", "clear", "likely", "clear"]
    assert grades[2].tolist() == ["likely", "likely", "clear", "likely", "clear"]
    assert set(grades[[1, 3]].ravel()) == {"behind"} and set(grades[4]) == {"only"}


ISOFORM = st.tuples(st.integers(0, 2), st.sampled_from(["", "A", "B"]), st.booleans())


@given(st.lists(ISOFORM, min_size=1, max_size=9).map(sorted), st.integers(0, 99))
def test_picks_agree_with_a_loop_over_genes(isoforms, seed):
    genes, proteins, is_expressed = map(np.array, zip(*isoforms, strict=True))
    scores = np.random.default_rng(seed).integers(0, 4, (len(genes), 3)).astype(np.float32)
    picks = pick_isoforms(scores, Siblings.build(genes, is_expressed, proteins))
    products = [protein or row for row, protein in enumerate(proteins)]
    for row, term in np.ndindex(scores.shape):
        candidates = np.flatnonzero((genes == genes[row]) & is_expressed)
        ranked = sorted(candidates, key=lambda other: -scores[other, term])
        best = ranked[0] if ranked else -1
        runner_up = next((other for other in ranked if products[other] != products[best]), -1)
        top_products = {products[r] for r in ranked if scores[r, term] == scores[best, term]}
        assert (picks.best_rows[row, term], picks.runner_up_rows[row, term]) == (best, runner_up)
        assert picks.is_picked[row, term] == (is_expressed[row] and products[row] in top_products)
        margin = scores[best, term] - scores[runner_up, term] if runner_up >= 0 else np.nan
        np.testing.assert_equal(picks.margins[row, term], margin)


def test_term_grades():
    cases = [
        (0.62, 20, 0.5, "chance"),
        (0.62, 200, 0.5, "weak"),
        (0.7, 20, 0.5, "fair"),
        (0.8, 20, 0.7, "good"),
        (0.8, 20, np.nan, "good"),
        (0.85, 2, 0.5, "chance"),
        (np.nan, 20, 0.5, "unknown"),
        (0.88, 200, 0.9, "weak"),
        (0.88, 200, 0.87, "weak"),
        (0.88, 200, 0.1, "weak"),
    ]
    metrics = pd.DataFrame(cases, columns=["auc", "positives", "baseline_auc", "expected"])
    metrics["prevalence"] = metrics["positives"] / 19_000
    assert grade_terms(metrics).tolist() == metrics["expected"].tolist()
