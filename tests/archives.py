"""NCBI and ENA on loopback, with replies in the services' formats."""

import gzip
import hashlib
import json
import random
import re
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from loopback import Reply, Server

ESEARCH, EFETCH, REPORT = "/eutils/esearch.fcgi", "/eutils/efetch.fcgi", "/ena/filereport"
RESOLVER = "/sdl/2/retrieve"


def build_fastq(reads, mate=1, length=50, name="r"):
    rng = random.Random(f"{name}{mate}")
    records = (
        f"@{name}{i}/{mate}\n{''.join(rng.choices('ACGT', k=length))}\n+\n{'I' * length}\n"
        for i in range(reads)
    )
    return "".join(records).encode()


@dataclass
class ArchivedRun:
    """One run, as it was submitted."""

    run: str
    experiment: str
    reads: int | None = 20
    sample: str = "SRS000001"
    biosample: str = "SAMN00000001"
    study: str = "SRP000001"
    project: str = "PRJNA1"
    geo_sample: str = ""
    title: str = "RNA-seq of liver"
    abstract: str = ""
    tissue: str = "Liver"
    taxon: int = 10090
    organism: str = "Mus musculus"
    strategy: str = "RNA-Seq"
    source: str = "TRANSCRIPTOMIC"
    platform: str = "ILLUMINA"
    layout: str = "PAIRED"
    lengths: tuple = (50, 50)
    cluster: str = "public"
    at_ncbi: bool = True
    is_fetchable: bool = True  # False: esearch lists it, and efetch omits it
    at_ena: bool = True
    ena_reads: int | None = None
    ena_files: dict = field(default_factory=dict)  # name to bytes
    sra: bytes = b""
    lite: bool = False
    sra_size: int | None = None
    sra_status: int = 404

    @property
    def accessions(self):
        above = {self.sample, self.biosample, self.study, self.project}
        return {self.run, self.experiment, *above}


class Archives(Server):
    def __init__(self):
        super().__init__()
        self.archived_runs = []
        self.series = {}

    def add_run(self, number, files=None, **fields):
        """Add run SRR00000N. `files` maps endings such as `_1` to what ENA serves."""
        archived_run = ArchivedRun(
            **{"run": f"SRR{number:06}", "experiment": f"SRX{number:06}"} | fields
        )
        if files is None:
            files = {f"_{mate}": build_fastq(archived_run.reads or 0, mate) for mate in (1, 2)}
        for ending, content in files.items():
            path = f"/vol1/fastq/{archived_run.run}/{archived_run.run}{ending}.fastq.gz"
            self.files[path] = archived_run.ena_files[path] = gzip.compress(content, 1)
        self.files[f"/sra/{archived_run.run}"] = archived_run.sra
        self.archived_runs.append(archived_run)
        return archived_run

    def build_config(self, **changes):
        """The config's `archive` section, pointing here."""
        urls = {"ncbi_url": "/eutils", "ena_url": "/ena", "ena_files_url": ""}
        archive = {key: self.url + path for key, path in urls.items()}
        archive |= {"attempts": 3, "first_wait": 0, "sources": ["ena"]}
        return archive | changes

    def build_reply(self, request):
        services = {
            ESEARCH: self._handle_esearch,
            EFETCH: self._handle_efetch,
            REPORT: self._handle_report,
        }
        services |= {
            "/eutils/esummary.fcgi": self._handle_esummary,
            RESOLVER: self._handle_resolver,
        }
        if request.path in services:
            return Reply(services[request.path](request.fields).encode())
        return super().build_reply(request)

    def _group_experiments(self):
        groups = {}
        for archived_run in self.archived_runs:
            if archived_run.at_ncbi:
                groups.setdefault(archived_run.experiment, []).append(archived_run)
        return {str(uid): group for uid, group in enumerate(groups.values(), 1)}

    def _handle_esearch(self, fields):
        term = fields["term"]
        if fields["db"] == "gds":
            hits = [str(200_000_000 + int(s[3:])) for s in self.series if f"{s}[ACCN]" in term]
        elif organism := re.search(r'"(.+)"\[Organism\]', term):
            hits = [
                uid for uid, e in self._group_experiments().items() if e[0].organism == organism[1]
            ]
        else:  # all fields, free text too
            words = set(term.split(" OR "))
            hits = [
                uid
                for uid, group in self._group_experiments().items()
                if any(words & {*d.accessions, d.geo_sample, *d.abstract.split()} for d in group)
            ]
        start = int(fields.get("retstart", 0))
        page = hits[start : start + min(int(fields.get("retmax", 20)), 10_000)]
        result = {"count": str(len(hits)), "retmax": str(len(page)), "retstart": str(start)}
        return json.dumps(
            {"header": {"type": "esearch"}, "esearchresult": result | {"idlist": page}}
        )

    def _handle_esummary(self, fields):
        result = {"uids": fields["id"].split(",")}
        for uid in result["uids"]:
            name = f"GSE{int(uid) - 200_000_000}"
            samples = [{"accession": sample, "title": "a sample"} for sample in self.series[name]]
            result[uid] = {"uid": uid, "accession": name, "entrytype": "GSE", "samples": samples}
        return json.dumps({"header": {"type": "esummary"}, "result": result})

    def _handle_efetch(self, fields):
        experiments = self._group_experiments()
        packages = "".join(
            _format_package(experiments[uid])
            for uid in fields["id"].split(",")
            if experiments[uid][0].is_fetchable
        )
        return (
            f'<?xml version="1.0" ?>\n<EXPERIMENT_PACKAGE_SET>{packages}</EXPERIMENT_PACKAGE_SET>'
        )

    def _handle_report(self, fields):
        assert fields["result"] == "read_run"
        columns = fields["fields"].split(",")
        rows = [
            _build_ena_row(d)
            for d in self.archived_runs
            if d.at_ena and fields["accession"] in d.accessions
        ]
        lines = [columns, *([str(row[column]) for column in columns] for row in rows)]
        return "".join("\t".join(line) + "\n" for line in lines)

    def _handle_resolver(self, fields):
        archived_run = next(d for d in self.archived_runs if d.run == fields["acc"])
        result = {"bundle": archived_run.run, "status": archived_run.sra_status, "msg": "No data"}
        if archived_run.sra:
            file = {
                "object": f"srapub|{archived_run.run}",
                "accession": archived_run.run,
                "type": "sra",
                "name": archived_run.run + ".lite" * archived_run.lite,
                "size": archived_run.sra_size or len(archived_run.sra),
                "md5": hashlib.md5(archived_run.sra).hexdigest(),
                "modificationDate": "2020-01-01T00:00:00Z",
                "locations": [{"service": "ncbi", "link": f"{self.url}/sra/{archived_run.run}"}],
            } | ({"noqual": True} if archived_run.lite else {})
            result |= {"status": 200, "msg": "ok", "files": [file]}
        return json.dumps({"version": "2", "result": [result]})


