from isowitness.common.jobs import run_script
from isowitness.common.tables import write_parquet
from isowitness.splicing.exons import load_annotated_exons, load_listed_exons

inputs = snakemake.input
with run_script(snakemake):
    if inputs.table:
        exons = load_listed_exons(inputs.table, inputs.genome or None)
    else:
        exons = load_annotated_exons(inputs.annotation, inputs.genome)
    write_parquet(exons, snakemake.output.exons)
