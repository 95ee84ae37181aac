"""CPU time and agreement with the simulated truth, for each quantifier that is installed.

python benchmarks/quantifiers.py [--pairs 500000] [--genes 300]
"""

import argparse
import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from isowitness.quantify.collect import collect_abundance
from isowitness.quantify.quantifiers import get_quantifier, list_quantifier_names
from isowitness.quantify.record import CountRecord
from isowitness.quantify.run import build_index, estimate_abundances, map_reads
from isowitness.quantify.spec import IndexJob, SampleJob
from isowitness.reads.library import Library
from isowitness.reference.annotation import read_annotation
from isowitness.reference.genome import open_genome, prepare_genome
from isowitness.reference.transcriptome import write_transcriptome
from isowitness.simulate import simulate_study, write_reads

LOG, READS = Path("log"), Path("reads")
MATES = ("1.fastq.gz", "2.fastq.gz")


def get_cpu_seconds() -> float:
    """Of this process and of every program that it has run."""
    return sum(os.times()[:4])


def measure_quantifier(quantifier: str, truth: pd.Series) -> dict[str, object]:
    spec = get_quantifier(quantifier)
    build_index(spec.mapper, IndexJob("genome.fa", "transcriptome", quantifier), LOG)
    start = get_cpu_seconds()
    job = SampleJob(quantifier, "alignments" if spec.estimator else "raw", strandedness="auto")
    map_reads(spec.mapper, READS, Path("transcriptome"), job, LOG)
    if spec.estimator:
        estimate_abundances(spec.estimator, Path("alignments"), SampleJob(quantifier, "raw"), LOG)
    collect_abundance("raw", "abundance.parquet", "counts.json", spec)
    seconds = get_cpu_seconds() - start
    abundance = pd.read_parquet("abundance.parquet").set_index("isoform").abundance
    return {
        "quantifier": quantifier,
        "CPU seconds": seconds,
        "Spearman": abundance.reindex(truth.index).fillna(0).corr(truth, method="spearman"),
        "mapped": CountRecord.load("counts.json").mapped_fraction,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=500_000)
    parser.add_argument("--genes", type=int, default=300)
    options = parser.parse_args()
    study = simulate_study(genes=options.genes)
    truth, rows = study.tpm.iloc[:, 0], []
    with TemporaryDirectory() as directory, chdir(directory):
        study.write(Path("given"))
        prepare_genome("given/genome.fa", "genome.fa")
        exons = read_annotation("given/annotation.gtf")
        write_transcriptome(exons, open_genome("genome.fa"), "transcriptome")
        READS.mkdir()
        write_reads(study.organism, truth, [READS / name for name in MATES], options.pairs)
        Library([MATES], reads=options.pairs).save(READS)
        for quantifier in list_quantifier_names():
            installed = all(shutil.which(p.name) for p in get_quantifier(quantifier).programs)
            print(quantifier, "running" if installed else "is not installed", file=sys.stderr)
            if installed:
                rows.append(measure_quantifier(quantifier, truth))
    table = pd.DataFrame(rows).set_index("quantifier").sort_values("CPU seconds", ascending=False)
    table[f"times less than {table.index[0]}"] = table.iloc[0, 0] / table["CPU seconds"]
    print(f"{options.pairs} pairs from {len(truth)} isoforms, one thread, without the index")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
