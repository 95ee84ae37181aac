"""Strand counts from k-mers, and the decision that follows from them."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.quantify import strand_counts
from isowitness.quantify.strand_counts import WINDOW_LENGTH, count_strands
from isowitness.quantify.strandedness import StrandCounts, decide_strandedness
from isowitness.reads.library import STRANDEDNESS_VALUES

COMPLEMENTS = str.maketrans("ACGT", "TGCA")
OPPOSITES = {"forward": "reverse", "reverse": "forward", "unstranded": "unstranded"}


def generate_bases(length, seed):
    return "".join(random.Random(seed).choices("ACGT", k=length))


def reverse_complement(bases):
    return bases.translate(COMPLEMENTS)[::-1]


def count_sequences(directory, transcripts, *runs):
    fasta = directory / "transcripts.fa"
    fasta.write_text("".join(f">GATTACA{n}\n{bases}\n" for n, bases in enumerate(transcripts)))
    paths = [directory / f"{number}.fastq" for number in range(len(runs))]
    for path, reads in zip(paths, runs, strict=True):
        path.write_text("".join(f"@r\n{read}\n+\n{'I' * len(read)}\n" for read in reads))
    return count_strands(dict(zip(paths, map(len, runs), strict=True)), fasta)


@given(
    lengths=st.lists(st.integers(160, 400), min_size=1, max_size=5),
    read_length=st.integers(WINDOW_LENGTH, 150),
    seed=st.integers(0, 1000),
)
def test_every_exact_read_is_counted_on_its_strand(tmp_path_factory, lengths, read_length, seed):
    transcripts = [generate_bases(length, f"{seed} {n}") for n, length in enumerate(lengths)]
    sense = [
        bases[start : start + read_length]
        for bases in transcripts
        for start in range(len(bases) - read_length + 1)
    ]
    antisense = [reverse_complement(read) for read in sense[::3]]
    foreign = [generate_bases(read_length, f"foreign {n}") for n in range(50)]
    directory = tmp_path_factory.mktemp("strands")
    assert count_sequences(directory, transcripts, sense + foreign, [], antisense) == [
        StrandCounts(len(sense), 0),
        StrandCounts(0, 0),
        StrandCounts(0, len(antisense)),
    ]


def test_ambiguous_reads_are_not_counted(tmp_path):
    shared, first, second = (generate_bases(100, seed) for seed in range(3))
    transcripts = [shared, reverse_complement(shared), first, second, "N" * 60, "A" * 60]
    across_transcripts = first[-15:] + second[:16]
    reads = [shared[:50], across_transcripts, "N" * 50, "", "ACGT", first[:50].lower()]
    assert count_sequences(tmp_path, transcripts, reads) == [StrandCounts(1, 0)]


def test_transcripts_are_found_in_every_chunk(tmp_path, monkeypatch):
    monkeypatch.setattr(strand_counts, "CHUNK_BYTES", 5)
    transcripts = [generate_bases(length, length) for length in range(1, 100)]
    assert count_sequences(tmp_path, transcripts, transcripts[49:]) == [StrandCounts(50, 0)]


def test_the_subsample_spans_a_sorted_file_and_both_mates_of_an_interleaved_one(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(strand_counts, "SUBSAMPLE_SIZE", 100)
    sense = generate_bases(50, 0)
    antisense = reverse_complement(sense)
    [sorted_counts] = count_sequences(tmp_path, [sense], [antisense] * 100 + [sense] * 1900)
    assert sorted_counts.sense_fraction == pytest.approx(0.95, abs=0.01)
    [interleaved] = count_sequences(tmp_path, [sense], [sense, antisense] * 1000)
    assert interleaved.sense_fraction == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("sense", "antisense", "inferred", "accepted"),
    [
        (9900, 100, "forward", {"forward"}),
        (8500, 1500, "forward", {"forward"}),
        (7000, 3000, "unstranded", {"forward", "unstranded"}),
        (5000, 5000, "unstranded", {"unstranded"}),
        (100, 9900, "reverse", {"reverse"}),
        (0, 20, "unstranded", {"reverse", "unstranded"}),
        (3, 0, "unstranded", set(STRANDEDNESS_VALUES)),
        (0, 0, "unstranded", set(STRANDEDNESS_VALUES)),
    ],
)
def test_counts_decide_the_inferred_and_the_accepted_values(sense, antisense, inferred, accepted):
    counts = [StrandCounts(sense, antisense)]
    assert decide_strandedness("auto", counts).strandedness == inferred
    for stated in STRANDEDNESS_VALUES:
        decision = decide_strandedness(stated, counts)
        if stated in accepted:
            assert (decision.strandedness, decision.contradiction) == (stated, "")
        else:
            assert f"stated as {stated}, but the reads are {inferred}" in decision.contradiction


def test_pooled_runs_of_different_protocols_are_unstranded():
    runs = [StrandCounts(0, 7000), StrandCounts(1500, 1500)]
    assert decide_strandedness("auto", runs).strandedness == "unstranded"
    assert not decide_strandedness("unstranded", runs).contradiction
    assert "one run are unstranded" in decide_strandedness("reverse", runs).contradiction
    assert decide_strandedness("auto", [runs[0], StrandCounts(0, 0)]).strandedness == "reverse"


def test_orphaned_mates_do_not_contradict_a_stranded_library(tmp_path, monkeypatch):
    monkeypatch.setattr(strand_counts, "SUBSAMPLE_SIZE", 1000)
    sense = generate_bases(50, 0)
    antisense = reverse_complement(sense)
    counts = count_sequences(tmp_path, [sense], [antisense] * 9000, [sense, antisense] * 500)
    assert counts[1].total == pytest.approx(100, abs=10)
    assert decide_strandedness("auto", counts).strandedness == "reverse"
    assert not decide_strandedness("reverse", counts).contradiction


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 5000)), min_size=1, max_size=4))
def test_the_inferred_value_is_accepted_and_mirrors_the_counts(pairs):
    runs = [StrandCounts(*pair) for pair in pairs]
    inferred = decide_strandedness("auto", runs).strandedness
    assert not decide_strandedness(inferred, runs).contradiction
    mirrored = [StrandCounts(*pair[::-1]) for pair in pairs]
    assert decide_strandedness("auto", mirrored).strandedness == OPPOSITES[inferred]
