"""The bootstrap, the calibration and `q` together, as the `predictions` dataset has them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from planted import build_planted_problem, build_study, mask_labels
from scipy import sparse

from isowitness.evaluate import shards
from isowitness.evaluate.datasets import read_blocks
from isowitness.evaluate.predictions import gather_predictions, write_predictions
from isowitness.evaluate.shards import Shard
from isowitness.evaluate.study import StudyFiles
from isowitness.evaluate.top import write_top_predictions
from isowitness.expression.matrix import FLOOR
from isowitness.learn import prediction
from isowitness.learn.significance import NOTABLE_Q
from isowitness.settings import ModelSettings

METHODS = ["mi_svm", "joint"]
COLUMNS = ["score", "probability", "fold_change", "score_sd", "best_share", "q"]


def build_shard(problem, method="mi_svm"):
    return Shard(build_study(problem), np.arange(problem.gene_count), method, ModelSettings())


def read_columns(directory):
    """Each numeric column as (isoforms, terms)."""
    return {
        c: np.hstack([block.read_column(c) for block in read_blocks(directory)]) for c in COLUMNS
    }


def predict_columns(problem, method, directory, bootstrap_count=10):
    write_predictions(build_shard(problem, method), bootstrap_count, directory)
    return read_columns(directory)


def list_top_predictions(problem, dataset):
    study, directory = build_study(problem), dataset.parent
    files = StudyFiles("", directory / "genes.parquet", "", directory / "terms.parquet", "")
    pd.DataFrame({"symbol": study.genes}).to_parquet(files.genes)
    pd.DataFrame({"term": study.terms, "name": study.terms}).to_parquet(files.terms)
    write_top_predictions(study, files, dataset, directory / "top.tsv")
    return pd.read_csv(directory / "top.tsv", sep="\t")


@pytest.mark.parametrize("method", METHODS)
def test_a_genes_own_annotations_change_none_of_its_predictions(method, tmp_path):
    problem, _ = build_planted_problem(strength=0.7)
    labels, labelled = problem.annotated.toarray(), np.ones((3, problem.gene_count), bool)
    labels[0] |= labels[1]
    problem = replace(problem, annotated=sparse.csr_array(labels), ancestry=np.array([[1, 0]]))
    gene = np.flatnonzero(np.bincount(problem.bags) == 3)[0]
    labelled[:, gene] = False
    before = predict_columns(mask_labels(problem, labelled), method, tmp_path / "before")
    labels[:, gene] = True
    annotated = replace(problem, annotated=sparse.csr_array(labels))
    after = predict_columns(annotated, method, tmp_path / "after")
    is_own = problem.bags == gene
    for name in set(COLUMNS) - {"q"}:  # q adjusts for the other genes' predictions
        np.testing.assert_allclose(after[name][is_own], before[name][is_own], rtol=1e-6)
    assert np.abs(after["fold_change"] - before["fold_change"])[~is_own].max() > 0.1


@pytest.mark.parametrize("method", METHODS)
def test_random_labels_give_nothing_notable_and_no_excess_of_known_terms(method, tmp_path):
    problem, _ = build_planted_problem(genes=800, terms=150, positives=25, strength=0)
    columns = predict_columns(problem, method, tmp_path / "predictions", bootstrap_count=20)
    assert (columns["fold_change"] > 2).sum() > 20
    assert columns["q"].min() > NOTABLE_Q
    top = list_top_predictions(problem, tmp_path / "predictions")
    expected = len(top) * 25 / 800
    assert top["known"].sum() < expected + 3 * np.sqrt(expected)


@pytest.mark.parametrize("method", METHODS)
def test_planted_witnesses_are_notable_and_few_other_isoforms(method, tmp_path):
    problem, witnesses = build_planted_problem(genes=600, positives=40)
    is_notable = predict_columns(problem, method, tmp_path / "predictions")["q"] <= NOTABLE_Q
    assert is_notable[witnesses.T].mean() > 0.5
    assert is_notable[~problem.annotated.toarray().T[problem.bags]].mean() < 0.05


@pytest.mark.parametrize("method", METHODS)
def test_an_isoform_that_is_never_expressed_is_never_predicted(method, tmp_path):
    problem, witnesses = build_planted_problem(strength=0)
    # Witnesses are the least expressed isoforms, so an SVM scores a silent one highest.
    expression = problem.expression - 5 * witnesses.any(axis=0)[:, None].astype(np.float32)
    is_silent = np.arange(len(expression)) % 25 == 0
    expression[is_silent] = FLOOR
    problem = replace(problem, expression=expression, ancestry=np.array([[1, 0]]))
    columns = predict_columns(problem, method, tmp_path / "predictions")
    for name, expected in {"probability": 0, "fold_change": 0, "best_share": 0, "q": 1}.items():
        assert (columns[name][is_silent] == expected).all()
    top = list_top_predictions(problem, tmp_path / "predictions")
    assert not top["isoform"].isin(build_study(problem).isoforms[is_silent]).any()
    assert top["gene"].nunique() == len(np.unique(problem.bags[~is_silent]))


def test_shards_and_the_memory_limit_change_no_column(tmp_path, monkeypatch):
    problem, _ = build_planted_problem(terms=9, strength=1)
    expected = predict_columns(problem, "mi_svm", tmp_path / "whole")
    monkeypatch.setattr(prediction, "MAX_SCORE_CELLS", 1)
    shard, directories = build_shard(problem), [tmp_path / str(index) for index in range(4)]
    for index, directory in enumerate(directories):
        replace(shard, study=shard.study.select_shard(index, 4)).bootstrap(10, directory)
    gather_predictions(shard.study, "mi_svm", directories[::-1], tmp_path / "gathered")
    for name, values in read_columns(tmp_path / "gathered").items():
        np.testing.assert_allclose(values, expected[name], rtol=5e-3, atol=1e-5)
    assert (expected["q"] <= NOTABLE_Q).any()


@dataclass(frozen=True)
class ExplainingStub:
    """A learner and its model. The reason names the row, the term and whether it was drawn."""

    problem: object
    draws: np.ndarray | None = None

    def fit(self, draws):
        return replace(self, draws=draws)

    def score(self, rows, terms):
        return np.tile(self.problem.expression[rows, :1], (1, 130))[:, terms]

    def explain(self, rows, terms):
        indices = np.arange(130)[terms]
        draws = self.draws[self.problem.bags[rows]]
        pairs = zip(rows, draws, strict=True)
        texts = ["unused", *(f"={row} {term} {count}" for row, count in pairs for term in indices)]
        return np.arange(1, len(texts)).reshape(len(rows), -1), texts


def test_each_reason_comes_from_a_model_that_held_the_gene_out(tmp_path, monkeypatch):
    problem, _ = build_planted_problem(genes=60, terms=130, positives=10)
    monkeypatch.setattr(shards, "create_learner", lambda *arguments: ExplainingStub(problem))
    write_predictions(build_shard(problem), 5, tmp_path / "predictions")
    rows = pd.read_parquet(tmp_path / "predictions")
    assert rows["reason"].dtype == "category"
    top = list_top_predictions(problem, tmp_path / "predictions")
    for table, prefix in ((rows, "="), (top, "'=")):
        pairs = zip(table["isoform"], table["term"], strict=True)
        expected = [f"{prefix}{int(row[1:])} {int(term[3:]) - 1} 0" for row, term in pairs]
        assert table["reason"].tolist() == expected
