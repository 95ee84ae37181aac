"""Conserved bases and 5-mers, from made-up and real alignments."""

import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from bx.align import maf
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.reference.genome import reverse_complement
from isowitness.splicing.conservation import SAME_THEN_INSERTION, load_states, scan_alignment
from isowitness.splicing.exons import load_listed_exons
from isowitness.splicing.features import build_features
from isowitness.splicing.kmers import KMER_COLUMN_COUNT, count_kmers, list_kmer_names
from isowitness.splicing.windows import COORDINATE_COLUMNS, REGIONS, Windows

REFERENCE = "GATTACAGGCTTAACCGTAGCATCGGATCC"


def build_exon(chromosome, strand, start=11, end=20, chrom="1"):
    parts = [chromosome[: start - 1], chromosome[start - 1 : end], chromosome[end:]]
    parts = parts if strand == "+" else [reverse_complement(part) for part in parts[::-1]]
    return pd.DataFrame([[chrom, start, end, strand, *parts]], columns=COORDINATE_COLUMNS + REGIONS)


def format_block(rows, start=0, strand="+", total=30):
    sizes = {name: len(text.replace("-", "")) for name, text in rows.items()}
    lines = [f"s {name}.chr1 {start} {sizes[name]} {strand} {total} {rows[name]}" for name in rows]
    return "\n".join(["a score=1", *lines, "", ""])


def compute_states(exons, directory, *files, species=("own", "dog")):
    scans = [directory / f"{number}.npz" for number in range(len(files))]
    for file, scan in zip(files, scans, strict=True):
        if isinstance(file, str):
            (directory / "a.maf").write_text("##maf version=1\n" + file)
            file = directory / "a.maf"
        scan_alignment(exons, file, species, scan)
    return load_states(scans, Windows.from_exons(exons), species)


def list_conserved_kmers(exons, states):
    counts = count_kmers(Windows.from_exons(exons), states)[0]
    names = list_kmer_names().to_numpy().repeat(counts, axis=0)
    return sorted(map(tuple, names))


COLUMN = st.sampled_from(["same"] * 12 + ["changed", "deleted", "inserted", "empty"])


@given(st.lists(COLUMN, min_size=45, max_size=45), st.sampled_from("+-"), st.sampled_from("+-"))
def test_a_conserved_kmer_is_the_same_five_bases_in_a_row(tmp_path_factory, kinds, strand, side):
    own = dog = ""
    for kind, base in zip(["same"] * 12 + kinds + ["same"] * 12, REFERENCE * 3, strict=False):
        other = reverse_complement(base)
        own += "-" if kind in ("inserted", "empty") else base
        dog += {"same": base.lower(), "changed": other, "inserted": base}.get(kind, "-")
    chromosome = own.replace("-", "")
    exons = build_exon(chromosome, strand, end=len(chromosome) - 10)
    flipped = [reverse_complement(text.replace("-", "N")).replace("N", "-") for text in (own, dog)]
    rows = dict(zip(["own", "dog"], (own, dog) if side == "+" else flipped, strict=True))
    text = format_block(rows, strand=side, total=len(chromosome))
    states = compute_states(exons, tmp_path_factory.mktemp("maf"), text)

    reference_row, other_row = (own, dog) if strand == "+" else flipped
    columns = [index for index, base in enumerate(reference_row) if base != "-"]
    region = ["upstream"] * 10 + ["exon"] * (len(columns) - 20) + ["downstream"] * 10
    expected = []
    for index in range(len(columns) - 4):
        span = slice(columns[index], columns[index + 4] + 1)
        if region[index] == region[index + 4] and reference_row[span] == other_row[span].upper():
            expected.append((region[index], reference_row[span].replace("-", "")))
    assert list_conserved_kmers(exons, states) == sorted(expected)


@pytest.mark.parametrize("strand", "+-")
def test_blocks_and_files_are_merged_and_other_species_do_not_matter(tmp_path, strand):
    exons = build_exon(REFERENCE, strand)
    late = format_block({"cow": "A" * 17, "dog": REFERENCE[13:], "own": REFERENCE[13:]}, start=13)
    early = format_block({"own": REFERENCE[:13], "dog": REFERENCE[:13]}).replace(" ", "\t")
    assert list_conserved_kmers(
        exons, compute_states(exons, tmp_path, late, early)
    ) == list_conserved_kmers(exons, None)


