from isowitness.analyses.proteins import write_detected
from isowitness.common.jobs import run_script

with run_script(snakemake):
    write_detected(snakemake.input.proteins, snakemake.input.matrix, snakemake.output.detected)
