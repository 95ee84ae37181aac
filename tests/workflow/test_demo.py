"""The demo, from reads to predictions, against what was planted in it."""

import numpy as np
import pandas as pd
import pytest

from isowitness.simulate import MOTIFS


def read_tsv(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False)


@pytest.mark.parametrize("dataset", ["mi_svm/predictions", "mi_svm/cv_scores"])
def test_planted_witnesses_outrank_their_siblings(demo, dataset):
    gene_count, rate, chance_rate = demo.measure_recovery(dataset)
    assert gene_count > 80
    assert chance_rate < 0.5
    assert rate > 0.9


def test_planted_terms_are_learned_and_terms_without_a_pattern_are_not(demo):
    terms = read_tsv(demo.directory / "data/truth/terms.tsv")
    metrics = read_tsv(demo.results / "mi_svm/metrics.tsv").merge(terms, on="term")
    auc = metrics.groupby("kind")["auc"]
    assert auc.size().to_dict() == {"control": 2, "group": 3, "planted": 6}
    assert auc.min()["planted"] > 0.9
    assert auc.mean()["control"] == pytest.approx(0.5, abs=0.15)


def test_only_the_contaminated_sample_fails_qc(demo):
    qc = read_tsv(demo.results / "qc/samples.tsv").set_index("sample")
    assert list(qc.index[~qc["kept"]]) == ["contaminated"]
    assert qc.loc["contaminated", "mapped_fraction"] == pytest.approx(0.2, abs=0.03)
    assert "min_mapped_fraction" in qc.loc["contaminated", "reason"]
    assert np.allclose(qc.loc[qc["kept"], "mapped_fraction"], 0.98, atol=0.01)


def test_the_matrix_follows_the_true_abundances(demo):
    truth = read_tsv(demo.directory / "data/truth/tpm.tsv").set_index("isoform")
    matrix = pd.read_parquet(demo.results / "expression/matrix.parquet").set_index("isoform")
    assert set(matrix.index) == set(truth.index)
    assert list(matrix.columns) == ["gene", *truth.columns]
    assert matrix[truth.columns].corrwith(truth, method="spearman").min() > 0.9


def test_splicing_finds_the_planted_exons_and_motifs_in_the_demos_own_matrix(demo, tmp_path):
    assert not (demo.results / "splicing").exists()  # the default target leaves it out
    project = demo.copy(tmp_path / "copy")
    project.run_snakemake("splicing")
    predictions, metrics, kmers = (
        read_tsv(project.results / f"splicing/{name}.tsv")
        for name in ("predictions", "metrics", "kmers")
    )
    truth = read_tsv(demo.directory / "data/truth/cassette_exons.tsv").replace("", "neither")
    exons = truth.merge(predictions, on=["gene", "start", "end"], suffixes=("_planted", ""))
    assert len(truth) == len(exons) < len(predictions)
    for column in ("skipped_in", "predicted_skipped_in"):
        assert (exons[column] == exons["skipped_in_planted"]).mean() > 0.95
    assert len(metrics) == 12
    assert metrics["auc"].min() > 0.9
    for tissue, (region, motif) in MOTIFS.items():
        top = kmers[kmers["task"] == f"{tissue}_skipped"].head(2)
        assert set(top["kmer"]) == {motif[:5], motif[1:]}
        assert set(top["region"]) == {region}


def test_reads_and_alignments_are_gone_and_a_moved_project_has_nothing_to_redo(demo, tmp_path):
    assert not [*demo.results.rglob("*.bam"), *demo.results.rglob("*.gz")]
    assert "Nothing to be done" in demo.copy(tmp_path / "copy").run_snakemake("--dry-run")
