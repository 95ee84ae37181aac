"""`snakemake evaluate predict` against a plain scikit-learn loop, and at ten times the size.

Name the parts to run: paper, human (needs ISOWITNESS_DATA), cores, scale. The default is the first
two; `scale` takes a quarter of an hour.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import _plain_loop
import numpy as np
import pandas as pd
from _paper_sized import simulate_paper_sized
from _workflow import build_real_config, run_workflow, write_inputs
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_info, threadpool_limits

from isowitness import layout
from isowitness.evaluate.study import Study, StudyFiles
from isowitness.learn.methods import create_learner, get_method
from isowitness.learn.splits import assign_folds, draw_bootstraps
from isowitness.plan.learn import estimate_memory_mb, read_job_size
from isowitness.settings import ModelSettings

TARGETS = ("evaluate", "predict")
FOLDS, BOOTSTRAPS, SHARDS = 5, 30, 4


def apply_paper_settings(config):
    """The paper's labels and method, which the plain loop implements."""
    go = {"namespaces": ["biological_process"], "negatives": "all", "max_genes": 300}
    return config | {
        "go": config["go"] | go | {"exclude_relations": []},
        "model": {"methods": ["mi_svm"]},
    }


def get_human_config(data):
    return apply_paper_settings(build_real_config(Path(data).resolve(), "human"))


def write_simulated_inputs(directory, **size):
    directory.mkdir()
    return apply_paper_settings(write_inputs(*simulate_paper_sized(**size), directory))


def load_study(directory):
    return Study.load(StudyFiles.from_results(directory / layout.RESULTS))


def run_plain_loop(study, count):
    """Cross-validate some terms. Returns CPU seconds per mi-SVM fit, and each term's AUC."""
    problem = study.problem
    features, bags = np.ascontiguousarray(scale(problem.expression.astype(float))), problem.bags
    folds = assign_folds(np.arange(problem.gene_count), FOLDS, 0)[bags]
    seconds, aucs = 0, {}
    for term in np.random.default_rng(0).choice(len(study.terms), count, replace=False):
        positive, scores = problem.annotated[[term]].toarray()[0], np.empty(len(bags))
        for test in np.arange(FOLDS)[:, None] == folds:
            training = features[~test], positive[bags[~test]], bags[~test]
            start = time.process_time()
            svm, _, _ = _plain_loop.fit_mi_svm(*training)
            seconds += time.process_time() - start
            scores[test] = svm.decision_function(features[test])
        aucs[study.terms[term]] = roc_auc_score(positive, pd.Series(scores).groupby(bags).max())
    return seconds / (count * FOLDS), pd.Series(aucs)


def measure_peak_flops():
    square = np.ones((2048, 2048), np.float32)
    times = []
    for _ in range(5):
        start = time.process_time()
        square @ square
        times.append(time.process_time() - start)
    return 2 * 2048**3 / min(times)


def count_product_flops(study):
    """In the solver's matrix products over all splits, extrapolated from one fold and one draw."""
    problem, genes = study.problem, np.arange(study.problem.gene_count)
    learner, total = create_learner("mi_svm", problem, ModelSettings()), 0
    fold = (assign_folds(genes, FOLDS, 0) > 0).astype(int)
    for draws, count in ((fold, FOLDS), (draw_bootstraps(genes, 1, 0)[0], BOOTSTRAPS)):
        cells = np.count_nonzero(draws[problem.bags]) * (problem.expression.shape[1] + 1)
        total += count * 4 * cells * int(learner.fit_in_detail(draws).passes.sum())
    return total


