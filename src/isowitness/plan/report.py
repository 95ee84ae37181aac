"""The inputs and params of the report."""

from pathlib import PurePath
from typing import Any

from isowitness import layout
from isowitness.analyses.partial_settings import SectionParams, select_settings
from isowitness.analyses.registry import list_enabled_analyses, list_optional_analyses
from isowitness.analyses.spec import list_gene_level_methods
from isowitness.learn.method_spec import INPUT_KEYS
from isowitness.learn.methods import get_method
from isowitness.plan.analyses import get_analysis_stem
from isowitness.plan.expression import get_matrix_inputs
from isowitness.plan.learn import BASELINE_OUTPUTS
from isowitness.settings import Settings

# What the methods paragraph states, so that no other key reruns the report.
REPORTED_KEYS = (
    *(f"qc.{key}" for key in ("min_reads", "min_mapped_fraction", "min_detected_fraction")),
    *(f"go.{key}" for key in ("namespaces", "exclude_evidence", "min_genes", "max_genes", "terms")),
    *(f"model.{key}" for key in ("folds", "bootstraps", "seed")),
)
# A method that reads proteins uses these too, although they also serve other stages.
REFERENCE_PROTEIN_KEYS = ("reference.annotation", "reference.proteins")


def get_report_inputs(settings: Settings, wildcards: Any = None) -> dict[str, str | list[str]]:
    """The fields of `ReportFiles`, and the files of each analysis."""

    def list_by_method(pattern: str) -> list[str]:
        return [pattern.format(method=method) for method in settings.model.methods]

    return {
        "sample_qc": layout.SAMPLE_QC,
        "matrix_summary": layout.MATRIX_SUMMARY,
        "go_summary": layout.GO_SUMMARY,
        "count_records": get_matrix_inputs(settings).get("counts", []),
        "isoform_count_metrics": BASELINE_OUTPUTS["isoform_count"],
        "mean_expression_metrics": BASELINE_OUTPUTS["mean_expression"],
        "metrics": list_by_method(layout.METRICS),
        "witness_recovery": list_by_method(layout.WITNESS_RECOVERY),
        "curated_summaries": list_by_method(layout.CURATED_SUMMARY),
        "analyses": [
            f"{analysis['stem']}.{extension}"
            for analysis in describe_analyses(settings)
            for extension in ("json", "png", "tsv")
        ],
    }


def describe_analyses(settings: Settings) -> list[dict[str, Any]]:
    """The fields of a `ReportedAnalysis` for each enabled analysis and each method."""
    return [
        {
            "method": method,
            "title": spec.title,
            "caption": spec.caption,
            "is_headline": spec.is_headline,
            "stem": get_analysis_stem(spec, method),
        }
        for spec in list_enabled_analyses(settings)
        for method in (settings.model.methods if spec.scope == "method" else [""])
    ]


def list_disabled_analyses(settings: Settings) -> list[str]:
    names = [name for name in list_optional_analyses() if not settings.analyses.is_enabled(name)]
    return names if list_gene_level_methods(settings) else ["gene_svm", *names]


def select_reported_settings(settings: Settings) -> SectionParams:
    return select_settings(settings, REPORTED_KEYS)


def describe_methods(settings: Settings) -> list[dict[str, Any]]:
    """The fields of a `ReportedMethod` for each of `model.methods`."""
    descriptions = []
    for spec in map(get_method, settings.model.methods):
        keys = [key for name in spec.inputs for key in INPUT_KEYS[name]]
        if "proteins" in spec.inputs:
            keys = [*REFERENCE_PROTEIN_KEYS, *keys]
        used_keys = [key for key in keys if settings.get_value(key)]
        parameters = {key: getattr(settings.model, key) for key in spec.parameters}
        if "model.protein_model" in used_keys:  # its name, without a local directory's path
            parameters["protein_model"] = PurePath(settings.model.protein_model or "").name
        descriptions.append(
            {
                "name": spec.name,
                "description": spec.description,
                "distinguishes_isoforms": spec.distinguishes_isoforms,
                "parameters": parameters,
                "input_keys": used_keys,
            }
        )
    return descriptions
