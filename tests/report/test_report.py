"""The analyses and the report, as the default target makes them."""

import json
import os
import re
import shutil
from contextlib import chdir
from html import unescape
from types import SimpleNamespace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from planted import build_planted_problem, write_inputs
from projects import Project, copy_sources
from sklearn.metrics import roc_auc_score

from isowitness.analyses.partial_settings import restore_settings
from isowitness.common.pages import format_cell
from isowitness.common.tables import write_tsv
from isowitness.evaluate.curated_summary import read_curated_summary
from isowitness.learn.methods import load_methods
from isowitness.plan import report as report_plan
from isowitness.project.config import load_settings
from isowitness.quantify.record import CountRecord
from isowitness.report.assemble import write_report
from isowitness.report.contents import ReportedAnalysis, ReportedMethod, ReportFiles

MARKUP = "<script>alert(1)</script> {{ 7 }} $x_$"
LARGE_TERM = "GO:0000009"  # above go.max_genes, so it only gives genes a label
UNMATCHED_ROW_COUNT = 2


def read_tsv(path):
    return pd.read_csv(path, sep="\t")


def read_page_text(page):
    return unescape(re.sub(r"<[^>]*>", " ", page.read_text()))


def write_annotation(bags, path):
    """A gene's second isoform has its longest protein, and a third one is non-coding."""
    lines = []
    for row, gene in enumerate(bags):
        index, start = row - np.searchsorted(bags, gene), 1000 * gene + 1
        names = f'gene_id "G{gene:04}"; transcript_id "T{row:05}";'
        lines.append(f"1\tx\texon\t{start}\t{start + 899}\t.\t+\t.\t{names}\n")
        if index < 2:
            span = f"{start}\t{start + 299 + 300 * index}"
            lines.append(f'1\tx\tCDS\t{span}\t.\t+\t0\t{names} protein_id "NP_{row}.1";\n')
    path.write_text("".join(lines))


def write_curated_sources(witnesses, bags, directory):
    """Name each witness once: in a table, or in the GAF by transcript, protein or mapped name."""
    pairs = read_tsv(directory / "go.tsv")
    gaf_rows = [(gene, term, "") for gene, term in zip(pairs.gene, pairs.term, strict=True)]
    gaf_rows += [(f"G{gene:04}", LARGE_TERM, "") for gene in range(300)]
    table, mapping = ["isoform\tterm"], ["identifier\tisoform"]
    for number, (term_index, row) in enumerate(np.argwhere(witnesses)):
        gene, term, isoform = f"G{bags[row]:04}", f"GO:{term_index + 1:07}", f"T{row:05}"
        is_coding = row - np.searchsorted(bags, bags[row]) < 2
        if number % 4 == 0:
            table.append(f"{isoform}\t{term}")
        elif number % 4 == 1:
            mapping.append(f"P{number}-2\t{isoform}")
            gaf_rows.append((gene, term, f"UniProtKB:P{number}-2"))
        else:
            identifier = f"NP_{row}" if number % 4 == 2 and is_coding else isoform
            gaf_rows.append((gene, term, f"RefSeq:{identifier}"))
    gaf_rows += [(gene, term, f"PR:00000000{index}") for index in range(UNMATCHED_ROW_COUNT)]
    template = "DB|{0}|{0}|involved_in|{1}|PMID:1|IDA||P|||protein|taxon:1|20200101|DB||{2}"
    gaf = ["!gaf-version: 2.2", *(template.format(*row).replace("|", "\t") for row in gaf_rows)]
    for name, lines in {"go.gaf": gaf, "curated.tsv": table, "map.tsv": mapping}.items():
        (directory / name).write_text("\n".join(lines) + "\n")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    directory = tmp_path_factory.mktemp("report") / "project"
    project = Project(directory)
    problem, witnesses = build_planted_problem(genes=400, terms=3, positives=50)
    config = write_inputs(problem, directory)
    ontology = (directory / "go.obo").read_text().replace("process GO:0000001", MARKUP)
    ontology += f"\n[Term]\nid: {LARGE_TERM}\nname: large\nnamespace: biological_process\n"
    (directory / "go.obo").write_text(ontology + "is_a: GO:0008150\n")
    write_annotation(problem.bags, directory / "genes.gtf")
    write_curated_sources(witnesses, problem.bags, directory)
    detected = [f"T{row:05}" for row in witnesses.any(axis=0).nonzero()[0]]
    (directory / "proteins.tsv").write_text("\n".join(["isoform", *detected]))
    pairs = (f"G{gene:04}\tG{gene + 1:04}\n" for gene in range(0, 200, 2))
    (directory / "pairs.tsv").write_text("".join(pairs))
    analyses = {"gene_svm": True, "multi_isoform": True, "curve_terms": ["GO:0000001"]}
    project.config = config | {
        "reference": {"annotation": "genes.gtf"},
        "go": config["go"] | {"annotations": "go.gaf", "max_genes": 100, "negatives": "annotated"},
        "model": {"methods": ["mi_svm"], "shards": 1, "bootstraps": 10},
        "evidence": {"curated_isoforms": "curated.tsv", "isoform_map": "map.tsv"},
        "analyses": analyses | {"paralogs": "pairs.tsv", "proteins": "proteins.tsv"},
    }
    project.problem, project.witnesses = problem, witnesses
    project.write_config(**project.config)
    project.run_snakemake()
    return project


