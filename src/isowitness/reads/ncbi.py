"""Run metadata from NCBI's E-utilities, which also hold what was submitted to ENA and DDBJ.

pysradb formats the queries and parses the records. This module sends the requests, because
pysradb's search has fixed addresses, takes no API key, fetches one page and checks no counts.
"""

import io
import logging
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any
from xml.etree import ElementTree

from pysradb.search import SraSearch
from requests import Response

from isowitness.common.download import HttpClient, PermanentTransferError, TransferError
from isowitness.common.errors import InputError
from isowitness.reads.accessions import classify_accession
from isowitness.reads.runs import Run, parse_count

log = logging.getLogger(__name__)

KEY_VARIABLE = "NCBI_API_KEY"
IDS_PER_SEARCH = 5000
RECORDS_PER_FETCH = 200
# One repeat recovers a transient omission; a suppressed record never arrives.
FETCHES_PER_INCOMPLETE_BATCH = 2
REQUESTS_PER_SECOND, REQUESTS_PER_SECOND_WITH_KEY = 3, 10  # NCBI's usage policy
_NO_RECORD_MESSAGE = "ID list is empty"  # from efetch, when it knows none of the IDs
_TISSUE_TAGS = ("tissue", "tissue type", "organism part", "organismpart", "body site")
_MISSING_VALUES = (
    "missing",
    "not applicable",
    "not collected",
    "not provided",
    "unknown",
    "na",
    "n/a",
)


class _NoRecordError(Exception):
    """efetch answered 400 with `_NO_RECORD_MESSAGE`."""


@dataclass(frozen=True)
class Experiment:
    accession: str
    runs: list[Run]
    accessions: set[str]  # of itself, its sample and its study
    is_truncated: bool  # the record lists fewer runs than it states


@dataclass
class Lookup:
    """The runs of each search term, and the terms whose runs may be incomplete."""

    runs: dict[str, dict[str, Run]]  # by term, then by run accession
    incomplete_terms: set[str]
    incomplete_record_count: int = 0  # experiments that efetch omitted or truncated


