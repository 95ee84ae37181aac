from isowitness.common.jobs import run_script
from isowitness.evaluate.shards import Shard

with run_script(snakemake):
    shard = Shard.load(
        dict(snakemake.input.items()),
        snakemake.wildcards.method,
        int(snakemake.wildcards.shard),
        int(snakemake.wildcards.shards),
        **snakemake.params.settings,
    )
    shard.cross_validate(snakemake.params.folds, snakemake.output.shard)
