import re
import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from plans import run_forked
from pydantic import ValidationError

from isowitness.common.errors import InputError
from isowitness.project.config import get_registries, inspect_config, load_settings
from isowitness.project.config_files import combine_config_files, find_repeated_keys, read_config
from isowitness.project.manual import render_manual
from isowitness.project.package_data import ROOT
from isowitness.settings import GoSettings, Settings
from isowitness.settings.schema import build_schema, iter_keys

KEYS = dict(iter_keys(build_schema(get_registries())))
SHIPPED_CONFIG, PAPER_CONFIG = ROOT / "config/config.yaml", ROOT / "config/paper.yaml"
PAPER_VALUES = {
    "quantifier": "tophat2-cufflinks",
    "qc.min_reads": 10_000_000,
    "qc.min_mapped_fraction": 0.5,
    "qc.min_detected_fraction": 0.5,
    "go.namespaces": ("biological_process",),
    "go.negatives": "all",
    "go.exclude_evidence": (),
    "go.exclude_relations": (),
    "go.min_genes": 20,
    "go.max_genes": 300,
    "model.methods": ("mi_svm",),
    "model.C": 0.0001,
    "model.pseudocount": 0,
    "model.folds": 5,
    "model.bootstraps": 30,
    "model.related_genes": None,
    "model.features": (),
    "model.sequence_features": False,
    "model.domains": None,
    "model.domain_hmms": None,
    "model.protein_model": None,
}
LOCAL_MATRIX = {"matrix": "m.tsv", "isoform_genes": "genes.tsv"}
CUSTOM_CONFIG = """
organism: human
quantifier: salmon
expression: {matrix: m.tsv, scale: log2}
qc: {min_reads: 1, min_mapped_fraction: 0.1, min_detected_fraction: 0.1}
go: {exclude_evidence: IEA, exclude_relations: part_of, min_genes: 400, max_genes: 500}
model: {C: 1, pseudocount: 1, folds: 2, bootstraps: 2, related_genes: a, features: b,
        sequence_features: true, domain_hmms: d, protein_model: e}
"""


def parse_settings(text):
    return load_settings(yaml.safe_load(text))


def test_the_manual_is_current():
    remedy = "run `python -m isowitness.project.manual > docs/configuration.md`"
    assert (ROOT / "docs/configuration.md").read_text() == render_manual(), remedy


def test_every_default_is_valid():
    defaults = Settings()
    assert load_settings(defaults.to_params()) == load_settings({})


def test_the_shipped_config_states_the_defaults():
    assert load_settings(read_config(SHIPPED_CONFIG)) == load_settings({"organism": "mouse"})


def test_the_commented_keys_of_the_shipped_config_are_valid():
    text = re.sub(r"(?m)^( *)# (?= *[a-z_]+:( |$))", r"\1", SHIPPED_CONFIG.read_text())
    settings = parse_settings(text)
    assert settings.reference.proteins == "proteins.fa.gz"
    assert settings.model.protein_model == "facebook/esm2_t6_8M_UR50D"
    assert settings.analyses.is_enabled("variants")


@pytest.mark.parametrize("base_text", [SHIPPED_CONFIG.read_text(), CUSTOM_CONFIG], ids=len)
def test_the_paper_config_overrides_the_analysis_and_keeps_the_inputs(tmp_path, base_text):
    (base_file := tmp_path / "config.yaml").write_text(base_text)
    settings = load_settings(combine_config_files(base_file, [PAPER_CONFIG]))
    assert settings == parse_settings(base_text).replace_values(PAPER_VALUES)


@pytest.mark.parametrize(
    ("config", "preset_keys"),
    [
        ({}, ["genome", "annotation"]),
        ({"reference": {"annotation": "a.gtf"}}, []),
        ({"expression": LOCAL_MATRIX}, ["genome", "annotation", "proteins"]),
        ({"expression": LOCAL_MATRIX, "reference": {"proteins": "p.fa"}}, ["genome", "annotation"]),
        ({"expression": LOCAL_MATRIX, "go": {"annotations": "a.gaf", "ontology": "go.obo"}}, []),
    ],
)
def test_the_organism_supplies_the_reference_unless_it_is_set_or_all_is_local(config, preset_keys):
    reference = load_settings({"organism": "human"} | config).reference
    assert [key for key, value in reference if "Homo_sapiens" in (value or "")] == preset_keys


