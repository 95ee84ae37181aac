"""Picks, reasons and grades on a few genes with chosen scores, in every interface."""

import html

import numpy as np
import pandas as pd
import pytest
from site_pages import write_study

from isowitness.cli import main
from isowitness.common.tables import write_parquet, write_tsv
from isowitness.evaluate import leads
from isowitness.evaluate.curated_summary import CuratedSummary, Estimate, write_curated_summary
from isowitness.evaluate.datasets import TextColumn, write_block
from isowitness.evaluate.leads import LeadCalibration, LeadRate
from isowitness.query.selection import load_results
from isowitness.site.app import create_app
from isowitness.site.cache import ResultsCache

LACKS_DOMAIN = "lacks PF00452 (residues 97-195)"
# The silent isoforms have the best score and q, as a method may give them.
ISOFORMS = pd.DataFrame(
    [
        ("A", "A1", "A1", True, 3.0, 0.01, ""),
        ("A", "A2", "A1", True, 2.9, 0.01, "9% of the gene's expression"),
        ("A", "A3", "A3", True, 0.5, 0.90, LACKS_DOMAIN),
        ("A", "A4", "A1", False, 9.0, 0.00, ""),
        ("B", "B1", "B1", True, 3.0, 0.01, ""),
        ("B", "B2", "B2", True, 3.0, 0.01, ""),
        ("C", "C1", "C1", True, 3.0, 0.50, ""),
        ("C", "C2", "C2", True, 0.0, 0.90, "likely decayed"),
        ("C", "C3", "C3", False, 9.0, 0.00, ""),
        ("D", "D1", "D1", True, 3.0, 0.01, ""),
        ("D", "D2", "D1", True, 0.0, 0.90, ""),
        ("E", "E1", "E1", False, 9.0, 0.00, ""),
        ("F", "F1", "F1", True, 2.5, 0.04, ""),
        ("F", "F2", "F2", True, 2.0, 0.90, "40% expressed"),
        ("K", "K1", "K1", True, 0.0, 0.90, "likely decayed"),
        ("K", "K2", "K2", True, 1.5, 0.50, ""),
    ],
    columns=["gene", "isoform", "representative", "is_expressed", "score", "q", "stored_reason"],
)
EXPECTED_LEADS_AND_REASONS = {
    "A1": ("clear", f"same protein as A2; runner-up A3: {LACKS_DOMAIN}"),
    "A2": ("clear", f"same protein as A1; runner-up A3: {LACKS_DOMAIN}"),
    "A3": ("behind", LACKS_DOMAIN),
    "B1": ("unclear", "the evidence does not separate it from B2"),
    "B2": ("unclear", "the evidence does not separate it from B1"),
    "C1": ("clear", "no isoform has evidence for this term"),
    "C2": ("behind", "likely decayed"),
    "D1": ("shared", "same protein as D2"),
    "D2": ("shared", "same protein as D1"),
    "F1": ("unclear", "the evidence does not separate it from F2 (runner-up: 40% expressed)"),
    "F2": ("behind", "40% expressed"),
    "K1": ("behind", "likely decayed"),
    "K2": ("likely", "runner-up K1: likely decayed"),
    **dict.fromkeys(["A4", "C3", "E1"], ("silent", "not expressed in any sample")),
}
MATRIX = ISOFORMS[["isoform", "gene"]].assign(s1=np.where(ISOFORMS.is_expressed, 2.0, -15))
TERM = "GO:0000001"  # known for the genes E and K
RATES = {"clear": LeadRate(0.81, 0.4, 50), "likely": LeadRate(0.62, 0.41, 60)}
CALIBRATION = LeadCalibration(clear_margin=2, likely_margin=1, rates=RATES, dataset="test data")


