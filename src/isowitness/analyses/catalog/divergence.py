"""Genes in which one isoform leads for one function, and another isoform for another."""

import textwrap
from collections.abc import Mapping

lazy import numpy as np
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from isowitness import layout
from isowitness.analyses.spec import SHARED_RULE, AnalysisSpec
lazy from isowitness.analyses.comparison import NO_MULTI_ISOFORM_GENE, format_count
lazy from isowitness.analyses.context import AnalysisContext, compute_mean_abundance
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import BLUE, GREY, ORANGE, create_figure, set_log_scale
lazy from isowitness.evaluate.leads import Siblings, pick_isoforms
lazy from isowitness.evaluate.study import Study
lazy from isowitness.learn.significance import NOTABLE_Q

PREDICTION_COLUMNS = ("score", "fold_change", "score_sd", "best_share", "q")
MIN_RATIO = 2  # of an isoform's fold change to that of its best sibling
MIN_BEST_SHARE = 0.75
# A nearly silent isoform would lead for every term whose genes are weakly expressed.
MIN_ABUNDANCE_SHARE = 0.05
PLOTTED_GENE_COUNT = 15


class LeadCollector:
    """Collects, block by block, the term for which each protein leads its siblings most."""

    def __init__(self, study: Study, representatives: np.ndarray) -> None:
        """`representatives` is (isoforms,), equal for the isoforms of a gene with one protein."""
        self.study, self.representatives = study, representatives
        bags, abundance = study.problem.bags, compute_mean_abundance(study.problem)
        self.sizes = np.bincount(bags)
        min_abundance = MIN_ABUNDANCE_SHARE * np.bincount(bags, abundance)[bags]
        self.can_lead = (abundance > min_abundance) & (self.sizes[bags] > 1)
        self.tables: list[pd.DataFrame] = []

    def add_block(self, terms: np.ndarray, columns: Mapping[str, np.ndarray]) -> None:
        """`columns` holds `PREDICTION_COLUMNS`, each (isoforms, terms)."""
        # Few predictions are notable, so only their genes' rows are compared: one case for each.
        problem = self.study.problem
        case_rows, case_columns = np.nonzero((columns["q"] <= NOTABLE_Q) & self.can_lead[:, None])
        genes = problem.bags[case_rows]
        sizes = self.sizes[genes]
        cases, offsets = np.repeat(np.arange(len(genes)), sizes), np.cumsum(sizes) - sizes
        rows = np.arange(len(cases)) + (problem.bags.searchsorted(genes) - offsets)[cases]
        values = {name: column[rows, case_columns[cases]] for name, column in columns.items()}
        proteins = pd.factorize(cases * len(problem.bags) + self.representatives[rows])[0]
        siblings = Siblings(cases, proteins, problem.is_expressed[rows])
        picks = pick_isoforms(values["score"][:, None], siblings)
        leaders = np.flatnonzero(
            (rows == case_rows[cases]) & picks.is_picked[:, 0] & (picks.margins[:, 0] > 0)
        )
        leads = pd.DataFrame(
            {
                "row": rows[leaders],
                "protein": self.representatives[rows[leaders]],
                "term": terms[case_columns[cases[leaders]]],
                "fold_change": values["fold_change"][leaders],
                "sibling_fold_change": values["fold_change"][picks.runner_up_rows[leaders, 0]],
                "best_share": np.bincount(proteins, values["best_share"])[proteins[leaders]],
                "score_sd": values["score_sd"][leaders],
                "q": values["q"][leaders],
            }
        )
        margin = picks.margins[leaders, 0]
        # With one bootstrap draw the deviation is unknown; take it to equal the margin.
        stability = (margin / (margin + leads["score_sd"])).fillna(0.5)
        ratio = leads["fold_change"] / leads["sibling_fold_change"].clip(lower=1)
        leads["lead"] = np.log2(ratio.clip(lower=1)) * leads["best_share"] * stability
        is_lead = leads["fold_change"] >= MIN_RATIO * leads["sibling_fold_change"]
        is_lead &= leads["best_share"] >= MIN_BEST_SHARE
        self.tables.append(_select_strongest_leads(leads[is_lead]))

    def rank_genes(self, symbols: np.ndarray, names: pd.Series, auc: pd.Series) -> AnalysisResult:
        """A gene's divergence is the weaker of the leads of its two strongest proteins."""
        if self.sizes.max() == 1:
            empty_table = pd.DataFrame(columns=["gene", "divergence"])
            return AnalysisResult(empty_table, NO_MULTI_ISOFORM_GENE)
        study = self.study
        best = _select_strongest_leads(pd.concat(self.tables)).drop(columns="protein")
        rows, terms = best.pop("row").to_numpy(), best.pop("term").to_numpy()
        genes = study.problem.bags[rows]
        best.index = pd.Index(genes)
        best.insert(0, "isoform", study.isoforms[rows])
        best.insert(1, "term", study.terms[terms])
        best.insert(2, "name", names[best["term"]].to_numpy())
        best.insert(3, "known", study.problem.annotated[terms, genes] if len(best) else False)
        best.insert(4, "auc", auc[best["term"]].to_numpy())
        rank = best.groupby(level=0).cumcount().to_numpy()
        first, second = best[rank == 0].add_suffix("_1"), best[rank == 1].add_suffix("_2")
        table = first.join(second, how="inner").sort_index()
        table.insert(0, "gene", study.genes[table.index])
        table.insert(1, "symbol", symbols[table.index])
        table.insert(2, "divergence", table["lead_2"])
        table = table.sort_values("divergence", ascending=False, kind="stable")

        multi_count = (self.sizes > 1).sum()
        finding = (
            f"In {len(table):,} of {format_count(int(multi_count), 'multi-isoform gene')}, "
            f"two isoforms each have a prediction with q of {NOTABLE_Q:g} or less in which they "
            f"lead their siblings at least {MIN_RATIO}-fold."
        )
        if table.empty:
            return AnalysisResult(table, finding)
        top = table.head(PLOTTED_GENE_COUNT)
        labels = top["symbol"].where(top["symbol"] != "", top["gene"])
        finding += (
            f" Ranked first: {', '.join(labels.head(5))}. q concerns the gene's function, not the "
            "choice of isoform, so these are hypotheses to test."
        )
        return AnalysisResult(
            table, finding, _plot_leads(top, labels), _summarize_leads(top, labels)
        )


