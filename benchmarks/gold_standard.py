"""Time the matrix and the gold standard on the real sets. Needs ISOWITNESS_DATA."""

import gc
import json
import os
import sys
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from _timing import measure_step

from isowitness.expression.build import MatrixBuilder
from isowitness.expression.qc import QcThresholds
from isowitness.go.gold_standard import GoldStandardOutputs, GoSources, build_gold_standard
from isowitness.go.selection import TermFilter

NAMESPACES = ["biological_process", "molecular_function", "cellular_component"]
MATRIX_OUTPUTS = ("matrix", "genes", "summary", "qc")


def main(data, directory):
    gc.disable()  # as in the workflow's job
    print("set    namespaces  matrix CPU s  GO CPU s  match rate  terms  peak MB so far")
    for organism, namespaces in (("mouse", 1), ("human", 1), ("human", 3)):
        builder = MatrixBuilder(
            QcThresholds(0, 0, 0.5),
            0.5,
            {name: directory / name for name in MATRIX_OUTPUTS},
            data / organism / "isoform_genes.tsv",
        )
        gc.collect()
        matrix, _ = measure_step(
            builder.build_from_matrix, data / organism / "expression.tsv.gz", "log2p1"
        )
        go, peak = measure_step(
            build_gold_standard,
            directory / "genes",
            GoSources(data / "go/go_2019-01.obo.gz", data / f"go/goa_{organism}.gaf.gz"),
            TermFilter(NAMESPACES[:namespaces], 20, None),
            0.4,
            GoldStandardOutputs(*(directory / field.name for field in fields(GoldStandardOutputs))),
        )
        summary = json.loads((directory / "summary").read_text())
        print(
            f"{organism:<7}{namespaces:>10}{matrix:>14.1f}{go:>10.1f}"
            f"{summary['match_rate']:>12.1%}{summary['terms']['selected']:>7}{peak:>16.0f}"
        )


if __name__ == "__main__":
    if not os.environ.get("ISOWITNESS_DATA"):
        print("Skipped: this needs real data. Set ISOWITNESS_DATA.")
        sys.exit()
    with TemporaryDirectory() as scratch:
        main(Path(os.environ["ISOWITNESS_DATA"]), Path(scratch))
