import json
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from query.synthetic_results import GENES, UNUSUAL_GENES, read_stored_predictions

from isowitness.cli import main
from isowitness.common.errors import InputError
from isowitness.common.tables import write_tsv
from isowitness.query import selection
from isowitness.query.gene_answer import build_gene_answer
from isowitness.query.listing import ListOptions
from isowitness.query.results import Results
from isowitness.query.selection import load_results
from isowitness.query.term_answer import build_term_answer

SILENT_ISOFORM = "Dl-RB"
CDKN2A = "ENSMUSG00000044303.7"


@pytest.fixture(scope="module")
def results(synthetic_directory):
    return Results(synthetic_directory)


@pytest.fixture(scope="module")
def all_predictions(synthetic_directory):
    return load_results(synthetic_directory)


def convert_categories(table):
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str)).reset_index(drop=True)


def test_loading_gives_the_files_rows_with_the_gold_standard(synthetic_directory, all_predictions):
    stored = read_stored_predictions(synthetic_directory).drop(columns="reason")
    pd.testing.assert_frame_equal(convert_categories(all_predictions[stored.columns]), stored)
    gold = pd.read_parquet(synthetic_directory / "go/gold_standard.parquet")
    known = all_predictions[all_predictions.known]
    assert set(zip(known.term, known.gene, strict=True)) == set(map(tuple, gold.to_numpy()))
    other = load_results(synthetic_directory, method="mi_svm")
    assert (
        other.score.tolist()
        == read_stored_predictions(synthetic_directory, "mi_svm").score.tolist()
    )
    assert (set(all_predictions.method), set(other.method)) == ({"joint"}, {"mi_svm"})
    assert set(other.reason[other.lead == "behind"]) == {
        "its expression profile fits the term less well"
    }


def test_reasons_are_the_same_in_one_frame_and_in_a_frame_per_file(
    synthetic_directory, all_predictions, monkeypatch
):
    monkeypatch.setattr(selection, "MAX_JOINED_CELLS", 0)
    by_file = load_results(synthetic_directory)
    assert by_file.reason.dtype == "category"
    pd.testing.assert_frame_equal(convert_categories(by_file), convert_categories(all_predictions))
    is_behind = by_file.lead == "behind"
    stored_reasons = read_stored_predictions(synthetic_directory).reason[is_behind]
    assert by_file.reason[is_behind].tolist() == stored_reasons.tolist() and is_behind.sum() > 100


@settings(max_examples=15)
@given(
    genes=st.lists(st.sampled_from(sorted(GENES)), max_size=4),
    terms=st.lists(st.integers(1, 11).map("GO:{:07}".format), max_size=4),
    fold=st.sampled_from([0, 1, 2]),
    max_q=st.sampled_from([1, 0.05]),
    auc=st.sampled_from([0, 0.7]),
    best=st.booleans(),
)
def test_a_selection_is_the_whole_table_filtered(
    synthetic_directory, all_predictions, genes, terms, fold, max_q, auc, best
):
    rows = all_predictions[all_predictions.gene.isin(genes) & all_predictions.term.isin(terms)]
    if best or fold or max_q < 1:
        rows = rows[rows.isoform != SILENT_ISOFORM]
    if best:
        rows = rows[rows.score == rows.groupby(["gene", "term"]).score.transform("max")]
    actual = load_results(
        synthetic_directory,
        genes=genes,
        terms=terms,
        min_fold_change=fold,
        max_q=max_q,
        min_auc=auc,
        best_only=best,
    )
    expected = rows[(rows.fold_change >= fold) & (rows.q <= max_q) & (rows.auc >= auc)]
    pd.testing.assert_frame_equal(convert_categories(actual), convert_categories(expected))


