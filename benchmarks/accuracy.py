"""Accuracy on the real sets, from runs of the workflow, as Markdown tables. Needs ISOWITNESS_DATA.

The rows bare, annotation, proteins, domains and language_model give joint one more input each.
They, mi_svm and pseudocount (mi_svm with model.pseudocount 1) are scored on the curated human
isoforms, with homologs in one fold. The other rows compare how the methods rank genes.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import _accuracy_isoforms as isoforms
import pandas as pd
from _accuracy_genes import tabulate_gene_row
from _accuracy_rows import GENE_ROWS, ISOFORM_ROWS, MAX_TERM_GENES, MIN_TERM_GENES, Benchmark


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work-directory",
        type=Path,
        help="keeps each row's project and the shared embeddings, so that a rerun resumes",
    )
    rows = [*ISOFORM_ROWS, *GENE_ROWS]
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument(
        "--genes", type=int, help="for a quick trial: only this many human genes, and the curated"
    )
    return parser.parse_args()


def print_table(title, table):
    markdown = table.fillna("").to_markdown(index=False, disable_numparse=True)
    print(f"### {title}\n\n{markdown}\n", flush=True)


def print_isoform_tables(benchmark, rows):
    proteins = isoforms.load_reference_proteins(benchmark)
    results = {name: isoforms.measure_row(benchmark, name, proteins) for name in rows}
    subsets = isoforms.list_gene_subsets(benchmark)
    for title, genes in subsets.items():
        print_table(title, isoforms.tabulate_picks(results, genes))
    print_table("Leads by grade", isoforms.tabulate_leads(results, subsets))
    print_table(
        f"Gene AUC among annotated genes, process terms of {MIN_TERM_GENES}-{MAX_TERM_GENES} genes",
        isoforms.tabulate_gene_auc(results),
    )


def main():
    arguments = parse_arguments()
    if not (data := os.environ.get("ISOWITNESS_DATA")):
        print("Skipped: this needs real data. Set ISOWITNESS_DATA.")
        sys.exit()
    with TemporaryDirectory() as temporary_directory:
        directory = Path(arguments.work_directory or temporary_directory).resolve()
        benchmark = Benchmark(
            Path(data).resolve(), directory, arguments.seed, arguments.cores, arguments.genes
        )
        if rows := [name for name in ISOFORM_ROWS if name in arguments.rows]:
            print_isoform_tables(benchmark, rows)
        if rows := [name for name in GENE_ROWS if name in arguments.rows]:
            tables = [tabulate_gene_row(benchmark, name) for name in rows]
            print_table(
                "Ranking genes, and witness recovery in artificial genes", pd.concat(tables)
            )


if __name__ == "__main__":
    main()
