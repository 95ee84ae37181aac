"""Real reads, against what TopHat2 and Cufflinks give when run by hand."""

import subprocess

import dnaio
import pandas as pd
import pytest
from quantifier_marks import needs_quantifier

from isowitness.quantify.counts import read_counts
from isowitness.quantify.strand_counts import count_strands
from isowitness.reads.library import Library
from isowitness.reference.annotation import read_annotation


@pytest.fixture(scope="module")
def runner(data, create_quantifier_runner):
    return create_quantifier_runner(
        data / "fly/genome.fa.gz", read_annotation(data / "fly/genes.gtf")
    )


def link_reads(data, runner, sample):
    mates = (f"{sample}_R1.fastq.gz", f"{sample}_R2.fastq.gz")
    for name in mates:
        (runner.directory / "reads" / name).unlink(missing_ok=True)
        (runner.directory / "reads" / name).symlink_to(data / "fly" / name)
    return Library([mates], reads=10_100)


@pytest.mark.parametrize("sample", ["sample1", "sample2", "sample3", "sample4"])
@pytest.mark.parametrize(
    ("quantifier", "min_correlation"),
    [
        pytest.param(name, min_correlation, marks=needs_quantifier(name))
        for name, min_correlation in [("hisat2-cufflinks", 0.85), ("tophat2-cufflinks", 0.99)]
    ],
)
def test_fpkms_agree(data, runner, quantifier, min_correlation, sample):
    abundance, record = runner.quantify_library(quantifier, link_reads(data, runner, sample))

    reference_directory = data / "fly/tophat2_cufflinks" / sample
    expected = pd.read_csv(
        reference_directory / "isoforms.fpkm_tracking", sep="\t", index_col=0
    ).FPKM
    assert set(abundance.index) == set(expected.index)  # Cufflinks omits 2 of the 356
    assert abundance.corr(expected, method="spearman") >= min_correlation
    assert record.strandedness == "unstranded"
    reads, mapped = read_counts(reference_directory / "align_summary.txt")
    assert record.mapped_fraction == pytest.approx(mapped / reads, abs=0.02)


@needs_quantifier("salmon")
def test_real_pairs_oriented_by_salmon_are_stranded(data, runner, tmp_path):
    """The fly libraries are unstranded, so swap the mates of each antisense pair."""
    mates = [data / f"fly/sample1_R{mate}.fastq.gz" for mate in (1, 2)]
    transcripts, salmon = (
        runner.directory / "transcriptome/transcripts.fa",
        ["salmon", "--no-version-check"],
    )
    index = ["index", "-t", transcripts, "-i", "index"]
    quant = [
        "quant",
        "-i",
        "index",
        "-l",
        "IU",
        "-1",
        mates[0],
        "-2",
        mates[1],
        "-o",
        "quant",
        "--writeMappings=sam",
    ]
    for arguments in (index, quant):
        subprocess.run(
            [*salmon, *arguments, "-p", "1"], cwd=tmp_path, check=True, capture_output=True
        )
    alignments = (
        line.split()[:2] for line in (tmp_path / "sam").read_text().splitlines() if line[0] != "@"
    )
    antisense_first_mate = 0x40 | 0x10  # SAM flags
    antisense_names = {
        name
        for name, flags in alignments
        if int(flags) & antisense_first_mate == antisense_first_mate
    }
    oriented = [tmp_path / "1.fastq", tmp_path / "2.fastq"]
    with dnaio.open(*mates) as pairs, dnaio.open(*oriented, mode="w") as output:
        for first, second in pairs:
            output.write(*((second, first) if first.id in antisense_names else (first, second)))
    counts = count_strands(dict.fromkeys(oriented, 10_100), transcripts)
    assert [each.infer_strandedness() for each in counts] == ["forward", "reverse"]
    assert [each.sense_fraction for each in counts] == pytest.approx([1, 0], abs=0.03)
