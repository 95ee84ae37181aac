import pytest

from isowitness.common.errors import InputError
from isowitness.plan.routes import (
    MatrixRoute,
    QuantificationRoute,
    ReadsRoute,
    get_sample_route,
    list_matrix_inputs,
    select_routes,
)
from isowitness.project.config import load_settings
from isowitness.reads.sheet import Sample

SAMPLES = (
    Sample("c", fastqs=(("c_1.fq", "c_2.fq"), ("c.fq",))),
    Sample("b", quant="salmon_b"),
    Sample("a", accessions=("SRR000001",)),
)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_mixed_sheet_has_one_route_per_kind_of_row():
    reads, quantifications = select_routes(load_settings({}), SAMPLES)
    assert (type(reads), type(quantifications)) == (ReadsRoute, QuantificationRoute)
    assert (reads.needs_genome, quantifications.needs_genome) == (True, False)
    assert [path for _, path in reads.list_user_files()] == ["c_1.fq", "c_2.fq", "c.fq"]
    assert list(quantifications.list_user_files()) == [("The quant of sample b", "salmon_b")]


def test_matrix_inputs_follow_the_sheet_order_across_routes():
    inputs = list_matrix_inputs(load_settings({}), SAMPLES)
    assert inputs["abundances"] == [f"results/quant/{name}/abundance.parquet" for name in "cba"]
    assert inputs["counts"] == [f"results/quant/{name}/counts.json" for name in "cba"]


def test_quantifier_outputs_are_the_workflow_result_or_the_user_files(tmp_path):
    (tmp_path / "salmon_b/aux_info").mkdir(parents=True)
    user_files = ["salmon_b/quant.sf", "salmon_b/aux_info/meta_info.json"]
    for name in user_files:
        (tmp_path / name).touch()
    settings = load_settings({})
    outputs = [get_sample_route(settings, s).list_quantifier_outputs(s) for s in SAMPLES]
    assert outputs == [["results/quant/c/raw"], user_files, ["results/quant/a/raw"]]


def test_a_matrix_replaces_the_sheet_and_requires_a_scale(tmp_path):
    (tmp_path / "m.tsv").touch()
    settings = load_settings({"expression": {"matrix": "m.tsv", "scale": "log2"}})
    assert [type(route) for route in select_routes(settings, SAMPLES)] == [MatrixRoute]
    assert list_matrix_inputs(settings, ()) == {"matrix": "m.tsv"}
    with pytest.raises(InputError, match=r"expression\.scale is required"):
        list_matrix_inputs(load_settings({"expression": {"matrix": "m.tsv"}}), ())
