"""Feature tables, proteins, domains and embeddings through the real workflow."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import Project
from pyhmmer.easel import Alphabet, TextSequence
from pyhmmer.plan7 import Background, Builder

from isowitness import layout
from isowitness.features.embedding import embed_proteins
from isowitness.features.protein_evidence import CODING
from isowitness.features.protein_files import load_protein_evidence
from isowitness.features.sets import load_features
from isowitness.features.translation import translate_cds
from isowitness.simulate import simulate_study
from isowitness.simulate.organism import UTR_LENGTH

TARGETS = [
    layout.FEATURES,
    layout.ISOFORM_DOMAINS,
    "results/mi_svm/curated.tsv",
    "results/baselines/isoform_count/metrics.tsv",
]


def update_config(project, **sections):
    config = yaml.safe_load((project.directory / "config/config.yaml").read_text())
    project.write_config(**config | {key: config.get(key, {}) | sections[key] for key in sections})


def read_matrix_isoforms(project):
    return pd.read_parquet(project.directory / layout.MATRIX, columns=["isoform", "gene"])


def load_evidence(project, **optional_paths):
    return load_protein_evidence(
        project.directory / layout.ISOFORM_PROTEINS,
        project.directory / layout.ISOFORM_SEQUENCES,
        **{name: project.directory / path for name, path in optional_paths.items()},
    )


def write_profile(protein, path):
    amino = Alphabet.amino()
    sequence = TextSequence(name="cassette", sequence=protein).digitize(amino)
    with path.open("wb") as stream:
        Builder(amino).build(sequence, Background(amino))[0].write(stream)


@pytest.fixture(scope="module")
def study():
    return simulate_study(genes=120, terms=3)


@pytest.fixture(scope="module")
def proteins(study):
    sequences = study.organism.isoforms.set_index("isoform").sequence
    return sequences.map(lambda bases: translate_cds(bases[UTR_LENGTH:-UTR_LENGTH]).protein)


@pytest.fixture(scope="module")
def cassette(study, proteins):
    """An isoform, and the first and last residue of the exon that its only sibling skips."""
    genes = study.organism.isoforms.groupby("gene")
    pair = next(isoforms for _, isoforms in genes if len(isoforms) == 2).sort_values("length")
    short, long = proteins[pair.isoform]
    offset = next(index for index, residue in enumerate(short) if residue != long[index])
    return pair.isoform.iloc[1], offset + 1, offset + len(long) - len(short)


@pytest.fixture(scope="module")
def finished_project(tmp_path_factory, study, proteins, cassette):
    project = Project(tmp_path_factory.mktemp("features") / "project")
    project.use_simulated_matrix()
    data_directory, isoforms = project.directory / "data", study.organism.isoforms
    isoform, start, end = cassette
    write_profile(proteins[isoform][start - 1 : end], data_directory / "cassette.hmm")
    (data_directory / "domains.csv").write_text(f"isoform,domain,start,end\n{isoform},PF1,1,5\n")
    families = isoforms[["gene", "symbol"]].set_axis(["name", "family"], axis=1)
    families.to_csv(data_directory / "families.csv", index=False)
    curated = study.witnesses[["term", "gene", "isoform"]].merge(
        isoforms, on="gene", suffixes=("_true", "")
    )
    curated["annotation"] = np.where(curated.isoform == curated.isoform_true, "yes", "NOT")
    curated[["isoform", "term", "annotation"]].to_csv(data_directory / "curated.csv", index=False)
    update_config(
        project,
        reference={"genome": "data/genome.fa", "annotation": "data/annotation.gtf"},
        model={
            "features": "data/families.csv",
            "sequence_features": True,
            "domains": "data/domains.csv",
            "domain_hmms": "data/cassette.hmm",
        },
        evidence={"curated_isoforms": "data/curated.csv"},
    )
    project.run_snakemake(*TARGETS)
    return project


def test_feature_sets_follow_the_matrix(finished_project):
    gene_count = read_matrix_isoforms(finished_project).gene.nunique()
    (feature_set,) = load_features(finished_project.directory / layout.FEATURES)
    assert (feature_set.name, feature_set.values.shape) == ("families.csv", (gene_count,) * 2)


def test_proteins_and_domains_follow_the_matrix(finished_project, proteins, cassette):
    isoforms = read_matrix_isoforms(finished_project).isoform
    evidence = load_evidence(finished_project, isoform_domains=layout.ISOFORM_DOMAINS)
    assert evidence.sequences.tolist() == proteins[isoforms].tolist()
    assert evidence.lengths.tolist() == proteins[isoforms].str.len().tolist()
    assert set(evidence.coding) == {CODING}
    isoform, start, end = cassette
    hits = evidence.domains
    assert isoforms[hits.isoforms].tolist() == [isoform, isoform]
    assert [hits.names[index] for index in hits.domains] == ["PF1", "cassette"]
    np.testing.assert_allclose([hits.starts, hits.ends], [[1, start], [5, end]], atol=1)
    fasta = (finished_project.directory / layout.PROTEIN_FASTA).read_text()
    assert f">{isoform}\n{proteins[isoform]}\n" in fasta


def test_curated_witnesses_are_scored_as_held_out(finished_project):
    results = finished_project.results
    rows = pd.read_csv(results / "mi_svm/curated.tsv", sep="\t").query("status == 'scored'")
    held_out = pd.read_parquet(results / "mi_svm/cv_scores").set_index(["term", "isoform"]).score
    expected = held_out[list(zip(rows.term, rows.isoform, strict=True))]
    assert rows.score.tolist() == pytest.approx(expected.tolist(), rel=1e-5)
    summary = json.loads((results / "mi_svm/curated_summary.json").read_text())
    assert summary["lines"]["scored"] == rows.line.nunique()
    assert summary["comparisons"]["positive_over_not_within_gene"]["low"] > 0.5


def test_baselines_have_a_row_for_each_term(finished_project):
    results, columns = finished_project.results, ["term", "name", "positives"]
    terms = pd.read_parquet(results / "go/terms.parquet")
    metrics = pd.read_csv(results / "baselines/mean_expression/metrics.tsv", sep="\t")
    assert metrics[columns].to_numpy().tolist() == terms[columns].to_numpy().tolist()
    assert metrics.auc.between(0, 1).all()


def test_a_new_matrix_does_not_repeat_the_search(finished_project):
    override = "qc={min_detected_fraction: 0.9}"
    plan = finished_project.run_snakemake("-n", layout.ISOFORM_DOMAINS, "--config", override)
    assert "rule assign_domains" in plan
    assert "search_domains" not in plan and "translate_isoforms" not in plan


def test_a_changed_fasta_file_embeds_only_new_proteins(
    project, proteins, model_name, model_directory
):
    def write_fasta(records):
        text = "".join(f">{isoform}\n{protein}\n" for isoform, protein in records.items())
        (project.directory / "data/proteins.fa").write_text(text)

    def read_shard_logs():
        return "".join(
            path.read_text() for path in project.directory.glob("logs/features/*-of-2.log")
        )

    project.use_simulated_matrix()
    update_config(
        project,
        reference={"proteins": "data/proteins.fa"},
        model={"protein_model": model_name, "embedding_shards": 2},
    )
    records = proteins.drop_duplicates()[:4].to_dict()
    write_fasta(records)
    project.run_snakemake(layout.EMBEDDINGS)
    assert read_shard_logs().count("Embedding 2 proteins") == 2

    records[next(iter(records))] = "MKWVTFISLLFLFSSAYS"
    write_fasta(records)
    project.run_snakemake(layout.EMBEDDINGS)
    assert "Embedding 1 proteins" in read_shard_logs()
    assert "Embedding 0 proteins" in read_shard_logs()
    embeddings = load_evidence(project, isoform_embeddings=layout.EMBEDDINGS).embeddings
    indices = pd.Series(embeddings.indices, read_matrix_isoforms(project).isoform)
    assert set(indices.index[indices >= 0]) == set(records)
    expected = list(embed_proteins(list(records.values()), model_directory))
    np.testing.assert_allclose(embeddings.values[indices[list(records)]], expected, atol=5e-3)
