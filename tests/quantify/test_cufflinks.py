"""Default limits of the tools that would silently change results."""

import subprocess

import pandas as pd
import pytest
from projects import require_programs

from isowitness.quantify.quantifiers import get_quantifier
from isowitness.quantify.record import RECORD_NAME, CountRecord
from isowitness.quantify.run import estimate_abundances
from isowitness.quantify.spec import ALIGNER_SUMMARY_NAME, BAM_NAME, IndexJob, SampleJob
from isowitness.reads.library import Library

CUFFLINKS = get_quantifier("hisat2-cufflinks").estimator


@pytest.fixture
def cufflinks(tmp_path, monkeypatch):
    """Cufflinks' table for exons (isoform, start, end) and alignments (start, CIGAR)."""
    monkeypatch.chdir(tmp_path)

    def run_cufflinks(exons, alignments):
        (tmp_path / "transcripts.gtf").write_text(
            "".join(
                f'1\tx\texon\t{start}\t{end}\t.\t+\t.\tgene_id "{name}"; transcript_id "{name}";\n'
                for name, start, end in exons
            )
        )
        sam = "@SQ\tSN:1\tLN:5000000\n" + "".join(
            f"r{n}\t0\t1\t{at}\t60\t{cigar}\t*\t0\t0\t*\t*\tXS:A:+\n"
            for n, (at, cigar) in enumerate(alignments)
        )
        subprocess.run(
            ["samtools", "view", "-u", "-o", BAM_NAME, "-"], input=sam.encode(), check=True
        )
        Library(singles=["reads.fastq"]).save(tmp_path)
        CountRecord(len(alignments), 1.0).save(RECORD_NAME)
        (tmp_path / ALIGNER_SUMMARY_NAME).touch()
        estimate_abundances(CUFFLINKS, tmp_path, SampleJob(".", "raw"), tmp_path / "log")
        return pd.read_csv("raw/isoforms.fpkm_tracking", sep="\t", index_col=0)

    return run_cufflinks


@require_programs("cufflinks", "samtools")
def test_the_most_expressed_and_the_longest_genes_get_an_estimate(cufflinks):
    """By default Cufflinks gives up at a million fragments, and at 3.5 million bases."""
    exons = [("high", 1, 1000), ("long", 5001, 6000), ("long", 4_000_001, 4_000_100)]
    table = cufflinks(exons, [(at, "50M") for at in [101] * 1_000_100 + [*range(5101, 5601)]])
    assert table.FPKM_status.to_dict() == {"high": "OK", "long": "OK"}
    assert table.FPKM["high"] > 1000 * table.FPKM["long"] > 0


@require_programs("cufflinks", "samtools")
def test_reads_across_a_long_intron_count(cufflinks):
    exons, alignments = [], []
    for name, end, intron in [("short", 1000, 500), ("long", 9000, 400_000)]:
        exons += [(name, end - 499, end), (name, end + intron + 1, end + intron + 500)]
        alignments += [(at, "50M") for at in range(end - 499, end - 199, 10)]
        alignments += [(end - n + 1, f"{n}M{intron}N{50 - n}M") for n in range(40, 10, -1)]
    table = cufflinks(exons, alignments)
    assert table.FPKM["long"] == table.FPKM["short"] > 0


def test_update_checks_are_disabled():
    job = SampleJob("index", "out", ("a",), ("b",), ("c",))
    mapper = get_quantifier("salmon").mapper
    salmon = [
        *mapper.build_index_commands(IndexJob("a", "b", "c")),
        *mapper.build_sample_commands(job),
    ]
    assert [c.split()[1] for c in salmon if c.startswith("salmon")] == ["--no-version-check"] * 3
    assert "--no-update-check" in next(CUFFLINKS.build_sample_commands(job))
