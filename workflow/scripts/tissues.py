from isowitness.common.jobs import run_script
from isowitness.expression.matrix import read_sample_names
from isowitness.expression.tissues import read_tissues, write_tissues

files = snakemake.input
with run_script(snakemake):
    samples = read_sample_names(files.matrix)
    tissues = read_tissues(files.table[0], samples) if files.table else snakemake.params.tissues
    write_tissues(tissues, samples, snakemake.output.tissues)
