"""The log2 matrix that all later stages read, and its scale."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

FLOOR = -15.0  # the lowest log2 value, which also stands for zero and for unknown
ID_COLUMNS = ("isoform", "gene")
SAMPLES_PER_BATCH = 32  # reading all at once would take four times the matrix's memory


@dataclass(frozen=True)
class Matrix:
    """Rows are sorted by gene, then isoform."""

    isoforms: np.ndarray  # (isoforms,) of str
    genes: np.ndarray  # (isoforms,) of str
    samples: list[str]
    values: np.ndarray  # (isoforms, samples) float32 log2, C order


def convert_to_log2(abundance: np.ndarray) -> np.ndarray:
    return np.log2(np.fmax(abundance, 2**FLOOR))


def convert_to_linear(values: np.ndarray) -> np.ndarray:
    """Abundances from log2 values, with 0 at the floor."""
    return np.where(values > FLOOR, np.exp2(values), 0)


def read_sample_names(path: str | Path) -> list[str]:
    return pq.read_schema(path).names[len(ID_COLUMNS) :]


def load_matrix(path: str | Path) -> Matrix:
    samples = read_sample_names(path)
    with pq.ParquetFile(path) as file:
        isoforms, genes = (column.to_numpy() for column in file.read(ID_COLUMNS).columns)
        values = np.empty((len(isoforms), len(samples)), np.float32)
        for start in range(0, len(samples), SAMPLES_PER_BATCH):
            batch = slice(start, start + SAMPLES_PER_BATCH)
            values[:, batch] = np.array([c.to_numpy() for c in file.read(samples[batch]).columns]).T
    return Matrix(isoforms, genes, samples, values)
