from contextlib import chdir
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from isowitness.quantify.collect import collect_abundance
from isowitness.quantify.quantifiers import get_quantifier
from isowitness.quantify.record import CountRecord
from isowitness.quantify.run import build_index, estimate_abundances, map_reads
from isowitness.quantify.spec import IndexJob, SampleJob
from isowitness.reference.genome import open_genome, prepare_genome
from isowitness.reference.transcriptome import write_transcriptome

LOG = Path("log")


class QuantifierRunner:
    """The steps of the workflow on one reference, without the seconds that Snakemake costs."""

    def __init__(self, directory, genome, exons):
        self.directory = directory
        prepare_genome(genome, directory / "genome.fa")
        write_transcriptome(
            exons, open_genome(directory / "genome.fa"), directory / "transcriptome"
        )
        self.get_index = cache(self._build_index)

    def _build_index(self, quantifier):
        job = IndexJob("genome.fa", "transcriptome", f"index/{quantifier}")
        build_index(get_quantifier(quantifier).mapper, job, LOG)
        return job.output_directory

    def quantify_library(self, quantifier, library, strandedness="auto", **settings):
        """Return the abundances and record of a Library whose files are in reads/."""
        spec = get_quantifier(quantifier)
        with chdir(self.directory):
            library.save(Path("reads"))
            job = SampleJob(
                self.get_index(quantifier), "raw", strandedness=strandedness, **settings
            )
            mapper_job = replace(job, output_directory="alignments") if spec.estimator else job
            map_reads(spec.mapper, Path("reads"), Path("transcriptome"), mapper_job, LOG)
            if spec.estimator:
                estimate_abundances(spec.estimator, Path("alignments"), job, LOG)
            collect_abundance("raw", "abundance.parquet", "counts.json", spec)
            table = pd.read_parquet("abundance.parquet")
            return table.set_index("isoform").abundance, CountRecord.load("counts.json")


@pytest.fixture(scope="session")
def create_quantifier_runner(tmp_path_factory):
    def create_runner(genome, exons):
        directory = tmp_path_factory.mktemp("bench") / "a directory with spaces"
        (directory / "reads").mkdir(parents=True)
        return QuantifierRunner(directory, genome, exons)

    return create_runner