def test_tables_agree_with_the_scores_of_the_labelled_genes(finished):
    directory = finished.results / "mi_svm"
    gold = pd.read_parquet(finished.results / "go/gold_standard.parquet")
    labelled = sorted({*gold.gene, *(f"G{gene:04}" for gene in range(300))})
    assert len(labelled) < 350
    bootstrap = read_tsv(directory / "analyses/bootstrap.tsv").set_index(["group", "term"]).auc
    for group, dataset in (("bootstrap", "predictions"), ("cross-validation", "cv_scores")):
        maxima = pd.read_parquet(directory / dataset).groupby(["term", "gene"]).score.max()
        for term, genes in gold.groupby("term").gene:
            expected = roc_auc_score(np.isin(labelled, genes), maxima[term][labelled])
            assert bootstrap[group, term] == pytest.approx(expected, abs=1e-5)
    paralogs = read_tsv(directory / "analyses/paralogs.tsv")
    random = paralogs[(paralogs.group == "random splits") & (paralogs.genes == "all genes")]
    assert list(random.auc) == pytest.approx(list(bootstrap["cross-validation"]), abs=1e-4)
    by_size = read_tsv(directory / "analyses/term_size.tsv")
    gene_level = read_tsv(finished.results / "gene_svm/metrics.tsv")
    assert list(by_size[by_size.group == "gene_svm"].auc) == list(gene_level.auc)
    calibration = read_tsv(directory / "analyses/calibration.tsv")
    assert calibration.annotated.sum() == len(gold)
    assert calibration.pairs.sum() == 3 * len(labelled)


def test_planted_witnesses_pass_the_protein_check(finished):
    rates = read_tsv(finished.results / "mi_svm/analyses/proteins.tsv")
    assert rates.predicted.mean() > 0.9 and rates.chance.mean() < 0.55


