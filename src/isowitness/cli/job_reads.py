"""Look up accessions, or fetch one sample's reads or one input file."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import write_json
from isowitness.common.jobs import run_job
from isowitness.reads import decisions
from isowitness.reads.archive import Archive, pool_runs
from isowitness.reads.credentials import restore_config_url, restore_sheet_locations
from isowitness.reads.fetch import Provenance, fetch_files, fetch_runs
from isowitness.reads.runs import RunCriteria, select_runs
from isowitness.reads.sheet import load_samples, needs_sra_tools, read_sheet, save_samples
from isowitness.reads.sra_tools import require_sra_tools
from isowitness.settings import ArchiveSettings
lazy from isowitness.common.tables import write_tsv
lazy from isowitness.reads.run_table import build_run_table, expand_studies


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("step", choices=STEPS)
    parser.add_argument("--url")
    for name in ("log", "output", "sheet"):
        parser.add_argument(f"--{name}", type=Path)
    for name in ("archive", "criteria", "sources", "revision", "threads"):
        parser.add_argument(f"--{name}", type=json.loads)


def run_command(args: Namespace) -> None:
    with run_job(args.log):
        values = {
            key: restore_config_url(value) if key.endswith("_url") else value
            for key, value in args.archive.items()
        }
        archive = Archive(ArchiveSettings.from_params(values), Path(layout.ARCHIVE, "accessions"))
        STEPS[args.step](args, archive)


def run_fetch_step(args: Namespace, archive: Archive) -> None:
    sample_key, accessions = args.output.name, args.sources["accessions"]
    work_directory = args.output.parent / ".partial" / sample_key
    try:
        fetch = _fetch_accessions if accessions else _fetch_listed_files
        provenance = fetch(args, archive, work_directory)
        write_json(provenance, layout.READ_CHECKSUMS.format(sample=sample_key))
    except (InputError, OSError) as error:
        alternative = ", or list its run under archive.leave_out" if accessions else ""
        raise InputError(
            f"No reads yet for sample {sample_key}. {str(error).rstrip('.')}. Finished work is "
            "kept: remove the cause or wait, and run again. To continue without this sample, "
            f"remove it from the sample sheet{alternative}."
        ) from error


def run_download_step(args: Namespace, archive: Archive) -> None:
    if args.sheet:
        url = restore_sheet_locations([args.url], args.sheet)[args.url]
    else:
        url = restore_config_url(args.url)
    archive.client.download(url, args.output)


def run_expand_step(args: Namespace, archive: Archive) -> None:
    save_samples(expand_studies(read_sheet(args.sheet), archive), args.output)


def run_table_step(args: Namespace, archive: Archive) -> None:
    is_expanded = args.sheet == Path(layout.EXPANDED_SAMPLES)
    samples = load_samples(args.sheet) if is_expanded else read_sheet(args.sheet)
    if needs_sra_tools(samples, archive.settings.sources):
        require_sra_tools()
    write_tsv(build_run_table(samples, archive, RunCriteria(**args.criteria)), args.output)


def _fetch_accessions(args: Namespace, archive: Archive, work_directory: Path) -> Provenance:
    accessions = args.sources["accessions"]
    runs = pool_runs(accessions, archive.resolve_accessions(accessions))
    selection = select_runs(runs, RunCriteria(**args.criteria))
    provenance = fetch_runs(selection, args.output, work_directory, archive, args.threads)
    decision_path = decisions.get_decision_path(Path(layout.ARCHIVE), args.output.name)
    decisions.save_decision(decision_path, args.revision, runs, selection)
    return provenance


def _fetch_listed_files(args: Namespace, archive: Archive, work_directory: Path) -> Provenance:
    runs = args.sources["fastqs"]
    locations = restore_sheet_locations((mate for mates in runs for mate in mates), args.sheet)
    fastqs = [[locations[mate] for mate in mates] for mates in runs]
    return fetch_files(fastqs, args.output, work_directory, archive.client)


STEPS = frozendict(
    expand=run_expand_step, table=run_table_step, fetch=run_fetch_step, download=run_download_step
)
