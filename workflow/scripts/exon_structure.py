from isowitness.common.jobs import run_script
from isowitness.query.structure import write_isoform_exons

with run_script(snakemake):
    write_isoform_exons(
        matrix_path=snakemake.input.matrix,
        reference_exons_path=snakemake.input.get("exons"),
        output_path=snakemake.output.exons,
    )