def test_curated_isoforms_of_both_sources_are_scored_and_reported_first(finished):
    summary = read_curated_summary(finished.results / "mi_svm/curated_summary.json")
    assert (summary.lines["scored"], summary.gaf_lines["scored"]) == (38, 112)
    assert summary.gaf_lines["identifier not matched"] == UNMATCHED_ROW_COUNT
    table = read_tsv(finished.results / "mi_svm/curated.tsv")
    assert list(table.identifier[table.isoform.isna()]) == ["PR:000000000", "PR:000000001"]

    bags, wins = finished.problem.bags, []
    lengths = np.array([1, 2, 0])[np.arange(len(bags)) - np.searchsorted(bags, bags)]
    for row in finished.witnesses.nonzero()[1]:
        if len(siblings := np.setdiff1d(np.flatnonzero(bags == bags[row]), row)):
            wins.append((bags[row], np.mean(lengths[row] > lengths[siblings])))
    expected = pd.DataFrame(wins).groupby(0)[1].mean()
    longest = summary.carrier_wins["longest_protein"]
    assert (longest.value, longest.gene_count) == pytest.approx(
        (expected.mean(), len(expected)), abs=1e-4
    )
    assert summary.carrier_wins["method"].value > 0.9

    html = (finished.results / "report.html").read_text()
    first_finding = re.search(r"<li>(.*?)</li>", html)[1]
    assert first_finding.startswith("mi_svm ranks a curated carrier above its sibling")
    assert f"the longest protein {expected.mean():.0%}" in first_finding
    assert "Of these, 2 could not be matched" in html and "set evidence.isoform_map" in html


def test_the_page_is_self_contained_and_escaped(finished):
    page = finished.results / "report.html"
    html, text = page.read_text(), read_page_text(page)
    assert set(re.findall(r'(?:src|href)="(data:|.)', html)) == {"data:", "#"}
    assert "<script" not in html and MARKUP in text
    median = read_tsv(finished.results / "mi_svm/metrics.tsv").auc.median()
    assert f"median AUC of {median:.3f} with mi_svm" in text
    paths = (
        finished.results.glob("mi_svm/analyses/*.json"),
        finished.results.glob("analyses/*.json"),
    )
    records = [json.loads(path.read_text()) for group in paths for path in group]
    assert len(records) == 10 and all(record["finding"] in text for record in records)
    assert html.count("<img") == sum(record["drawn"] for record in records) >= 9
    assert "10 bootstrap draws" in text and "more analyses: analyses.variants." in text
    assert "5 to 100 genes" in text and "an annotation in the term's namespace as negatives" in text
    recovery = read_tsv(finished.results / "mi_svm/witness_recovery.tsv").sum()
    assert f"expressed member gives {recovery.baseline_recovered / recovery.cases:.0%}" in text


def test_the_snakemake_report_has_each_caption(finished, tmp_path):
    finished.run_snakemake("--report", tmp_path / "run.zip")
    with ZipFile(tmp_path / "run.zip") as archive:
        assert sum(name.endswith(".png") for name in archive.namelist()) == 10
        html = archive.read("run/report.html")
    assert b"After Figure 6A" in html and b"After Figure 6B" in html


def test_variants_add_cross_validation_but_no_bootstrap(finished, tmp_path):
    project = finished.copy(tmp_path / "copy")
    project.write_config(**finished.config | {"analyses": {"variants": True, "gene_svm": True}})
    jobs = dict(re.findall(r"(?m)^(\w+) +(\d+)$", project.run_snakemake("-n")))
    assert (jobs["cross_validate"], jobs["compare_variants"]) == ("4", "1")
    assert "bootstrap" not in jobs


def test_one_added_module_reaches_the_report(finished, tmp_path, request):
    sources = copy_sources(tmp_path / "sources") / "src"
    module = request.path.parents[1] / "analyses/toy_analysis.py"
    shutil.copy(module, sources / "isowitness/analyses/catalog")
    project = finished.copy(tmp_path / "copy")
    analyses = finished.config["analyses"] | {"best_term": True}
    project.write_config(**finished.config | {"analyses": analyses})
    output = project.run_snakemake(env=os.environ | {"PYTHONPATH": str(sources)})

    auc = read_tsv(project.results / "mi_svm/metrics.tsv").set_index("term").auc
    assert list(read_tsv(project.results / "mi_svm/analyses/best_term.tsv").auc) == list(auc)
    text = read_page_text(project.results / "report.html")
    assert f"In 5 folds, {auc.idxmax()} has the highest AUC." in text
    assert "The best term" in text and "A histogram of the terms' AUCs." in text
    assert "analyse_best_term" in output and "cross_validate" not in output


