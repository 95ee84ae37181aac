"""TopHat2 on the annotated transcripts, then Cufflinks: the paper's route."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from isowitness.common.errors import InputError
from isowitness.quantify.programs import Program, capture_output
from isowitness.quantify.quantifiers._cufflinks import (
    CUFFLINKS,
    LIBRARY_TYPES,
    SAMTOOLS,
    read_aligner_counts,
)
from isowitness.quantify.spec import (
    ALIGNER_SUMMARY_NAME,
    BAM_NAME,
    IndexJob,
    Mapper,
    QuantifierSpec,
    SampleJob,
)
from isowitness.reads.library import UNSTRANDED


def require_python2_tophat() -> None:
    """Bioconda's 2.1.2 prints its version, and would crash only after hours of indexing."""
    with TemporaryDirectory() as scratch_directory:
        output = capture_output("tophat2", "-o", scratch_directory, "no-index", "no-reads")
    if "unbuffered text I/O" in output:
        raise InputError("The program tophat2 on PATH runs on Python 3, where it crashes.")


def build_index_commands(job: IndexJob) -> Iterator[str]:
    output = job.output_directory
    # Without a FASTA file beside the index, TopHat rebuilds one for every sample.
    yield f"cp {job.genome} {output}/genome.fa"
    yield f"cp {job.transcriptome}/transcripts.gtf {output}/"
    # Bowtie 2.2.5, the newest that bioconda's TopHat admits, has no --threads.
    threads = (
        f"$(bowtie2-build --help | grep -e --threads >/dev/null && echo --threads {job.threads})"
    )
    yield f"bowtie2-build --quiet {threads} {job.genome} {output}/genome"
    # A call without reads builds the transcriptome's index, once for all samples.
    yield (
        f"tophat2 -o {output}/scratch -G {output}/transcripts.gtf"
        f" --transcriptome-index {output}/known/transcripts {output}/genome"
    )
    yield f"rm -rf {output}/scratch"


def build_sample_commands(job: SampleJob) -> Iterator[str]:
    output = job.output_directory
    # TopHat takes files beyond the list of mates as single reads.
    reads = f"{','.join(job.first_mates + job.singles)} {','.join(job.second_mates)}"
    yield (
        f"tophat2 -p {job.threads} -o {output}/scratch --no-novel-juncs"
        f" --library-type {LIBRARY_TYPES[job.strandedness]}"
        f" --transcriptome-index {job.index}/known/transcripts {job.index}/genome {reads}"
    )
    if job.strandedness == UNSTRANDED:
        yield f"mv {output}/scratch/accepted_hits.bam {output}/{BAM_NAME}"
    else:
        # Where genes overlap, TopHat tags a read with the strand of either, whatever the library
        # type. Without the tag, Cufflinks takes the strand from the read itself.
        yield f"samtools view -1 -x XS -o {output}/{BAM_NAME} {output}/scratch/accepted_hits.bam"
    yield f"mv {output}/scratch/align_summary.txt {output}/{ALIGNER_SUMMARY_NAME}"
    yield f"rm -r {output}/scratch"


SPEC = QuantifierSpec(
    mapper=Mapper(
        name="tophat2",
        programs=(
            Program(
                "tophat2",
                version_prefix="TopHat",
                install_instruction="install tophat=2.1.1 from bioconda, or choose another "
                "quantifier, such as salmon",
                check_installation=require_python2_tophat,
            ),
            Program("bowtie2"),
            Program("bowtie2-build", package="bowtie2"),
            SAMTOOLS,
        ),
        build_index_commands=build_index_commands,
        build_sample_commands=build_sample_commands,
        read_counts=read_aligner_counts,
        index_mb_per_gb=3000,
        minutes_per_gb=150,
    ),
    estimator=CUFFLINKS,
)
