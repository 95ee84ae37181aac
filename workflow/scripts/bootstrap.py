from isowitness.common.jobs import run_script
from isowitness.evaluate.shards import Shard

with run_script(snakemake):
    shard = Shard.from_inputs(
        snakemake.input,
        method=snakemake.wildcards.method,
        params=snakemake.params.model,
        shard_index=int(snakemake.wildcards.shard),
        shard_count=int(snakemake.wildcards.shards),
    )
    shard.bootstrap(shard.settings.bootstraps, snakemake.output.shard)
