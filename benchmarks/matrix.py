"""Time the expression stage on simulated quantifications and on a user's own matrix.

python benchmarks/matrix.py [--samples 811] [--isoforms 200000]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _timing import measure_step_in_subprocess

from isowitness.expression.build import MatrixBuilder
from isowitness.expression.qc import QcThresholds
from isowitness.expression.sample_table import assess_matrix_columns, assess_quantified_samples
from isowitness.quantify.record import CountRecord

PAPER_ISOFORMS, PAPER_SAMPLES = 24_274, 365
RANDOM = np.random.default_rng(0)


def simulate_abundances(*shape):
    return RANDOM.lognormal(0, 2.5, shape) * (RANDOM.random(shape) < 0.6)


def write_samples(directory, isoforms, count, like_cufflinks):
    """Cufflinks' threads finish loci in an order of their own, and it omits a few isoforms."""
    for sample in range(count):
        table = pd.DataFrame({"isoform": isoforms, "abundance": simulate_abundances(len(isoforms))})
        if like_cufflinks:
            table = table.sample(frac=0.998, random_state=RANDOM)
        table.to_parquet(directory / f"{sample}.parquet", index=False, use_dictionary=False)
        CountRecord(20_000_000, 0.9, "FPKM").save(directory / f"{sample}.json")
    return [
        {f"s{n}": directory / f"{n}.{kind}" for n in range(count)} for kind in ("parquet", "json")
    ]


def report_timing(label, function, *arguments):
    seconds, megabytes = measure_step_in_subprocess(function, *arguments)
    print(f"{label:<62}{seconds:>7.1f}{megabytes:>9.0f}", flush=True)


def main(directory, samples, count):
    isoforms = pd.Index([f"ENST{n:011}.1" for n in range(count)], name="isoform")
    genes = pd.Series([f"ENSG{n // 4:011}" for n in range(count)], isoforms, name="gene")
    genes.to_csv(directory / "genes.csv")
    outputs = {name: directory / name for name in ("matrix", "genes", "summary")}
    builder = MatrixBuilder(
        QcThresholds(10_000_000, 0.5, 0.5), 0.5, outputs, directory / "genes.csv"
    )

    print(f"{'Input':<62}{'CPU s':>7}{'peak MB':>9}")
    rows = isoforms[:PAPER_ISOFORMS]
    user_matrix = pd.DataFrame(
        simulate_abundances(len(rows), PAPER_SAMPLES).round(4), rows
    ).add_prefix("s")
    user_matrix.to_csv(directory / "own.csv")
    label = f"text matrix, {len(rows):,} x {PAPER_SAMPLES}"
    report_timing(label, builder.build_from_matrix, directory / "own.csv", "linear")
    qc_path = directory / "qc.tsv"
    report_timing(
        "  its QC table", assess_matrix_columns, directory / "own.csv", "linear", None, qc_path
    )
    for like_cufflinks, order in ((False, "one order"), (True, "own orders")):
        files = write_samples(directory, isoforms, samples, like_cufflinks)
        report_timing(
            f"{samples} samples of {count:,} isoforms, {order}", builder.build_from_samples, *files
        )
        report_timing(
            "  their QC table", assess_quantified_samples, *files, builder.thresholds, qc_path
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=811)
    parser.add_argument("--isoforms", type=int, default=200_000)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(Path(scratch), options.samples, options.isoforms)