def compare_with_plain_loop(name, directory, config, term_count):
    cost = run_workflow(directory, config, *TARGETS)
    study = load_study(directory)
    per_fit, aucs = run_plain_loop(study, term_count)
    fits = len(study.terms) * (FOLDS + BOOTSTRAPS)
    ours = pd.read_csv(directory / "results/mi_svm/metrics.tsv", sep="\t", index_col="term")["auc"]
    metrics = run_workflow(directory, config, "results/mi_svm/metrics.tsv", "--force")
    joint = run_workflow(directory, config | {"model": {"methods": ["joint"]}}, *TARGETS)
    flops_share = count_product_flops(study) / cost.cpu / measure_peak_flops()
    print(
        f"{name}: {study.problem.expression.shape}, {len(study.terms)} terms\n"
        f"  plain loop  {per_fit * fits:9.0f} CPU s, extrapolated from {term_count * FOLDS} fits\n"
        f"  mi_svm      {cost.cpu:9.0f} CPU s, {cost.wall:.0f} s wall, {cost.peak_mb:.0f} MB\n"
        f"  ratio       {per_fit * fits / cost.cpu:9.0f}\n"
        f"  median AUC of the {term_count} terms: loop {aucs.median():.4f}, ours "
        f"{ours[aucs.index].median():.4f}; largest gap {(ours - aucs).abs().max():.4f}\n"
        f"  share of the BLAS peak: {flops_share:.0%}\n"
        f"  metrics     {metrics.cpu:9.0f} CPU s, made again alone\n"
        f"  joint       {joint.cpu:9.0f} CPU s, {joint.cpu / cost.cpu:.1f} times mi_svm, "
        f"{joint.peak_mb:.0f} MB of {get_requested_mb(directory, 'joint', 1)} requested"
    )


def get_requested_mb(directory, method, shards, splits=BOOTSTRAPS):
    summaries = SimpleNamespace(
        matrix_summary=directory / layout.MATRIX_SUMMARY, go_summary=directory / layout.GO_SUMMARY
    )
    return estimate_memory_mb(read_job_size(summaries, shards, splits), get_method(method))


def measure_paper_size(directory):
    compare_with_plain_loop(
        "The paper's size", directory, write_simulated_inputs(directory), term_count=12
    )


def measure_human_set(directory):
    if data := os.environ.get("ISOWITNESS_DATA"):
        compare_with_plain_loop("Real human set", directory, get_human_config(data), term_count=100)


def measure_cores(directory):
    configs = {"The paper's size": write_simulated_inputs(directory)}
    if data := os.environ.get("ISOWITNESS_DATA"):
        configs["Real human set"] = get_human_config(data)
    for name, config in configs.items():
        one, two = (
            run_workflow(directory, config, *TARGETS, "--forceall", cores=n).wall for n in (1, 2)
        )
        print(f"{name}: one core {one:.0f} s, two cores {two:.0f} s: {one / two:.2f} times")


def measure_scaling(directory):
    """One bootstrap job, the largest kind, of ten draws, as each dimension grows."""
    directory.mkdir()
    for size in ({}, {"isoforms": 242_740}, {"samples": 3_650}, {"terms": 17_920}):
        with TemporaryDirectory(dir=directory) as temporary_directory:
            project = Path(temporary_directory, "project")
            config = write_simulated_inputs(project, seed=1, **size)
            config["model"]["bootstraps"] = 10
            run_workflow(project, config, "gold_standard")
            cost = run_workflow(project, config, f"results/mi_svm/shards/bootstrap-0-of-{SHARDS}")
            requested_mb = get_requested_mb(project, "mi_svm", SHARDS, splits=10)
            print(
                f"{size}: {cost.cpu:.0f} CPU s, {cost.peak_mb:.0f} MB of {requested_mb} requested"
            )


if __name__ == "__main__":
    parts = {
        "paper": measure_paper_size,
        "human": measure_human_set,
        "cores": measure_cores,
        "scale": measure_scaling,
    }
    sys.stdout.reconfigure(line_buffering=True)
    with TemporaryDirectory() as temporary_directory, threadpool_limits(1):
        kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
        print(
            f"BLAS kernels {kernels}, peak {measure_peak_flops() / 1e9:.0f} GFLOP/s on one thread"
        )
        first = Path(
            temporary_directory, "first"
        )  # compiles the solver, which happens once after installing
        run_workflow(
            first, write_simulated_inputs(first, isoforms=2000, samples=5, terms=4), *TARGETS
        )
        for name in sys.argv[1:] or ["paper", "human"]:
            parts[name](Path(temporary_directory, name))
