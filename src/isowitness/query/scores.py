"""Reading selected isoforms and terms from a dataset that `evaluate.datasets` wrote."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from isowitness.common.progress import iter_with_progress
from isowitness.evaluate.datasets import NAME_COLUMNS, read_blocks


@dataclass(frozen=True)
class ScoreBlock:
    """The values of some isoforms for some terms."""

    rows: np.ndarray  # (isoforms,) ascending rows of the matrix
    terms: np.ndarray  # (terms,) indices into the results' terms
    columns: dict[str, np.ndarray]  # each (isoforms, terms); text has dtype object

    def select_isoforms(self, mask: np.ndarray) -> ScoreBlock:
        columns = {name: values[mask] for name, values in self.columns.items()}
        return ScoreBlock(self.rows[mask], self.terms, columns)


@dataclass(frozen=True)
class _DatasetFile:
    path: Path
    metadata: pq.FileMetaData
    terms: np.ndarray  # indices into the results' terms
    group_starts: np.ndarray  # the first isoform of each row group, then the number of isoforms


class ScoreDataset:
    """No file is held open: a dataset may have thousands, and a rerun deletes them."""

    def __init__(self, directory: Path, terms: pd.Index) -> None:
        self.files = []
        paths = sorted(directory.glob("*.parquet"))
        for path, block in zip(paths, read_blocks(directory), strict=True):
            metadata = block.file.metadata
            sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
            starts = np.cumsum([0, *sizes]) // len(block.terms)
            self.files.append(_DatasetFile(path, metadata, terms.get_indexer(block.terms), starts))

    def has_column(self, name: str) -> bool:
        return name in self.files[0].metadata.schema.names

    def has_exactly(self, isoforms: list[str], term_count: int) -> bool:
        """Whether the dataset has these isoforms in this order, and each of the terms once."""
        stored_terms = sorted(term for file in self.files for term in file.terms)
        if not stored_terms or stored_terms != list(range(term_count)):
            return False
        if any(file.group_starts[-1] != len(isoforms) for file in self.files):
            return False
        file = min(self.files, key=lambda file: len(file.terms))
        with pq.ParquetFile(file.path) as reader:
            names = reader.read(["isoform"], use_threads=False)["isoform"]
        return names.take(np.arange(len(isoforms)) * len(file.terms)).to_pylist() == isoforms

    def iterate_blocks(self, rows: np.ndarray, terms: np.ndarray) -> Iterator[ScoreBlock]:
        """One block for each file that has one of `terms`. `rows` must be ascending."""
        for file in iter_with_progress(self.files, "files of scores read"):
            if len(term_offsets := np.flatnonzero(np.isin(file.terms, terms))):
                yield _read_file(file, rows, term_offsets)

    def read_block(self, rows: np.ndarray, terms: np.ndarray) -> ScoreBlock:
        """The blocks of `iterate_blocks` joined into one, with the terms ascending."""
        blocks = list(self.iterate_blocks(rows, terms))
        block_terms = np.concatenate([block.terms for block in blocks])
        order = np.argsort(block_terms)
        columns = {
            name: np.hstack([block.columns[name] for block in blocks])[:, order]
            for name in blocks[0].columns
        }
        return ScoreBlock(rows, block_terms[order], columns)


def _read_file(file: _DatasetFile, rows: np.ndarray, term_offsets: np.ndarray) -> ScoreBlock:
    bounds = np.searchsorted(rows, file.group_starts)
    with pq.ParquetFile(file.path, metadata=file.metadata, pre_buffer=False) as reader:
        parts: dict[str, list[np.ndarray]] = {
            name: [] for name in reader.schema_arrow.names if name not in NAME_COLUMNS
        }
        for group in np.flatnonzero(np.diff(bounds)):
            table = reader.read_row_group(group, list(parts), use_threads=False)
            row_offsets = rows[bounds[group] : bounds[group + 1]] - file.group_starts[group]
            cells = (row_offsets[:, None] * len(file.terms) + term_offsets).ravel()
            for name, arrays in parts.items():
                arrays.append(_take_cells(table[name], cells))
    columns = {
        name: np.concatenate(arrays).reshape(len(rows), -1) for name, arrays in parts.items()
    }
    return ScoreBlock(rows, file.terms[term_offsets], columns)


def _take_cells(column: pa.ChunkedArray, cells: np.ndarray) -> np.ndarray:
    """`cells` is ascending and distinct. Each distinct text becomes one shared `str` object."""
    values = (column if len(cells) == len(column) else column.take(cells)).combine_chunks()
    if not pa.types.is_dictionary(values.type):
        return values.to_numpy(zero_copy_only=False)
    codes, used_indices = pd.factorize(values.indices.to_numpy())
    return values.dictionary.take(used_indices).to_numpy(zero_copy_only=False)[codes]
