import pandas as pd

from isowitness.common.jobs import run_script
from isowitness.splicing.conservation import scan_alignment

with run_script(snakemake):
    exons = pd.read_parquet(snakemake.input.exons)
    scan_alignment(exons, snakemake.input.maf, snakemake.params.species, snakemake.output.scan)
