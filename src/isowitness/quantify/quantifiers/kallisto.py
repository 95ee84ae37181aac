"""kallisto on the annotated transcripts."""

from collections.abc import Iterator
from pathlib import Path

from isowitness.quantify.counts import Counts, read_optional_counts
from isowitness.quantify.programs import Program
from isowitness.quantify.spec import IndexJob, Mapper, QuantifierSpec, SampleJob

STRAND_OPTIONS = frozendict(unstranded="", forward="--fr-stranded", reverse="--rf-stranded")


def build_index_commands(job: IndexJob) -> Iterator[str]:
    index = f"{job.output_directory}/kallisto.idx"
    yield f"kallisto index -i {index} {job.transcriptome}/transcripts.fa"


def build_sample_commands(job: SampleJob) -> Iterator[str]:
    output = job.output_directory
    command = (
        f"kallisto quant --plaintext -t {job.threads} -i {job.index}/kallisto.idx"
        f" {STRAND_OPTIONS[job.strandedness]}"
    )
    if job.first_mates:
        pairs = zip(job.first_mates, job.second_mates, strict=True)
        yield f"{command} -o {output}/paired {' '.join(map(' '.join, pairs))}"
    if job.singles:
        fragments = f"--single -l {job.fragment_mean} -s {job.fragment_sd}"
        yield f"{command} {fragments} -o {output}/single {' '.join(job.singles)}"


def read_counts(directory: Path) -> Counts | None:
    return read_optional_counts(directory / "run_info.json")


SPEC = QuantifierSpec(
    mapper=Mapper(
        name="kallisto",
        programs=(Program("kallisto", version_arguments=("version",)),),
        build_index_commands=build_index_commands,
        build_sample_commands=build_sample_commands,
        read_counts=read_counts,
        separates_layouts=True,
        unmapped_exit_status=1,
        index_mb_per_gb=5000,
        index_threads=1,  # `kallisto index` 0.48 has no option for threads
        minutes_per_gb=10,
    ),
)
