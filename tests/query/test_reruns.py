"""The query layer against the real workflow, one partial rerun after another."""

import shutil

import pandas as pd
import pytest
import yaml

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.query.gene_answer import build_gene_answer
from isowitness.query.listing import ListOptions
from isowitness.query.selection import load_results
from isowitness.site.cache import ResultsCache


def query_gene(cache):
    options = ListOptions(find="GO")
    return cache.run_query(
        lambda results: build_gene_answer(results.get_method(), "G00012", options)
    )


def test_files_of_different_runs_are_never_shown_together(project, tmp_path):
    project.use_simulated_matrix()
    config = yaml.safe_load((project.directory / "config/config.yaml").read_text())
    config["model"] |= {"bootstraps": 5, "methods": ["mi_svm"]}
    project.write_config(**config, reference={"annotation": "data/annotation.gtf"})
    project.run_snakemake("evaluate", "predict", layout.ISOFORM_EXONS)
    cache = ResultsCache(project.directory)

    first = query_gene(cache)
    assert first["notes"] == [] and all(isoform["exons"] for isoform in first["isoforms"])
    best = load_results(project.directory, best_only=True).astype(str)
    planted = pd.read_csv(project.directory / "data/truth/witnesses.tsv", sep="\t")
    assert len(planted.merge(best)) > 0.7 * len(planted)

    # The accuracy under another C says nothing about the earlier predictions.
    config["model"]["C"] = 0.01
    project.write_config(**config)
    project.run_snakemake("evaluate", layout.ISOFORM_EXONS)
    second = query_gene(cache)
    assert second["methods"] == [] and "mi_svm/predictions" in second["notes"][-1]
    assert not any(isoform["exons"] for isoform in second["isoforms"])
    assert len(load_results(project.directory, "cv_scores")) > 0

    # Other values for the same isoforms, and another method. Only the manifests reveal that the
    # files of mi_svm are stale.
    path = project.directory / "data/truth/tpm.tsv"
    (pd.read_csv(path, sep="\t", index_col=0) * 2).to_csv(path, sep="\t")
    config["model"]["methods"] = ["max_witness"]
    project.write_config(**config)
    project.run_snakemake("predict")
    copy = shutil.copytree(project.results, tmp_path / "copy", copy_function=shutil.copyfile)
    doubled = [2 * value for value in first["isoforms"][0]["expression"]]
    for third in (query_gene(cache), query_gene(ResultsCache(copy))):
        assert third["isoforms"][0]["expression"] == pytest.approx(doubled, rel=1e-4)
        assert third["methods"] == [third["method"]] == ["max_witness"]
    assert set(load_results(copy).method) == {"max_witness"}
    with pytest.raises(
        InputError, match=r"cv_scores is out of date\. Add mi_svm to model\.methods"
    ):
        load_results(copy, "cv_scores", method="mi_svm")
