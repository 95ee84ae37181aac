from isowitness.analyses.partial_settings import restore_settings
from isowitness.common.jobs import run_script
from isowitness.report.assemble import write_report
from isowitness.report.contents import ReportedAnalysis, ReportedMethod, ReportFiles

params = snakemake.params
with run_script(snakemake):
    write_report(
        snakemake.output.page,
        files=ReportFiles.from_inputs(snakemake.input),
        methods=[ReportedMethod(**method) for method in params.methods],
        analyses=[ReportedAnalysis(**analysis) for analysis in params.analyses],
        disabled_analyses=params.disabled_analyses,
        settings=restore_settings(params.settings),
        groups_related_genes=params.groups_related_genes,
    )
