import io
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from query.synthetic_results import MARKUP, read_stored_predictions
from site_pages import write_method

from isowitness.cli import main
from isowitness.query import scores
from isowitness.site import drawing
from isowitness.site.app import create_app
from isowitness.site.cache import ResultsCache

PAGES = ["/", "/terms", "/gene/g05", "/gene/dl?only=new", "/term/GO:0000003", "/search?q=img"]


@pytest.fixture(scope="module")
def client(synthetic_directory):
    return create_app(ResultsCache(synthetic_directory)).test_client()


@pytest.mark.parametrize("path", PAGES)
def test_pages_escape_names_and_have_a_json_form(client, path):
    page = client.get(path)
    assert page.status_code == 200 and MARKUP not in page.text and "http" not in page.text
    assert client.get(f"{path}{'&' if '?' in path else '?'}format=json").json


def test_the_splicing_metrics_are_not_a_method(results_copy):
    (results_copy / "splicing").mkdir()
    (results_copy / "splicing/metrics.tsv").write_text("tissue\tauc\nbrain\t0.8\n")
    page = create_app(ResultsCache(results_copy)).test_client().get("/term/GO:1?format=json")
    assert list(page.json["by_method"]) == ["joint", "mi_svm"]


def test_witness_recovery_is_shown_beside_its_baseline(results_copy):
    recovery = "term\tcases\trecovered\tbaseline_recovered\nGO:0000001\t100\t61\t43\n"
    (results_copy / "mi_svm/witness_recovery.tsv").write_text(recovery)
    page = create_app(ResultsCache(results_copy)).test_client().get("/term/GO:1").text
    table = page[page.index("artificial gene") : page.index("</table>")]
    assert table.index("61% <small>of 100") < table.index("expression alone") < table.rindex("43%")


def test_downloads_ignore_pagination(synthetic_directory, client):
    stored = read_stored_predictions(synthetic_directory, "joint")
    for path, rows in [
        ("gene/Abc5", stored.gene == "g05"),
        ("term/GO:9", stored.term == "GO:0000009"),
    ]:
        response = client.get(f"/{path}?format=tsv&method=joint&page=2")
        scores = pd.read_csv(io.BytesIO(response.data), sep="\t").score
        assert sorted(scores) == pytest.approx(sorted(stored.score[rows]))
    assert response.headers["Content-Disposition"] == "attachment; filename=GO_9.tsv"


def test_search_redirects_to_a_unique_match_and_lists_others(client):
    assert client.get("/search?q=nm_009877&method=joint").location == (
        "/gene/ENSMUSG00000044303.7?method=joint"
    )
    assert [hit["id"] for hit in client.get("/search?q=DL&format=json").json["hits"]] == [
        "Dl",
        "dl",
    ]
    missing = client.get("/gene/Cdnk2a")
    assert missing.status_code == 404 and 'href="/gene/ENSMUSG00000044303.7"' in missing.text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/gene/g05?only=both", 400),
        ("/?format=tsv", 400),
        ("/gene/g05?method=nonesuch", 404),
        ("/gene/", 404),
        ("/term/g05", 404),
        ("/nowhere", 404),
        (f"/term/GO:1?page={10**30}&find=(%00", 200),
        ("/terms?page=x", 200),
        (f"/search?q={'a+' * 9999}", 200),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_requests(client, path, status):
    assert client.get(path).status_code == status


@pytest.mark.parametrize(
    ("absent", "note"),
    [
        (["*/predictions", "*/top_predictions.tsv"], "snakemake predict"),
        (["*/metrics.tsv", "annotation", "expression/tissues.tsv"], "snakemake evaluate"),
        (["mi_svm", "joint"], "snakemake predict"),
        (["mi_svm", "joint", "go"], "snakemake evaluate"),
    ],
)
def test_results_with_only_some_targets(results_copy, absent, note):
    for path in [path for pattern in absent for path in results_copy.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    client = create_app(ResultsCache(results_copy)).test_client()
    for path in PAGES[: 4 if "go" in absent else 5]:
        page = client.get(path)
        assert page.status_code == 200 and note in page.text
    assert main(["show", "g05", "--results", str(results_copy)]) == 0


def test_predictions_replaced_in_the_middle_of_a_request(
    synthetic_directory, results_copy, monkeypatch
):
    client = create_app(ResultsCache(results_copy)).test_client()

    def read_then_rerun(*arguments, original=scores._read_file):
        monkeypatch.undo()
        cells = original(*arguments)
        shutil.rmtree(results_copy / "joint")
        write_method(results_copy, "joint", seed=9, block_terms=4)
        return cells

    monkeypatch.setattr(scores, "_read_file", read_then_rerun)
    table = pd.read_csv(io.BytesIO(client.get("/gene/g05?format=tsv").data), sep="\t")
    new = read_stored_predictions(results_copy).query("gene == 'g05'").score.tolist()
    assert table.score.tolist() == pytest.approx(new)
    assert new != read_stored_predictions(synthetic_directory).query("gene == 'g05'").score.tolist()


def test_exons_read_from_five_prime_and_mark_what_differs():
    long = {"exons": [[1, 100], [5001, 5100], [9001, 9450]], "cds": [[51, 100]], "strand": "-"}
    short = long | {"exons": [[1, 100], [9001, 9450]], "cds": []}
    shapes = drawing.compute_exon_shapes([long, short, {"exons": [], "cds": []}])
    assert sorted(shapes[0]["boxes"]) == [
        (0, 450, "exon"),
        (625, 100, "exon varies"),
        (900, 50, "cds"),
        (950, 50, "exon"),
    ]
    assert sorted(shapes[1]["boxes"]) == [(0, 450, "exon"), (900, 100, "exon")]
    assert shapes[2] == {}


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=9))
def test_grouping_by_tissue_keeps_each_value_with_its_sample(tissues):
    samples = [{"sample": str(n), "tissue": tissue} for n, tissue in enumerate(tissues)]
    plot = drawing.compute_expression_plot([{"expression": list(range(len(tissues)))}], samples)
    assert [name.split(",")[0] for name in plot["samples"]] == plot["labels"][0].split()
    assert [band[0] for band in plot["tissues"]] == list(dict.fromkeys(tissues))
