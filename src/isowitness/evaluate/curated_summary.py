"""results/METHOD/curated_summary.json: its content, its reader and its wording."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isnan, nan
from pathlib import Path
from typing import Any, NamedTuple

from isowitness.common.errors import InputError
from isowitness.common.files import write_json

METHOD, CHANCE = "method", "chance"
BASELINE_LABELS: Mapping[str, str] = frozendict(
    longest_protein="the longest protein", most_expressed_protein="the most expressed protein"
)
UNMATCHED = "identifier not matched"
DECIMALS = 4


class Estimate(NamedTuple):
    """A mean over genes with its 95% interval. The first three fields are NaN without genes."""

    value: float = nan
    low: float = nan
    high: float = nan
    gene_count: int = 0

    def format_interval(self, number_format: str = ".2f") -> str:
        """Such as `0.62 (0.57 to 0.67)`, or "" without genes."""
        value, low, high = (format(number, number_format) for number in self[:3])
        return f"{value} ({low} to {high})" if self.gene_count else ""


type Estimates = Mapping[str, Estimate]  # by predictor: `METHOD`, `CHANCE` or a baseline


@dataclass(frozen=True)
class CuratedSummary:
    """A measure that has no gene is empty."""

    lines: Mapping[str, int]  # of evidence.curated_isoforms, by status
    comparisons: Mapping[str, Mapping[str, Any]]
    gaf_lines: Mapping[str, int] = field(default_factory=dict)  # with column 17, by status
    carrier_wins: Estimates = field(default_factory=dict)
    carrier_win_gains: Estimates = field(default_factory=dict)  # the method minus each baseline
    crossed_pairs: Estimates = field(default_factory=dict)
    noncoding_picks: Estimates = field(default_factory=dict)
    leads: Mapping[str, Estimates] = field(default_factory=dict)  # by grade

    @property
    def has_figure(self) -> bool:
        return METHOD in self.carrier_wins


def write_curated_summary(summary: CuratedSummary, path: str | Path) -> None:
    write_json(_encode_estimates(vars(summary)), path)


def read_curated_summary(path: str | Path) -> CuratedSummary:
    """Also reads format 1, which has only `lines` and `comparisons`."""
    try:
        return CuratedSummary(**json.loads(Path(path).read_bytes(), object_hook=_decode_estimate))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{path} is not a valid summary: {error}. Copy the file again, or delete it and run "
            "`snakemake`."
        ) from error


def _encode_estimates(value: Any) -> Any:
    if isinstance(value, Estimate):
        return {k: None if isnan(v) else round(v, DECIMALS) for k, v in value._asdict().items()}
    if isinstance(value, Mapping):
        return {key: _encode_estimates(item) for key, item in value.items()}
    return value


def _decode_estimate(fields: dict[str, Any]) -> Any:
    if fields.keys() != set(Estimate._fields):
        return fields
    return Estimate(**{key: value for key, value in fields.items() if value is not None})


def describe_curated_summary(summary: CuratedSummary, method: str) -> list[str]:
    """Sentences on the carrier figure with its baselines, and on crossed pairs; none without it."""
    if not summary.has_figure:
        return []
    wins = summary.carrier_wins[METHOD]
    baselines = " and ".join(
        f"{label} {summary.carrier_wins[name].value:.0%}"
        for name, label in BASELINE_LABELS.items()
        if name in summary.carrier_wins
    )
    sentences = [
        f"{method} ranks a curated carrier above its sibling isoform in "
        f"{wins.format_interval('.0%')} of cases, over {_format_gene_count(wins)}. Chance gives "
        f"50%, {baselines}. {_describe_gains(summary.carrier_win_gains, method)}"
    ]
    if crossed := summary.crossed_pairs.get(METHOD):
        verdict = "" if crossed.low > 0.5 else " That is not clearly above chance."
        sentences.append(
            "Where two isoforms each have a function that the other lacks, the scores of "
            f"{method} follow the term in {crossed.format_interval('.0%')} of cases, over "
            f"{_format_gene_count(crossed)}. Any rule that ignores the term gives 50%.{verdict}"
        )
    return sentences


def _format_gene_count(estimate: Estimate) -> str:
    return f"{estimate.gene_count:,} gene{'s' * (estimate.gene_count != 1)}"


def _describe_gains(gains: Estimates, method: str) -> str:
    """The least favourable verdict that the paired intervals support."""
    worse = [BASELINE_LABELS[name] for name, gain in gains.items() if gain.high < 0]
    unclear = [BASELINE_LABELS[name] for name, gain in gains.items() if gain.low <= 0]
    if worse:
        return f"{method} is clearly worse than {' and '.join(worse)}."
    if unclear:
        return f"{method} is not clearly better than {' or '.join(unclear)}."
    return f"{method} is clearly better than {' and '.join(BASELINE_LABELS[n] for n in gains)}."


def describe_gaf_lines(gaf_lines: Mapping[str, int]) -> str:
    """How many isoform-specific rows of the GAF were matched, or "" if it has none."""
    row_count, unmatched_count = sum(gaf_lines.values()), gaf_lines.get(UNMATCHED)
    if not row_count:
        return ""
    sentence = f"Column 17 of the GAF names an isoform in {row_count:,} of its rows."
    if not unmatched_count:
        return f"{sentence} All were matched to isoforms."
    return (
        f"{sentence} Of these, {unmatched_count:,} could not be matched to the matrix and were "
        "not scored. To match them, set evidence.isoform_map to a table with the columns "
        "identifier and isoform. curated.tsv lists their identifiers."
    )
