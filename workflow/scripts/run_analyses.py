from isowitness.analyses.job import run_analyses
from isowitness.common.jobs import run_script

with run_script(snakemake):
    run_analyses(
        methods_by_analysis=snakemake.params.methods_by_analysis,
        method_params=snakemake.params.method_params,
        settings=snakemake.params.settings,
        inputs=snakemake.input,
        outputs=snakemake.output,
    )
