"""Shards and the store, with the real ESM-2 model of 8 million parameters."""

import shutil

import numpy as np
import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.features import embedding_jobs
from isowitness.features.embedding import POOLS, embed_proteins
from isowitness.features.embedding_jobs import embed_shard, merge_embedding_shards
from isowitness.features.embedding_store import EmbeddingStore
from isowitness.features.protein_files import read_embeddings
from isowitness.features.protein_model import digest_model, list_model_files

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
PROTEINS = [UBIQUITIN, "", "MKWVTFISLLFLFSSAYS", UBIQUITIN, "MXXK", UBIQUITIN * 6]


@pytest.fixture
def embedded_sequences(monkeypatch):
    """Every sequence for which the model has returned an embedding."""
    sequences = []

    def record_embeddings(requested, model_directory):
        results = embed_proteins(requested, model_directory)
        for sequence, values in zip(requested, results, strict=True):
            sequences.append(sequence)
            yield values

    monkeypatch.setattr(embedding_jobs, "embed_proteins", record_embeddings)
    return sequences


def run_embedding_jobs(proteins, model_directory, directory, shard_count=1):
    """Return the (isoforms, pools, dimensions) values, NaN without a protein."""
    sequences_path = directory / "sequences.parquet"
    pd.DataFrame({"protein": proteins}).to_parquet(sequences_path)
    shard_paths = [directory / f"{index}.npz" for index in range(shard_count)]
    for index, path in enumerate(shard_paths):
        embed_shard(
            sequences_path,
            model_directory,
            directory / "store",
            path,
            shard_index=index,
            shard_count=shard_count,
        )
    merge_embedding_shards(sequences_path, shard_paths, directory / "merged.npz")
    embeddings = read_embeddings(directory / "merged.npz")
    assert len(embeddings.values) == len(set(proteins) - {""})
    has_protein = embeddings.indices[:, None, None] >= 0
    return np.where(has_protein, embeddings.values[embeddings.indices], np.nan)


def test_the_download_holds_only_the_needed_files(model_directory):
    assert [path.name for path in model_directory.parent.iterdir()] == [model_directory.name]
    assert sorted(path.name for path in model_directory.iterdir()) == [
        "config.json",
        "model.safetensors",
        "special_tokens_map.json",
        "tokenizer_config.json",
        "vocab.txt",
    ]


@pytest.mark.parametrize("shard_count", [1, 5])
def test_each_distinct_protein_is_embedded_once(
    model_directory, tmp_path, embedded_sequences, shard_count
):
    values = run_embedding_jobs(PROTEINS, model_directory, tmp_path, shard_count)
    assert sorted(embedded_sequences) == sorted(set(PROTEINS) - {""})
    assert values.shape == (len(PROTEINS), len(POOLS), 320)
    assert np.isnan(values[1]).all()
    expected = list(embed_proteins([protein for protein in PROTEINS if protein], model_directory))
    np.testing.assert_allclose(np.delete(values, 1, axis=0), expected, atol=5e-3)


def test_a_rerun_embeds_only_new_proteins(model_directory, tmp_path, embedded_sequences):
    first = run_embedding_jobs(PROTEINS[:3], model_directory, tmp_path)
    embedded_sequences.clear()
    model_copy = shutil.copytree(model_directory, tmp_path / "copy")
    second = run_embedding_jobs(["MAAAK", *PROTEINS[:3]], model_copy, tmp_path, shard_count=2)
    assert embedded_sequences == ["MAAAK"]
    np.testing.assert_array_equal(second[1:], first)


def test_an_interrupted_job_resumes(model_directory, tmp_path, monkeypatch, embedded_sequences):
    def interrupt_job(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(embedding_jobs, "CHUNK_PROTEINS", 2)
    with monkeypatch.context() as patch:
        patch.setattr(embedding_jobs.Progress, "report", interrupt_job)
        with pytest.raises(KeyboardInterrupt):
            run_embedding_jobs(PROTEINS, model_directory, tmp_path)
    assert len(embedded_sequences) == 2
    run_embedding_jobs(PROTEINS, model_directory, tmp_path)
    assert sorted(embedded_sequences) == sorted(set(PROTEINS) - {""})


def test_a_corrupt_chunk_is_embedded_again(model_directory, tmp_path):
    expected = run_embedding_jobs(PROTEINS[:3], model_directory, tmp_path)
    (chunk,) = (tmp_path / "store").glob("*/*.npz")
    chunk.write_bytes(chunk.read_bytes()[:500])
    actual = run_embedding_jobs(PROTEINS[:3], model_directory, tmp_path)
    np.testing.assert_array_equal(actual, expected)


def test_other_weights_do_not_share_stored_embeddings(model_directory, tmp_path):
    store = EmbeddingStore.open_for_model(tmp_path, model_directory)
    store.add_embeddings(["MK", "MA"], np.arange(16).reshape(2, 4, 2))
    assert {key: value[0, 0] for key, value in store.read_embeddings(["MA", "M"]).items()} == {
        "MA": 8
    }
    other_model = shutil.copytree(model_directory, tmp_path / "other")
    with (other_model / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(b"\1\2\3\4")
    assert digest_model(other_model) != digest_model(model_directory)
    assert not EmbeddingStore.open_for_model(tmp_path, other_model).read_embeddings(["MA"])


def test_a_matrix_without_any_sequence_is_rejected(tmp_path):
    with pytest.raises(InputError, match="no isoform of the matrix has a protein sequence"):
        run_embedding_jobs(["", ""], tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "has no config.json"),
        ({"config.json": '{"model_type": "bert"}', "vocab.txt": ""}, "model_type 'bert'"),
        ({"config.json": "<html>", "vocab.txt": ""}, "model_type None"),
        ({"config.json": '{"model_type": "esm"}', "vocab.txt": ""}, "has no model.safetensors"),
    ],
)
def test_an_invalid_model_directory_is_rejected(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{message}.*model.protein_model"):
        list_model_files(tmp_path)
