"""Search the archive for bulk RNA-seq, and list the hits as a sample sheet."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.reads.runs import Run, RunCriteria, select_runs

log = logging.getLogger(__name__)

# If this many hits are all of other organisms, NCBI has read the name as something else.
MAX_HITS_WITHOUT_ORGANISM = 200
LISTED_ORGANISMS = 3


def filter_by_organism(experiments: Iterable[list[Run]], organism: str) -> Iterator[list[Run]]:
    """Yield the experiments of `organism`, a scientific name, or of one of its subspecies."""
    expected_words = organism.casefold().split()
    other_organisms: Counter[str] = Counter()
    has_match = False
    for runs in filter(None, experiments):
        words = runs[0].organism.casefold().split()
        is_hybrid = "x" in words[len(expected_words) :]  # as in "Mus musculus x Mus spretus"
        if words[: len(expected_words)] == expected_words and not is_hybrid:
            has_match = True
            yield runs
            continue
        name = runs[0].organism or "no stated organism"
        if name not in other_organisms:
            log.info("Leaving out experiments of %s", name)
        other_organisms[name] += 1
        if not has_match and other_organisms.total() >= MAX_HITS_WITHOUT_ORGANISM:
            break
    if other_organisms and not has_match:
        names = ", ".join(name for name, _ in other_organisms.most_common(LISTED_ORGANISMS))
        raise InputError(
            f"The search found no experiment of {organism}, only of {names}. Give --organism "
            "the scientific name as NCBI Taxonomy spells it."
        )


def build_sample_sheet(
    experiments: Iterable[list[Run]], criteria: RunCriteria, max_samples: int
) -> pd.DataFrame:
    """One sample for each of the first `max_samples` experiments that meet the criteria."""
    rows = {}
    skip_counts: Counter[str] = Counter()
    for runs in experiments:
        selection = select_runs(runs, criteria)
        if selection.chosen:
            rows[runs[0].experiment] = _build_row(selection.chosen)
        else:
            skip_counts[selection.reason.partition(":")[0]] += 1
        if len(rows) == max_samples:
            log.info("Stopped at %d samples. Raise --max-samples to look for more.", max_samples)
            break
    for reason, count in skip_counts.most_common():
        log.info("Left out %d: %s", count, reason)
    if not rows:
        raise InputError(
            "The search found no usable experiment. Check the organism's scientific name, "
            "or loosen --query and --min-reads."
        )
    return pd.DataFrame(rows.values()).astype({"reads": "Int64", "download_gb": float})


def _build_row(runs: list[Run]) -> dict[str, object]:
    first = runs[0]
    return {
        "sample": first.experiment,
        "accession": " ".join(run.accession for run in runs),
        "tissue": first.tissue,
        "reads": sum(run.reads or 0 for run in runs) or None,
        "download_gb": sum(run.size or 0 for run in runs) / 1e9 or None,
        "layout": first.layout.lower(),
        "study": first.study,
        "title": first.title,
        "organism": first.organism,
    }