def test_conservation_is_zero_where_a_species_is_absent_and_unknown_off_the_alignment(tmp_path):
    exons = pd.concat(
        [build_exon(REFERENCE, "-"), build_exon(REFERENCE, "+", chrom="2")], ignore_index=True
    )
    text = format_block({"own": REFERENCE[:15], "dog": REFERENCE[:15]}) + format_block(
        {"own": REFERENCE[15:]}, start=15
    )
    found = build_features(
        Windows.from_exons(exons), compute_states(exons, tmp_path, text)
    ).properties
    shares = found.filter(like="conservation").to_numpy()
    np.testing.assert_equal(shares, [[0, 0.5, 1], [np.nan] * 3])


def test_an_exon_of_another_assembly_counts_as_unaligned(tmp_path, caplog):
    rows = [
        build_exon(REFERENCE, "+"),
        build_exon(REFERENCE, "-"),
        build_exon(REFERENCE[::-1], "+"),
    ]
    states = compute_states(
        pd.concat(rows), tmp_path, format_block({"own": REFERENCE, "dog": REFERENCE})
    )
    assert states.reshape(3, -1).any(axis=1).tolist() == [True, True, False]
    assert "1 exons count as unaligned" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            format_block({"hg19": REFERENCE, "dog": REFERENCE}),
            "no row of own, but of 'hg19', 'dog'",
        ),
        (format_block({"own": REFERENCE, "canFam3": REFERENCE}), "no row of 'dog'"),
        (
            format_block({"own": REFERENCE[::-1], "dog": REFERENCE}),
            "fits 0 of the 1 exons, and has other bases at 1",
        ),
        (
            format_block({"own": REFERENCE, "dog": REFERENCE}).replace("chr1", "chr2"),
            "fits 0 of the 1 exons",
        ),
        (format_block({"own": REFERENCE, "dog": REFERENCE})[:-9], "damaged"),
        (format_block({"dog": REFERENCE, "own": REFERENCE})[:-38], "damaged"),
        ("Hugo_Symbol\tChromosome\nTP53\t17\n", "no alignment rows"),
    ],
)
def test_an_alignment_that_does_not_fit_is_rejected(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        compute_states(build_exon(REFERENCE, "+"), tmp_path, text)


def test_the_alignment_is_not_held_in_memory(tmp_path):
    rows = {"own": REFERENCE * 100, "dog": REFERENCE * 100}
    (tmp_path / "big.maf").write_text(format_block(rows) + format_block(rows, start=3000) * 5000)
    tracemalloc.start()
    compute_states(build_exon(REFERENCE, "+"), tmp_path, tmp_path / "big.maf")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "big.maf").stat().st_size / 5


def test_ape_conservation_agrees_with_bx_python(data, tmp_path):
    path, apes = data / "splicing/apes_chr22.maf.gz", ["Hsap", "Ptro", "Ggor", "Ppyg"]
    exons = load_listed_exons(data / "splicing/cassette_exons.tsv.gz", None)
    states, windows = compute_states(exons, tmp_path, path, species=apes), Windows.from_exons(exons)
    features = build_features(windows, states)
    aligned = features.properties["conservation_exon"].notna()
    assert features.kmers.shape == (4009, 6144)
    assert aligned.sum() >= 375
    assert (features.kmers[:, KMER_COLUMN_COUNT:] <= features.kmers[:, :KMER_COLUMN_COUNT]).all()
    means = features.properties.mean()
    assert 0.9 < means["conservation_upstream"] < means["conservation_exon"] < 1

    same, checked = windows.count_bases(states >= SAME_THEN_INSERTION)[:, 1], []
    spans = list(exons[aligned].itertuples())
    with gzip.open(path, "rt") as lines:
        for whole in maf.Reader(lines):
            own = whole.get_component_by_src("Hsap.22")
            low, high = own.forward_strand_start, own.forward_strand_end
            for exon in (e for e in spans if low < e.start and e.end <= high):
                part = whole.slice_by_component(own, exon.start - 1, exon.end)
                columns = zip(*(row.text.upper() for row in part.components), strict=True)
                agreeing = sum(len(set(column)) == 1 and column[0] in "ACGT" for column in columns)
                assert same[exon.Index] == agreeing
                checked.append(exon.strand)
    assert min(checked.count("+"), checked.count("-")) > 100
