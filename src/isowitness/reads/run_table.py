"""The whole sheet against the archive: studies become samples, and samples a table of runs."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.reads.archive import Archive, pool_runs
from isowitness.reads.runs import NOT_FOUND, Run, RunCriteria, select_runs
from isowitness.reads.sheet import Sample

log = logging.getLogger(__name__)

_LABELS = ["experiment", "study", "organism", "tissue", "platform", "strategy", "layout", "title"]


def expand_studies(samples: Sequence[Sample], archive: Archive) -> list[Sample]:
    """Replace each study by one sample per experiment. The sheet's own rows take precedence."""
    resolved = archive.resolve_accessions(a for sample in samples for a in sample.accessions)
    listed_samples = [sample for sample in samples if not sample.is_study]
    used_names = {sample.name for sample in listed_samples}
    used_names |= {
        run.experiment
        for sample in listed_samples
        for run in pool_runs(sample.accessions, resolved)
    }
    expanded = []
    for sample in samples:
        runs = pool_runs(sample.accessions, resolved)
        if not sample.is_study or not runs:
            expanded.append(sample)
            continue
        experiments = defaultdict(list)
        for run in runs:
            experiments[run.experiment or run.accession].append(run)
        log.info("%s has %d experiments", sample.name, len(experiments))
        for name in sorted(experiments.keys() - used_names):
            archive.cache_runs(name, experiments[name])
            tissue = sample.tissue or experiments[name][0].tissue
            expanded.append(replace(sample, name=name, accessions=(name,), tissue=tissue))
        used_names |= experiments.keys()
    return expanded


def build_run_table(
    samples: Sequence[Sample], archive: Archive, criteria: RunCriteria
) -> pd.DataFrame:
    """One row per run, with the reason where the criteria skip it."""
    resolved = archive.resolve_accessions(a for sample in samples for a in sample.accessions)
    rows = []
    for sample in samples:
        runs = pool_runs(sample.accessions, resolved)
        skipped = select_runs(runs, criteria).skipped
        rows += [_build_row(sample, run, skipped.get(run.accession, "")) for run in runs]
        rows += [
            _build_row(sample, Run(a), NOT_FOUND) for a in sample.accessions if not resolved[a]
        ]
    table = pd.DataFrame(rows, columns=["sample", "run", "reads", "bytes", "skipped", *_LABELS])
    for shared_run, names in table[table.duplicated("run", keep=False)].groupby("run")["sample"]:
        raise InputError(
            f"Run {shared_run} belongs to samples {' and '.join(names)}, so it would count twice. "
            "Take one of them out of the sample sheet."
        )
    requested = table[table["skipped"] == ""]
    gigabytes = requested["bytes"].sum() / 1e9
    log.info("%d of %d runs can be used, about %.1f GB", len(requested), len(table), gigabytes)
    return table.astype({"reads": "Int64", "bytes": "Int64"})


def _build_row(sample: Sample, run: Run, skipped: str) -> list[object]:
    labels = [getattr(run, label) for label in _LABELS]
    return [sample.name, run.accession, run.reads, run.size, skipped, *labels]
