from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.reads import decisions
from isowitness.reads.runs import Run, RunCriteria, select_runs

MOUSE = RunCriteria(taxon=10090, species="Mus musculus")
USABLE_RUN = Run("SRR000001", taxon=10090, strategy="RNA-Seq", source="TRANSCRIPTOMIC", reads=10)


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ({"platform": "ABI_SOLID"}, "colour-space"),
        ({"platform": "OXFORD_NANOPORE"}, "long reads"),
        ({"platform": "PACBIO_SMRT"}, "long reads"),
        ({"taxon": 10116, "organism": "Rattus norvegicus"}, "wrong organism (Rattus"),
        ({"strategy": "miRNA-Seq"}, "not bulk RNA-seq (miRNA-Seq)"),
        ({"source": "GENOMIC"}, "GENOMIC"),
        ({"selection": "CAGE"}, "CAGE"),
        ({"source": "TRANSCRIPTOMIC SINGLE CELL"}, "single cell"),
        ({"title": "scRNA-seq of cortex"}, "single cell"),
        ({"read_lengths": [8, 28, 91]}, "single cell"),
        ({"reads": 0}, "no reads"),
        ({"public": False}, "controlled access"),
    ],
)
def test_runs_that_cannot_pass_are_skipped(labels, reason):
    selection = select_runs([replace(USABLE_RUN, **labels)], MOUSE)
    assert not selection.chosen
    assert reason in selection.reason


@pytest.mark.parametrize(
    "labels",
    [
        {"taxon": 10092, "organism": "Mus musculus domesticus"},
        {"title": "Bulk control for scRNA-seq"},
        {"read_lengths": [25, 25]},
        {"reads": None, "taxon": None, "strategy": ""},
    ],
)
def test_similar_labels_are_not_skipped(labels):
    assert select_runs([replace(USABLE_RUN, **labels)], replace(MOUSE, min_reads=10)).chosen


def test_keep_anyway_and_leave_out_override_labels():
    odd = replace(USABLE_RUN, strategy="OTHER", study="SRP000001")
    assert select_runs([odd], RunCriteria(keep_anyway=["SRP000001"])).chosen == [odd]
    assert "leave_out" in select_runs([USABLE_RUN], RunCriteria(leave_out=["SRR000001"])).reason


@given(st.lists(st.integers(1, 9), min_size=1, max_size=3), st.integers(0, 20))
def test_the_threshold_is_inclusive_and_on_the_pooled_usable_runs(reads, threshold):
    runs = [Run(f"SRR00000{i}", reads=n) for i, n in enumerate(reads)]
    selection = select_runs(
        [*runs, Run("SRR000009", reads=99, strategy="WGS")], RunCriteria(threshold)
    )
    assert selection.chosen == (runs if sum(reads) >= threshold else [])


@given(st.lists(st.integers(8, 12), min_size=1, max_size=8))
def test_a_sample_is_fetched_again_only_when_a_threshold_first_admits_it(
    tmp_path_factory, thresholds
):
    path = tmp_path_factory.mktemp("decision") / "sample.json"
    last, jobs = None, []
    for criteria in map(RunCriteria, thresholds):
        if (number := decisions.compute_revision(path, criteria)) != last:
            selection = select_runs([USABLE_RUN], criteria)
            decisions.save_decision(path, number, [USABLE_RUN], selection)
            jobs.append(bool(selection.chosen))
        last = number
    assert jobs == [False] * (thresholds[0] > 10) + [True] * (min(thresholds) <= 10)


def test_another_organism_refetches_only_the_affected_samples(tmp_path):
    decisions.save_decision(
        tmp_path / "s", 0, [USABLE_RUN], select_runs([USABLE_RUN], RunCriteria())
    )
    assert decisions.compute_revision(tmp_path / "s", MOUSE) == 0
    assert decisions.compute_revision(tmp_path / "s", RunCriteria(taxon=9606)) == 1
