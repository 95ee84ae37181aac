"""Real fly reads, genome and GO annotations, all the way to predictions."""

import numpy as np
import pandas as pd
import pytest
from projects import DEMO_PROGRAMS, Project, require_programs

SAMPLES = [f"sample{number}" for number in (1, 2, 3, 4)]
AGREEMENT = {"hisat2-cufflinks": 0.85, "tophat2-cufflinks": 0.99}


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("hisat2-cufflinks", marks=require_programs(*DEMO_PROGRAMS)),
        pytest.param(
            "tophat2-cufflinks", marks=require_programs("tophat2", "bowtie2", "cufflinks")
        ),
    ],
)
def quantifier(request):
    return request.param


@pytest.fixture(scope="module")
def fly(quantifier, data, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fly"))
    mates = {f"fastq_{n}": [data / f"fly/{s}_R{n}.fastq.gz" for s in SAMPLES] for n in (1, 2)}
    sheet = pd.DataFrame({"sample": SAMPLES, **mates})
    sheet.to_csv(project.directory / "config/samples.tsv", sep="\t", index=False)
    project.write_config(
        reference={"genome": f"{data}/fly/genome.fa.gz", "annotation": f"{data}/fly/genes.gtf"},
        quantifier=quantifier,
        qc={"min_reads": 10_000},
        go={
            "ontology": f"{data}/go/go_2019-01.obo.gz",
            "annotations": f"{data}/go/goa_fly.gaf.gz",
            "min_genes": 10,
            "max_genes": 40,
        },
        model={"shards": 1},
    )
    project.run_snakemake()
    return project.results


def test_fpkms_agree_with_the_reference_run_of_tophat2_and_cufflinks(fly, quantifier, data):
    matrix = pd.read_parquet(fly / "expression/matrix.parquet").set_index("isoform")
    assert len(matrix) > 200
    for sample in SAMPLES:
        path = data / "fly/tophat2_cufflinks" / sample / "isoforms.fpkm_tracking"
        fpkm = pd.read_csv(path, sep="\t", index_col="tracking_id")["FPKM"].clip(lower=2**-15)
        assert matrix[sample].corr(fpkm, method="spearman") >= AGREEMENT[quantifier]


def test_every_isoform_gets_a_prediction_for_every_term(fly):
    matrix = pd.read_parquet(fly / "expression/matrix.parquet")
    sizes = pd.read_parquet(fly / "go/gold_standard.parquet")["term"].astype(str).value_counts()
    assert len(sizes) > 20
    assert sizes.between(10, 40).all()

    predictions = pd.read_parquet(fly / "mi_svm/predictions")
    scores = predictions.pivot(index="isoform", columns="term", values="score")
    assert set(scores.index) == set(matrix["isoform"])
    assert set(scores.columns) == set(sizes.index)
    assert np.isfinite(scores).all(axis=None)
    assert (scores.std() > 0).all()
    assert predictions["probability"].between(0, 1).all()

    metrics = pd.read_csv(fly / "mi_svm/metrics.tsv", sep="\t", index_col="term")
    # The base rate leaves out the gene itself, which is at most one of ten positives.
    predicted = predictions[predictions["probability"] > 0]
    prevalence = predicted["term"].astype(str).map(metrics["prevalence"])
    base_rates = predicted["probability"] / predicted["fold_change"]
    np.testing.assert_allclose(base_rates, prevalence, rtol=0.11)
    assert metrics["positives"].to_dict() == sizes.to_dict()