def test_settings_are_frozen():
    with pytest.raises(ValidationError, match="frozen"):
        load_settings({}).go.min_genes = 3


def test_a_script_reads_only_the_keys_that_its_rule_passes():
    params = GoSettings(terms="GO:0006915", min_genes=5).to_params("terms", "max_genes")
    assert params == {"terms": ["GO:0006915"], "max_genes": None}
    go = GoSettings.from_params(params)
    assert (go.terms, go.max_genes) == (("GO:0006915",), None)
    with pytest.raises(AttributeError, match="min_genes"):
        _ = go.min_genes


def test_loading_settings_and_routes_imports_no_numerical_library():
    code = (
        "import sys, isowitness.plan.routes, isowitness.project.config as config\n"
        "config.load_settings({})\n"
        "print(*{'numpy', 'pandas', 'scipy', 'numba', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("quantifer: salmon", "quantifer: unknown key. Did you mean quantifier?"),
        ("model: {bootstrap: 3}", "Did you mean model.bootstraps?"),
        ("model: {c: 1}", "Did you mean model.C?"),
        ("min_genes: 3", "Did you mean go.min_genes?"),
        ("qc: {min_genes: 3}", "Did you mean go.min_genes?"),
        ("model.folds: 3", "Write `folds` on an indented line below `model:`"),
        ("on: 3", "True: unknown key"),
        ("quantifier: Salmon", "Did you mean salmon?"),
        ("model: {methods: [misvm]}", "Did you mean mi_svm?"),
        ("model: {methods: []}", "model.methods: [] should be non-empty"),
        ("model: {folds: 1}", "model.folds: 1 is less than the minimum of 2"),
        ("model: {folds: 2.5}", "2.5 is not a whole number"),
        ("model: {C: .nan}", "'nan' is not a number"),
        ("model: {C: 0}", "model.C: 0.0 is less than or equal to"),
        ("qc: {min_mapped_fraction: 50}", "greater than the maximum of 1"),
        ("qc: {min_mapped_fraction: 50%}", "'50%' is not a number"),
        ("qc:\n  min_reads: 10,000,000", "'10,000,000' is not a whole number"),
        ("go: go.obo", "go: 'go.obo' is not a section"),
        ("go: {min_genes: 301, max_genes: 300}", "go.min_genes is 301 and go.max_genes is 300"),
        ("{organism: mouse, go: {taxon: 9606}}", "supplies annotations of taxon 10090"),
        ("archive: {keep_anyway: SRR1, leave_out: [SRR1]}", "both list SRR1"),
        ("model: {methods: mi_svm, features: pfam.tsv}", "model.features: only the method joint"),
        (
            "model: {methods: mi_svm, domains: b, domain_hmms: a}",
            "model.domains, model.domain_hmms: only",
        ),
        # YAML 1.1 parses these as other types.
        ("model: {folds: yes}", "True is not a whole number"),
        ("samples: no", "False is not one piece of text; quote it"),
        ("samples: 2024-01-02", "quote it"),
        ("go: {terms: [GO: 0006915]}", "is not one piece of text"),
        ("go: {terms: ['0006915']}", "does not look like GO:0006915"),
    ],
)
def test_an_error_names_the_key_and_the_cause(text, message):
    with pytest.raises(InputError) as error:
        parse_settings(text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("model: {C: 1e-3}", "model.C", 0.001),
        ("model: {C: 1}", "model.C", 1.0),
        ("qc: {min_reads: 1e6}", "qc.min_reads", 1_000_000),
        ("qc: {min_reads: 1_000}", "qc.min_reads", 1000),
        ("qc: {min_reads: 0}", "qc.min_reads", 0),
        ("model: {seed: '9007199254740993'}", "model.seed", 2**53 + 1),
        ("model: {methods: gene_svm}", "model.methods", ("gene_svm",)),
        ("go: {terms: [GO:0006915]}", "go.terms", ("GO:0006915",)),
        ("archive: {on_login_node: yes}", "archive.on_login_node", True),
        ("archive: {on_login_node: 'False'}", "archive.on_login_node", False),
        ("model:", "model.folds", 5),
        ("model: {folds: }", "model.folds", 5),
    ],
)
def test_values_are_coerced_to_the_key_type(text, key, value):
    assert repr(parse_settings(text).get_value(key)) == repr(value)


