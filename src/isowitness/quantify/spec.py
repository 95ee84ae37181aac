"""What a module in `quantifiers/` declares: its external tools and their command lines.

A sample is quantified again when these command lines change, and for no other edit to the package,
so that an upgrade does not realign hundreds of samples. Paths in a job are relative, and have no
spaces or commas, which TopHat cannot parse.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from isowitness.common.files import compute_digest
from isowitness.quantify.counts import Counts
from isowitness.quantify.programs import Program
from isowitness.reads.library import STRANDEDNESS_VALUES, UNSTRANDED
lazy from isowitness.quantify.formats import Quantification

# An alias stays lazy, whereas a dataclass field's annotation would import pandas.
type AbundanceReader = Callable[[Path], Quantification]

BAM_NAME = "alignments.bam"
ALIGNER_SUMMARY_NAME = "align_summary.txt"


@dataclass(frozen=True)
class IndexJob:
    genome: str  # FASTA, with its .fai beside it
    transcriptome: str  # directory of transcripts.fa, transcripts.gtf and splice_sites.txt
    output_directory: str
    threads: int = 1


@dataclass(frozen=True)
class SampleJob:
    index: str
    output_directory: str
    first_mates: tuple[str, ...] = ()
    second_mates: tuple[str, ...] = ()
    singles: tuple[str, ...] = ()
    alignments: str = ""  # the mapper's output directory, for an estimator
    strandedness: str = UNSTRANDED  # never `auto` by the time that commands are built
    fragment_mean: int = 200
    fragment_sd: int = 80
    threads: int = 1


@dataclass(frozen=True, kw_only=True)
class Tool:
    """One step of a quantifier. Its conda environment is `workflow/envs/{name}.yaml`."""

    name: str
    programs: tuple[Program, ...]
    build_sample_commands: Callable[[SampleJob], Iterator[str]]
    minutes_per_gb: int  # runtime request per GB of gzipped reads or of alignments

    def hash_sample_commands(self) -> str:
        """Return a hash of the commands for a sample of any layout and strandedness."""
        example_jobs = [
            SampleJob("index", "out", mates, mates, ("single",), strandedness=strandedness)
            for mates in ((), ("mate",))
            for strandedness in STRANDEDNESS_VALUES
        ]
        return compute_digest([[*self.build_sample_commands(job)] for job in example_jobs])


@dataclass(frozen=True, kw_only=True)
class Mapper(Tool):
    """The tool that indexes the reference and takes the FASTQ files."""

    build_index_commands: Callable[[IndexJob], Iterator[str]]
    index_mb_per_gb: int  # memory request of the index job per GB of reference
    index_threads: int = 8
    # Takes the directory that the commands wrote. Returns None if they left no counts.
    read_counts: Callable[[Path], Counts | None]
    # True for a program that cannot take pairs and single reads together. It then gets one job
    # per layout, and writes to `paired/` or `single/` in the job's output directory.
    separates_layouts: bool = False
    # The exit status with which the program reports that no read mapped.
    unmapped_exit_status: int = 0

    def hash_index_commands(self) -> str:
        return compute_digest([*self.build_index_commands(IndexJob("genome", "in", "out"))])


@dataclass(frozen=True, kw_only=True)
class QuantifierSpec:
    mapper: Mapper
    # Turns the mapper's alignments into abundances; None if the mapper writes abundances itself.
    estimator: Tool | None = None
    # Takes the last tool's output directory. Needed only for a format that `formats.py` lacks.
    read_abundances: AbundanceReader | None = None

    @property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in (self.mapper, self.estimator) if tool}

    @property
    def programs(self) -> tuple[Program, ...]:
        return tuple(program for tool in self.tools.values() for program in tool.programs)
