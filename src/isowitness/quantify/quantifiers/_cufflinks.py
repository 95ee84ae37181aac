"""Cufflinks, the estimator behind both genome aligners."""

from collections.abc import Iterator
from pathlib import Path

from isowitness.quantify.counts import Counts, read_counts
from isowitness.quantify.programs import Program
from isowitness.quantify.spec import ALIGNER_SUMMARY_NAME, BAM_NAME, SampleJob, Tool

SAMTOOLS = Program("samtools", version_prefix="samtools")
# The values of --library-type, which TopHat shares.
LIBRARY_TYPES = frozendict(
    unstranded="fr-unstranded", forward="fr-secondstrand", reverse="fr-firststrand"
)


def read_aligner_counts(directory: Path) -> Counts | None:
    return read_counts(directory / ALIGNER_SUMMARY_NAME)


def build_sample_commands(job: SampleJob) -> Iterator[str]:
    output = job.output_directory
    # A stated fragment length would replace the one that Cufflinks estimates from pairs.
    fragments = "" if job.first_mates else f"-m {job.fragment_mean} -s {job.fragment_sd}"
    # Under the default limits, the most expressed and the longest loci get no estimate, and reads
    # across an intron of over 300,000 bases are dropped without a warning.
    yield (
        f"cufflinks --no-update-check --quiet -p {job.threads} -o {output}/scratch {fragments}"
        " --max-bundle-frags 2000000000 --max-bundle-length 2000000000"
        " --max-intron-length 2000000000"
        f" --library-type {LIBRARY_TYPES[job.strandedness]}"
        f" -G {job.index}/transcripts.gtf {job.alignments}/{BAM_NAME}"
    )
    yield f"mv {output}/scratch/isoforms.fpkm_tracking {output}/"
    yield f"rm -r {output}/scratch"


CUFFLINKS = Tool(
    name="cufflinks",
    programs=(
        Program(
            "cufflinks",
            version_arguments=("--no-update-check",),  # it would contact its authors' server
            version_prefix="cufflinks",
            install_instruction="install cufflinks (Debian has it in non-free)",
        ),
    ),
    build_sample_commands=build_sample_commands,
    minutes_per_gb=90,
)
