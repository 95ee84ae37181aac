"""5-mer counts, GC content and splice-site strength."""

import gzip
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.splicing import kmers
from isowitness.splicing.exons import load_listed_exons
from isowitness.splicing.features import build_features
from isowitness.splicing.splice_sites import (
    ACCEPTOR,
    DONOR,
    compute_markov_scores,
    compute_maxent_scores,
)
from isowitness.splicing.windows import REGIONS, Windows, encode_bases


def build_windows(*rows):
    return Windows.from_exons(pd.DataFrame(rows, columns=REGIONS))


def encode_sites(*sites):
    return np.array([encode_bases(site) for site in sites])


@pytest.fixture
def tables(data):
    return {
        name: [data / f"splicing/maxent_score{end}.txt.gz"]
        for name, end in (("donor", 5), ("acceptor", 3))
    }


@given(st.lists(st.tuples(*[st.text("AACGTN", max_size=25)] * 3), min_size=1, max_size=5))
def test_counts_are_those_of_each_region_alone(rows):
    names = list(kmers.list_kmer_names().itertuples(index=False))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kmers, "REGION_BATCH_SIZE", 4)
        counts = kmers.count_kmers(build_windows(*rows))
    for row, found in zip(rows, counts, strict=True):
        expected = Counter(
            (region, text[offset : offset + 5])
            for region, text in zip(REGIONS, row, strict=True)
            for offset in range(len(text) - 4)
            if "N" not in text[offset : offset + 5]
        )
        assert {names[column]: found[column] for column in np.flatnonzero(found)} == expected


def test_a_long_repeat_saturates_instead_of_overflowing():
    assert kmers.count_kmers(build_windows(("A" * 260, "C", "G")))[0, 0] == 255


def test_gc_ignores_unknown_bases_and_a_cut_off_site_has_no_strength():
    features = build_features(
        build_windows(("GCATNNNN", "GGCCGC", "ATATAT"), ("A" * 20, "CCCC", "GT"))
    )
    first, second = features.properties.to_dict("records")
    assert [first[f"gc_{region}"] for region in REGIONS] == [0.5, 1, 0]
    assert (first["keeps_frame"], second["keeps_frame"], second["length"]) == (1, 0, 4)
    assert np.isnan([first["acceptor_strength"], second["donor_strength"]]).all()
    assert np.isfinite([first["donor_strength"], second["acceptor_strength"]]).all()


def test_maxent_gives_its_published_examples(tables):
    found = build_features(
        build_windows(
            ("ttccaaacgaacttttgtAG", "ggaNcag", "GTAAGT"),
            ("tgtctttttctgtgtggcAG", "tggNgag", "GTAAGT"),
            ("ttctctcttcagacttatAG", "caaNtaa", "ATAAGT"),
        ),
        maxent=tables,
    ).properties.round(2)
    assert found["donor_strength"].tolist() == [10.86, 11.08, -0.12]
    assert found["acceptor_strength"].tolist() == [2.89, 8.19, -0.08]


def test_maxent_tables_may_be_nine_files_of_bare_values(tables, tmp_path):
    with gzip.open(tables["acceptor"][0], "rt") as lines:
        rows = [line.split() for line in lines]
    paths = [tmp_path / f"me2x3acc{number + 1}" for number in range(9)]
    for number, path in enumerate(paths):
        path.write_text("".join(f"{row[2]}\r\n" for row in rows if row[0] == str(number)))
    score = compute_maxent_scores(ACCEPTOR, encode_sites("tgtctttttctgtgtggcAGtgg"), paths)
    assert score == pytest.approx(8.19, abs=0.005)
    with pytest.raises(InputError, match=r"maxent_donor.*82,560 lines.*16,384"):
        compute_maxent_scores(DONOR, encode_sites("cagGTAAGT"), paths)


def test_the_learned_model_is_a_distribution_with_first_order_dependence():
    examples = encode_sites(*["AAG", "CCG"] * 50, "ANG")
    every = np.indices((4, 4, 4)).reshape(3, -1).T
    background = np.array([0.27, 0.23, 0.23, 0.27])[every].prod(axis=1)
    assert 2 ** compute_markov_scores(every, examples) @ background == pytest.approx(1)
    seen, mixed = compute_markov_scores(encode_sites("AAG", "ACG"), examples)
    assert seen > mixed + 4


def test_the_learned_model_follows_maxent_on_real_sites(data, tables):
    real = Windows.from_exons(load_listed_exons(data / "splicing/cassette_exons.tsv.gz", None))
    for site in (DONOR, ACCEPTOR):
        sites = site.get_bases(real)
        scores = (
            compute_markov_scores(sites, sites),
            compute_maxent_scores(site, sites, tables[site.name]),
        )
        assert np.corrcoef(scores)[0, 1] > 0.7
