"""Print which isoform of a gene carries which function, and how reliable that is."""

import json
import sys
from argparse import ArgumentParser, Namespace

from isowitness.query.options import add_method_option, add_results_option
lazy from isowitness.query.gene_answer import build_gene_answer
lazy from isowitness.query.listing import ListOptions
lazy from isowitness.query.results import Results
lazy from isowitness.query.terminal import format_gene_answer


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("gene", help="a symbol, or the identifier of a gene or transcript")
    add_results_option(parser)
    add_method_option(parser)
    add("--find", default="", metavar="WORDS", help="list every function with these words")
    add("--all", action="store_true", help="list all known and notable functions, not ten of each")
    add("--json", action="store_true", help="print the answer as JSON")


def run_command(args: Namespace) -> None:
    overview_size = sys.maxsize if args.all else ListOptions.overview_size
    options = ListOptions(find=args.find, page_size=sys.maxsize, overview_size=overview_size)
    with Results(args.results).open_snapshot() as results:
        answer = build_gene_answer(results.get_method(args.method), args.gene, options)
    print(json.dumps(answer) if args.json else format_gene_answer(answer))
