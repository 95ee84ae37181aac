from isowitness.common.jobs import run_script
from isowitness.features.protein_jobs import describe_proteins

with run_script(snakemake):
    describe_proteins(
        matrix=snakemake.input.matrix,
        table_path=snakemake.output.table,
        sequences_path=snakemake.output.sequences,
        exons=snakemake.input.get("exons"),
        fasta=snakemake.input.get("fasta"),
        genome=snakemake.input.get("genome"),
        require_sequences=snakemake.params.require_sequences,
    )
