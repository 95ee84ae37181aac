"""CPU time and peak memory of the splicing steps, each in its own process as in the workflow."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from _planted_exons import SPECIES, plant_exons
from _timing import measure_step_in_subprocess

from isowitness.reference.genome import prepare_genome
from isowitness.splicing.conservation import load_states, scan_alignment
from isowitness.splicing.exons import load_listed_exons
from isowitness.splicing.features import build_features
from isowitness.splicing.windows import Windows


def simulate_inputs(directory, count):
    plant_exons(count).write(directory)
    prepare_genome(directory / "genome.fa", directory / "prepared.fa")


def extract_sequences(directory):
    load_listed_exons(directory / "exons.tsv", directory / "prepared.fa").to_parquet(
        directory / "exons.parquet"
    )


def scan_maf(directory, exons=None):
    table = pd.read_parquet(directory / "exons.parquet")[:exons]
    scan_alignment(table, directory / "aligned.maf", SPECIES, directory / "scan.npz")


def compute_features(directory, scans):
    windows = Windows.from_exons(pd.read_parquet(directory / "exons.parquet"))
    states = load_states(scans, windows, SPECIES) if scans else None
    build_features(windows, states).save(directory / "kmers.npy", directory / "properties.parquet")


def main(count=90_000):
    with TemporaryDirectory() as scratch:
        directory = Path(scratch)
        measure_step_in_subprocess(simulate_inputs, directory, count)
        size = (directory / "aligned.maf").stat().st_size / 1e6
        print(f"{count:,} exons; a MAF of {size:,.0f} MB, 4 species, in blocks of 120 columns")
        print(f"{'step':<40}{'CPU s':>8}{'peak MB':>10}")
        for name, step, *arguments in [
            ("sequences from the genome", extract_sequences),
            ("features without a MAF (3,072)", compute_features, []),
            ("scan of the MAF", scan_maf),
            ("features with it (6,144)", compute_features, [directory / "scan.npz"]),
            ("scan of the same MAF for 100 exons", scan_maf, 100),
        ]:
            print(
                "{:<40}{:>8.1f}{:>10,.0f}".format(
                    name, *measure_step_in_subprocess(step, directory, *arguments)
                )
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
