from isowitness.common.jobs import run_script
from isowitness.evaluate.curated import write_curated_scores
from isowitness.evaluate.study import Study, StudyFiles, read_term_names
from isowitness.features.protein_files import load_protein_evidence

inputs, outputs = snakemake.input, snakemake.output
with run_script(snakemake):
    write_curated_scores(
        inputs.annotations,
        study=Study.load(StudyFiles.from_inputs(inputs)),
        proteins=load_protein_evidence(*inputs.protein_files) if inputs.protein_files else None,
        term_names=read_term_names(inputs.terms),
        method=snakemake.wildcards.method,
        scores=inputs.scores,
        table_path=outputs.table,
        genes_path=outputs.genes,
        summary_path=outputs.summary,
    )
