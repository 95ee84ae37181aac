"""Serve a read-only site for searching the results by gene, transcript or function."""

from argparse import ArgumentParser, Namespace

from isowitness.query.options import add_results_option
lazy from isowitness.site.server import serve_results


def add_arguments(parser: ArgumentParser) -> None:
    add_results_option(parser)
    add = parser.add_argument
    add("--port", type=int, default=8000, help="default: %(default)s; 0 selects a free port")
    add("--host", default="127.0.0.1", help="default: %(default)s, for this computer only")


def run_command(args: Namespace) -> None:
    serve_results(args.results, args.host, args.port)
