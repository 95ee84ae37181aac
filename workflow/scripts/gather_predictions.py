from isowitness.common.jobs import run_script
from isowitness.evaluate.predictions import gather_predictions
from isowitness.evaluate.study import Study, StudyFiles

with run_script(snakemake):
    gather_predictions(
        Study.load(StudyFiles.from_inputs(snakemake.input)),
        method=snakemake.wildcards.method,
        shard_directories=snakemake.input.shards,
        output_directory=snakemake.output.dataset,
    )
