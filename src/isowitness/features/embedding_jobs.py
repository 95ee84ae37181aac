"""The jobs that embed the matrix's distinct proteins in shards, and merge the shards."""

import logging
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.progress import Progress
from isowitness.common.table_schema import read_result_table
from isowitness.features.embedding import CHUNK_PROTEINS, embed_proteins
from isowitness.features.embedding_store import (
    EmbeddingStore,
    compute_checksum,
    read_chunk,
    write_chunk,
)
from isowitness.features.protein_evidence import Embeddings
from isowitness.features.protein_files import write_embeddings

log = logging.getLogger(__name__)


def embed_shard(
    sequences_path: str | Path,
    model_directory: str | Path,
    store_directory: str | Path,
    output_path: str | Path,
    *,
    shard_index: int,
    shard_count: int,
) -> None:
    """Write the embeddings of one shard's proteins, computing only those that the store lacks."""
    proteins = _index_proteins(sequences_path)[0][shard_index::shard_count]
    store = EmbeddingStore.open_for_model(store_directory, model_directory)
    embeddings = store.read_embeddings(proteins)
    missing = [protein for protein in proteins if protein not in embeddings]
    log.info(f"Embedding {len(missing):,} proteins; {len(embeddings):,} are in {store.directory}")
    if missing:  # loading the model takes seconds
        progress = Progress()
        results = zip(missing, embed_proteins(missing, model_directory), strict=True)
        # Each chunk is stored at once, so an interrupted job loses at most one.
        for chunk in map(dict, batched(results, CHUNK_PROTEINS, strict=False)):
            store.add_embeddings(list(chunk), chunk.values())
            embeddings |= chunk
            progress.report("Embedded %d of %d proteins", len(embeddings), len(proteins))
    values = np.array([embeddings[protein] for protein in proteins], np.float16)
    write_chunk(list(map(compute_checksum, proteins)), values, output_path)


def merge_embedding_shards(
    sequences_path: str | Path, shard_paths: Sequence[str | Path], output_path: str | Path
) -> None:
    proteins, indices = _index_proteins(sequences_path)
    checksums = list(map(compute_checksum, proteins))
    embeddings: dict[str, np.ndarray] = {}
    for path in shard_paths:
        embeddings |= read_chunk(path, checksums)
    values = np.array([embeddings[checksum] for checksum in checksums])
    write_embeddings(Embeddings(values, indices), output_path)
    log.info(f"{(indices >= 0).sum():,} isoforms have one of {len(proteins):,} embeddings")


def _index_proteins(sequences_path: str | Path) -> tuple[list[str], np.ndarray]:
    """The sorted distinct proteins, and (isoforms,) each isoform's index among them, or -1."""
    sequences = read_result_table(sequences_path, {"protein": str}).protein
    indices, proteins = pd.factorize(sequences.mask(sequences == ""), sort=True)
    if proteins.empty:
        raise InputError(
            "model.protein_model is set, but no isoform of the matrix has a protein sequence. Set "
            "reference.proteins to a FASTA file with the matrix's isoform identifiers."
        )
    return proteins.tolist(), indices
