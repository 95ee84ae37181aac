import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyhmmer.easel import Alphabet, TextSequence

from isowitness.features.proteins import derive_proteins
from isowitness.features.translation import find_longest_orf, translate_cds
from isowitness.reference.annotation import read_annotation
from isowitness.reference.genome import open_genome, prepare_genome, reverse_complement
from isowitness.simulate.organism import UTR_LENGTH, simulate_organism


def translate_with_easel(bases):
    """HMMER's translation, as an independent check."""
    complete_codons = TextSequence(sequence=bases[: len(bases) // 3 * 3])
    return complete_codons.digitize(Alphabet.dna()).translate().textize().sequence


def translate_annotation(exons, genome, directory):
    prepare_genome(genome, directory / "prepared.fa")
    return derive_proteins(exons, open_genome(directory / "prepared.fa")).set_index("isoform")


@given(st.integers(0, 10**6))
def test_the_longest_orf_is_that_of_a_regex_search(seed):
    rng = np.random.default_rng(seed)
    bases = "".join(rng.choice(list("ACGT"), rng.integers(3, 3000), p=[0.12, 0.38, 0.38, 0.12]))
    orfs = [
        (orf[1], frame + 3 * orf.end(1))
        for frame in range(3)
        for orf in re.finditer(
            r"(M[^*]{99,})\*",
            translate_with_easel(bases[frame:] + "CC")[: (len(bases) - frame) // 3],
        )
    ]
    assert find_longest_orf(bases) == max(orfs, key=lambda orf: len(orf[0]), default=("", 0))


@pytest.mark.parametrize(
    ("bases", "protein", "end"),
    [
        ("ATGAAATAA", "MK", 6),
        ("ATGAAA", "MK", 6),
        ("ATGNNNAA", "MX", 6),
        ("ATGCCCTGACCC", "MPXP", 12),  # selenocysteine
        ("GCTAACTAAC", "LTN", 10),  # starts inside a codon
        ("CTAACTAACG", "LTN", 9),  # and is cut at both ends
        ("AT", "", 2),
    ],
)
def test_cds_translation(bases, protein, end):
    assert translate_cds(bases)[0] == protein
    assert not protein or translate_cds(bases).end == end


def test_proteins_of_the_simulated_organism_with_and_without_cds_lines(tmp_path):
    organism = simulate_organism(40)
    organism.write_genome(tmp_path / "genome.fa")
    organism.write_annotation(tmp_path / "genes.gtf")
    exons = read_annotation(tmp_path / "genes.gtf")
    truth = organism.isoforms.set_index("isoform").sort_index()
    expected = truth.sequence.str[UTR_LENGTH : -UTR_LENGTH - 3].map(translate_with_easel)
    actual = translate_annotation(exons, tmp_path / "genome.fa", tmp_path)
    assert set(exons.strand) == {"+", "-"} and not actual.likely_nmd.any()
    assert actual.protein.tolist() == expected.tolist()
    assert actual.length.tolist() == truth.length.tolist()

    predicted = translate_annotation(
        exons[exons.feature == "exon"], tmp_path / "genome.fa", tmp_path
    )
    matches = [orf.endswith(real) for orf, real in zip(predicted.protein, expected, strict=True)]
    assert np.mean(matches) > 0.9


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("cds_end", [300, 303, None], ids=["gtf", "gff3", "no_cds"])
def test_decay_needs_more_than_50_bases_from_stop_to_last_junction(tmp_path, strand, cds_end):
    bases = "ATG" + "GCC" * 99 + "TAA" + "C" * 497
    spans = {
        "at_50": [(1, 353), (600, 800)],
        "at_51": [(1, 354), (600, 800)],
        "two_on": [(1, 320), (400, 433), (600, 800)],
        "unspliced": [(1, 800)],
        "untranslated": [(200, 400), (600, 800)],
    }
    rows = [(name, "exon", *span) for name, segments in spans.items() for span in segments]
    rows += [(name, "CDS", 1, cds_end) for name in list(spans)[:-1] if cds_end]
    exons = pd.DataFrame(rows, columns=["isoform", "feature", "start", "end"])
    if strand == "-":
        bases = reverse_complement(bases)
        exons = exons.assign(start=801 - exons.end, end=801 - exons.start)
    (tmp_path / "genome.fa").write_text(f">c\n{bases}\n")
    actual = translate_annotation(
        exons.assign(chrom="c", strand=strand, gene="g", biotype=""),
        tmp_path / "genome.fa",
        tmp_path,
    )
    assert actual.index[actual.likely_nmd].tolist() == ["at_51", "two_on"]
    assert actual.protein.tolist() == ["M" + "A" * 99] * 4 + [""]


def test_an_isoform_without_strand_is_read_both_ways(tmp_path):
    (tmp_path / "genome.fa").write_text(f">c\n{reverse_complement('ATG' + 'AAA' * 99 + 'TAG')}\n")
    row = {"chrom": "c", "start": 1, "end": 303, "strand": ".", "feature": "exon"}
    assert (
        translate_annotation(
            pd.DataFrame([row]).assign(isoform="t", gene="g", biotype=""),
            tmp_path / "genome.fa",
            tmp_path,
        ).protein["t"]
        == "M" + "K" * 99
    )
