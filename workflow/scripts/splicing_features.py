import pandas as pd

from isowitness.common.jobs import run_script
from isowitness.splicing.conservation import load_states
from isowitness.splicing.features import build_features
from isowitness.splicing.windows import Windows

inputs = snakemake.input
with run_script(snakemake):
    known_sites = (
        Windows.from_exons(pd.read_parquet(inputs.training_sites[0]))
        if inputs.training_sites
        else None
    )
    windows = Windows.from_exons(pd.read_parquet(inputs.exons))
    states = load_states(inputs.scans, windows, snakemake.params.species) if inputs.scans else None
    maxent = {"donor": inputs.donor, "acceptor": inputs.acceptor}
    build_features(windows, states, maxent, known_sites).save(
        snakemake.output.counts, snakemake.output.properties
    )
