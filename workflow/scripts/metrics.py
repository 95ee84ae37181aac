from isowitness.common.jobs import run_script
from isowitness.evaluate.metrics import write_metrics
from isowitness.evaluate.study import Study, StudyFiles

with run_script(snakemake):
    write_metrics(
        Study.load(StudyFiles.from_inputs(snakemake.input)),
        terms_path=snakemake.input.terms,
        scores_dataset=snakemake.input.scores,
        output_path=snakemake.output.table,
    )
