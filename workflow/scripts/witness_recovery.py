from isowitness.common.jobs import run_script
from isowitness.evaluate.method_inputs import MethodFiles, add_method_inputs
from isowitness.evaluate.recovery import write_witness_recovery
from isowitness.evaluate.study import Study, StudyFiles
from isowitness.settings import ModelSettings

with run_script(snakemake):
    study = Study.load(StudyFiles.from_inputs(snakemake.input))
    write_witness_recovery(
        add_method_inputs(study, MethodFiles.from_inputs(snakemake.input)),
        method=snakemake.wildcards.method,
        settings=ModelSettings.from_params(snakemake.params.model),
        output_path=snakemake.output.table,
    )
