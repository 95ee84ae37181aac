"""The sentences on how reliable a method's answers are. The site and `show` print the same ones."""

from isowitness.evaluate.curated_summary import describe_curated_summary
from isowitness.evaluate.leads import LIKELY_BOOTSTRAP_SHARE
from isowitness.learn.merging import MEMBER_COUNT
from isowitness.learn.significance import MIN_ODDS_RATIO
from isowitness.query.assessment import describe_notable
from isowitness.query.directory import get_relative_name
from isowitness.query.method import MethodResults
from isowitness.query.values import Answer

# Below this share of a gene's expression, an abundance is mostly quantifier noise.
MINOR_EXPRESSION_SHARE = 0.01
Q_DEFINITION = (
    "q is the false discovery rate of the claim that genes which score like this have over "
    f"{MIN_ODDS_RATIO:g} times the usual odds of the function. A low q does not make the function "
    "certain: the probability says how likely it is."
)


def build_context(method: MethodResults) -> Answer:
    """The part of every answer that names the method, its reliability and the missing files."""
    has_q = bool(method.predictions and method.predictions.has_column("q"))
    return {
        "method": method.name,
        "methods": [name for name, other in method.results.methods.items() if other.predictions],
        "has_predictions": bool(method.predictions),
        "has_q": has_q,
        "notable_rule": describe_notable(method),
        "notes": list_notes(method),
        "recovery": (recovery := summarize_recovery(method)),
        "confidence": {
            "curated": _describe_curated(method),
            "q": Q_DEFINITION if has_q else None,
            "leads": describe_leads(method),
            "recovery": recovery and describe_recovery(recovery, method.name),
        },
    }


def list_warnings(method: MethodResults) -> list[str]:
    """What a reader of the method's predictions must know about their origin."""
    warnings = []
    if not method.is_in_run:
        warnings.append(
            f"{method.name} is not in model.methods of the latest run "
            f"({', '.join(method.results.methods)}), so that run did not update its predictions."
        )
    if method.predictions and not method.predictions.has_column("q"):
        warnings.append(
            "These predictions were made by an earlier version and have no false discovery rate "
            f"(q). Notable means {describe_notable(method)}, which is often reached by chance. "
            "Run `snakemake` to update them."
        )
    return warnings


def list_notes(method: MethodResults) -> list[str]:
    """The warnings, and the files that are missing from the answer."""
    notes = list_warnings(method)
    if not method.predictions:
        notes.append(f"{method.name} has no current predictions. Run `snakemake predict`.")
    if not method.is_evaluated:
        notes.append(f"The accuracy of {method.name} is not known. Run `snakemake evaluate`.")
    if stale_files := sorted(method.results.stale_files + method.stale_files):
        names = ", ".join(map(get_relative_name, stale_files))
        notes.append(f"Out of date, and not used until a rerun replaces them: {names}.")
    return notes


def summarize_recovery(method: MethodResults) -> Answer | None:
    """Witness recovery pooled over the terms. Format 1 has no `baseline_share`."""
    metrics = method.metrics
    if not (case_count := metrics["cases"].sum()):
        return None
    baseline = metrics["baseline_recovered"].dropna()
    return {
        "cases": int(case_count),
        "share": float(metrics["recovered"].sum() / case_count),
        "baseline_share": float(baseline.sum() / case_count) if len(baseline) else None,
    }


def describe_recovery(recovery: Answer, method_name: str) -> str:
    baseline_share = recovery["baseline_share"]
    baseline = (
        "These results do not record the baseline, which picks the most expressed member."
        if baseline_share is None
        else f"Picking the most expressed member gets {baseline_share:.0%}."
    )
    return (
        f"In {recovery['cases']:,} cases on artificial genes, each merged from {MEMBER_COUNT} real "
        f"ones, {method_name} picked the annotated member in {recovery['share']:.0%} "
        f"(chance: {1 / MEMBER_COUNT:.0%}). {baseline}"
    )


def describe_leads(method: MethodResults) -> list[str]:
    """The rule of each grade of lead, with its measured rate if the method has one."""
    calibration = method.lead_calibration
    if not calibration:
        return [
            f"A lead is likely if it holds in {LIKELY_BOOTSTRAP_SHARE:.0%} of the bootstraps, and "
            "otherwise unclear.",
            f"No lead of {method.name} is graded clear, because with this run's inputs no grade "
            "has been shown to be right more often on curated isoforms.",
        ]
    rates = [
        f"{grade.capitalize()} leads were right in {rate.correct:.0%} "
        f"(chance: {rate.chance:.0%}; {rate.gene_count:,} genes)."
        for grade, rate in calibration.rates.items()
    ]
    return [*rates, f"These rates were measured on {calibration.dataset}."]


def _describe_curated(method: MethodResults) -> list[str]:
    summary = method.curated_summary
    return describe_curated_summary(summary, method.name) if summary and summary.has_figure else []
