"""The default analyses on the smallest studies, from real result files."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from isowitness import layout
from isowitness.analyses.job import run_analyses
from isowitness.common.tables import write_parquet
from isowitness.evaluate.metrics import write_metrics
from isowitness.evaluate.predictions import write_predictions
from isowitness.evaluate.shards import Shard
from isowitness.evaluate.study import Study, StudyFiles
from isowitness.plan.analyses import list_analysis_rules
from isowitness.project.config import load_settings

METHOD, TERM = "mi_svm", "GO:0000001"


def write_results(isoform_count, settings):
    genes = pd.DataFrame({"gene": [f"G{gene}" for gene in range(8)]})
    matrix = pd.DataFrame({"isoform": [f"T{i:02}" for i in range(8 * isoform_count)]})
    matrix["gene"] = np.repeat(genes.gene.to_numpy(), isoform_count)
    matrix[["a", "b"]] = np.random.default_rng(0).random((len(matrix), 2), np.float32)
    terms = pd.DataFrame({"term": [TERM], "name": r"costs $\oops$", "ancestors": [[]]})
    for path, table in {
        layout.MATRIX: matrix,
        layout.GENES: genes.assign(symbol=""),
        layout.GOLD_STANDARD: genes[:2].assign(term=TERM),
        layout.LABELLED_GENES: genes[:7].assign(namespace="biological_process"),
        layout.TERMS: terms.assign(namespace="biological_process"),
    }.items():
        write_parquet(table, path)
    study = Study.load(StudyFiles.from_results(layout.RESULTS))
    shard = Shard(study, np.arange(8), METHOD, settings.model)
    scores, predictions, metrics = (
        pattern.format(method=METHOD)
        for pattern in (layout.CV_SCORES, layout.PREDICTIONS, layout.METRICS)
    )
    shard.cross_validate(2, scores)
    write_predictions(shard, 1, predictions)
    write_metrics(study, layout.TERMS, scores, metrics)


@pytest.mark.parametrize("isoform_count", [1, 2])
def test_one_term_with_two_genes_and_one_bootstrap(tmp_path, monkeypatch, isoform_count):
    monkeypatch.chdir(tmp_path)
    settings = load_settings({"analyses": {"curve_terms": ["GO:0000009"]}})
    write_results(isoform_count, settings)
    rule = next(rule for rule in list_analysis_rules(settings) if rule.name == "analyse_method")
    wildcards = SimpleNamespace(method=METHOD)
    outputs = rule.build_outputs(lambda path, **_: path)
    run_analyses(
        methods_by_analysis=rule.list_methods(wildcards),
        method_params={},
        settings=rule.config_values,
        inputs=SimpleNamespace(**rule.get_inputs(wildcards)),
        outputs=SimpleNamespace(**{n: path.format(method=METHOD) for n, path in outputs.items()}),
    )

    directory = Path("results", METHOD, "analyses")
    assert len(list(directory.iterdir())) == len(outputs) == 18
    records = {path.stem: json.loads(path.read_text()) for path in directory.glob("*.json")}
    drawn = {name for name, record in records.items() if record["drawn"]}
    assert drawn == {"term_size", "curves", "bootstrap"}
    assert "over 1 term." in records["term_size"]["finding"]
    assert "not among the modelled terms: GO:0000009" in records["curves"]["finding"]
    expected_start = {1: "No gene has", 2: "In 0 of 8"}[isoform_count]
    assert records["divergence"]["finding"].startswith(expected_start)
    # The gene without a label is in no table.
    assert pd.read_csv(directory / "calibration.tsv", sep="\t").pairs.sum() == 7
    assert pd.read_csv(directory / "curves.tsv", sep="\t").precision.iloc[-1] == pytest.approx(
        2 / 7, abs=1e-5
    )
