"""Resolve accessions to runs once. Complete results are cached, so reruns see the same runs."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from itertools import batched
from pathlib import Path

from isowitness.common.download import HttpClient, TransferError
from isowitness.common.files import write_json
from isowitness.reads.accessions import classify_accession
from isowitness.reads.ena import EnaClient
from isowitness.reads.runs import Run
from isowitness.settings import ArchiveSettings
lazy from isowitness.reads.ncbi import Lookup, NcbiClient  # pysradb is slow to import

log = logging.getLogger(__name__)

_ACCESSIONS_PER_BATCH = 200  # an interrupted lookup resumes after the last finished batch


class Archive:
    def __init__(self, settings: ArchiveSettings, cache_directory: Path) -> None:
        self.settings = settings
        self.cache_directory = cache_directory
        self.client = HttpClient(settings.attempts, settings.timeout, settings.first_wait)
        self.ena = EnaClient(settings.ena_url, settings.ena_files_url, self.client)

    def resolve_accessions(self, accessions: Iterable[str]) -> dict[str, list[Run]]:
        """Return the runs of each accession. An empty or incomplete result is not cached."""
        resolved = {accession: self._load_cached_runs(accession) for accession in accessions}
        pending = [accession for accession, runs in resolved.items() if not runs]
        for batch in batched(pending, _ACCESSIONS_PER_BATCH, strict=False):
            try:
                for accession, runs, is_complete in self._look_up_batch(batch):
                    resolved[accession] = runs
                    if is_complete:
                        self.cache_runs(accession, runs)
            except TransferError as error:
                first = next(accession for accession in batch if not resolved[accession])
                raise TransferError(
                    f"Could not look up accessions, from {first} on: {error} Run again to "
                    "continue. If compute nodes are offline, set archive.on_login_node."
                ) from None
        return resolved

    def cache_runs(self, accession: str, runs: Sequence[Run]) -> None:
        if runs and not (path := self._get_cache_path(accession)).exists():
            write_json([asdict(run) for run in runs], path)

    def _look_up_batch(self, accessions: Sequence[str]) -> Iterator[tuple[str, list[Run], bool]]:
        """Yield (accession, runs, whether they are complete): NCBI's, supplemented from ENA."""
        ncbi = NcbiClient(self.settings.ncbi_url, self.client, self.settings.email)
        terms = {accession: ncbi.list_search_terms(accession) for accession in accessions}
        lookup = ncbi.look_up_runs({term for group in terms.values() for term in group})
        pending = [a for a in accessions if any(_needs_ena(lookup, term) for term in terms[a])]
        # The others first, so that they are cached even if ENA is down.
        yield from (_summarize_runs(a, terms[a], lookup) for a in accessions if a not in pending)
        self._supplement_from_ena(lookup)
        yield from (_summarize_runs(a, terms[a], lookup) for a in pending)

    def _supplement_from_ena(self, lookup: Lookup) -> None:
        get_ena_runs = cache(self.ena.look_up_runs)
        studies = {run.study for runs in lookup.runs.values() for run in runs.values()} - {""}
        recovered_experiments = set()
        for term in [term for term in lookup.runs if _needs_ena(lookup, term)]:
            if term.startswith("GSM"):
                # ENA's report takes no GEO accession, but the titles in a GEO study hold them.
                study_runs = (run for study in sorted(studies) for run in get_ena_runs(study))
                runs = [run for run in study_runs if re.search(rf"\b{term}:", run.title)]
            else:
                runs = get_ena_runs(term)
            new_runs = {
                run.accession: run for run in runs if run.accession not in lookup.runs[term]
            }
            lookup.runs[term] |= new_runs
            recovered_experiments |= {run.experiment for run in new_runs.values()}
            if new_runs and classify_accession(term) in ("run", "experiment"):
                lookup.incomplete_terms.discard(term)
        if len(recovered_experiments) >= lookup.incomplete_record_count:
            lookup.incomplete_terms.clear()

    def _load_cached_runs(self, accession: str) -> list[Run]:
        path = self._get_cache_path(accession)
        return [Run(**record) for record in json.loads(path.read_bytes())] if path.exists() else []

    def _get_cache_path(self, accession: str) -> Path:
        return self.cache_directory / f"{accession}.json"


def _summarize_runs(
    accession: str, terms: list[str], lookup: Lookup
) -> tuple[str, list[Run], bool]:
    runs = {key: run for term in terms for key, run in lookup.runs[term].items()}
    incomplete_terms = [term for term in terms if term in lookup.incomplete_terms]
    if not runs:
        log.warning("Warning: neither NCBI nor ENA sent runs for %s.", accession)
    elif incomplete_terms:
        empty_terms = ", ".join(term for term in incomplete_terms if not lookup.runs[term])
        log.warning(
            "Warning: %s may lack runs: NCBI omitted records that ENA does not have either.%s",
            accession,
            empty_terms and f" Still missing: {empty_terms}.",
        )
    return accession, list(runs.values()), not incomplete_terms


def _needs_ena(lookup: Lookup, term: str) -> bool:
    if term in lookup.incomplete_terms:
        return True
    # NCBI's index misses parts of some studies, and gets new ENA runs days late.
    is_unconfirmed = not lookup.runs[term] or classify_accession(term) == "study"
    return is_unconfirmed and not term.startswith("GSM")


def pool_runs(accessions: Sequence[str], resolved: Mapping[str, list[Run]]) -> list[Run]:
    """Return the distinct runs of one sample's accessions, sorted by accession."""
    runs = {run.accession: run for accession in accessions for run in resolved[accession]}
    return [runs[accession] for accession in sorted(runs)]
