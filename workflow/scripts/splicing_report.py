from isowitness.common.jobs import run_script
from isowitness.splicing.page import FIGURES, SCHEMAS, write_report

with run_script(snakemake):
    write_report(
        snakemake.output.page,
        summary_path=snakemake.input.summary,
        table_paths={name: snakemake.input[name] for name in SCHEMAS},
        figure_paths={name: snakemake.output[name] for name in FIGURES},
    )
