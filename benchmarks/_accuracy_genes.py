"""How well each method ranks genes, with intervals from resampling terms."""

import numpy as np
import pandas as pd
from _accuracy_rows import GENE_METHODS

from isowitness import layout
from isowitness.plan.learn import BASELINE_OUTPUTS

RESAMPLE_COUNT = 2000
RECOVERY = "Witness recovery"


def resample_terms(statistic, table):
    """The statistic of a table of terms, then of resamples that are the same for every method."""
    values = table.to_numpy()
    samples = np.random.default_rng(0).integers(len(values), size=(RESAMPLE_COUNT, len(values)))
    return np.array([statistic(values[rows]) for rows in (slice(None), *samples)])


def format_resamples(values, number_format):
    numbers = values[0], *np.percentile(values[1:], [2.5, 97.5])
    return "{} ({} to {})".format(*(format(number, number_format) for number in numbers))


def read_table(pattern, results, **wildcards):
    return pd.read_csv(layout.resolve_path(pattern, results, **wildcards), sep="\t")


def measure_ranking(metrics):
    return {
        "AUC": resample_terms(np.nanmedian, metrics["auc"]),
        "AUPRC / prevalence": resample_terms(
            np.nanmedian, metrics["auprc"] / metrics["prevalence"]
        ),
    }


def measure_recovery(counts, column):
    return resample_terms(lambda rows: np.divide(*rows.sum(axis=0)), counts[[column, "cases"]])


def tabulate_gene_row(benchmark, name):
    patterns = layout.METRICS, layout.WITNESS_RECOVERY
    targets = [pattern.format(method=method) for pattern in patterns for method in GENE_METHODS]
    results = benchmark.run_row(name, [*targets, *BASELINE_OUTPUTS.values()])
    measures = {
        baseline: measure_ranking(read_table(path, results))
        for baseline, path in BASELINE_OUTPUTS.items()
    }
    for method in GENE_METHODS:
        counts = read_table(layout.WITNESS_RECOVERY, results, method=method)
        measures[method] = measure_ranking(read_table(layout.METRICS, results, method=method))
        measures[method][RECOVERY] = measure_recovery(counts, "recovered")
    # Every method is given the same artificial genes.
    measures["mean_expression"][RECOVERY] = measure_recovery(counts, "baseline_recovered")
    rows = []
    for measure, values in measures["joint"].items():
        precision = ".2f" if measure.startswith("AUPRC") else ".3f"
        gain = format_resamples(values - measures["mi_svm"][measure], f"+{precision}")
        cells = {
            predictor: format(row[measure][0], precision) if measure in row else ""
            for predictor, row in measures.items()
        }
        label = f"{name} ({len(counts):,})"
        rows.append({"Set (terms)": label, "Measure": measure, **cells, "joint - mi_svm": gain})
    return pd.DataFrame(rows)
