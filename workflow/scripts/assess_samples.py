from isowitness.common.jobs import run_script
from isowitness.expression.genes import read_known_genes
from isowitness.expression.qc import QcThresholds
from isowitness.expression.sample_table import assess_matrix_columns, assess_quantified_samples

files, params = snakemake.input, snakemake.params
with run_script(snakemake):
    if files.get("matrix"):
        genes = read_known_genes(files.get("isoform_genes"), files.get("exons"))
        known_isoforms = None if genes is None else genes["isoform"]
        assess_matrix_columns(files.matrix, params.scale, known_isoforms, snakemake.output.qc)
    else:
        assess_quantified_samples(
            abundance_paths=dict(zip(params.samples, files.abundances, strict=True)),
            record_paths=dict(zip(params.samples, files.counts, strict=True)),
            thresholds=QcThresholds(**params.thresholds),
            output_path=snakemake.output.qc,
        )