def _select_strongest_leads(leads: pd.DataFrame) -> pd.DataFrame:
    """One row per protein, the strongest first."""
    order = np.lexsort((leads["term"], leads["row"], -leads["lead"]))
    return leads.iloc[order].drop_duplicates("protein")


def _summarize_leads(top: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Two rows per gene."""
    headings = {"isoform": "Isoform", "name": "Term", "known": "Annotated", "auc": "AUC"}
    headings |= {"fold_change": "Fold change", "sibling_fold_change": "Sibling's", "q": "q"}
    sides = [
        pd.DataFrame(
            {"Gene": labels} | {new: top[f"{old}_{side}"] for old, new in headings.items()}
        )
        for side in "12"
    ]
    return pd.concat(sides).loc[top.index]


def _plot_leads(top: pd.DataFrame, labels: pd.Series) -> Figure:
    figure, (axes,) = create_figure(height=1.2 + 0.36 * len(top))
    ticks, texts = [], []
    for side, shift, colour in (("1", -0.2, BLUE), ("2", 0.2, ORANGE)):
        height = np.arange(len(top)) + shift
        leaders, sibling = top[f"fold_change_{side}"], top[f"sibling_fold_change_{side}"].clip(0.1)
        axes.hlines(height, sibling, leaders, color=colour)
        axes.plot(leaders, height, "o", color=colour, label=f"Isoform {side}")
        sibling_points = axes.plot(sibling, height, "o", color=GREY, markerfacecolor="white")
        ticks += list(height)
        texts += [textwrap.shorten(name, 55, placeholder="...") for name in top[f"name_{side}"]]
    sibling_points[0].set_label("Its best sibling")
    axes.secondary_yaxis("right").set_yticks(ticks, texts, fontsize=8)
    axes.set_yticks(range(len(top)), labels.str[:20])
    axes.set_yticks(np.arange(len(top)) + 0.5, minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(False)
    axes.grid(axis="y", which="minor")
    axes.axvline(1, color=GREY, linestyle="--", linewidth=1)
    axes.set(xlabel="Fold change over the term's prevalence", ylim=(len(top) - 0.5, -0.5))
    set_log_scale(axes.xaxis)
    figure.legend(loc="outside upper left", ncols=3)
    return figure


def run_analysis(context: AnalysisContext) -> AnalysisResult:
    collector = LeadCollector(context.study, context.read_representatives())
    for terms, block in context.read_blocks(layout.PREDICTIONS):
        collector.add_block(terms, {name: block.read_column(name) for name in PREDICTION_COLUMNS})
    symbols = context.read_genes()["symbol"].to_numpy()
    return collector.rank_genes(symbols, context.read_term_names(), context.read_metrics()["auc"])


ANALYSIS = AnalysisSpec(
    name="divergence",
    title="Genes whose isoforms diverge in function",
    caption="Genes in which two isoforms with different proteins each lead their siblings for a "
    "different term. A filled dot is the leading isoform's fold change, and an open dot that of "
    "its best sibling, drawn at 0.1 if lower. Genes are ranked by the weaker of the two leads, "
    "discounted where the bootstrap draws disagree. Isoforms below "
    f"{MIN_ABUNDANCE_SHARE:.0%} of their gene's abundance cannot lead.",
    run=run_analysis,
    inputs=(layout.PREDICTIONS, layout.METRICS),
    is_default=True,
    is_headline=True,
    position=30,
    rule=SHARED_RULE,
)