def write_predictions(directory, term):
    score, q = (ISOFORMS[[name]].to_numpy(np.float32) for name in ("score", "q"))
    codes, texts = pd.factorize(ISOFORMS.stored_reason)
    columns = {
        "score": score,
        "probability": score / 10,
        "fold_change": 3 * score,
        "score_sd": np.ones_like(score),
        "best_share": np.ones_like(score),
        "q": q,
        "reason": TextColumn(codes[:, None], list(texts)),
    }
    (dataset := directory / "toy/predictions").mkdir(parents=True, exist_ok=True)
    write_block(
        dataset, pd.Index([term]), pd.Index(ISOFORMS.gene), pd.Index(ISOFORMS.isoform), columns
    )


def write_metrics(directory, baseline_auc):
    metrics = {"term": [TERM], "positives": 2, "prevalence": 0.001, "auc": 0.99}
    metrics |= dict.fromkeys(["auprc", "precision_at_1", "precision_at_10"], 0.5)
    write_tsv(pd.DataFrame(metrics | {"baseline_auc": baseline_auc}), directory / "toy/metrics.tsv")


@pytest.fixture
def directory(tmp_path, monkeypatch):
    monkeypatch.setattr(leads, "LEAD_CALIBRATIONS", {"toy": CALIBRATION})
    gold_standard = pd.DataFrame({"term": TERM, "gene": ["E", "K"]})
    write_study(tmp_path, MATRIX, gold_standard, list(ISOFORMS.gene.unique()), ["apoptosis"])
    proteins = ISOFORMS[["isoform", "representative"]].assign(
        coding=True, likely_nmd=False, length=233.0
    )
    write_parquet(proteins, tmp_path / "features/isoform_proteins.parquet")
    write_predictions(tmp_path, TERM)
    top = ISOFORMS.assign(term=TERM, fold_change=3 * ISOFORMS.score, best_share=1)
    write_tsv(top, tmp_path / "toy/top_predictions.tsv")
    write_metrics(tmp_path, baseline_auc=0.5)
    return tmp_path


@pytest.fixture
def client(directory):
    return create_app(ResultsCache(directory)).test_client()


@pytest.fixture
def read_gene_texts(directory, client, capsys):
    """The output of `show`, and the gene's page, with whitespace collapsed."""

    def read_texts(gene):
        assert main(["show", gene, "--results", str(directory), "--find", TERM]) == 0
        page = html.unescape(client.get(f"/gene/{gene}?find={TERM}").text)
        return [" ".join(text.split()) for text in (capsys.readouterr().out, page)]

    return read_texts


def test_every_prediction_has_its_lead_and_reason(directory):
    table = load_results(directory)
    actual = {row.isoform: (row.lead, row.reason) for row in table.itertuples()}
    assert actual == EXPECTED_LEADS_AND_REASONS
    assert table.isoform[table.notable].tolist() == ["A1", "A2", "B1", "B2", "D1", "F1"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"best_only": True}, "A1 A2 B1 B2 C1 D1 D2 F1 K2"),
        ({"max_q": 0.05}, "A1 A2 B1 B2 D1 F1"),
        ({"min_fold_change": 9}, "A1 B1 B2 C1 D1"),
    ],
)
def test_no_filter_keeps_a_silent_isoform(directory, options, expected):
    assert load_results(directory, **options).isoform.tolist() == expected.split()


def test_gene_sets_have_no_silent_isoform(directory):
    assert main(["export", str(directory / "sets.gmt"), "--results", str(directory)]) == 0
    assert (directory / "sets.gmt").read_text().split()[4:] == ["A1", "B1", "B2", "D1", "A2", "F1"]