def render_report(finished, config, page, **file_overrides):
    """Write a report for `config` in which every method has the results of mi_svm."""
    settings = load_settings(finished.config | config)
    method_directory = rf"^results/({'|'.join(settings.model.methods)})/"

    def resolve_paths(paths):
        if not isinstance(paths, str):
            return list(map(resolve_paths, paths))
        return finished.results.parent / re.sub(method_directory, "results/mi_svm/", paths)

    with chdir(finished.results.parent):
        inputs = {n: resolve_paths(p) for n, p in report_plan.get_report_inputs(settings).items()}
    write_report(
        page,
        files=ReportFiles.from_inputs(SimpleNamespace(**inputs | file_overrides)),
        methods=[ReportedMethod(**fields) for fields in report_plan.describe_methods(settings)],
        analyses=[
            ReportedAnalysis(**fields | {"stem": resolve_paths(fields["stem"])})
            for fields in report_plan.describe_analyses(settings)
        ],
        disabled_analyses=[],
        settings=restore_settings(report_plan.select_reported_settings(settings)),
        groups_related_genes=bool(settings.model.related_genes),
    )
    return read_page_text(page)


def test_811_samples_and_every_method(finished, tmp_path):
    qc = pd.DataFrame({"sample": ["NA", MARKUP, *(f"SRR{i}" for i in range(809))]})
    qc = qc.assign(reads=12_345_678, mapped_fraction=0.4, kept=qc.index >= 446)
    qc = qc.assign(strandedness="reverse", detected_isoforms=2600, median_correlation=0.9)
    write_tsv(qc.assign(reason=np.where(qc.kept, "", "too shallow")), tmp_path / "qc.tsv")
    CountRecord(programs={"salmon": "1.10.1"}, strandedness="reverse").save(tmp_path / "c.json")
    model = {"methods": list(load_methods()), "features": ["pfam.tsv"], "pseudocount": 1}
    page = tmp_path / "report.html"
    files = {"sample_qc": tmp_path / "qc.tsv", "count_records": [tmp_path / "c.json"]}
    text = render_report(finished, {"model": model}, page, **files)
    assert page.stat().st_size < 5e6 and "<script" not in page.read_text()
    assert "Samples kept: 365 of 811" in text and text.count("too shallow") == 446
    assert re.search(r"NA +12,345,678 +0.400 +reverse +2,600 +0.900", text) and "SRR808" in text
    assert "estimated with salmon 1.10.1. Libraries were quantified as reverse (1)" in text
    assert "learnt from the annotation's coding regions and the supplied feature tables" in text
    assert text.count("log2(abundance + 1)") == len(load_methods()) - 1
    assert "not kept in one fold" in text
    text = render_report(finished, {"model": model | {"related_genes": "pairs.tsv"}}, page)
    assert "not kept in one fold" not in text and "with related genes kept together" in text


def test_terms_that_mean_expression_predicts_as_well_are_not_good(finished, tmp_path):
    metrics = read_tsv(finished.results / "mi_svm/metrics.tsv")
    write_tsv(metrics.assign(auc=0.9, baseline_auc=[0.5, 0.9, 0.1]), tmp_path / "metrics.tsv")
    write_tsv(metrics.assign(auc=0.95), tmp_path / "baseline.tsv")
    (tmp_path / "curated.json").write_text('{"lines": {}, "comparisons": {}}')
    text = render_report(
        finished,
        {},
        tmp_path / "report.html",
        metrics=[tmp_path / "metrics.tsv"],
        mean_expression_metrics=tmp_path / "baseline.tsv",
        curated_summaries=[tmp_path / "curated.json"],
    )
    assert "graded good for 1 and fair for 0. For another 2, the AUC reaches 0.7" in text
    assert "mi_svm did no better" in text
    assert "does not measure whether the right isoform of a real gene is named" in text


def test_numbers_in_cells():
    cells = [0.0, 0.5, 0.00123456, 99.96, 1234.5, 1234, True, float("nan"), "NA"]
    expected = ["0", "0.500", "0.00123", "100", "1,234", "1,234", "yes", "", "NA"]
    assert list(map(format_cell, cells)) == expected
