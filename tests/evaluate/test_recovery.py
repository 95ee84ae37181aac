from dataclasses import replace

import numpy as np
import pytest
from planted import build_planted_problem, build_study, mask_labels
from scipy import sparse

from isowitness.evaluate.recovery import measure_witness_recovery
from isowitness.learn.merging import count_recovered
from isowitness.settings import ModelSettings


def measure_rates(problem):
    table = measure_witness_recovery(build_study(problem), "mi_svm", ModelSettings())
    return (table[["recovered", "baseline_recovered"]].sum() / table["cases"].sum()).tolist()


def test_the_baseline_picks_the_most_expressed_member():
    problem, witnesses = build_planted_problem(genes=1500, terms=4, positives=60, strength=0)
    assert measure_rates(problem) == pytest.approx([1 / 3, 1 / 3], abs=0.12)
    expression = problem.expression + 8 * witnesses.any(axis=0)[:, None].astype(np.float32)
    assert measure_rates(replace(problem, expression=expression))[1] > 0.8


def test_members_without_labels_do_not_raise_the_recovery_of_random_labels():
    problem, _ = build_planted_problem(genes=2000, terms=10, positives=150, strength=0)
    is_labelled = np.arange(2000) % 2 == 0
    expression = problem.expression + 4 * is_labelled[problem.bags, None].astype(np.float32)
    labelled = np.array([is_labelled, np.ones(2000, bool), np.ones(2000, bool)])
    problem = mask_labels(replace(problem, expression=expression), labelled)
    assert measure_rates(problem) == pytest.approx([1 / 3, 1 / 3], abs=0.15)
    assert min(measure_rates(replace(problem, labelled=np.ones_like(labelled)))) > 0.5


def test_ties_share_and_genes_with_two_annotated_members_are_no_cases():
    truth = sparse.csr_array([[1, 0, 0, 0, 1, 0, 1, 1, 0]], dtype=bool)
    scores = np.array([[5.0, 5, 1, 0, 9, 1, 9, 9, 0]]).T
    assert np.ravel(count_recovered(scores, truth)).tolist() == [2, 1.5]
