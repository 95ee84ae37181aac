"""What real and shuffled GO annotations give on the real sets. Needs ISOWITNESS_DATA.

Usage: shuffled_labels.py [mouse|human [METHOD ...]]. Every eighth human term is used.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _workflow import build_real_config, run_workflow

from isowitness import layout
from isowitness.evaluate.datasets import read_blocks
from isowitness.evaluate.method_inputs import MethodFiles, add_method_inputs
from isowitness.evaluate.metrics import compute_dataset_metrics
from isowitness.evaluate.predictions import write_predictions
from isowitness.evaluate.shards import Shard
from isowitness.evaluate.study import Study, StudyFiles
from isowitness.evaluate.top import write_top_predictions
from isowitness.learn.problem import compute_gene_maxima
from isowitness.learn.significance import NOTABLE_Q
from isowitness.settings import ModelSettings

TERM_STEPS = {"mouse": 1, "human": 8}
SETTINGS = ModelSettings()


def shuffle_labels(study):
    """Permute whole sets of annotations among the genes that have any."""
    problem = study.problem
    genes, order = np.flatnonzero(problem.labelled.any(axis=0)), np.arange(problem.gene_count)
    order[genes] = np.random.default_rng(1).permutation(genes)
    shuffled = replace(
        problem,
        annotated=problem.annotated[:, order].sorted_indices(),
        other_terms=problem.other_terms[:, order].sorted_indices(),
        labelled=problem.labelled[:, order],
    )
    return replace(study, problem=shuffled)


def summarise_predictions(study, dataset):
    """Counts of gene-term pairs, by best isoform. All but "notable" are of labelled genes."""
    problem, totals = study.problem, np.zeros(5)
    for block in read_blocks(dataset):
        start = study.terms.get_loc(block.terms[0])
        annotated, mask = problem.get_gene_labels(slice(start, start + len(block.terms)))
        probability = compute_gene_maxima(block.read_column("probability"), problem.bags)
        fold_change = compute_gene_maxima(block.read_column("fold_change"), problem.bags)
        is_notable = compute_gene_maxima(block.read_column("q") <= NOTABLE_Q, problem.bags)
        notable = is_notable & mask
        totals += [
            ((fold_change >= 2) & mask).sum(),
            is_notable.sum(),
            annotated[notable].sum(),
            probability[notable].sum(),
            (probability[notable] / fold_change[notable]).sum(),
        ]
    names = ["twofold", "notable", "of those known", "predicted", "by chance"]
    return dict(zip(names, totals.round().astype(int), strict=True))


def measure_method(study, files, method, directory):
    problem = study.problem
    shard = Shard(study, np.arange(problem.gene_count), method, SETTINGS)
    shard.cross_validate(SETTINGS.folds, directory / "cv_scores")
    metrics = compute_dataset_metrics(directory / "cv_scores", study)
    write_predictions(shard, SETTINGS.bootstraps, directory / "predictions")
    write_top_predictions(study, files, directory / "predictions", directory / "top.tsv")
    top = pd.read_csv(directory / "top.tsv", sep="\t", keep_default_na=False, dtype={"gene": str})
    terms, genes = study.terms.get_indexer(top["term"]), study.genes.get_indexer(top["gene"])
    is_labelled = problem.labelled[problem.term_groups[terms], genes]
    return {
        "median AUC": round(metrics["auc"].median(), 3),
        **summarise_predictions(study, directory / "predictions"),
        "known in top": top["known"].sum(),
        "top by chance": round(metrics["prevalence"].to_numpy()[terms] @ is_labelled),
    }


def measure_organism(data, organism, methods, directory):
    run_workflow(directory, build_real_config(data, organism), "gold_standard")
    files = StudyFiles.from_results(directory / layout.RESULTS)
    method_files = MethodFiles(all_annotations=directory / layout.ALL_ANNOTATIONS)
    study = Study.load(files).select_terms(slice(None, None, TERM_STEPS[organism]))
    study = add_method_inputs(study, method_files)
    for method in methods:
        for labels, variant in (("real", study), ("shuffled", shuffle_labels(study))):
            with TemporaryDirectory(dir=directory) as output_directory:
                figures = measure_method(variant, files, method, Path(output_directory))
            text = ", ".join(f"{name} {value}" for name, value in figures.items())
            print(f"{organism}, {len(study.terms)} terms, {method}, {labels}: {text}", flush=True)


if __name__ == "__main__":
    if not (data := os.environ.get("ISOWITNESS_DATA")):
        print("Skipped: this needs real data. Set ISOWITNESS_DATA.")
        sys.exit()
    with TemporaryDirectory() as directory:
        for organism in sys.argv[1:2] or TERM_STEPS:
            methods = sys.argv[2:] or SETTINGS.methods
            measure_organism(Path(data).resolve(), organism, methods, Path(directory, organism))
