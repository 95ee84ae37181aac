from isowitness import layout
from isowitness.common.jobs import run_script
from isowitness.features.embedding_jobs import embed_shard

with run_script(snakemake):
    embed_shard(
        sequences_path=snakemake.input.sequences,
        model_directory=snakemake.input.model,
        store_directory=layout.EMBEDDING_STORE,
        output_path=snakemake.output.shard,
        shard_index=int(snakemake.wildcards.shard),
        shard_count=int(snakemake.wildcards.shards),
    )
