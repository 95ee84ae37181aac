"""How often each row names the curated isoform, with intervals from resampling genes."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from _accuracy_genes import format_resamples, read_table, resample_terms
from _accuracy_rows import INPUT_ROWS, MAX_TERM_GENES, MIN_TERM_GENES, get_row_method

from isowitness import layout
from isowitness.evaluate.curated import (
    CARRIER_WINS,
    CROSSED_PAIRS,
    NONCODING_PICKS,
    measure_isoform_picks,
    pivot_measure,
    read_score_blocks,
)
from isowitness.evaluate.curated_leads import MEASURED_LEADS
from isowitness.evaluate.curated_measures import estimate_mean
from isowitness.evaluate.curated_summary import BASELINE_LABELS, METHOD
from isowitness.evaluate.leads import get_lead_calibration
from isowitness.evaluate.study import Study, StudyFiles, read_term_names
from isowitness.features.protein_files import load_protein_evidence

# The row that each row is compared with, gene by gene.
PREVIOUS_ROWS = dict(zip(INPUT_ROWS[1:], INPUT_ROWS, strict=False)) | {"pseudocount": "mi_svm"}


@dataclass(frozen=True)
class RowResult:
    by_gene: pd.DataFrame  # as in curated_genes.tsv
    auc: pd.Series  # of the process terms of the paper's sizes

    def get_values(self, measure, predictor=METHOD):
        return pivot_measure(self.by_gene, measure).get(predictor, pd.Series(dtype=float))


def load_reference_proteins(benchmark):
    """Every row is measured against the same proteins, also a row that was not given them."""
    paths = layout.ISOFORM_PROTEINS, layout.ISOFORM_SEQUENCES
    results = benchmark.run_row("proteins", paths)
    return load_protein_evidence(*(layout.resolve_path(path, results) for path in paths))


def measure_row(benchmark, name, proteins):
    """Also writes ROW/lead_cases.tsv, with the margin and the outcome of every lead."""
    method = get_row_method(name)
    results = benchmark.run_row(
        name, [layout.METRICS.format(method=method), layout.CURATED_ISOFORMS]
    )
    measures = measure_isoform_picks(
        pd.read_parquet(layout.resolve_path(layout.CURATED_ISOFORMS, results)),
        Study.load(StudyFiles.from_results(results)),
        proteins,
        read_score_blocks(layout.resolve_path(layout.CV_SCORES, results, method=method)),
        get_lead_calibration(method, has_proteins="reference" in benchmark.build_config(name)),
        read_term_names(layout.resolve_path(layout.TERMS, results)),
    )
    measures.lead_cases.to_csv(results.parent / "lead_cases.tsv", sep="\t", index=False)
    terms = pd.read_parquet(layout.resolve_path(layout.TERMS, results))
    is_selected = terms["positives"].between(MIN_TERM_GENES, MAX_TERM_GENES)
    is_selected &= terms["namespace"] == "biological_process"
    auc = read_table(layout.METRICS, results, method=method).set_index("term")["auc"]
    return RowResult(measures.by_gene, auc[terms["term"][is_selected]])


def list_gene_subsets(benchmark):
    """Gene names by subset. An X marks a residue that could not be reconstructed, which leaks."""
    table = benchmark.read_isoform_genes()
    quality = pd.read_csv(benchmark.data / "human/protein_quality.tsv.gz", sep="\t")
    has_x = table["isoform"].isin(quality["isoform"][quality["unknown_residues"] > 0])
    genes = pd.Index(table["gene"].unique())
    halves = np.array([zlib.crc32(gene.encode()) % 2 for gene in genes])
    return {
        "All genes": genes,
        "Half 0, on which constants were chosen": genes[halves == 0],
        "Half 1": genes[halves == 1],
        "Genes whose proteins have no X": genes.difference(table["gene"][has_x]),
    }


def format_mean(by_gene, genes):
    estimate = estimate_mean(by_gene[by_gene.index.isin(genes)])
    return estimate.format_interval(".3f")


def format_gain(differences, genes):
    estimate = estimate_mean(differences[differences.index.isin(genes)], bounds=(-1, 1))
    return estimate.format_interval("+.3f")


def tabulate_picks(results, genes):
    """The baselines, then each row of `results`, for the subset `genes`."""
    first = next(iter(results.values()))
    headings = {
        measure: f"{label} ({first.get_values(measure).index.isin(genes).sum():,} genes)"
        for measure, label in (
            (CARRIER_WINS, "Carrier wins"),
            (CROSSED_PAIRS, "Crossed pairs"),
            (NONCODING_PICKS, "Non-coding named"),
        )
    }
    predictors = {name: (first, name) for name in BASELINE_LABELS}
    predictors |= {name: (result, METHOD) for name, result in results.items()}
    rows = []
    for name, (result, predictor) in predictors.items():
        row = {"Row": name}
        for measure, heading in headings.items():
            row[heading] = format_mean(result.get_values(measure, predictor), genes)
        wins = result.get_values(CARRIER_WINS, predictor)
        if name in results:
            longest = result.get_values(CARRIER_WINS, "longest_protein")
            row["Wins - longest protein"] = format_gain(wins - longest, genes)
        if previous := results.get(PREVIOUS_ROWS.get(name)):
            gain = wins - previous.get_values(CARRIER_WINS)
            row["Wins - previous row"] = format_gain(gain, genes)
        rows.append(row)
    return pd.DataFrame(rows)


def tabulate_leads(results, subsets):
    rows = []
    for name, result in results.items():
        for lead in MEASURED_LEADS:
            rates = pivot_measure(result.by_gene, f"{lead}_leads")
            for subset, genes in subsets.items():
                if len(part := rates[rates.index.isin(genes)]):
                    row = {"Row": name, "Lead": lead, "Subset": subset, "Genes": len(part)}
                    row["Pick is a carrier"] = format_mean(part[METHOD], genes)
                    rows.append(
                        row | part.drop(columns=METHOD).mean().map("{:.3f}".format).to_dict()
                    )
    return pd.DataFrame(rows)


def tabulate_gene_auc(results):
    medians = {name: resample_terms(np.nanmedian, result.auc) for name, result in results.items()}
    rows = []
    for name, values in medians.items():
        row = {"Row": name, "Terms": len(results[name].auc)}
        row["Median AUC"] = format_resamples(values, ".3f")
        if PREVIOUS_ROWS.get(name) in medians:
            row["AUC - previous row"] = format_resamples(
                values - medians[PREVIOUS_ROWS[name]], "+.3f"
            )
        rows.append(row)
    return pd.DataFrame(rows)
