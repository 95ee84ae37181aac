"""Search for domains, or download a protein model. Called by the workflow."""

import argparse

from isowitness.common.jobs import run_job
from isowitness.features.protein_model import download_model
lazy from isowitness.features.domain_search import write_domains


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log")
    steps = parser.add_subparsers(dest="step", required=True)
    search = steps.add_parser("search-domains")
    search.add_argument("--hmms", required=True)
    search.add_argument("--threads", type=int, required=True)
    search.add_argument("--output", required=True)
    source = search.add_mutually_exclusive_group(required=True)
    source.add_argument("--fasta")
    source.add_argument("--translations")
    download = steps.add_parser("download-model")
    download.add_argument("--name", required=True)
    download.add_argument("--output", required=True)


def run_command(args: argparse.Namespace) -> None:
    with run_job(args.log):
        if args.step == "download-model":
            download_model(args.name, args.output)
        else:
            write_domains(
                args.hmms,
                args.output,
                args.threads,
                fasta=args.fasta,
                translations=args.translations,
            )
