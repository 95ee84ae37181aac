from isowitness.common.files import link_files
from isowitness.common.jobs import run_script

with run_script(snakemake):
    link_files(snakemake.input.shards, "*.parquet", snakemake.output.dataset)
