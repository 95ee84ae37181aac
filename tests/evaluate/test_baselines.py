import numpy as np
import pandas as pd
import pytest
from planted import build_planted_problem, build_study, mask_labels
from sklearn.metrics import roc_auc_score

from isowitness.evaluate.baselines import compute_baseline_metrics


@pytest.mark.parametrize(
    ("name", "aggregation"), [("isoform_count", "size"), ("mean_expression", "max")]
)
def test_each_term_is_measured_on_one_score_per_labelled_gene(name, aggregation):
    problem, _ = build_planted_problem(terms=130)
    labelled = np.random.default_rng(0).random((3, problem.gene_count)) < 0.7
    problem = mask_labels(problem, labelled, np.arange(130) % 2)
    table = compute_baseline_metrics(name, build_study(problem))
    scores = pd.Series(problem.expression.mean(1)).groupby(problem.bags).agg(aggregation)
    for index in (0, 129):
        genes = labelled[index % 2]
        labels = problem.annotated.toarray()[index, genes]
        assert table["auc"].iloc[index] == pytest.approx(roc_auc_score(labels, scores[genes]))
        assert table["prevalence"].iloc[index] == pytest.approx(labels.mean())
