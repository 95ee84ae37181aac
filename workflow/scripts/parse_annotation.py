from isowitness.common.jobs import run_script
from isowitness.common.tables import write_parquet
from isowitness.reference.annotation import read_annotation

with run_script(snakemake):
    write_parquet(read_annotation(snakemake.input.annotation), snakemake.output.exons)
