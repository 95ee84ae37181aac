"""Search the Sequence Read Archive for bulk RNA-seq, and write a sample sheet."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from isowitness.common.errors import InputError
lazy from isowitness.common.download import HttpClient
lazy from isowitness.common.tables import write_tsv
lazy from isowitness.project.config import load_settings
lazy from isowitness.project.config_files import CONFIG_PATH, read_config
lazy from isowitness.reads.find import build_sample_sheet, filter_by_organism
lazy from isowitness.reads.ncbi import NcbiClient
lazy from isowitness.reads.runs import RunCriteria
lazy from isowitness.settings import ArchiveSettings, QcSettings
lazy from isowitness.settings.presets import PRESETS


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--organism", required=True, help="a scientific name, or a value of the key `organism`")
    add("--query", default="", help="words or an Entrez query, such as 'liver OR kidney'")
    add("--layout", choices=["single", "paired"], help="default: both")
    add("--min-reads", type=int, help="default: that of qc.min_reads")
    add("--max-samples", type=int, default=100, help="default: %(default)s")
    add("--output", type=Path, default=Path("samples.tsv"), help="default: %(default)s")
    add("--force", action="store_true", help="replace the output if it exists")
    add("--email", help="a contact address for NCBI; default: the project's archive.email")
    add("--ncbi-url", help="a mirror of the E-utilities; default: the project's archive.ncbi_url")


def run_command(args: Namespace) -> None:
    if args.output.exists() and not args.force:
        raise InputError(f"{args.output} exists. Choose another --output, or add --force.")
    if args.max_samples < 1:
        raise InputError("--max-samples must be 1 or more.")
    preset = PRESETS.get(args.organism.strip().lower())
    if not (organism := preset.species if preset else args.organism.replace("_", " ").strip()):
        raise InputError("--organism is empty. Give a scientific name, such as 'Danio rerio'.")
    archive = _load_archive_settings()
    client = HttpClient(archive.attempts, archive.timeout, archive.first_wait)
    ncbi = NcbiClient(args.ncbi_url or archive.ncbi_url, client, args.email or archive.email)
    hits = ncbi.search_experiments(organism, args.query, args.layout or "")
    criteria = RunCriteria(QcSettings().min_reads if args.min_reads is None else args.min_reads)
    sheet = build_sample_sheet(filter_by_organism(hits, organism), criteria, args.max_samples)
    try:
        write_tsv(sheet, args.output)
    except OSError as error:
        raise InputError(f"Cannot write {args.output}: {error.strerror}.") from error
    gigabytes = sheet["download_gb"].sum()
    print(f"Wrote {len(sheet)} samples to {args.output}: about {gigabytes:,.1f} GB to download.")


def _load_archive_settings() -> ArchiveSettings:
    """The `archive` section of the project in the current directory, or the defaults."""
    config = read_config(CONFIG_PATH) if Path(CONFIG_PATH).is_file() else {}
    return load_settings({"archive": config.get("archive") or {}}).archive
