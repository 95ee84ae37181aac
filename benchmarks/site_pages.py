"""Time the pages of `isowitness serve`, and `isowitness show`, on results of the paper's size.

The scores are random, in the files and layout that the workflow writes. They take 1 GB in a
temporary directory. Each request goes over HTTP to the real server, for another gene or term.
"""

import argparse
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import requests
from _paper_sized import simulate_paper_sized

from isowitness.common.tables import write_parquet, write_tsv
from isowitness.evaluate.datasets import BLOCK_TERMS, TextColumn, split_into_blocks, write_block
from isowitness.evaluate.ranking import METRICS
from isowitness.evaluate.study import Study, StudyFiles
from isowitness.evaluate.top import write_top_predictions

COMMAND = [sys.executable, "-m", "isowitness"]
WORDS = ["regulation", "cell", "transport", "signaling", "response", "lipid", "neuron", "repair"]
REASONS = [f"lacks PF{number:05} (residues 97-195)" for number in range(1000)]


def write_study(directory, matrix, gold, symbols=None, names=None):
    """The results of the matrix and gold_standard targets, with exons and tissues."""
    rng = np.random.default_rng(0)
    genes = matrix["gene"].unique()
    symbols = symbols or [f"Sym{number}" for number in range(len(genes))]
    terms = gold.groupby("term").size().reset_index(name="positives")
    terms["name"] = names or [f"{' of '.join(rng.choice(WORDS, 3))} {n}" for n in terms.index]
    terms["namespace"] = "biological_process"
    terms["ancestors"] = [terms["term"][:n][:5].tolist() for n in terms.index]
    exons = matrix[["isoform"]].merge(pd.DataFrame({"start": range(1, 12_000, 1000)}), how="cross")
    exons = exons.assign(chrom="chr1", end=exons["start"] + 149, strand="+", feature="exon")
    samples = matrix.columns[2:]
    tissues = {"sample": samples, "tissue": [f"tissue {n % 12}" for n in range(len(samples))]}
    write_tsv(pd.DataFrame(tissues), directory / "expression/tissues.tsv")
    for name, table in {
        "expression/matrix": matrix,
        "expression/genes": pd.DataFrame({"gene": genes, "symbol": symbols}),
        "go/gold_standard": gold,
        "go/terms": terms,
        "go/labelled_genes": pd.DataFrame({"gene": genes, "namespace": "biological_process"}),
        "annotation/exons": exons[rng.random(len(exons)) < 0.85],
    }.items():
        write_parquet(table, directory / f"{name}.parquet")


def write_method(directory, method, seed=0, block_terms=BLOCK_TERMS, has_reasons=False):
    """Random predictions and metrics for the study in `directory`."""
    rng = np.random.default_rng(seed)
    files = StudyFiles.from_results(directory)
    dataset = directory / method / "predictions"
    rows = pd.read_parquet(files.matrix, columns=["gene", "isoform"])
    terms = pd.read_parquet(files.terms)[["term", "name", "positives"]]
    prevalence = (terms["positives"] / rows["gene"].nunique()).to_numpy(np.float32)
    dataset.mkdir(parents=True)
    for block in split_into_blocks(len(terms), block_terms):
        shape = len(rows), block.stop - block.start
        score = rng.standard_normal(shape, np.float32)
        probability = 1 / (1 + np.exp(0.5 - score) / prevalence[block])
        columns = {
            "score": score,
            "probability": probability,
            "fold_change": probability / prevalence[block],
            "score_sd": rng.random(shape, np.float32) / 2,
            "best_share": rng.integers(6, 12, shape).astype(np.float32) / 11,
            "q": np.minimum(1, np.exp(-3 * score)),  # notable from a score of 1
        }
        if has_reasons:
            columns["reason"] = TextColumn(rng.integers(len(REASONS), size=shape), REASONS)
        names = (pd.Index(n) for n in (terms["term"][block], rows["gene"], rows["isoform"]))
        write_block(dataset, *names, columns)
    metrics = {name: rng.uniform(0.5, 0.95, len(terms)) for name in METRICS}
    metrics = terms.assign(prevalence=prevalence, **metrics, baseline_auc=0.5)
    write_tsv(metrics, directory / method / "metrics.tsv")
    top_path = directory / method / "top_predictions.tsv"
    write_top_predictions(Study.load(files), files, dataset, top_path)


@contextmanager
def start_server(directory):
    """The address of a real `isowitness serve`."""
    command = [*COMMAND, "serve", "--results", directory, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+\d", server.stdout.readline())[0]
        finally:
            server.terminate()


def measure_pages(directory, repeats):
    rng = np.random.default_rng(1)
    sizes = pd.read_parquet(directory / "expression/matrix.parquet", columns=["gene"])["gene"]
    sizes = sizes.value_counts()
    genes = rng.choice(sizes.index, repeats)
    terms = rng.choice(pd.read_parquet(directory / "go/terms.parquet")["term"], repeats)
    pages = {
        "start page": ["/"] * repeats,
        "gene": [f"/gene/{gene}" for gene in genes],
        "gene, most isoforms, 50 terms": [f"/gene/{g}?only=new" for g in sizes.index[:repeats]],
        "gene as JSON": [f"/gene/{gene}?format=json" for gene in genes],
        "gene as TSV": [f"/gene/{gene}?format=tsv" for gene in genes],
        "term": [f"/term/{term}" for term in terms],
        "term, filtered": [f"/term/{term}?only=new&find=sym1&page=9" for term in terms],
        "term as TSV": [f"/term/{term}?format=tsv" for term in terms],
        "all terms": [f"/terms?page={page}" for page in range(repeats)],
        "suggestions": [f"/suggest?q={gene[: n % 6 + 1]}" for n, gene in enumerate(genes)],
        "search with a typo": [f"/search?q=X{gene}" for gene in genes],
    }
    times = {}
    cpu, start = _get_child_cpu_seconds(), time.perf_counter()
    with start_server(directory) as address, requests.Session() as session:
        session.trust_env = False
        times["starting the server"] = [
            (time.perf_counter() - start, _get_child_cpu_seconds() - cpu)
        ]
        for name, paths in pages.items():
            times[name] = [_time_call(_request_page, session, address + path) for path in paths]
    show = [*COMMAND, "show", "--results", directory]
    times["isowitness show"] = [_time_call(subprocess.check_output, [*show, g]) for g in genes[:3]]
    print(f"{'milliseconds':32}{'median':>10}{'slowest':>10}{'mean CPU':>10}")
    for name, pairs in times.items():
        wall, cpu = 1000 * np.array(pairs).T
        print(f"{name:32}{np.median(wall):10.0f}{wall.max():10.0f}{cpu.mean():10.0f}")


def _request_page(session, url):
    session.get(url).raise_for_status()


def _time_call(function, *arguments):
    cpu, start = _get_child_cpu_seconds(), time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start, _get_child_cpu_seconds() - cpu


def _get_child_cpu_seconds():
    process = psutil.Process()
    return sum(process.cpu_times()[2:4]) + sum(
        sum(child.cpu_times()[:2]) for child in process.children()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--keep", type=Path, help="a directory in which to keep the results for reuse"
    )
    parser.add_argument("--repeats", type=int, default=20)
    args = parser.parse_args()
    with TemporaryDirectory() as temporary_directory:
        directory = args.keep or Path(temporary_directory)
        if not (directory / "joint").exists():
            write_study(directory, *simulate_paper_sized())
            write_method(directory, "joint", has_reasons=True)
        measure_pages(directory, args.repeats)


if __name__ == "__main__":
    main()
