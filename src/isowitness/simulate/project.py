"""The demo: a project directory with simulated inputs, ready for `snakemake`."""

from pathlib import Path

import pandas as pd

from isowitness.common.tables import write_tsv
from isowitness.simulate.reads import write_reads
from isowitness.simulate.study import Study

CONFIG = """\
# A simulated organism. The thresholds are lowered for its size; do not reuse them for real data.
# The planted answers are in data/truth/.
samples: config/samples.tsv
reference:
  genome: data/genome.fa
  annotation: data/annotation.gtf
quantifier: hisat2-cufflinks
qc:
  min_reads: 1000
go:
  ontology: data/go.obo
  annotations: data/annotations.gaf
  min_genes: 10
  max_genes: 100
model:
  shards: 2
splicing:
  tissues: [brain, muscle]
  min_difference: 0.3
  folds: 3
"""


def fill_project(directory: Path, study: Study, fragments: int = 40_000) -> None:
    """Write the study's inputs, config and sample sheet, with one more sample that fails QC."""
    (directory / "config/config.yaml").write_text(CONFIG)
    study.write(directory / "data")
    (directory / "data/reads").mkdir()
    last_sample, last_tissue = study.samples.iloc[-1]
    libraries = [
        *((name, tissue, name, fragments, 0.02) for name, tissue in study.samples.to_numpy()),
        ("contaminated", last_tissue, last_sample, 2000, 0.8),
    ]
    rows = []
    for seed, (sample, tissue, source_sample, fragment_count, foreign_fraction) in enumerate(
        libraries
    ):
        paths = [f"data/reads/{sample}_{mate}.fastq.gz" for mate in (1, 2)]
        files = [directory / path for path in paths]
        write_reads(
            study.organism,
            study.tpm[source_sample],
            files,
            fragment_count,
            foreign=foreign_fraction,
            seed=seed,
        )
        rows.append((sample, *paths, tissue))
    sheet = pd.DataFrame(rows, columns=["sample", "fastq_1", "fastq_2", "tissue"])
    write_tsv(sheet, directory / "config/samples.tsv")
