from isowitness.common.jobs import run_script
from isowitness.features.embedding_jobs import merge_embedding_shards

with run_script(snakemake):
    merge_embedding_shards(
        sequences_path=snakemake.input.sequences,
        shard_paths=snakemake.input.shards,
        output_path=snakemake.output.embeddings,
    )
