"""Results of format 1, which have no q, reasons, baselines per method or manifests, still open.

format1_results.tar.xz is `results/` without the report and the analyses, as commit cf32eb6 wrote
it for `simulate_study(genes=60, terms=2)` with `model.methods: [mi_svm, joint]`.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import yaml
from query.synthetic_results import read_stored_predictions

from isowitness.cli import main
from isowitness.common.errors import InputError
from isowitness.query.selection import load_results
from isowitness.site.app import create_app
from isowitness.site.cache import ResultsCache


@pytest.fixture
def directory(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1_results.tar.xz"), tmp_path)
    return (tmp_path / "results").rename(tmp_path / "renamed copy")


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("method", ["mi_svm", "joint"])
def test_every_table_loads_completely(directory, method, caplog):
    stored, table = (
        read_stored_predictions(directory, method),
        load_results(directory, method=method),
    )
    pd.testing.assert_frame_equal(table[stored.columns].astype(stored.dtypes), stored)
    assert table.q.isna().all() and table.notable.tolist() == (stored.fold_change >= 2).tolist()
    assert "no false discovery rate" in caplog.text
    assert len(load_results(directory, "cv_scores", method=method)) == len(stored)
    assert set(load_results(directory, "exons").isoform) == set(stored.isoform)
    assert set(load_results(directory, "expression").isoform) == set(stored.isoform)
    metrics = load_results(directory, "metrics", method=method)
    baseline = pd.read_csv(directory / "baselines/mean_expression/metrics.tsv", sep="\t")
    assert metrics.baseline_auc.tolist() == pytest.approx(baseline.auc.tolist(), abs=1e-5)


def test_show_export_and_the_site_change_no_file(directory, tmp_path, capsys):
    files_before, stored = read_files(directory), read_stored_predictions(directory, "mi_svm")
    best = stored.loc[stored.fold_change.idxmax()]
    options = ["--results", str(directory)]
    assert main(["show", best.gene, *options]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "method mi_svm" in printed and f"{best.term} {best.isoform}" in printed
    assert "Out of date" not in printed

    assert main(["export", f"sqlite:///{tmp_path}/old.db", *options]) == 0
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        exported = pd.read_sql("SELECT * FROM isowitness_predictions", connection)
    assert exported.isoform.tolist() == stored.isoform[stored.fold_change >= 2].tolist()
    assert main(["export", str(tmp_path / "old.tsv"), "--max-q", "0.1", *options]) == 1
    assert "have no q" in capsys.readouterr().err

    client = create_app(ResultsCache(directory)).test_client()
    for path in ["/", "/terms", f"/gene/{best.gene}", f"/term/{best.term}"]:
        page = client.get(path)
        assert page.status_code == 200 and "no false discovery rate" in page.text
    assert read_files(directory) == files_before


def test_a_removed_method_is_not_offered(directory):
    assert set(load_results(directory).method) == {"mi_svm"}
    path = directory / "run/config.yaml"
    config = yaml.safe_load(path.read_text())
    config["model"]["methods"] = ["joint"]
    path.write_text(yaml.safe_dump(config))
    assert set(load_results(directory).method) == {"joint"}
    answer = create_app(ResultsCache(directory)).test_client().get("/term/GO:9000001?format=json")
    assert answer.json["methods"] == list(answer.json["by_method"]) == ["joint"]

    shutil.rmtree(directory / "joint")
    with pytest.raises(InputError, match="joint/predictions has not been made"):
        load_results(directory)
