"""Which files the settings call for, and the errors that `check` finds in them."""

import sys
from pathlib import Path

import pandas as pd
import pytest

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.plan import features, reference
from isowitness.plan.feature_checks import inspect_feature_inputs
from isowitness.plan.inspection import Inspection
from isowitness.project.config import load_settings

MATRIX = {"matrix": "matrix.tsv", "scale": "linear", "isoform_genes": "genes.tsv"}
REFERENCE = {"genome": "genome.fa", "annotation": "genes.gtf"}
ISOFORMS = pd.DataFrame({"isoform": ["a", "b"], "gene": "g", "symbol": ""})


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("proteins.fa").write_text(">a\nMEEP\n")


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, []),
        ({"reference": {"annotation": "genes.gtf"}}, ["proteins", "sequences"]),
        ({"model": {"domains": "domains.tsv"}}, ["proteins", "sequences", "domains"]),
        (
            {"reference": REFERENCE, "model": {"protein_model": "owner/model"}},
            ["proteins", "sequences", "embeddings"],
        ),
    ],
)
def test_only_configured_evidence_is_requested(config, expected):
    inputs = features.get_protein_inputs(load_settings(config))
    assert list(inputs) == [f"isoform_{name}" for name in expected]


def test_a_fasta_file_replaces_the_genome():
    settings = load_settings({"reference": REFERENCE})
    assert set(features.get_describe_inputs(settings)) == {"exons", "genome", "index"}
    assert not features.requires_sequences(settings)
    settings = load_settings({"reference": REFERENCE | {"proteins": "proteins.fa"}})
    assert set(features.get_describe_inputs(settings)) == {"exons", "fasta"}
    assert features.requires_sequences(settings)


def test_an_organism_gives_a_matrix_optional_proteins_without_the_genome():
    settings = load_settings({"organism": "mouse", "expression": MATRIX})
    inputs = features.get_describe_inputs(settings)
    assert set(inputs) == {"exons", "fasta"} and inputs["fasta"].endswith("pep.all.fa.gz")
    assert not features.requires_sequences(settings)


def test_an_organism_adds_no_download_to_an_offline_project():
    go = {"ontology": "go.obo", "annotations": "go.gaf"}
    settings = load_settings({"organism": "mouse", "expression": MATRIX, "go": go})
    assert features.get_protein_inputs(settings) == {}


def test_reference_paths_change_only_with_their_sources():
    def list_paths(**files):
        settings = load_settings({"reference": REFERENCE | files})
        functions = (reference.get_exons_path, reference.get_genome_path, reference.get_index_path)
        return pd.Series([function(settings) for function in functions])

    assert (list_paths(genome="other.fa") != list_paths()).tolist() == [False, True, True]
    assert (list_paths(annotation="other.gtf") != list_paths()).tolist() == [True, False, True]


def test_a_hub_name_is_downloaded_unless_it_is_a_directory(model_name):
    settings = load_settings({"reference": REFERENCE, "model": {"protein_model": model_name}})
    assert features.get_model_directory(settings).startswith(layout.RESOURCES)
    Path(model_name).mkdir(parents=True)
    for name in ("config.json", "vocab.txt", "model.safetensors"):
        Path(model_name, name).write_text('{"model_type": "esm"}')
    assert features.get_model_directory(settings) == model_name


@pytest.mark.usefixtures("model_name")
@pytest.mark.parametrize(
    ("files", "protein_model", "message"),
    [({}, "owner/model", "needs protein sequences"), (REFERENCE, "./esm", "neither a directory")],
)
def test_an_unusable_model_setting_is_rejected(files, protein_model, message):
    settings = load_settings({"reference": files, "model": {"protein_model": protein_model}})
    with pytest.raises(InputError, match=message):
        features.get_model_directory(settings)


def test_check_reports_every_invalid_input(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    Path("domains.csv").write_text("isoform,domain,start,end\na,PF1,30,900\n")
    Path("table.csv").write_text("isoform,value\nother,1\n")
    model = {
        "protein_model": "owner/model",
        "domain_hmms": "proteins.fa",
        "domains": "domains.csv",
        "features": ["table.csv"],
    }
    settings = load_settings({"reference": {"proteins": "proteins.fa"}, "model": model})
    inspection = Inspection(settings)
    inspect_feature_inputs(inspection, ISOFORMS, None)
    expected = ["isowitness[protein]", "as profiles", "end past their protein", "only 0 of its 1"]
    for problem, text in zip(inspection.problems, expected, strict=True):
        assert text in problem


def test_check_does_not_match_protein_identifiers_before_the_annotation_is_downloaded():
    Path("proteins.fa").write_text(">NP_1.1\nMEEP\n")
    files = {"proteins": "proteins.fa"}
    for annotation, problem_count in ((None, 1), ("https://example.org/genes.gtf", 0)):
        inspection = Inspection(load_settings({"reference": files | {"annotation": annotation}}))
        inspect_feature_inputs(inspection, ISOFORMS, None)
        assert len(inspection.problems) == problem_count
