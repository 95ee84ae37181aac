import pandas as pd

from isowitness.common.jobs import run_script
from isowitness.splicing.analysis import analyze_exons
from isowitness.splicing.features import Features
from isowitness.splicing.models import ModelOptions

inputs, params = snakemake.input, snakemake.params
with run_script(snakemake):
    exons, labels = pd.read_parquet(inputs.exons), pd.read_parquet(inputs.labels)
    features = Features.load(inputs.counts, inputs.properties)
    results = analyze_exons(exons, features, labels, params.tissues, ModelOptions(**params.options))
    table_paths = {name: snakemake.output[name] for name in results.tables}
    results.write_files(table_paths, snakemake.output.summary)
