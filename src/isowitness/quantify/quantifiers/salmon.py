"""salmon, with the whole genome as decoy."""

from collections.abc import Iterator
from pathlib import Path

from isowitness.quantify.counts import Counts, read_optional_counts
from isowitness.quantify.programs import Program
from isowitness.quantify.spec import IndexJob, Mapper, QuantifierSpec, SampleJob

LIBRARY_TYPES = frozendict(unstranded="U", forward="SF", reverse="SR")


def build_index_commands(job: IndexJob) -> Iterator[str]:
    output = job.output_directory
    # The prefix distinguishes a chromosome from a transcript of the same name.
    yield (
        f"sed 's/^>/>decoy:/' {job.genome}"
        f" | cat {job.transcriptome}/transcripts.fa - > {output}/targets.fa"
    )
    yield f"cut -f1 {job.genome}.fai | sed 's/^/decoy:/' > {output}/decoys.txt"
    yield (
        f"salmon --no-version-check index -p {job.threads} --keepDuplicates"
        f" -t {output}/targets.fa -d {output}/decoys.txt -i {output}/salmon"
    )
    yield f"rm {output}/targets.fa"


def build_sample_commands(job: SampleJob) -> Iterator[str]:
    output, library_type = job.output_directory, LIBRARY_TYPES[job.strandedness]
    command = (
        f"salmon --no-version-check quant -p {job.threads} -i {job.index}/salmon"
        " --minAssignedFrags 1"
    )
    if job.first_mates:
        mates = f"-1 {' '.join(job.first_mates)} -2 {' '.join(job.second_mates)}"
        yield f"{command} -l I{library_type} -o {output}/paired {mates}"
    if job.singles:
        fragments = f"--fldMean {job.fragment_mean} --fldSD {job.fragment_sd}"
        reads = " ".join(job.singles)
        yield f"{command} -l {library_type} {fragments} -o {output}/single -r {reads}"


def read_counts(directory: Path) -> Counts | None:
    return read_optional_counts(directory / "aux_info/meta_info.json")


SPEC = QuantifierSpec(
    mapper=Mapper(
        name="salmon",
        programs=(
            Program(
                "salmon",
                # Without the first option it would contact its authors' server.
                version_arguments=("--no-version-check", "--version"),
                version_prefix="salmon",
            ),
        ),
        build_index_commands=build_index_commands,
        build_sample_commands=build_sample_commands,
        read_counts=read_counts,
        separates_layouts=True,
        unmapped_exit_status=1,
        index_mb_per_gb=8000,
        minutes_per_gb=10,
    ),
)
