"""The section on whether the right isoform is named: on curated isoforms and artificial genes."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from isowitness.common.pages import Part, Section, Table
from isowitness.common.table_schema import read_result_table
from isowitness.evaluate.curated_summary import (
    BASELINE_LABELS,
    CHANCE,
    METHOD,
    CuratedSummary,
    Estimate,
    Estimates,
    describe_curated_summary,
    describe_gaf_lines,
)

COMPARISON_LABELS = {
    "positive_over_not_pooled": "Positive above NOT, any genes",
    "positive_over_not_within_gene": "Positive above NOT, same gene",
    "positive_over_unlisted_siblings": "Positive above unlisted, same gene",
}
PREDICTOR_HEADINGS = {
    name: label.removeprefix("the ").capitalize() for name, label in BASELINE_LABELS.items()
} | {CHANCE: "Chance"}
NO_CURATED_FIGURE = (
    "No curated isoform could be compared with a sibling, so this run does not measure whether the "
    "right isoform of a real gene is named. evidence.curated_isoforms takes a table of them."
)
_RECOVERY_SCHEMA = frozendict(cases=int, recovered=float, baseline_recovered=float)


def read_recovery(paths: Mapping[str, str | Path]) -> pd.DataFrame:
    """By method with any case: cases, and the rates `recovered` and `baseline_recovered`."""
    sums = {name: read_result_table(path, _RECOVERY_SCHEMA).sum() for name, path in paths.items()}
    totals = pd.DataFrame(sums).T.query("cases > 0")
    return totals.div(totals["cases"], axis=0).assign(cases=totals["cases"].astype(int))


def list_curated_findings(summary: CuratedSummary, method: str) -> list[str]:
    findings = describe_curated_summary(summary, method) or [NO_CURATED_FIGURE]
    if sentence := describe_gaf_lines(summary.gaf_lines):
        findings.append(sentence)
    if picks := summary.noncoding_picks.get(METHOD):
        findings.append(
            f"In genes with coding and non-coding isoforms ({picks.gene_count:,}), {method} names "
            f"a non-coding one for {picks.value:.1%} of the known functions."
        )
    return findings


def list_recovery_findings(recovery: pd.DataFrame) -> list[str]:
    if recovery.empty:
        return []
    listed = ", ".join(f"{rate:.0%} with {name}" for name, rate in recovery["recovered"].items())
    return [
        "In artificial genes, each made of three unrelated ones, the member with the function is "
        f"picked in {listed} ({recovery['cases'].max():,} cases). Picking the most expressed "
        f"member gives {recovery['baseline_recovered'].max():.0%}, and chance 33%."
    ]


def build_section(summaries: Mapping[str, CuratedSummary], recovery: pd.DataFrame) -> Section:
    """`summaries` is keyed by method."""
    parts: list[Part] = []
    if not any(summary.has_figure for summary in summaries.values()):
        parts.append(NO_CURATED_FIGURE)
    tables = (_tabulate_measures(summaries), _tabulate_leads(summaries), _format_recovery(recovery))
    parts += [table for table in tables if len(table.frame)]
    if len((comparisons := _tabulate_comparisons(summaries)).frame):
        parts.append(Section("Over all terms above the curated ones", [comparisons], True))
    return Section("Naming the right isoform", parts)


def _format_cell(estimate: Estimate) -> str:
    return estimate.format_interval().replace(" ", "\N{NO-BREAK SPACE}")


def _format_baselines(estimates: Estimates) -> dict[str, str]:
    return {
        heading: f"{estimates[name].value:.2f}"
        for name, heading in PREDICTOR_HEADINGS.items()
        if name in estimates
    }


def _tabulate_measures(summaries: Mapping[str, CuratedSummary]) -> Table:
    rows = [
        {"Measure": label, "Method": method, "Genes": estimates[METHOD].gene_count}
        | {"Share": _format_cell(estimates[METHOD])}
        | _format_baselines(estimates)
        for label, field in (
            ("A curated carrier outranks its sibling", "carrier_wins"),
            ("Crossed pairs: the pick follows the term", "crossed_pairs"),
            ("A non-coding isoform is named", "noncoding_picks"),
        )
        for method, summary in summaries.items()
        if (estimates := getattr(summary, field))
    ]
    caption = (
        "Held-out scores. Each gene counts once, and the 95% intervals resample genes. For "
        "carriers and crossed pairs, chance is 0.5 and a tie counts half. A sibling that curators "
        "did not list may still have the function. Gene by gene in "
        "results/METHOD/curated_genes.tsv."
    )
    return Table(pd.DataFrame(rows), caption)


def _tabulate_leads(summaries: Mapping[str, CuratedSummary]) -> Table:
    rows = [
        {"Method": method, "Lead": lead, "Genes": estimates[METHOD].gene_count}
        | {"Pick is a carrier": _format_cell(estimates[METHOD])}
        | _format_baselines(estimates)
        for method, summary in summaries.items()
        for lead, estimates in summary.leads.items()
    ]
    caption = (
        "How often the best-scoring isoform is a curated carrier, by the grade of its lead, beside "
        "other picks in the same cases. A method that is graded from its bootstrap draws has no "
        "grades in cross-validation."
    )
    return Table(pd.DataFrame(rows), caption)


def _format_recovery(recovery: pd.DataFrame) -> Table:
    headings = {"cases": "Cases", "recovered": "Witness recovery"}
    headings |= {"baseline_recovered": "Most expressed member"}
    caption = (
        "Artificial genes: single-isoform genes are merged in threes, and the method must find the "
        "annotated one. Chance is 0.333. Unrelated genes may be easier to tell apart than "
        "real isoforms, so this is not the accuracy on real genes."
    )
    return Table(recovery.rename(columns=headings).reset_index(names="Method"), caption)


def _tabulate_comparisons(summaries: Mapping[str, CuratedSummary]) -> Table:
    rows = [
        {"Method": method, "Comparison": COMPARISON_LABELS[name], "Genes": result["genes"]}
        | {"Share": _format_comparison(result)}
        for method, summary in summaries.items()
        for name, result in summary.comparisons.items()
        if result["genes"]
    ]
    caption = (
        "How often held-out scores rank an isoform with the function first, with a 95% interval. "
        "Chance is 0.5. Each case is in results/METHOD/curated.tsv."
    )
    return Table(pd.DataFrame(rows), caption)


def _format_comparison(result: Mapping[str, float]) -> str:
    estimate = Estimate(result["accuracy"], result["low"], result["high"], int(result["genes"]))
    return _format_cell(estimate)