class NcbiClient:
    def __init__(self, url: str, client: HttpClient, email: str | None = None) -> None:
        self._url = url.rstrip("/")
        self._client = client
        self._email = email
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._next_request_time = 0.0

    def list_search_terms(self, accession: str) -> list[str]:
        return self._list_geo_samples(accession) if accession.startswith("GSE") else [accession]

    def look_up_runs(self, terms: Iterable[str]) -> Lookup:
        """`terms` are accessions that the SRA's index knows, which GEO series are not."""
        lookup = Lookup({term: {} for term in sorted(terms)}, set())
        for batch in batched(lookup.runs, RECORDS_PER_FETCH, strict=False):
            missing_count = 0
            for ids in self._search_id_batches(" OR ".join(batch)):
                experiments = self._fetch_experiments(ids)
                missing_count += max(0, len(ids) - len(experiments))
                for experiment in experiments:
                    _add_experiment(lookup, experiment)
            lookup.incomplete_record_count += missing_count
            if missing_count:
                # Records do not state their search ID, so the missing one can belong to any term
                # that has no runs yet, or that can have several experiments.
                lookup.incomplete_terms.update(
                    term
                    for term in batch
                    if not lookup.runs[term] or classify_accession(term) in ("sample", "study")
                )
        return lookup

    def search_experiments(
        self, organism: str, query: str = "", layout: str = ""
    ) -> Iterator[list[Run]]:
        """Yield the runs of each matching RNA-seq experiment, fetching records on demand."""
        search = SraSearch(
            query=query and f"({query})",
            organism=f'"{organism}"',
            layout=layout,
            strategy="RNA-Seq",
            source="TRANSCRIPTOMIC",
        )
        for ids in self._search_id_batches(search._format_query_string(), require_all_terms=True):
            for experiment in self._fetch_experiments(ids):
                if experiment.is_truncated:
                    log.warning("Left out %s: NCBI's record lacks runs.", experiment.accession)
                else:
                    yield experiment.runs

    def _fetch_experiments(self, ids: Sequence[str]) -> list[Experiment]:
        """Return the records that arrive. efetch silently omits some that esearch lists."""

        def parse(response: Response) -> list[Experiment]:
            root = ElementTree.fromstring(response.content)
            if _NO_RECORD_MESSAGE in root.findtext("ERROR", ""):
                return []
            if root.tag != "EXPERIMENT_PACKAGE_SET":
                raise TransferError("NCBI's efetch sent no usable answer.")
            packages = root.findall("EXPERIMENT_PACKAGE[EXPERIMENT]")  # not one with an error only
            return [_parse_experiment(package) for package in packages]

        log.info("Reading %d experiments at NCBI", len(ids))
        experiments: dict[str, Experiment] = {}
        for _ in range(FETCHES_PER_INCOMPLETE_BATCH):
            form = {"db": "sra", "id": ",".join(ids), "retmode": "xml"}
            try:
                received = self._call_utility("efetch", parse, **form)
            except _NoRecordError:
                received = []
            for experiment in received:
                if experiment.accession not in experiments or not experiment.is_truncated:
                    experiments[experiment.accession] = experiment
            complete_count = sum(not each.is_truncated for each in experiments.values())
            if complete_count >= len(ids):
                break
        else:
            log.warning("NCBI sent %d of %d experiments in full.", complete_count, len(ids))
        return list(experiments.values())

    def _search_id_batches(
        self, term: str, require_all_terms: bool = False
    ) -> Iterator[Sequence[str]]:
        ids = self._search_ids("sra", term, require_all_terms)
        return batched(ids, RECORDS_PER_FETCH, strict=False)

    def _search_ids(self, db: str, term: str, require_all_terms: bool = False) -> Iterator[str]:
        def parse(response: Response) -> tuple[int, list[str]]:
            result = response.json()["esearchresult"]
            if require_all_terms and start == 0:
                _check_query_feedback(result)
            count, ids = int(result["count"]), result["idlist"]
            if "ERROR" in result or (start < count and not ids):
                raise TransferError("NCBI's search failed.")
            return count, ids

        start, count = 0, 1
        while start < count:
            form = {"db": db, "term": term, "retstart": start, "retmax": IDS_PER_SEARCH}
            count, ids = self._call_utility("esearch", parse, retmode="json", **form)
            start += len(ids)
            yield from ids

    def _list_geo_samples(self, series: str) -> list[str]:
        """The series' SRA study or BioProject may also hold the samples of other series."""
        ids = list(self._search_ids("gds", f"{series}[ACCN] AND GSE[ETYP]"))

        def parse(response: Response) -> list[str]:
            records = [response.json()["result"][uid] for uid in ids]
            return [
                s["accession"] for r in records if r["accession"] == series for s in r["samples"]
            ]

        return ids and self._call_utility(
            "esummary", parse, db="gds", id=",".join(ids), retmode="json"
        )

    def _call_utility[T](self, utility: str, parse: Callable[[Response], T], **form: Any) -> T:
        # By POST, which keeps the key out of URLs and so out of every message and log.
        identity = {"tool": "isowitness", "email": self._email, "api_key": self._key}
        form |= {name: value for name, value in identity.items() if value}
        rate = REQUESTS_PER_SECOND_WITH_KEY if self._key else REQUESTS_PER_SECOND

        def send_request() -> T:
            time.sleep(max(0, self._next_request_time - time.monotonic()))
            try:
                return parse(self._client.request(f"{self._url}/{utility}.fcgi", form))
            except ValueError, KeyError, ElementTree.ParseError:
                # Errors often come with status 200, in place of the answer.
                raise TransferError(f"NCBI's {utility} sent no usable answer.") from None
            except PermanentTransferError as error:
                if error.status != 400:
                    raise
                if _NO_RECORD_MESSAGE in error.response_body:
                    raise _NoRecordError from None
                if "API key" in error.response_body:  # "invalid" or "not wellformed"
                    raise InputError(
                        f"NCBI refused the key in {KEY_VARIABLE}. Correct or unset it."
                    ) from None
                # This is also how it reports a timeout or an outage of the servers behind it.
                raise TransferError(f"NCBI's {utility} answered 400 Bad Request.") from None
            finally:
                self._next_request_time = time.monotonic() + 1 / rate

        return self._client.call_with_retries(send_request)


def _check_query_feedback(result: Mapping[str, Any]) -> None:
    """esearch drops the terms and fields that it does not know, and searches for the rest."""
    errors, warnings = result.get("errorlist") or {}, result.get("warninglist") or {}
    phrases = [*errors.get("phrasesnotfound", ()), *warnings.get("quotedphrasesnotfound", ())]
    problems = [f"the term {phrase}" for phrase in phrases]
    problems += [f"the field [{field}]" for field in errors.get("fieldsnotfound", ())]
    if problems:
        raise InputError(
            f"NCBI does not know {' or '.join(problems)}, and would search without it. Correct "
            "--organism, which takes a scientific name, or --query."
        )
    for phrase in warnings.get("phrasesignored", ()):
        log.warning("Warning: NCBI ignores the term %s.", phrase)
    for message in warnings.get("outputmessages", ()):
        log.warning("NCBI reports: %s", message)


