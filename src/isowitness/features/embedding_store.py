"""A cache of embeddings on disk, keyed by the model's content and each sequence's checksum."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from isowitness.common.files import write_atomically
from isowitness.features.embedding import EMBEDDING_VERSION
from isowitness.features.protein_model import digest_model

log = logging.getLogger(__name__)

NAME_LENGTH = 16  # hexadecimal digits: 64 bits


def compute_checksum(sequence: str) -> str:
    return hashlib.blake2b(sequence.encode(), digest_size=16).hexdigest()


def write_chunk(checksums: Sequence[str], values: np.ndarray, path: str | Path) -> None:
    """`values` is (proteins, pools, dimensions), in the order of `checksums`."""
    # Two projects may share a store, and write the same chunk at once.
    with (
        write_atomically(path, sole_writer=False) as temporary_path,
        temporary_path.open("wb") as stream,
    ):
        np.savez(stream, checksums=np.array(checksums, bytes), values=values)


def read_chunk(path: str | Path, checksums: Iterable[str]) -> dict[str, np.ndarray]:
    """The (pools, dimensions) arrays in a `write_chunk` file for those `checksums` that it has."""
    with Path(path).open("rb") as stream, np.load(stream) as arrays:
        stored = {key: row for row, key in enumerate(arrays["checksums"].astype(str).tolist())}
        rows = {checksum: stored[checksum] for checksum in checksums if checksum in stored}
        if not rows:
            return {}
        return dict(zip(rows, arrays["values"][list(rows.values())], strict=True))


@dataclass(frozen=True)
class EmbeddingStore:
    """Chunk files are written atomically and never changed, so concurrent jobs need no lock."""

    directory: Path

    @classmethod
    def open_for_model(cls, root_directory: str | Path, model_directory: str | Path) -> Self:
        key = digest_model(model_directory)[:NAME_LENGTH]
        return cls(Path(root_directory, f"{key}-v{EMBEDDING_VERSION}"))

    def add_embeddings(self, sequences: Sequence[str], arrays: Iterable[np.ndarray]) -> None:
        """Store one (pools, dimensions) array for each sequence."""
        pairs = dict(zip(map(compute_checksum, sequences), arrays, strict=True))
        name = compute_checksum("".join(pairs))[:NAME_LENGTH]
        values = np.array(list(pairs.values()), np.float16)
        write_chunk(list(pairs), values, self.directory / f"{name}.npz")

    def read_embeddings(self, sequences: Iterable[str]) -> dict[str, np.ndarray]:
        """The (pools, dimensions) array of each of `sequences` that the store has."""
        missing = {compute_checksum(sequence): sequence for sequence in sequences}
        embeddings: dict[str, np.ndarray] = {}
        for path in sorted(self.directory.glob("*.npz")):
            try:
                chunk = read_chunk(path, missing)
            except BadZipFile, EOFError, KeyError, ValueError:
                log.warning(f"Ignoring {path}, which is corrupt. Its proteins are embedded again.")
                continue
            embeddings |= {missing.pop(checksum): values for checksum, values in chunk.items()}
        return embeddings
