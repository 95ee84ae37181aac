"""Sets of features in the matrix's order, and the file that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from isowitness.common.files import write_atomically


@dataclass(frozen=True)
class FeatureSet:
    """Rows follow the matrix's isoforms or, if `per_gene`, its genes."""

    name: str
    per_gene: bool
    # float32. Sparse: 0 or 1 for each category. Dense: numbers, with NaN for unknown.
    values: sparse.csr_array | np.ndarray


def build_indicators(rows: np.ndarray, categories: np.ndarray, row_count: int) -> sparse.csr_array:
    """A column per category, in sorted order, from (row, category) pairs. Row -1 is left out."""
    is_matched = rows >= 0
    names, columns = np.unique(categories[is_matched], return_inverse=True)
    entries = np.ones(len(columns), bool), (rows[is_matched], columns)
    return sparse.csr_array(entries, shape=(row_count, len(names))).astype(np.float32)


def align_rows(rows: np.ndarray, numbers: np.ndarray, row_count: int) -> np.ndarray:
    """Put each row of `numbers` at its index in `rows`, unless that is -1. Other rows are NaN."""
    values = np.full((row_count, numbers.shape[1]), np.nan, np.float32)
    values[rows[rows >= 0]] = numbers[rows >= 0]
    return values


def save_features(sets: Sequence[FeatureSet], path: str | Path) -> None:
    arrays: dict[str, Any] = {
        "names": np.array([feature_set.name for feature_set in sets], str),
        "per_gene": np.array([feature_set.per_gene for feature_set in sets], bool),
    }
    for index, feature_set in enumerate(sets):
        if isinstance(feature_set.values, np.ndarray):
            arrays[f"numbers_{index}"] = feature_set.values
        else:
            arrays[f"ones_{index}"] = np.array(feature_set.values.nonzero(), np.int32)
            arrays[f"shape_{index}"] = feature_set.values.shape
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as stream:
        np.savez(stream, **arrays)


def load_features(path: str | Path) -> list[FeatureSet]:
    with np.load(path) as arrays:

        def read_values(index: int) -> sparse.csr_array | np.ndarray:
            if f"numbers_{index}" in arrays:
                return arrays[f"numbers_{index}"]
            rows, columns = arrays[f"ones_{index}"]
            entries = np.ones(len(rows), np.float32), (rows, columns)
            return sparse.csr_array(entries, shape=tuple(arrays[f"shape_{index}"]))

        labels = zip(arrays["names"].tolist(), arrays["per_gene"].tolist(), strict=True)
        return [FeatureSet(*label, read_values(index)) for index, label in enumerate(labels)]
