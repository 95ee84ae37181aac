"""Assemble the report's sections."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from isowitness.common.pages import Bullets, Part, Picture, Section, Table, write_page
from isowitness.evaluate.curated_summary import read_curated_summary
from isowitness.report import gene_accuracy, isoform_accuracy
from isowitness.report.contents import ReportedAnalysis, ReportedMethod, ReportFiles
from isowitness.report.inputs import build_gene_section, build_sample_section
from isowitness.report.methods import build_methods_section, list_paralog_caveats
from isowitness.settings import Settings


def write_report(
    path: str | Path,
    *,
    files: ReportFiles,
    methods: Sequence[ReportedMethod],
    analyses: Sequence[ReportedAnalysis],
    disabled_analyses: Sequence[str],
    settings: Settings,
    groups_related_genes: bool,
) -> None:
    """`settings` needs only the keys of `plan.report.REPORTED_KEYS`."""
    names = [method.name for method in methods]
    main = next((method.name for method in methods if method.distinguishes_isoforms), names[0])
    matrix, go = _read_json(files.matrix_summary), _read_json(files.go_summary)
    metrics = dict(zip(names, map(gene_accuracy.read_metrics, files.metrics), strict=True))
    curated = dict(zip(names, map(read_curated_summary, files.curated_summaries), strict=True))
    recovery = isoform_accuracy.read_recovery(dict(zip(names, files.witness_recovery, strict=True)))
    accuracy = gene_accuracy.tabulate_accuracy(
        metrics, files.isoform_count_metrics, files.mean_expression_metrics
    )
    findings = [
        *isoform_accuracy.list_curated_findings(curated[main], main),
        *gene_accuracy.list_findings(accuracy, metrics[main], main, go["negatives"]),
        *([] if groups_related_genes else list_paralog_caveats(methods)),
        *isoform_accuracy.list_recovery_findings(recovery),
        *(
            (f"With {main}: " if analysis.method and names[1:] else "")
            + _read_json(f"{analysis.stem}.json")["finding"]
            for analysis in analyses
            if analysis.is_headline and analysis.method in ("", main)
        ),
    ]
    lookup_advice = (
        "To look up a gene or a term, run isowitness serve in the project directory, or open "
        f"results/{main}/top_predictions.tsv."
    )
    study_parts = _build_analysis_sections(analyses, "")
    if disabled_analyses:
        keys = ", ".join(f"analyses.{key}" for key in disabled_analyses)
        study_parts.append(Section("Not run", [f"The config can switch on more analyses: {keys}."]))
    sections = [
        Section("What was found", [Bullets(findings), lookup_advice]),
        isoform_accuracy.build_section(curated, recovery),
        gene_accuracy.build_section(accuracy, metrics[main], main),
        build_sample_section(files.sample_qc),
        build_gene_section(matrix, go),
        *(
            Section(f"Results of {name}", _build_analysis_sections(analyses, name), name != main)
            for name in sorted(names, key=lambda name: name != main)
        ),
        Section("The study as a whole", study_parts),
        build_methods_section(settings, methods, go, files.count_records, groups_related_genes),
    ]
    sizes = {name: matrix[name]["kept"] for name in ("samples", "genes", "isoforms")}
    sizes["GO terms"] = go["terms"]["selected"]
    subtitle = " · ".join(f"{name}: {size:,}" for name, size in sizes.items())
    write_page(path, "Isoform functions: isowitness report", sections, subtitle)


def _read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())


def _build_analysis_sections(analyses: Sequence[ReportedAnalysis], method: str) -> list[Part]:
    return [_build_analysis_section(item) for item in analyses if item.method == method]


def _build_analysis_section(analysis: ReportedAnalysis) -> Section:
    stem, record = analysis.stem, _read_json(f"{analysis.stem}.json")
    parts: list[Part] = [record["finding"]]
    if record["drawn"]:
        parts.append(Picture(f"{stem}.png", f"{analysis.caption} Table: {stem}.tsv."))
    if record["summary"]:
        summary = Table(pd.DataFrame(record["summary"]))
        parts.append(Section("In numbers", [summary], collapsed=not analysis.is_headline))
    return Section(analysis.title, parts)
