"""Run one step of a quantifier, in the conda environment of its tool."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from isowitness.common.files import write_json
from isowitness.common.jobs import run_job
from isowitness.quantify.programs import detect_versions
from isowitness.quantify.quantifiers import get_quantifier
from isowitness.quantify.run import build_index, estimate_abundances, map_reads
from isowitness.quantify.spec import IndexJob, QuantifierSpec, SampleJob


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("step", choices=STEPS)
    parser.add_argument("--quantifier", required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--output", required=True)
    for name in ("tool", "genome", "transcriptome", "index", "input", "strandedness"):
        parser.add_argument(f"--{name}")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--fragments", type=int, nargs=2, metavar=("MEAN", "SD"))


def run_command(args: Namespace) -> None:
    with run_job(args.log):
        STEPS[args.step](get_quantifier(args.quantifier), args)


def run_check_step(spec: QuantifierSpec, args: Namespace) -> None:
    write_json(detect_versions(spec.tools[args.tool].programs), args.output)


def run_index_step(spec: QuantifierSpec, args: Namespace) -> None:
    job = IndexJob(args.genome, args.transcriptome, args.output, args.threads)
    build_index(spec.mapper, job, args.log)


def run_map_step(spec: QuantifierSpec, args: Namespace) -> None:
    job = _build_sample_job(args)
    map_reads(spec.mapper, Path(args.input), Path(args.transcriptome), job, args.log)


def run_estimate_step(spec: QuantifierSpec, args: Namespace) -> None:
    estimate_abundances(spec.tools[args.tool], Path(args.input), _build_sample_job(args), args.log)


def _build_sample_job(args: Namespace) -> SampleJob:
    fragment_mean, fragment_sd = args.fragments
    return SampleJob(
        args.index,
        args.output,
        strandedness=args.strandedness,
        fragment_mean=fragment_mean,
        fragment_sd=fragment_sd,
        threads=args.threads,
    )


STEPS = frozendict(
    check=run_check_step, index=run_index_step, map=run_map_step, estimate=run_estimate_step
)
