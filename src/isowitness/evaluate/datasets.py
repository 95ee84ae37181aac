"""Parquet datasets with one row per isoform and term.

Each file holds a block of consecutive terms, ordered by gene, isoform and term. So a term is found
in one file, a gene in one row group of each file, and a column reshapes to (isoforms, terms).
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

BLOCK_TERMS = 128
GROUP_CELLS = 2**17
NAME_COLUMNS = ["term", "gene", "isoform"]


class TextColumn(NamedTuple):
    codes: np.ndarray  # (isoforms, terms) index into `texts`
    texts: list[str]


def split_into_blocks(count: int, size: int = BLOCK_TERMS) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def write_block(
    directory: Path,
    terms: pd.Index,
    genes: pd.Index,
    isoforms: pd.Index,
    columns: Mapping[str, np.ndarray | TextColumn],
) -> None:
    """Write columns of shape (isoforms, terms), or (isoforms, 1) if alike for all terms."""
    text_type = pa.dictionary(pa.int32(), pa.string())
    numbers = {name: values for name, values in columns.items() if isinstance(values, np.ndarray)}
    texts = {
        name: (column.codes, pa.array(column.texts, pa.string()))
        for name, column in columns.items()
        if isinstance(column, TextColumn)
    }
    fields = [(name, text_type) for name in NAME_COLUMNS]
    fields += [(name, pa.from_numpy_dtype(values.dtype)) for name, values in numbers.items()]
    fields += [(name, text_type) for name in texts]
    schema = pa.schema(fields, metadata={"terms": json.dumps(list(terms))})
    integer_columns = [name for name, values in numbers.items() if values.dtype.kind == "i"]
    width, height = len(terms), max(1, GROUP_CELLS // len(terms))
    term_codes = np.tile(np.arange(width, dtype=np.int32), height)
    row_codes = np.repeat(np.arange(height, dtype=np.int32), width)
    term_names, gene_names, isoform_names = (
        pa.chunked_array(pa.array(index, pa.string())).combine_chunks()
        for index in (terms, genes, isoforms)
    )
    with pq.ParquetWriter(
        directory / f"{terms[0].replace(':', '_')}.parquet",
        schema,
        use_dictionary=[*NAME_COLUMNS, *integer_columns, *texts],
        write_statistics=NAME_COLUMNS,
        # Scores hardly compress, and trying would take longer than writing them.
        compression=dict.fromkeys([*NAME_COLUMNS, "best_share", "q", *texts], "snappy"),
    ) as writer:
        for start in range(0, len(isoforms), height):
            rows = slice(start, min(start + height, len(isoforms)))
            cells = (rows.stop - start) * width
            row_genes = gene_names[rows].dictionary_encode()
            arrays = [
                pa.DictionaryArray.from_arrays(term_codes[:cells], term_names, safe=False),
                pa.DictionaryArray.from_arrays(
                    np.repeat(row_genes.indices.to_numpy(), width), row_genes.dictionary, safe=False
                ),
                pa.DictionaryArray.from_arrays(row_codes[:cells], isoform_names[rows], safe=False),
            ]
            for values in numbers.values():
                arrays.append(np.broadcast_to(values[rows], (rows.stop - start, width)).ravel())
            for codes, dictionary in texts.values():
                # Each row group stores its dictionary, so it gets only the texts that it uses.
                used = pa.array(codes[rows].ravel()).dictionary_encode()
                used_texts = dictionary.take(used.dictionary)
                arrays.append(pa.DictionaryArray.from_arrays(used.indices, used_texts, safe=False))
            writer.write_table(pa.table(arrays, schema=schema))


@dataclass(frozen=True)
class Block:
    """One file of a dataset. Its rows follow the matrix."""

    file: pq.ParquetFile
    terms: pd.Index

    def read_column(self, name: str) -> np.ndarray:
        """(isoforms, terms)."""
        values: np.ndarray = self.file.read([name], use_threads=False)[name].to_numpy()
        return values.reshape(-1, len(self.terms))

    def has_column(self, name: str) -> bool:
        return name in self.file.schema_arrow.names

    def read_cells(self, name: str, rows: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """The values of a column of numbers or text at these pairs of indices."""
        column = self.file.read([name], use_threads=False)[name]
        cells = column.take(rows * len(self.terms) + terms)
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(pa.string())
        return np.asarray(cells.to_numpy())


def read_blocks(directory: str | Path) -> Iterator[Block]:
    """The dataset's files, in the order of their terms."""
    for path in sorted(Path(directory).glob("*.parquet")):
        with pq.ParquetFile(path) as file:
            yield Block(file, pd.Index(json.loads(file.schema_arrow.metadata[b"terms"])))
