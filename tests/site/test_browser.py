"""The real server in real Chromium."""

import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from projects import require_programs
from query.synthetic_results import MARKUP, UNUSUAL_GENES, read_stored_predictions
from site_pages import start_server

from isowitness.cli import main

DISABLED_FEATURES = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")
def server_url(synthetic_directory):
    with start_server(synthetic_directory) as server_url:
        yield server_url


@pytest.fixture(scope="module")
def page(server_url):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--no-first-run", *(f"--disable-{feature}" for feature in DISABLED_FEATURES)],
        )
        page, errors = browser.new_page(base_url=server_url), []
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda sent: sent.url.startswith(server_url) or errors.append(sent.url))
        yield page
        assert errors == []


@require_programs("chromium")
def test_navigation_from_search_to_gene_term_and_download(synthetic_directory, page):
    page.goto("/?method=joint")
    page.get_by_role("combobox").fill("cdk")
    expect(page.get_by_role("option")).to_contain_text(["Cdkn2a"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Cdkn2a")
    expect(page.locator("svg.structure")).to_have_count(3)

    page.get_by_placeholder("Find a function").fill("regulation apop")
    page.keyboard.press("Enter")
    stored = read_stored_predictions(synthetic_directory, "joint").query("term == 'GO:0000002'")
    folds = stored.fold_change[stored.gene.str.startswith("ENS")]
    expect(page.locator(".heatmap .heat")).to_have_text([f"{fold:.1f}" for fold in folds])

    page.locator("svg[data-values]").first.hover(position={"x": 5, "y": 20})
    value = (
        2
        ** pd.read_parquet(synthetic_directory / "expression/matrix.parquet")
        .query("gene > 'EN'")
        .s0.iloc[0]
    )
    expect(page.locator("output")).to_have_text(f"s0, tissue 0: {value:.4g}")

    page.locator(".heatmap").get_by_text("regulation of apoptotic process").click()
    with page.expect_download() as download:
        page.get_by_text("TSV").click()
    table = pd.read_csv(download.value.path(), sep="\t")
    expressed_scores = sorted(stored.score[stored.isoform != "Dl-RB"], reverse=True)
    assert table.score[:-1].tolist() == pytest.approx(expressed_scores)


@require_programs("chromium")
@pytest.mark.parametrize("gene", ["..", "/a//b/../c?d#e%41", MARKUP])
def test_unusual_names_are_escaped_and_link_to_their_page(page, gene):
    page.goto("/terms")
    page.get_by_role("combobox").fill(gene)
    page.get_by_role("option").first.click()
    expect(page.locator("h1")).to_have_text(UNUSUAL_GENES[gene][0] or gene)
    expect(page.locator("main img")).to_have_count(0)


def test_the_server_is_private_and_read_only(server_url):
    def get_status(method, host):
        connection = HTTPConnection(urlsplit(server_url).netloc)
        connection.request(method, "/", headers={"Host": host})
        with connection.getresponse() as response:
            connection.close()
            return response.status

    assert urlsplit(server_url).hostname == "127.0.0.1"
    assert (
        get_status("GET", "localhost:9000") == get_status("GET", "[::1]:9000") == 200
    )  # an ssh tunnel
    assert get_status("GET", "other.invalid") == 400
    assert get_status("POST", "localhost") == 405


def test_a_used_port_or_a_wrong_directory_gives_an_error(
    synthetic_directory, server_url, tmp_path, capsys
):
    port = str(urlsplit(server_url).port)
    assert main(["serve", "--results", str(synthetic_directory), "--port", port]) == 1
    assert "Choose another --port" in capsys.readouterr().err
    assert main(["serve", "--results", str(tmp_path), "--port", port]) == 1
    assert "has no finished" in capsys.readouterr().err
