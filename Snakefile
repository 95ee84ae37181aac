from snakemake.utils import min_version

from isowitness import layout
from isowitness.plan.reads import list_run_table
from isowitness.plan.rules import bind_settings
from isowitness.project.config_files import is_blank

min_version("9.27")


if not is_blank("config/config.yaml"):

    configfile: "config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/reference.smk"
include: "workflow/rules/reads.smk"
include: "workflow/rules/quantify.smk"
include: "workflow/rules/expression.smk"
include: "workflow/rules/go.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/learn.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/splicing.smk"
include: "workflow/rules/site.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/provenance.smk"


rule matrix:
    input:
        layout.SAMPLE_QC,
        layout.MATRIX,
        bind_settings(list_run_table, settings),


rule gold_standard:
    input:
        layout.GOLD_STANDARD,


rule evaluate:
    input:
        expand(layout.CV_SCORES, method=settings.model.methods),
        expand(layout.METRICS, method=settings.model.methods),


rule predict:
    input:
        expand(layout.PREDICTIONS, method=settings.model.methods),
        expand(layout.TOP_PREDICTIONS, method=settings.model.methods),


rule all:
    default_target: True
    input:
        rules.matrix.input,
        rules.gold_standard.input,
        rules.evaluate.input,
        rules.predict.input,
        rules.report.input,