def _add_experiment(lookup: Lookup, experiment: Experiment) -> None:
    # A search also returns records that only mention an accession.
    terms = experiment.accessions & lookup.runs.keys()
    for run in experiment.runs:
        for term in terms | ({run.accession} & lookup.runs.keys()):
            lookup.runs[term][run.accession] = run
    if experiment.is_truncated:
        lookup.incomplete_terms |= terms
        lookup.incomplete_record_count += 1


def _parse_experiment(package: ElementTree.Element) -> Experiment:
    record = _flatten_package(package)
    elements = package.findall("RUN_SET/RUN")
    runs = [_parse_run(record, number, element) for number, element in enumerate(elements, 1)]
    return Experiment(
        record["experiment_accession"],
        [run for run in runs if classify_accession(run.accession) == "run"],
        _list_accessions(package),
        is_truncated=len(elements) < (parse_count(record.get("run_set_runs")) or 0),
    )


def _flatten_package(package: ElementTree.Element) -> dict[str, str]:
    for part in package:
        for links in [child for child in part if child.tag.endswith("_LINKS")]:
            part.remove(links)  # pysradb fails on an empty link
    parser = SraSearch(accession="unused")
    parser._format_response(io.BytesIO(ElementTree.tostring(package)))
    return {field: " ".join((values[0] or "").split()) for field, values in parser.entries.items()}


def _parse_run(record: dict[str, str], number: int, element: ElementTree.Element) -> Run:
    def get_run_field(field: str) -> str:
        return record.get(f"run_{number}_{field}", "")

    lengths = [read.get("average", "").partition(".")[0] for read in element.iter("Read")]
    return Run(
        accession=get_run_field("accession"),
        experiment=record["experiment_accession"],
        study=record.get("study_accession", ""),
        title=record.get("experiment_title", ""),
        tissue=_parse_tissue(record),
        taxon=parse_count(record.get("sample_taxon_id")),
        organism=record.get("sample_scientific_name", ""),
        strategy=record.get("experiment_library_strategy", ""),
        source=record.get("experiment_library_source", ""),
        selection=record.get("experiment_library_selection", ""),
        platform=record.get("experiment_platform", ""),
        layout=record.get("library_layout", ""),
        read_lengths=[length for length in map(parse_count, lengths) if length],
        reads=parse_count(get_run_field("total_spots")),
        size=parse_count(get_run_field("size")),
        public=get_run_field("is_public") != "false" and get_run_field("cluster_name") != "dbgap",
    )


def _parse_tissue(record: dict[str, str]) -> str:
    attributes = {
        tag.lower().replace("_", " "): record.get(field.removesuffix("tag") + "value", "")
        for field, tag in record.items()
        if re.fullmatch(r"sample_attributes_\d+_tag", field)
    }
    values = (attributes.get(tag, "") for tag in _TISSUE_TAGS)
    return next(
        (value.lower() for value in values if value and value.lower() not in _MISSING_VALUES), ""
    )


def _list_accessions(package: ElementTree.Element) -> set[str]:
    """From the XML itself, because pysradb keeps only the first of several identifiers."""

    def find_accessions(*paths: str) -> set[str]:
        elements = [element for path in paths for element in package.findall(path)]
        texts = [t for e in elements for t in (e.text, e.get("accession"), e.get("alias")) if t]
        first_words = {re.split(r"[_:\s]", text.strip())[0] for text in texts}  # GSM1020640_1
        return {name for name in first_words if classify_accession(name) not in (None, "run")}

    def filter_geo(names: set[str]) -> set[str]:
        return {name for name in names if name.startswith("GSM")}

    own = find_accessions("EXPERIMENT", "EXPERIMENT/IDENTIFIERS/*")
    own |= filter_geo(find_accessions("EXPERIMENT/TITLE"))
    parent_accessions = find_accessions(
        "SAMPLE", "SAMPLE/IDENTIFIERS/*", "STUDY", "STUDY/IDENTIFIERS/*"
    )
    parent_accessions |= find_accessions("EXPERIMENT/STUDY_REF/IDENTIFIERS/*")
    # Several GEO samples can share one SRA sample, which bears the name of only one of them.
    return own | (
        parent_accessions - filter_geo(parent_accessions) if filter_geo(own) else parent_accessions
    )