def _format_package(archived_runs):
    d = archived_runs[0]
    title = escape(f"{d.geo_sample}: {d.title}" if d.geo_sample else d.title)
    runs = "".join(map(_format_run, archived_runs))
    return f"""<EXPERIMENT_PACKAGE>
<EXPERIMENT accession="{d.experiment}" alias="{d.geo_sample or "library"}_1">
<IDENTIFIERS><PRIMARY_ID>{d.experiment}</PRIMARY_ID></IDENTIFIERS><TITLE>{title}</TITLE>
<STUDY_REF accession="{d.study}"/>
<DESIGN><DESIGN_DESCRIPTION/><SAMPLE_DESCRIPTOR accession="{d.sample}"/><LIBRARY_DESCRIPTOR>
<LIBRARY_STRATEGY>{d.strategy}</LIBRARY_STRATEGY><LIBRARY_SOURCE>{d.source}</LIBRARY_SOURCE>
<LIBRARY_SELECTION>cDNA</LIBRARY_SELECTION><LIBRARY_LAYOUT><{d.layout}/></LIBRARY_LAYOUT>
</LIBRARY_DESCRIPTOR></DESIGN>
<PLATFORM><{d.platform}><INSTRUMENT_MODEL>unspecified</INSTRUMENT_MODEL></{d.platform}></PLATFORM>
<EXPERIMENT_LINKS><EXPERIMENT_LINK/></EXPERIMENT_LINKS></EXPERIMENT>
<SUBMISSION accession="SRA000001"/>
<STUDY accession="{d.study}"><IDENTIFIERS><PRIMARY_ID>{d.study}</PRIMARY_ID>
<EXTERNAL_ID namespace="BioProject" label="primary">{d.project}</EXTERNAL_ID></IDENTIFIERS>
<DESCRIPTOR><STUDY_ABSTRACT>{d.abstract}</STUDY_ABSTRACT></DESCRIPTOR></STUDY>
<SAMPLE accession="{d.sample}"><IDENTIFIERS><PRIMARY_ID>{d.sample}</PRIMARY_ID>
<EXTERNAL_ID namespace="BioSample">{d.biosample}</EXTERNAL_ID></IDENTIFIERS>
<SAMPLE_NAME><TAXON_ID>{d.taxon}</TAXON_ID><SCIENTIFIC_NAME>{d.organism}</SCIENTIFIC_NAME>
</SAMPLE_NAME><SAMPLE_ATTRIBUTES><SAMPLE_ATTRIBUTE><TAG>strain</TAG></SAMPLE_ATTRIBUTE>
<SAMPLE_ATTRIBUTE><TAG>tissue</TAG><VALUE>{d.tissue}</VALUE></SAMPLE_ATTRIBUTE>
</SAMPLE_ATTRIBUTES></SAMPLE>
<RUN_SET runs="{len(archived_runs)}">{runs}</RUN_SET></EXPERIMENT_PACKAGE>"""


def _format_run(d):
    counts = "" if d.reads is None else f'total_spots="{d.reads}" size="{d.reads * 50}"'
    reads = "".join(f'<Read index="{i}" average="{n}"/>' for i, n in enumerate(d.lengths))
    return f"""<RUN accession="{d.run}" {counts} is_public="true" cluster_name="{d.cluster}">
<IDENTIFIERS><PRIMARY_ID>{d.run}</PRIMARY_ID></IDENTIFIERS>
<EXPERIMENT_REF accession="{d.experiment}"/><Statistics>{reads}</Statistics></RUN>"""


def _build_ena_row(d):
    return {
        "run_accession": d.run,
        "experiment_accession": d.experiment,
        "secondary_study_accession": d.study,
        "experiment_title": f"Illumina sequencing; {d.geo_sample}: {d.title}"
        if d.geo_sample
        else d.title,
        "tax_id": d.taxon,
        "scientific_name": d.organism,
        "library_strategy": d.strategy,
        "library_source": d.source,
        "library_selection": "cDNA",
        "library_layout": d.layout,
        "instrument_platform": d.platform,
        "read_count": d.ena_reads or d.reads or "",
        "fastq_ftp": ";".join(f"ftp.sra.ebi.ac.uk{path}" for path in d.ena_files),
        "fastq_md5": ";".join(hashlib.md5(body).hexdigest() for body in d.ena_files.values()),
        "fastq_bytes": ";".join(str(len(body)) for body in d.ena_files.values()),
    }
