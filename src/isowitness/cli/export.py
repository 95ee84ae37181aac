"""Write selected predictions as a table, as gene sets of isoforms, or into a SQL database."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

lazy import pandas as pd
lazy from xopen import xopen

from isowitness.common.compression import strip_compression_suffix
from isowitness.common.errors import InputError
from isowitness.common.files import write_atomically
from isowitness.query.options import add_method_option, add_results_option
lazy from isowitness.query.assessment import describe_notable
lazy from isowitness.query.confidence import list_warnings
lazy from isowitness.query.export import ENCODERS
lazy from isowitness.query.method import MethodResults
lazy from isowitness.query.results import Results
lazy from isowitness.query.selection import PredictionFilter
lazy from isowitness.query.sql import describe_database, parse_url, write_sql

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", help="FILE.tsv, FILE.gmt, sqlite:///FILE.db or mysql://USER@HOST/DATABASE")
    add_results_option(parser)
    add_method_option(parser)
    add("--gene", action="append", help="a symbol or identifier; may be repeated; default: all")
    add("--term", action="append", help="a GO identifier or name; may be repeated; default: all")
    add("--max-q", type=float, metavar="X", help="the highest false discovery rate to keep")
    add(
        "--min-fold-change",
        type=float,
        metavar="X",
        help="0 keeps every row; without this and --max-q, the notable predictions are kept",
    )
    add("--min-auc", type=float, default=0, metavar="X", help="exclude terms with a lower AUC")
    add("--best-only", action="store_true", help="keep each gene's best isoforms for each term")
    add("--table", default="isowitness_predictions", help="for a database; default: %(default)s")
    add("--force", action="store_true", help="replace the file or table if it exists")


def run_command(args: Namespace) -> None:
    row_filter = _build_filter(args)
    results = Results(args.results)
    with results.open_snapshot():
        method = results.get_method(args.method)
        warnings = list_warnings(method)
    if not args.method and len(results.methods) > 1:
        log.info("Exporting %s. --method takes %s.", method.name, ", ".join(results.methods))
    for warning in warnings:
        log.warning("%s", warning)
    row_counts = []

    def iterate_frames() -> Iterator[pd.DataFrame]:
        # A concurrent rerun raises when the snapshot closes, before the target is committed.
        with results.open_snapshot():
            for frame in row_filter.iterate_frames(method):
                row_counts.append(len(frame))
                yield frame

    write = _write_database if "://" in args.target else _write_file
    destination = write(iterate_frames(), args)
    thresholds = _describe_thresholds(row_filter, method)
    print(f"Wrote {sum(row_counts):,} predictions of {method.name}{thresholds} to {destination}.")


def _build_filter(args: Namespace) -> PredictionFilter:
    min_fold_change = args.min_fold_change or 0
    max_q = 1 if args.max_q is None else args.max_q
    if not (min_fold_change >= 0 and 0 <= max_q <= 1 and 0 <= args.min_auc <= 1):
        raise InputError(
            "--min-fold-change must be 0 or more, and --max-q and --min-auc from 0 to 1."
        )
    return PredictionFilter(
        genes=args.gene,
        terms=args.term,
        min_fold_change=min_fold_change,
        max_q=max_q,
        notable_only=args.min_fold_change is None and args.max_q is None,
        min_auc=args.min_auc,
        best_only=args.best_only,
    )


def _describe_thresholds(row_filter: PredictionFilter, method: MethodResults) -> str:
    thresholds = [describe_notable(method)] if row_filter.notable_only else []
    if row_filter.max_q < 1:
        thresholds.append(f"q of {row_filter.max_q:g} or less")
    if row_filter.min_fold_change > 0:
        thresholds.append(f"a fold change of {row_filter.min_fold_change:g} or more")
    return f" with {' and '.join(thresholds)}" if thresholds else ""


def _write_database(frames: Iterator[pd.DataFrame], args: Namespace) -> str:
    url = parse_url(args.target)
    write_sql(frames, url, args.table, args.force)
    return f"the table {args.table} of {describe_database(url)}"


def _write_file(frames: Iterator[pd.DataFrame], args: Namespace) -> str:
    path = Path(args.target)
    encode = ENCODERS.get(Path(strip_compression_suffix(path.name)).suffix.lower())
    if not encode:  # the message omits the target, which may be a mistyped URL with a password
        raise InputError(
            "The target must end in .tsv or .gmt (and .gz or .zst to compress it), or be a "
            "database URL such as sqlite:///predictions.db."
        )
    if path.exists() and not args.force:
        raise InputError(f"{path} exists. Choose another name, or add --force.")
    try:
        with (
            write_atomically(path) as temporary_path,
            xopen(temporary_path, "wb", threads=0) as file,
        ):
            file.writelines(encode(frames))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return str(path)