def test_other_tables(synthetic_directory):
    matrix = pd.read_parquet(synthetic_directory / "expression/matrix.parquet")
    expression = load_results(synthetic_directory, "expression", genes="cdkn2a")
    pd.testing.assert_frame_equal(expression, convert_categories(matrix[matrix.gene == CDKN2A]))
    assert set(load_results(synthetic_directory, "exons", genes="Dl").isoform) == {"Dl-RA", "Dl-RB"}
    metrics = pd.read_csv(synthetic_directory / "joint/metrics.tsv", sep="\t")
    assert (
        load_results(synthetic_directory, "metrics", method="joint").auc.tolist()
        == metrics.auc.tolist()
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *(
            (name, CDKN2A)
            for name in (" CDKN2A ", "ensmusg00000044303", "nm_009877", "NM_009877.9")
        ),
        *((gene, gene) for gene in UNUSUAL_GENES),
        ("Dl-RA", "Dl"),
        ("dl-RA", "dl"),
        ("NA", "nan"),
    ],
)
def test_gene_names(results, query, expected):
    assert results.names.resolve(query, "gene") == expected


@pytest.mark.parametrize("query", ["GO:0000001", "go_0000001", "GO:1", "Apoptotic Process"])
def test_term_names(results, query):
    assert results.names.resolve(query, "term") == "GO:0000001"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DL", "names 2 genes. Did you mean Dl, dl"),
        ("Twin", "names 2 genes. Did you mean twin1 .Twin., twin2"),
        ("Cdnk2a", "no gene 'Cdnk2a'. Did you mean ENSMUSG00000044303.7 .Cdkn2a"),
        ("g01.7", "no gene"),  # only accessions have versions
        ("", "no gene ''.$"),
    ],
)
def test_unknown_and_ambiguous_names_raise(synthetic_directory, query, message):
    with pytest.raises(InputError, match=message):
        load_results(synthetic_directory, genes=query)


def test_search_ranks_prefixes_first_and_tolerates_typos(results):
    def search_identifiers(text):
        return [hit.id for hit in results.names.search(text, 5)]

    assert (
        search_identifiers("apopto")
        == search_identifiers("apoptoic")
        == ["GO:0000001", "GO:0000002"]
    )
    assert search_identifiers("process regul") == ["GO:0000002"]
    assert search_identifiers("abc1")[:2] == ["g01", "g10"]
    assert search_identifiers("a.*s") == []


@pytest.mark.parametrize("gene", [CDKN2A, "g05", "g59", "dl"])
def test_a_gene_answer_agrees_with_the_table(results, all_predictions, gene):
    answer = build_gene_answer(results.get_method(), gene, ListOptions(find="GO:"))
    table = convert_categories(all_predictions[all_predictions.gene == gene])
    functions = answer["known"]["functions"] + answer["new"]["functions"]
    assert len(functions) == 11
    assert {f["term"] for f in answer["known"]["functions"]} == set(table.term[table.known])
    for function in functions:
        rows = table[table.term == function["term"]]
        best = rows.loc[rows.score.idxmax()]
        assert function["fold_change"] == pytest.approx(rows.fold_change.tolist(), abs=1e-6)
        assert function["reason"] == rows.reason.tolist()
        assert function["best_isoform"] == (best.isoform if best.known or best.notable else None)
        assert (function["lead"], function["best_reason"]) == (best.lead, best.reason)
    assert sum(isoform["expression_share"] for isoform in answer["isoforms"]) == pytest.approx(1)


def test_a_silent_isoform_is_marked(results):
    expressed, silent = build_gene_answer(results.get_method(), "Dl", ListOptions())["isoforms"]
    assert (expressed["barely_expressed"], expressed["expression_share"]) == (False, 1)
    assert (silent["barely_expressed"], silent["highest_in"]) == (True, None)


def test_predictions_have_the_share_of_their_genes_expression(
    synthetic_directory, results, all_predictions
):
    matrix = pd.read_parquet(synthetic_directory / "expression/matrix.parquet").set_index(
        ["gene", "isoform"]
    )
    totals = (2**matrix).where(matrix > -15, 0).sum(axis=1)
    shares = (totals / totals.groupby("gene").transform("sum")).droplevel("gene")
    np.testing.assert_allclose(
        all_predictions.expression_share, shares[all_predictions.isoform], rtol=1e-5
    )
    ranking = build_term_answer(results.get_method(), "GO:1", ListOptions(find="Dl-R"))["ranking"][
        "isoforms"
    ]
    assert [row["isoform"] for row in ranking if row["barely_expressed"]] == ["Dl-RB"]


