"""Project directories for benchmarks, and what a run of Snakemake in one costs."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import yaml
from pyarrow import csv

from isowitness.project.template import create_project

ROOT_TERM = "GO:0008150"


class Cost(NamedTuple):
    cpu: float  # seconds, of all processes
    wall: float
    peak_mb: float  # of the largest process


def write_inputs(matrix, gold_standard, directory, parents=None):
    """Write a log2 matrix and (term, gene) pairs as a user would. Returns their config."""
    values = pa.Table.from_pandas(matrix.drop(columns="gene"), preserve_index=False)
    csv.write_csv(values, directory / "matrix.tsv", csv.WriteOptions(delimiter="\t"))
    matrix[["isoform", "gene"]].to_csv(directory / "genes.tsv", sep="\t", index=False)
    stanza = "[Term]\nid: {0}\nname: process {0}\nnamespace: biological_process\n"
    stanzas = [
        f"{stanza.format(term)}is_a: {(parents or {}).get(term, ROOT_TERM)}\n"
        for term in gold_standard["term"].unique()
    ]
    header = "format-version: 1.2\ndata-version: simulated\n"
    (directory / "go.obo").write_text("\n".join([header, stanza.format(ROOT_TERM), *stanzas]))
    root_annotations = pd.DataFrame({"term": ROOT_TERM, "gene": matrix["gene"].unique()})
    pairs = pd.concat([gold_standard, root_annotations])[["gene", "term"]]
    pairs.to_csv(directory / "go.tsv", sep="\t", index=False)
    return {
        "expression": {"matrix": "matrix.tsv", "scale": "log2", "isoform_genes": "genes.tsv"},
        "qc": {"min_detected_fraction": 0},
        "go": {
            "ontology": "go.obo",
            "annotations": "go.tsv",
            "max_genes": min(300, len(root_annotations) - 1),
        },
    }


def build_real_config(data, organism):
    return {
        "expression": {
            "matrix": f"{data}/{organism}/expression.tsv.gz",
            "scale": "log2p1",
            "isoform_genes": f"{data}/{organism}/isoform_genes.tsv",
        },
        "go": {
            "ontology": f"{data}/go/go_2019-01.obo.gz",
            "annotations": f"{data}/go/goa_{organism}.gaf.gz",
        },
    }


def run_workflow(directory, config, *targets, cores=1):
    """Run Snakemake. With one core, it and all its jobs have one thread."""
    if not (directory / "Snakefile").exists():
        create_project(directory)
    (directory / "config/config.yaml").write_text(yaml.safe_dump(config))
    log, start = Path(directory, "snakemake.out"), time.perf_counter()
    with log.open("w") as output:
        command = [sys.executable, "-m", "snakemake", "--cores", str(cores), *targets]
        process = subprocess.Popen(command, cwd=directory, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(log.read_text())
    return Cost(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024
    )
