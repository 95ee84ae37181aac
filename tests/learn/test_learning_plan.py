import json
from dataclasses import fields
from types import SimpleNamespace

import pytest

from isowitness import layout
from isowitness.evaluate.baselines import BASELINES
from isowitness.evaluate.method_inputs import MethodFiles
from isowitness.evaluate.study import StudyFiles
from isowitness.plan import learn
from isowitness.plan.go import get_go_params
from isowitness.project.config import load_settings
from isowitness.settings import GoSettings


def test_a_method_gets_only_the_inputs_that_it_declares():
    settings = load_settings({"reference": {"proteins": "p.fa"}, "model": {"features": "f.tsv"}})
    joint, svm = (
        SimpleNamespace(**learn.get_method_inputs(settings, name)) for name in ("joint", "mi_svm")
    )
    assert StudyFiles.from_inputs(svm).labelled_genes == layout.LABELLED_GENES
    assert MethodFiles.from_inputs(svm) == MethodFiles()
    files = MethodFiles.from_inputs(joint)
    assert [field.name for field in fields(files) if getattr(files, field.name)] == [
        "all_annotations",
        "features",
        "isoform_proteins",
        "isoform_sequences",
    ]


def test_a_method_is_rerun_only_by_its_own_parameters_and_code():
    settings = load_settings({"model": {"C": 1, "pseudocount": 2, "seed": 3, "shards": 2}})
    assert learn.get_method_params(settings, "mi_svm") == {"seed": 3, "C": 1, "pseudocount": 2}
    assert learn.get_method_params(settings, "joint", "folds") == {"seed": 3, "folds": 5}
    assert learn.hash_method_code("joint") != learn.hash_method_code("mi_svm")
    assert learn.list_shards(settings, "joint", layout.CV_SHARD) == [
        "results/joint/shards/cv-0-of-1"
    ]
    assert len(learn.list_shards(settings, "mi_svm", layout.CV_SHARD)) == 2


def test_every_baseline_has_an_output():
    assert list(learn.BASELINE_OUTPUTS) == list(BASELINES)


def test_every_go_key_is_a_file_or_a_parameter_and_order_is_ignored():
    first, second = (
        get_go_params(load_settings({"go": {"exclude_evidence": codes}}))
        for codes in (["IEA", "ND"], ["ND", "IEA"])
    )
    assert first == second
    assert GoSettings.model_fields.keys() - first.keys() == {"ontology", "annotations", "id_map"}


@pytest.mark.parametrize("make_resource", [learn.make_memory_resource, learn.make_runtime_resource])
def test_requests_follow_the_shards_and_double_on_a_retry(make_resource, tmp_path):
    inputs = SimpleNamespace(matrix_summary=tmp_path / "matrix", go_summary=tmp_path / "go")
    matrix_summary = {"isoforms": {"kept": 30_000}, "samples": {"kept": 300}}
    inputs.matrix_summary.write_text(json.dumps(matrix_summary))
    inputs.go_summary.write_text(json.dumps({"terms": {"selected": 6000, "annotated": 20_000}}))
    whole, sharded = {"method": "mi_svm"}, {"method": "mi_svm", "shards": "4"}
    fit, read = make_resource(30), make_resource(0)
    assert read(whole, inputs, 1) < fit(sharded, inputs, 1) < fit(whole, inputs, 1)
    assert fit(whole, inputs, 2) == 2 * fit(whole, inputs, 1)
