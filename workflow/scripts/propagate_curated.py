from isowitness.common.jobs import run_script
from isowitness.evaluate.curated_sources import write_curated_annotations
from isowitness.evaluate.method_inputs import get_optional_path

inputs = snakemake.input
with run_script(snakemake):
    write_curated_annotations(
        snakemake.output.annotations,
        matrix=inputs.matrix,
        terms=inputs.terms,
        ontology=inputs.ontology,
        gaf_rows=inputs.gaf_rows,
        curated_table=get_optional_path(inputs.curated_table),
        isoform_map=get_optional_path(inputs.isoform_map),
        isoform_proteins=get_optional_path(inputs.isoform_proteins),
    )
