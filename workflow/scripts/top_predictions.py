from isowitness.common.jobs import run_script
from isowitness.evaluate.study import Study, StudyFiles
from isowitness.evaluate.top import write_top_predictions

with run_script(snakemake):
    files = StudyFiles.from_inputs(snakemake.input)
    write_top_predictions(
        Study.load(files),
        files,
        predictions_dataset=snakemake.input.predictions,
        output_path=snakemake.output.table,
    )
