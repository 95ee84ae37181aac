"""Whether a method's held-out scores name the right isoform, beside two baselines."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.table_schema import Schema
from isowitness.common.tables import write_tsv
from isowitness.evaluate import curated_measures as measures
from isowitness.evaluate.curated_comparisons import Comparison, ScoreBlocks, score_annotations
from isowitness.evaluate.curated_leads import MEASURED_LEADS, build_lead_cases
from isowitness.evaluate.curated_summary import (
    METHOD,
    CuratedSummary,
    Estimate,
    describe_curated_summary,
    write_curated_summary,
)
from isowitness.evaluate.curated_table import GAF, TABLE, count_lines, list_carriers
from isowitness.evaluate.datasets import read_blocks
from isowitness.evaluate.leads import LeadCalibration, Siblings, get_lead_calibration
from isowitness.evaluate.regulation import Regulation
from isowitness.evaluate.study import Study
from isowitness.expression.matrix import convert_to_linear
from isowitness.features.protein_evidence import UNKNOWN, ProteinEvidence

log = logging.getLogger(__name__)

CARRIER_WINS, CROSSED_PAIRS, NONCODING_PICKS = "carrier_wins", "crossed_pairs", "noncoding_picks"
GENE_SCHEMA: Schema = frozendict(gene=str, measure=str, predictor=str, value=float)


@dataclass(frozen=True)
class IsoformMeasures:
    by_gene: pd.DataFrame  # with the columns of `GENE_SCHEMA`
    lead_cases: pd.DataFrame  # as from `build_lead_cases`


def measure_isoform_picks(
    annotations: pd.DataFrame,
    study: Study,
    proteins: ProteinEvidence | None,
    blocks: ScoreBlocks,
    calibration: LeadCalibration | None,
    term_names: pd.Series,
) -> IsoformMeasures:
    """`annotations` is the result of `propagate_curated`, and `blocks` covers the study's terms."""
    problem, bags = study.problem, study.problem.bags
    abundance = convert_to_linear(problem.expression).mean(axis=1, dtype=np.float64)
    is_expressed = abundance > 0
    baselines = measures.compute_baseline_scores(abundance, proteins)
    siblings = Siblings(
        bags, proteins.representatives if proteins else np.arange(len(bags)), is_expressed
    )
    pairs = measures.build_pairs(list_carriers(annotations), study.genes[bags].to_numpy())
    regulation = Regulation.build(term_names[study.terms], problem.annotated.T)
    pairs["direction"] = _find_directions(pairs, study, regulation)
    # A gene that is never expressed has no pick.
    has_pick = np.bincount(bags, is_expressed)[bags] > 0
    coding = np.where(has_pick, proteins.coding if proteins else UNKNOWN, UNKNOWN)

    scored_pairs, lead_cases, pick_counts = [], [], []
    for terms, scores in blocks:
        scored_pairs.append(measures.add_scores(pairs, scores, terms))
        lead_cases.append(build_lead_cases(pairs, terms, scores, siblings, calibration, baselines))
        annotated = problem.annotated[study.terms.get_indexer(terms)]
        eligible_scores = np.where(is_expressed[:, None], scores, -np.inf)
        pick_counts.append(measures.count_noncoding_picks(eligible_scores, annotated, bags, coding))

    predictors = {METHOD: pd.concat(scored_pairs, ignore_index=True)}
    predictors |= {name: measures.add_scores(pairs, values) for name, values in baselines.items()}
    values = {
        (measure, name): measure_pairs(scored)
        for measure, measure_pairs in (
            (CARRIER_WINS, measures.measure_carrier_wins),
            (CROSSED_PAIRS, measures.measure_crossed_pairs),
        )
        for name, scored in predictors.items()
    }
    noncoding = measures.measure_noncoding_picks(pd.concat(pick_counts).groupby("gene").sum())
    values[NONCODING_PICKS, METHOD] = noncoding.set_axis(study.genes[noncoding.index])
    cases = pd.concat(lead_cases, ignore_index=True)
    for lead, graded in cases.drop(columns=["curated_term", "margin", "direction"]).groupby("lead"):
        means = graded.drop(columns="lead").groupby("gene").mean()
        values |= {(f"{lead}_leads", str(name)): column for name, column in means.items()}
    by_gene = pd.concat(values, names=["measure", "predictor", "gene"]).reset_index(name="value")
    return IsoformMeasures(by_gene[list(GENE_SCHEMA)].astype({"value": float}), cases)


def _find_directions(pairs: pd.DataFrame, study: Study, regulation: Regulation) -> np.ndarray:
    """(pairs,) the direction constant of each pair's gene and term."""
    genes, rows = np.unique(study.problem.bags[pairs["carrier"]], return_inverse=True)
    terms, columns = np.unique(
        study.terms.get_indexer(pd.Index(pairs["term"])), return_inverse=True
    )
    return np.asarray(regulation.get_directions(genes, terms)[rows, columns])


def pivot_measure(by_gene: pd.DataFrame, measure: str) -> pd.DataFrame:
    """(genes, predictors): the values of one measure of `IsoformMeasures.by_gene`."""
    rows = by_gene[by_gene["measure"] == measure]
    table = rows.pivot(index="gene", columns="predictor", values="value")
    return table[rows["predictor"].unique()]


def summarize_measures(
    by_gene: pd.DataFrame, annotations: pd.DataFrame, comparisons: dict[str, Comparison]
) -> CuratedSummary:
    def estimate_measure(measure: str) -> dict[str, Estimate]:
        columns = pivot_measure(by_gene, measure).items()
        return {str(name): measures.estimate_mean(column) for name, column in columns}

    wins = pivot_measure(by_gene, CARRIER_WINS)
    leads = {lead: estimate_measure(f"{lead}_leads") for lead in MEASURED_LEADS}
    return CuratedSummary(
        lines=count_lines(annotations, TABLE),
        comparisons=comparisons,
        gaf_lines=count_lines(annotations, GAF),
        carrier_wins=estimate_measure(CARRIER_WINS),
        carrier_win_gains={
            name: measures.estimate_mean(wins[METHOD] - wins[name], bounds=(-1, 1))
            for name in wins.columns
            if name != METHOD
        },
        crossed_pairs=estimate_measure(CROSSED_PAIRS),
        noncoding_picks=estimate_measure(NONCODING_PICKS),
        leads={lead: estimates for lead, estimates in leads.items() if estimates},
    )


def read_score_blocks(dataset: str | Path) -> ScoreBlocks:
    return ((block.terms, block.read_column("score")) for block in read_blocks(dataset))


def write_curated_scores(
    annotations_path: str | Path,
    study: Study,
    proteins: ProteinEvidence | None,
    term_names: pd.Series,
    method: str,
    scores: str | Path,
    *,
    table_path: str | Path,
    genes_path: str | Path,
    summary_path: str | Path,
) -> None:
    """`scores` is the cross-validation dataset of `method`."""
    annotations = pd.read_parquet(annotations_path)
    genes = study.genes[study.problem.bags].to_numpy()
    table, comparisons = score_annotations(annotations, genes, read_score_blocks(scores))
    calibration = get_lead_calibration(method, has_proteins=proteins is not None)
    by_gene = measure_isoform_picks(
        annotations, study, proteins, read_score_blocks(scores), calibration, term_names
    ).by_gene
    summary = summarize_measures(by_gene, annotations, comparisons)
    write_tsv(table, table_path)
    write_tsv(by_gene, genes_path)
    write_curated_summary(summary, summary_path)
    for sentence in describe_curated_summary(summary, method):
        log.info(sentence)