@pytest.mark.parametrize(
    ("gene", "best_isoform", "carriers", "reason"),
    [
        ("A", "A1", ["A1", "A2"], f"same protein as A2; runner-up A3: {LACKS_DOMAIN}"),
        ("B", "B1", [], "the evidence does not separate it from B2"),
        ("C", None, [], "no isoform has evidence for this term"),
        ("D", "D1", ["D1", "D2"], "same protein as D2"),
        ("E", None, [], "not expressed in any sample"),
        ("K", "K2", ["K2"], "runner-up K1: likely decayed"),
    ],
)
def test_gene_answers(client, read_gene_texts, gene, best_isoform, carriers, reason):
    answer = client.get(f"/gene/{gene}?find={TERM}&format=json").json
    [function] = answer["known"]["functions"] + answer["new"]["functions"]
    assert (function["best_isoform"], function["best_reason"]) == (best_isoform, reason)
    assert [row["isoform"] for row in answer["isoforms"] if row["functions"]] == carriers
    assert bool(answer["undecided"]) == (gene == "B")
    assert all(reason in text for text in read_gene_texts(gene))


def test_show_compares_with_the_best_sibling_that_has_another_protein(read_gene_texts):
    printed, page = read_gene_texts("A")
    assert f"{TERM} A1 9.0 1.5 30% 0.01 clear" in printed
    assert all("233 residues, same protein as A2, A4" in text for text in (printed, page))


def test_silent_isoforms_rank_last_and_are_no_examples(client):
    ranking = client.get(f"/term/{TERM}?format=json").json["ranking"]["isoforms"]
    assert [row["isoform"] for row in ranking[-3:]] == ["A4", "C3", "E1"]
    assert [row["isoform"] for row in client.get("/?format=json").json["genes"]] == ["A1"]


def test_lead_rates_are_printed_only_for_a_calibrated_method(directory, read_gene_texts):
    sentence = "Clear leads were right in 81% (chance: 40%; 50 genes)."
    assert all(sentence in text for text in read_gene_texts("A"))
    (directory / "toy").rename(directory / "other")
    assert all("No lead of other is graded clear" in text for text in read_gene_texts("A"))
    assert "clear" not in set(load_results(directory).lead)


def test_no_lead_is_clear_without_proteins(directory):
    (directory / "features/isoform_proteins.parquet").unlink()
    assert set(load_results(directory, genes="C").lead) == {"likely", "behind", "silent"}


def test_opposite_regulation(directory, read_gene_texts):
    terms = ["GO:0000001", "GO:0000002"]
    names = ["positive regulation of apoptosis", "negative regulation of apoptosis"]
    gold_standard = pd.DataFrame({"term": [*terms, TERM], "gene": ["A", "A", "C"]})
    write_study(directory, MATRIX, gold_standard, list(ISOFORMS.gene.unique()), names)
    write_predictions(directory, terms[1])
    picks = load_results(directory, genes=["A", "C"], best_only=True).astype(str)
    assert picks.isoform.tolist() == ["A1", "A2", "C1"] * 2
    assert picks.lead.tolist() == ["unclear", "unclear", "likely"] * 2
    assert all("regulates this process in both directions" in text for text in read_gene_texts("A"))


def test_the_curated_figure_comes_first_with_its_baselines(directory, read_gene_texts):
    wins = {"method": Estimate(0.7, 0.6, 0.8, 99), "longest_protein": Estimate(0.62, 0.5, 0.7, 99)}
    gains = {"longest_protein": Estimate(0.08, -0.01, 0.2, 99)}
    summary = CuratedSummary({}, {}, carrier_wins=wins, carrier_win_gains=gains)
    write_curated_summary(summary, directory / "toy/curated_summary.json")
    for text in read_gene_texts("A"):
        assert (
            text.index("70% (60% to 80%)") < text.index("protein 62%") < text.index("Clear leads")
        )


@pytest.mark.parametrize(("baseline_auc", "grade"), [(0.5, "good"), (0.98, "weak"), (0.02, "weak")])
def test_a_term_that_mean_expression_predicts_is_not_good(directory, client, baseline_auc, grade):
    write_metrics(directory, baseline_auc)
    assert set(load_results(directory).accuracy) == {grade}
    page = client.get(f"/term/{TERM}").text
    assert ("Mean expression alone ranks" in page) == (grade == "weak")
