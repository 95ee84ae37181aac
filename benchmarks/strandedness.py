"""CPU time and peak memory of strand counting, on a random transcriptome of human size.

python benchmarks/strandedness.py [--transcripts 250000] [--reads 2000000]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from _timing import measure_step_in_subprocess
from xopen import xopen

from isowitness.quantify.strand_counts import count_strands

TRANSCRIPT_LENGTH = 1800
READ_LENGTH = 100
BASES = np.frombuffer(b"ACGT", np.uint8)


def write_inputs(
    fasta_path: Path, fastq_path: Path, transcript_count: int, read_count: int
) -> None:
    random = np.random.default_rng(0)
    reads_per_transcript = max(1, read_count // transcript_count)
    with fasta_path.open("wb") as fasta, xopen(fastq_path, "wb", 1, threads=0) as fastq:
        for index in range(transcript_count):
            sequence = BASES[random.integers(4, size=TRANSCRIPT_LENGTH)].tobytes()
            fasta.write(b">t%d\n%s\n" % (index, sequence))
            for start in random.integers(
                TRANSCRIPT_LENGTH - READ_LENGTH, size=reads_per_transcript
            ):
                read = sequence[start : start + READ_LENGTH]
                fastq.write(b"@r\n%s\n+\n%s\n" % (read, b"I" * READ_LENGTH))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=250_000)
    parser.add_argument("--reads", type=int, default=2_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as directory:
        fasta, fastq = Path(directory, "transcripts.fa"), Path(directory, "reads.fastq.gz")
        write_inputs(fasta, fastq, options.transcripts, options.reads)
        seconds, megabytes = measure_step_in_subprocess(
            count_strands, {fastq: options.reads}, fasta
        )
    megabases = options.transcripts * TRANSCRIPT_LENGTH / 1e6
    print(f"{megabases:.0f} Mb of transcripts: {seconds:.1f} CPU seconds, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
