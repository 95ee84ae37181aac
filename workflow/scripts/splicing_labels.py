from isowitness.common.jobs import run_script
from isowitness.common.tables import write_parquet
from isowitness.splicing.labels import Labeller

inputs = snakemake.input
with run_script(snakemake):
    labeller = Labeller(**snakemake.params.labeller)
    if inputs.table:
        labels = labeller.label_table(inputs.table)
    else:
        labels = labeller.label_matrix(inputs.matrix, inputs.tissues, inputs.annotation)
    write_parquet(labels, snakemake.output.labels)
