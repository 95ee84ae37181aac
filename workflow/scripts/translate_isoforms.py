from isowitness.common.jobs import run_script
from isowitness.features.proteins import write_proteins

with run_script(snakemake):
    write_proteins(
        exons=snakemake.input.exons,
        genome=snakemake.input.genome,
        table_path=snakemake.output.table,
        fasta_path=snakemake.output.fasta,
    )
