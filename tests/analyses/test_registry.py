"""The registry of analyses, and the rules that are derived from it."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from isowitness.analyses.partial_settings import restore_settings, select_settings
from isowitness.plan import report
from isowitness.plan.analyses import list_analysis_rules
from isowitness.project.config import load_settings


def get_rule(name, **config):
    return next(rule for rule in list_analysis_rules(load_settings(config)) if rule.name == name)


def list_inputs(rule, method):
    paths = rule.get_inputs(SimpleNamespace(method=method)).values()
    return {path for path in paths if isinstance(path, str)}


def test_planning_imports_no_numerical_library():
    code = (
        "import sys, isowitness.plan.splicing, isowitness.plan.report as plan;"
        "from isowitness.settings import Settings; plan.describe_analyses(Settings());"
        "print(sorted({'numpy', 'pandas', 'matplotlib'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_released_rule_names_exist():
    assert {rule.name for rule in list_analysis_rules(load_settings({}))} >= {
        "analyse_method",
        "check_against_proteins",
        "compare_multi_isoform",
        "compare_paralog_splits",
        "compare_variants",
        "count_isoforms",
    }


def test_a_compared_method_is_cross_validated_but_not_bootstrapped():
    default = list_inputs(get_rule("analyse_method"), "joint")
    compared = list_inputs(get_rule("analyse_method", analyses={"gene_svm": True}), "joint")
    assert compared - default == {"results/gene_svm/cv_scores", "results/gene_svm/metrics.tsv"}


def test_counting_isoforms_needs_only_the_matrix():
    assert list_inputs(get_rule("count_isoforms"), "") == {"results/expression/matrix.parquet"}


def test_an_analysis_without_its_file_names_the_key():
    with pytest.raises(SystemExit, match=r"analyses\.paralogs is not set"):
        list_inputs(get_rule("compare_paralog_splits"), "mi_svm")


def test_an_undeclared_setting_cannot_be_read():
    params = select_settings(load_settings({"model": {"folds": 3}}), ["model.folds"])
    settings = restore_settings(params)
    assert settings.model.folds == 3
    for read_setting in (lambda: settings.model.seed, lambda: settings.go):
        with pytest.raises(AttributeError):
            read_setting()


def test_the_report_is_told_only_what_each_method_uses():
    model = {"domains": "d.tsv", "protein_model": "/models/esm", "pseudocount": 1}
    settings = load_settings({"model": model, "reference": {"annotation": "a.gtf"}})
    joint, svm = report.describe_methods(settings)
    assert joint["input_keys"] == ["reference.annotation", "model.domains", "model.protein_model"]
    assert joint["parameters"] == {"protein_model": "esm"}
    assert svm["input_keys"] == [] and svm["parameters"]["pseudocount"] == 1
