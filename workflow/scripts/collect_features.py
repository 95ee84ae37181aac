from isowitness.common.jobs import run_script
from isowitness.features.collect import collect_features
from isowitness.features.keys import MatrixIdentifiers

with run_script(snakemake):
    collect_features(
        names=MatrixIdentifiers.load(snakemake.input.matrix, snakemake.input.genes),
        tables=snakemake.input.tables,
        path=snakemake.output.features,
    )
