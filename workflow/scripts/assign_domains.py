from isowitness.common.jobs import run_script
from isowitness.features.protein_jobs import assign_domains

with run_script(snakemake):
    assign_domains(
        table_path=snakemake.input.table,
        domains=snakemake.input.get("domains"),
        searched_domains=snakemake.input.get("searched_domains"),
        output_path=snakemake.output.hits,
    )
