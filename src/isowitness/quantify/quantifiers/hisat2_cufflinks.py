"""HISAT2 with the annotated splice sites, then Cufflinks."""

from collections.abc import Iterator

from isowitness.quantify.programs import Program
from isowitness.quantify.quantifiers._cufflinks import CUFFLINKS, SAMTOOLS, read_aligner_counts
from isowitness.quantify.spec import (
    ALIGNER_SUMMARY_NAME,
    BAM_NAME,
    IndexJob,
    Mapper,
    QuantifierSpec,
    SampleJob,
)

STRAND_OPTIONS = frozendict(
    unstranded="", forward="--rna-strandness FR", reverse="--rna-strandness RF"
)


def build_index_commands(job: IndexJob) -> Iterator[str]:
    output = job.output_directory
    # Splice sites are given when aligning: built into a human index, they take 160 GB.
    yield f"cp {job.transcriptome}/transcripts.gtf {job.transcriptome}/splice_sites.txt {output}/"
    yield f"hisat2-build --quiet -p {job.threads} {job.genome} {output}/genome"


def build_sample_commands(job: SampleJob) -> Iterator[str]:
    output = job.output_directory
    files = {"-1": job.first_mates, "-2": job.second_mates, "-U": job.singles}
    reads = " ".join(f"{flag} {','.join(names)}" for flag, names in files.items() if names)
    # Cufflinks takes clipped bases for aligned ones, and so misplaces the rest of the read.
    # Splice sites found during alignment would make results depend on the timing of threads.
    yield (
        f"hisat2 -p {job.threads} --dta-cufflinks --no-softclip --no-temp-splicesite --reorder"
        f" --no-unal {STRAND_OPTIONS[job.strandedness]}"
        f" --summary-file {output}/{ALIGNER_SUMMARY_NAME}"
        f" --known-splicesite-infile {job.index}/splice_sites.txt -x {job.index}/genome {reads}"
        f" | samtools sort -l 1 -T {output}/sorting -o {output}/{BAM_NAME} -"
    )


SPEC = QuantifierSpec(
    mapper=Mapper(
        name="hisat2",
        programs=(Program("hisat2"), Program("hisat2-build", package="hisat2"), SAMTOOLS),
        build_index_commands=build_index_commands,
        build_sample_commands=build_sample_commands,
        read_counts=read_aligner_counts,
        index_mb_per_gb=3000,
        minutes_per_gb=30,
    ),
    estimator=CUFFLINKS,
)