def test_headlines_name_only_known_or_notable_functions_with_a_decided_lead(
    results, all_predictions
):
    table = convert_categories(all_predictions)
    eligible = table[
        (table.notable | table.known)
        & (table.accuracy != "chance")
        & table.lead.isin(["only", "clear", "likely"])
    ]
    headline_count = 0
    for gene in sorted(GENES)[::2]:
        for isoform in build_gene_answer(results.get_method(), gene, ListOptions())["isoforms"]:
            named = {function["term"] for function in isoform["functions"]}
            allowed = set(eligible.term[eligible.isoform == isoform["isoform"]])
            assert named <= allowed and bool(named) == bool(allowed)
            headline_count += len(named)
    assert headline_count > 5


def test_the_pages_of_a_term_list_each_isoform_once_in_order(synthetic_directory, results):
    stored = (
        read_stored_predictions(synthetic_directory)
        .query("term == 'GO:0000006'")
        .sort_values("score", ascending=False)
    )
    expected = [*stored.isoform[stored.isoform != SILENT_ISOFORM], SILENT_ISOFORM]
    answers = [
        build_term_answer(results.get_method(), "GO:6", ListOptions(page=page))
        for page in (1, 2, 3)
    ]
    rows = [row for answer in answers for row in answer["ranking"]["isoforms"]]
    assert [row["isoform"] for row in rows] == expected
    assert list(answers[0]["by_method"]) == ["joint", "mi_svm"]


def test_show(results_copy, all_predictions, capsys, monkeypatch):
    monkeypatch.chdir(results_copy.parent)
    recovery = {
        "term": ["GO:0000001", "GO:0000002"],
        "cases": [10, 30],
        "recovered": [9.5, 14.5],
        "baseline_recovered": [5, 13],
    }
    write_tsv(pd.DataFrame(recovery), results_copy / "joint/witness_recovery.tsv")
    gene_rows = all_predictions.query("symbol == 'Cdkn2a'")
    term = gene_rows.term[gene_rows.score.idxmax()]
    assert main(["show", "cdkn2a", "--find", term]) == 0
    rows = gene_rows[gene_rows.term == term].nlargest(2, "score")
    printed = " ".join(capsys.readouterr().out.split())
    first, second = rows.fold_change
    assert f"{term} {rows.isoform.iloc[0]} {first:.1f} {second:.1f}" in printed
    assert rows.reason.iloc[0] in printed
    assert "method joint (--method also takes mi_svm)" in printed
    assert "In 40 cases on artificial genes" in printed
    assert "in 60% (chance: 33%). Picking the most expressed member gets 45%." in printed

    assert main(["show", "red\x1b[31m"]) == 0
    assert "\x1b" not in capsys.readouterr().out
    assert main(["show", "007", "--json", "--all", "--method", "joint"]) == 0
    assert json.loads(capsys.readouterr().out)["gene"] == ".."
    assert main(["show", "007", "--method", "../joint"]) == 1
    assert "They have: joint, mi_svm" in capsys.readouterr().err


def test_copied_predictions_for_other_isoforms_are_stale(results_copy):
    path = results_copy / "expression/matrix.parquet"
    pd.read_parquet(path).replace("NM_009877.2", "NM_009878.1").to_parquet(path)
    with pytest.raises(InputError, match="predictions is out of date"):
        load_results(results_copy)


def test_missing_and_damaged_files(results_copy):
    first, second, _ = sorted((results_copy / "mi_svm/predictions").iterdir())
    first.unlink()
    with pytest.raises(InputError, match="out of date"):
        load_results(results_copy, method="mi_svm")
    second.write_bytes(second.read_bytes()[:-100])
    with pytest.raises(InputError, match="cannot be read"):
        load_results(results_copy, method="mi_svm")
    shutil.rmtree(results_copy)
    with pytest.raises(InputError, match="Name the results directory"):
        load_results(results_copy)
