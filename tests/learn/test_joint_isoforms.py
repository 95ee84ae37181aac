"""The isoform factor of `joint`, on genes whose second isoform differs in one known way."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from isowitness.expression.matrix import FLOOR
from isowitness.features.protein_evidence import (
    CODING,
    NONCODING,
    UNKNOWN,
    CodingSegments,
    DomainHits,
    Embeddings,
    ProteinEvidence,
)
from isowitness.learn.joint.domain_losses import find_domain_losses
from isowitness.learn.joint.model import Joint
from isowitness.learn.joint.targeting import SIGNALS, find_signals
from isowitness.learn.problem import Problem

GENE_COUNT = 400
KINASE, BINDING, MEMBRANE, SOLUBLE, RNA, EMBEDDED = range(6)  # terms
POLAR, HELIX = "MSTDEQNGSA" * 20, "LLIVALLIVALLIVALLIVA"


def build_problem(second=None, first=None):
    """Gene 0 has two isoforms, alike but for the overrides. The other genes have one each.

    Of those, a fifth each has a kinase domain, a binding domain, a membrane helix, no protein,
    and a high first embedding dimension, each with its own term.
    """
    rng = np.random.default_rng(0)
    default = {
        "coding": CODING,
        "likely_nmd": False,
        "sequence": POLAR,
        "domains": [],
        "embedding": 0.0,
        "log_abundance": 4.0,
    }
    kinds = {
        KINASE: {"domains": [(0, 11, 60)]},
        BINDING: {"domains": [(1, 101, 150)]},
        MEMBRANE: {"sequence": POLAR[:100] + HELIX + POLAR[:80]},
        RNA: {"coding": NONCODING, "sequence": ""},
        EMBEDDED: {"embedding": 4.0},
    }
    terms = [list(kinds)[gene % len(kinds)] for gene in range(1, GENE_COUNT)]
    rows = [default | row for row in [first or {}, second or {}, *(kinds[term] for term in terms)]]
    annotated = np.zeros((6, GENE_COUNT), bool)
    annotated[terms, np.arange(1, GENE_COUNT)] = True
    annotated[SOLUBLE] = annotated[[KINASE, BINDING]].any(axis=0)

    bags = np.maximum(np.arange(len(rows)) - 1, 0)
    noise = rng.normal(size=(GENE_COUNT, 8))[bags]
    expression = np.maximum(noise + [[row["log_abundance"]] for row in rows], FLOOR)
    embeddings = rng.normal(size=(GENE_COUNT, 1, 4))[bags]
    embeddings[:, 0, 0] += [row["embedding"] for row in rows]
    hits = np.array([(index, *hit) for index, row in enumerate(rows) for hit in row["domains"]])
    coding = np.array([row["coding"] for row in rows], np.int8)
    lengths = np.array([len(row["sequence"]) for row in rows], np.float32)
    representatives = np.arange(len(rows))
    representatives[1] = 0 if rows[1].get("has_same_protein") else 1
    proteins = ProteinEvidence(
        coding,
        np.array([row["likely_nmd"] for row in rows]),
        np.where(coding == UNKNOWN, np.nan, lengths),
        np.array([row["sequence"] for row in rows], object),
        representatives,
        domains=DomainHits(*hits.T, ["Kinase", "Binding"]),
        embeddings=Embeddings(
            embeddings.astype(np.float16), np.where(lengths > 0, np.arange(len(rows)), -1)
        ),
    )
    return Problem(expression.astype("f4"), bags, sparse.csr_array(annotated), proteins=proteins)


def fit_model(problem):
    return Joint(problem, seed=0).fit((np.arange(GENE_COUNT) > 0).astype(np.int32))


def compare_isoforms(problem):
    """Per term: the first isoform's lead over the second, and the two isoforms' reasons."""
    model, rows = fit_model(problem), np.arange(2)
    scores, (codes, texts) = model.score(rows), model.explain(rows)
    return scores[0] - scores[1], np.array(texts)[codes]


def test_isoforms_that_do_not_differ_tie_and_have_no_reason():
    leads, reasons = compare_isoforms(build_problem())
    np.testing.assert_array_equal(leads, 0)
    assert (reasons == "").all()


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ({"likely_nmd": True}, "likely decayed"),
        ({"sequence": POLAR[:120]}, "shorter protein (120 of 200 residues)"),
        ({"log_abundance": 4 - np.log2(49)}, "2% of the gene's expression"),
        ({"log_abundance": -99}, "not expressed in any sample"),
    ],
)
def test_a_defect_lowers_every_term_and_is_the_reason(second, reason):
    leads, reasons = compare_isoforms(build_problem(second))
    assert leads.min() > 0.8
    assert reasons.tolist() == [[""] * 6, [reason] * 6]


def test_a_silent_isoform_trails_even_a_defective_sibling():
    defective = {"sequence": POLAR[:30], "likely_nmd": True, "log_abundance": -5}
    problem = build_problem({"log_abundance": -99}, defective)
    assert compare_isoforms(problem)[0].min() == pytest.approx(3, abs=1e-4)
    assert compare_isoforms(replace(problem, proteins=None))[0].min() == pytest.approx(3, abs=1e-4)


def test_a_noncoding_isoform_carries_only_functions_of_rna_genes():
    noncoding = {"coding": NONCODING, "sequence": "", "log_abundance": 9}
    leads, reasons = compare_isoforms(build_problem(noncoding))
    assert np.delete(leads, RNA).min() > 3
    assert set(np.delete(reasons[1], RNA)) == {"non-coding"}
    assert leads[RNA] < 0.5


def test_the_pick_follows_the_domain_that_the_term_needs():
    problem = build_problem({"domains": [(1, 101, 150)]}, {"domains": [(0, 11, 60)]})
    leads, reasons = compare_isoforms(problem)
    assert leads[KINASE] > 0.3 > -0.3 > leads[BINDING]
    assert reasons[1, KINASE] == "lacks domain Kinase (residues 11-60)"
    assert reasons[0, BINDING] == "lacks domain Binding (residues 101-150)"
    assert leads[MEMBRANE] == pytest.approx(0, abs=0.05)


def test_the_pick_follows_the_signal_that_the_location_needs():
    problem = build_problem(first={"sequence": POLAR[:100] + HELIX + POLAR[:80]})
    leads, reasons = compare_isoforms(problem)
    assert leads[MEMBRANE] > 0.5 > -0.3 > leads[SOLUBLE]
    assert reasons[1, MEMBRANE] == "lacks a predicted membrane segment"
    assert reasons[0, SOLUBLE] == "has a predicted membrane segment"


def test_the_pick_follows_the_embedding():
    leads, reasons = compare_isoforms(build_problem(first={"embedding": 4.0}))
    assert leads[EMBEDDED] > 0.1 > 0 > leads[KINASE]
    assert "language model" in reasons[1, EMBEDDED]


def test_isoforms_with_one_protein_differ_only_by_expression():
    leads, _ = compare_isoforms(build_problem({"has_same_protein": True, "log_abundance": 1}))
    assert 0 < leads.min() < 0.05
    np.testing.assert_allclose(leads, leads[0], atol=1e-5)


@pytest.mark.parametrize(
    "second",
    [{"sequence": "X" * 200}, {"coding": UNKNOWN, "sequence": ""}],
    ids=["unknown residues", "unknown protein"],
)
def test_what_is_unknown_favors_no_isoform(second):
    first = {"sequence": POLAR[:100] + HELIX + POLAR[:80]}
    np.testing.assert_allclose(compare_isoforms(build_problem(second, first))[0], 0, atol=1e-5)


def test_labels_of_the_held_out_gene_change_nothing():
    problem = build_problem({"sequence": POLAR[:150]}, {"domains": [(0, 11, 60)]})
    annotated, labelled = problem.annotated.toarray(), problem.labelled.copy()
    annotated[:, 0] = True
    labelled[:, 0] = False
    expected = fit_model(problem).score(np.arange(2))
    for changes in {"annotated": sparse.csr_array(annotated)}, {"labelled": labelled}:
        scores = fit_model(replace(problem, **changes)).score(np.arange(2))
        np.testing.assert_array_equal(scores, expected)


def build_gene(coding_exons, hits):
    """One gene: per isoform its coding exons, and hits as (isoform, domain, start, end)."""
    segments = np.array([(row, *exon) for row, exons in enumerate(coding_exons) for exon in exons])
    count = len(coding_exons)
    return ProteinEvidence(
        np.full(count, CODING),
        np.zeros(count, bool),
        np.bincount(segments[:, 0], segments[:, 2] - segments[:, 1] + 1) // 3,
        np.full(count, "", object),
        np.arange(count),
        CodingSegments(*segments.T),
        DomainHits(*np.array(hits).T, ["D"]),
    )


@settings(max_examples=25)
@given(st.integers(4, 50), st.integers(-5000, 5000))
def test_a_domain_is_lost_as_far_as_its_codons_are(skipped_residues, origin):
    def shift_exons(*exons):
        return [(start + origin, end + origin) for start, end in exons]

    first, middle, last = (1, 90), (1001, 1000 + 3 * skipped_residues), (2001, 2600)
    proteins = build_gene(
        [
            shift_exons(first, middle, last),
            shift_exons(first, last),
            shift_exons(first, middle, (2001, 2591)),  # intact, but the table omits it
            shift_exons((1, 31), last),  # the last exon is read in another frame
        ],
        [(0, 0, 21, 120)],
    )
    losses = find_domain_losses(proteins, np.zeros(4, int)).set_index("isoform")
    assert losses.severity.to_dict() == pytest.approx({1: min(skipped_residues / 30, 1), 3: 1})
    assert losses.reason.to_dict() == {
        1: "lacks part of domain D (residues 21-120)",
        3: "lacks domain D (residues 21-120)",
    }


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        # The start of human preproinsulin, and of ornithine transcarbamylase.
        ("MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEA" + POLAR, {0, 2}),
        ("MLFNLRILLNNAAFRNGHNFMVRNFRCGQPLQNKVQ" + POLAR, {3}),
        (POLAR + HELIX + POLAR, {1}),
        (POLAR + "PKKKRKV" + POLAR, {4}),  # SV40 large T antigen
        (POLAR + "SKL", {5}),
        (POLAR + "KDEL", {6}),
        (POLAR + "CVLS", {7}),  # HRAS
        ("MGSNKSKPKDASQ" + POLAR, {8}),  # SRC
        (POLAR, set()),
    ],
)
def test_textbook_signals_are_found(sequence, expected):
    strengths = find_signals([sequence])[0]
    assert len(strengths) == len(SIGNALS)
    assert set(np.flatnonzero(strengths > 0.5)) == expected


def test_abundance_counts_half_outside_processes():
    problem = build_problem({"log_abundance": 1})
    process_leads = compare_isoforms(problem)[0]
    location_leads = compare_isoforms(replace(problem, term_groups=np.full(6, 2)))[0]
    # The root mean squares differ eightfold, which the pseudocount lowers to about 6.5.
    np.testing.assert_allclose(process_leads - location_leads, 0.2 * np.log(6.5), atol=0.04)
