from dataclasses import replace

import numpy as np
import pytest
from planted import build_planted_problem, mask_labels

from isowitness.common.errors import InputError
from isowitness.expression.matrix import FLOOR
from isowitness.learn.methods import create_learner, get_method, load_methods
from isowitness.settings import ModelSettings

SVM_METHODS = [name for name, spec in load_methods().items() if "pseudocount" in spec.parameters]


def fit_and_score(method, problem, draws=None, **settings):
    draws = np.ones(problem.gene_count, int) if draws is None else draws
    model = create_learner(method, problem, ModelSettings(**settings)).fit(draws)
    return model.score(np.arange(len(problem.bags)))


@pytest.mark.parametrize("method", load_methods())
def test_a_factory_reads_only_the_declared_parameters(method):
    params = ModelSettings().to_params("seed", *get_method(method).parameters)
    problem, _ = build_planted_problem(terms=2)
    learner = create_learner(method, problem, ModelSettings.from_params(params))
    rows = np.flatnonzero(problem.bags < 50)
    scores = learner.fit((np.arange(problem.gene_count) >= 50).astype(np.int32)).score(rows)
    assert scores.shape == (len(rows), 2)
    distinct_count = len(np.unique(scores[:, 0]))
    assert (distinct_count > 50) == get_method(method).distinguishes_isoforms


def test_an_unknown_method_lists_the_choices():
    with pytest.raises(InputError, match=r"no method 'svm'.*mi_svm"):
        get_method("svm")


@pytest.mark.parametrize("method", ["mi_svm", "max_witness", "gene_svm"])
def test_an_svm_is_trained_on_the_labelled_genes_of_each_terms_namespace(method):
    labelled = np.random.default_rng(0).random((3, 300)) < np.array([[0.8], [0.5], [0]])
    problem = mask_labels(build_planted_problem()[0], labelled, np.arange(6) % 3)
    scores = fit_and_score(method, problem)
    for term in range(6):
        unmasked = replace(problem.select_terms([term]), labelled=np.ones((3, 300), bool))
        expected = fit_and_score(method, unmasked, labelled[term % 3].astype(int))
        np.testing.assert_allclose(scores[:, [term]], expected, atol=1e-6)
    assert scores.any(axis=0).tolist() == [True, True, False] * 2


@pytest.mark.parametrize("method", SVM_METHODS)
def test_a_pseudocount_makes_the_floor_irrelevant(method):
    problem, _ = build_planted_problem()
    is_zero = np.random.default_rng(0).random(problem.expression.shape) < 0.2
    zeros, noise = (
        replace(problem, expression=np.where(is_zero, np.float32(value), problem.expression))
        for value in (FLOOR, -11)
    )
    for pseudocount, expected in ((0, False), (1, True)):
        first, second = (fit_and_score(method, p, pseudocount=pseudocount) for p in (zeros, noise))
        assert (np.abs(first - second).mean() < 0.005 * first.std()) == expected


def test_a_pseudocount_is_added_to_the_linear_abundance():
    problem, _ = build_planted_problem()
    shifted = replace(problem, expression=np.log2(2**problem.expression + 5))
    expected = fit_and_score("mi_svm", shifted)
    np.testing.assert_allclose(fit_and_score("mi_svm", problem, pseudocount=5), expected, atol=1e-4)


def test_selecting_terms_renumbers_their_ancestry():
    problem = replace(build_planted_problem()[0], ancestry=np.array([[5, 1], [5, 2], [2, 1]]))
    assert problem.select_terms([5, 0, 1]).ancestry.tolist() == [[0, 2]]
    with pytest.raises(ValueError, match="term_groups has shape"):
        replace(problem, annotated=problem.annotated[:2])
