from isowitness.common.jobs import run_script
from isowitness.evaluate.baselines import BASELINES, write_baseline_metrics
from isowitness.evaluate.study import Study, StudyFiles

with run_script(snakemake):
    study = Study.load(StudyFiles.from_inputs(snakemake.input))
    for name in BASELINES:
        write_baseline_metrics(
            name, study, terms_path=snakemake.input.terms, output_path=snakemake.output[name]
        )
