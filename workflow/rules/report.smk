from isowitness import layout
from isowitness.plan import report as report_plan
from isowitness.plan.analyses import list_evidence_targets
from isowitness.plan.rules import NO_PROGRAMS, bind_settings


report: "../report/workflow.rst"


rule report:
    input:
        layout.REPORT,
        list_evidence_targets(settings),
        # What `isowitness serve` shows beyond the evaluate and predict targets.
        layout.TISSUES,
        layout.ISOFORM_EXONS,


rule write_report:
    input:
        unpack(bind_settings(report_plan.get_report_inputs, settings)),
    output:
        page=report(
            layout.REPORT,
            caption="../report/overview.rst",
            category="Overview",
            labels={"page": "Findings, QC and methods"},
        ),
    log:
        "logs/report.log",
    localrule: True
    conda:
        NO_PROGRAMS
    params:
        analyses=report_plan.describe_analyses(settings),
        disabled_analyses=report_plan.list_disabled_analyses(settings),
        settings=report_plan.select_reported_settings(settings),
        methods=report_plan.describe_methods(settings),
        groups_related_genes=bool(settings.model.related_genes),
    script:
        "../scripts/write_report.py"
