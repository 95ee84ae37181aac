from isowitness.common.jobs import run_script
from isowitness.expression.build import MatrixBuilder
from isowitness.expression.qc import QcThresholds

files, params, output = snakemake.input, snakemake.params, snakemake.output
with run_script(snakemake):
    builder = MatrixBuilder(
        QcThresholds(**params.thresholds, min_detected_fraction=params.min_detected_fraction),
        params.min_match_rate,
        outputs={"matrix": output.matrix, "genes": output.genes, "summary": output.summary},
        isoform_genes=files.get("isoform_genes"),
        exons=files.get("exons"),
    )
    if files.get("matrix"):
        builder.build_from_matrix(files.matrix, params.scale)
    else:
        builder.build_from_samples(
            dict(zip(params.samples, files.abundances, strict=True)),
            dict(zip(params.samples, files.counts, strict=True)),
        )