def test_all_errors_are_listed_at_once():
    config = yaml.safe_load("{qc: {reads: 1}, model: {C: a, folds: 0}, quantifier: salmn}")
    settings, problems = inspect_config(config)
    keys = {problem.partition(":")[0] for problem in problems}
    assert keys == {"qc.reads", "model.C", "model.folds", "quantifier"}
    assert (settings.quantifier, settings.model.folds) == ("salmon", 5)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(SCALARS, SCALARS, max_size=2)


@given(VALUES)
def test_any_value_for_every_key_leaves_valid_settings(value):
    config = {}
    for key in KEYS:
        section, _, name = key.rpartition(".")
        (config.setdefault(section, {}) if section else config)[name] = value
    values = inspect_config(config)[0].to_params()
    for key, node in KEYS.items():
        section, _, name = key.rpartition(".")
        result = (values[section] if section else values).get(name)
        assert result is None or Draft202012Validator(node).is_valid(result), key


def test_a_repeated_key_is_refused(project):
    config = project.directory / "config/config.yaml"
    config.write_text("model:\n  C: 1\n  C: 2\nqc:\nmodel:\n  folds: 3\n")
    assert [problem.split(":")[0] for problem in find_repeated_keys([config])] == [
        "model.C",
        "model",
    ]
    output = run_forked(project.directory, "--dry-run", fails=True)
    assert "model: given twice in config/config.yaml, on lines 1 and 5" in output
    assert "Traceback" not in output


@pytest.mark.parametrize("text", ["", "# organism: mouse\n\n"])
def test_an_empty_config_asks_for_what_the_target_needs(project, text):
    (project.directory / "config/config.yaml").write_text(text)
    assert "is not set, and this target needs it" in run_forked(project.directory, "-n", fails=True)


OWN_FILES = """\
expression: {matrix: m.tsv, scale: linear, isoform_genes: m.tsv}
go: {annotations: m.tsv, ontology: m.tsv}
model: {methods: gene_svm}
"""
DUMP_SETTINGS = '\nprint(settings.model_dump_json(), file=open("settings.json", "w"), flush=True)\n'


@pytest.mark.parametrize(
    ("base", "override", "expected"),
    [
        (None, OWN_FILES, {"organism": None, "model.folds": 5, "model.methods": ("gene_svm",)}),
        ("{organism: mouse, model: {folds: 3}}", OWN_FILES, {"go.taxon": None, "model.folds": 3}),
        ("model: {domains: m.tsv}\norganism: mouse", PAPER_CONFIG.read_text(), PAPER_VALUES),
        ("organism: mouse", "model: {folds: 4}", {"go.taxon": 10090, "model.folds": 4}),
    ],
    ids=["no base", "own files", "paper", "one key"],
)
def test_snakemake_and_check_combine_config_files_alike(project, base, override, expected):
    base_file, override_file = (
        project.directory / "config/config.yaml",
        project.directory / "other.yaml",
    )
    base_file.write_text(base) if base else base_file.unlink()
    override_file.write_text(override)
    (project.directory / "m.tsv").touch()
    with (project.directory / "Snakefile").open("a") as snakefile:
        snakefile.write(DUMP_SETTINGS)
    run_forked(project.directory, "--dry-run", "--configfile", override_file.name)
    settings = Settings.model_validate_json((project.directory / "settings.json").read_text())
    assert {key: settings.get_value(key) for key in expected} == expected
    assert settings == load_settings(combine_config_files(base_file, [override_file]))
