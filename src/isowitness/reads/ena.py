"""ENA's file report: the runs that it knows, and their FASTQ files."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import requests

from isowitness.common.download import HttpClient, PermanentTransferError, TransferError
from isowitness.reads.accessions import classify_accession
from isowitness.reads.fastq import InvalidFastqError, ReadSet, RunUnavailableError, group_fastqs
from isowitness.reads.runs import Run, parse_count

_FIELDS_BY_ATTRIBUTE = {
    "accession": "run_accession",
    "experiment": "experiment_accession",
    "study": "secondary_study_accession",
    "title": "experiment_title",
    "organism": "scientific_name",
    "strategy": "library_strategy",
    "source": "library_source",
    "selection": "library_selection",
    "platform": "instrument_platform",
    "layout": "library_layout",
}
_FIELDS = [
    *_FIELDS_BY_ATTRIBUTE.values(),
    "tax_id",
    "read_count",
    "fastq_ftp",
    "fastq_md5",
    "fastq_bytes",
]
_MALFORMED_ACCESSION_MESSAGE = (
    "not valid for search requests"  # as for a BioSample that lacks a digit
)
_MIN_READ_FRACTION = 0.99  # of the archive's count, which includes reads without bases


@dataclass(frozen=True)
class EnaClient:
    portal_url: str
    files_url: str
    client: HttpClient

    def look_up_runs(self, accession: str) -> list[Run]:
        return [_parse_run(row) for row in self._fetch_report(accession)]

    def download(self, run: Run, directory: Path) -> list[ReadSet]:
        # Not cached: ENA adds files late, and sometimes regenerates them.
        rows = [
            row
            for row in self._fetch_report(run.accession)
            if row["run_accession"] == run.accession
        ]
        if not rows or not rows[0]["fastq_ftp"]:
            raise RunUnavailableError(f"ENA has no FASTQ for {run.accession}")
        links, checksums = rows[0]["fastq_ftp"].split(";"), rows[0]["fastq_md5"].split(";")
        files = [directory / link.rpartition("/")[2] for link in links]
        expected = rf"{run.accession}(_\d)?\.fastq\.gz"
        if len(checksums) != len(links) or not all(re.fullmatch(expected, f.name) for f in files):
            raise RunUnavailableError(f"ENA has no plain FASTQ with checksums for {run.accession}")
        for link, md5, file in zip(links, checksums, files, strict=True):
            if not file.exists():
                path = link.split("://")[-1].partition("/")[2]  # links come without a scheme
                self.client.download(f"{self.files_url.rstrip('/')}/{path}", file, md5)
        try:
            read_sets = group_fastqs(files)
            _check_read_count(run, sum(read_set.reads for read_set in read_sets))
        except InvalidFastqError, RunUnavailableError:
            for file in files:
                file.unlink()
            raise
        return read_sets

    def _fetch_report(self, accession: str) -> list[dict[str, str]]:
        query = {"accession": accession, "result": "read_run", "fields": ",".join(_FIELDS)}
        query |= {"format": "tsv", "limit": "0"}  # 0 means no limit
        url = f"{self.portal_url.rstrip('/')}/filereport?{urlencode(query)}"

        def request_report() -> list[dict[str, str]]:
            try:
                with self.client.request(url) as response:
                    text = response.content.decode(errors="replace")
            except requests.RequestException:
                raise TransferError(f"ENA's report on {accession} was truncated.") from None
            # No match is a header alone, or an empty body with status 200 or 204.
            if not text.strip() or _MALFORMED_ACCESSION_MESSAGE in text.partition("\n")[0]:
                return []
            table = csv.DictReader(text.split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE)
            rows = list(table)
            is_complete = all(
                None not in row.values() and classify_accession(row.get("run_accession", ""))
                for row in rows
            )
            if not is_complete or not set(_FIELDS) <= set(table.fieldnames or ()):
                raise TransferError(f"ENA sent no usable report on {accession}.")
            return rows

        try:
            return self.client.call_with_retries(request_report)
        except PermanentTransferError as error:
            if _MALFORMED_ACCESSION_MESSAGE in error.response_body:
                return []
            raise TransferError(f"{error} It is set by archive.ena_url.") from None


def _parse_run(row: dict[str, str]) -> Run:
    sizes = [parse_count(size) or 0 for size in row["fastq_bytes"].split(";")]
    return Run(
        **{attribute: row[field] for attribute, field in _FIELDS_BY_ATTRIBUTE.items()},  # type: ignore[arg-type]
        taxon=parse_count(row["tax_id"]),
        reads=parse_count(row["read_count"]) or None,  # 0 until ENA has processed the run
        mates_may_count=row["library_layout"] == "PAIRED",
        size=sum(sizes) or None,
    )


def _check_read_count(run: Run, read_count: int) -> None:
    if run.reads is None:
        return
    candidates = [read_count, 2 * read_count] if run.mates_may_count else [read_count]
    if not any(_MIN_READ_FRACTION * run.reads <= count <= run.reads for count in candidates):
        raise InvalidFastqError(
            f"ENA's FASTQ holds {read_count:,} reads, but the run has {run.reads:,}."
        )
