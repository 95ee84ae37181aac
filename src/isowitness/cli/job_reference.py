"""Prepare a genome or transcriptome for the aligners. Called by the workflow."""

import argparse

from isowitness.common.jobs import run_job
from isowitness.reference.annotation import read_annotation, require_isoforms_in_genes
from isowitness.reference.genome import open_genome, prepare_genome
from isowitness.reference.transcriptome import write_transcriptome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log")
    steps = parser.add_subparsers(dest="step", required=True)
    genome = steps.add_parser("genome")
    genome.add_argument("source")
    genome.add_argument("fasta")
    transcriptome = steps.add_parser("transcriptome")
    transcriptome.add_argument("annotation")
    transcriptome.add_argument("fasta")
    transcriptome.add_argument("output_directory")
    transcriptome.add_argument(
        "--has-gene-table", action="store_true", help="expression.isoform_genes is set"
    )


def run_command(args: argparse.Namespace) -> None:
    with run_job(args.log):
        if args.step == "genome":
            prepare_genome(args.source, args.fasta)
            return
        exons = read_annotation(args.annotation)
        if not args.has_gene_table:
            require_isoforms_in_genes(exons, args.annotation)
        with open_genome(args.fasta) as genome:
            write_transcriptome(exons, genome, args.output_directory)
