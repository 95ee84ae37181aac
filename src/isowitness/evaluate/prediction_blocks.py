"""The temporary files in which bootstrap jobs pass blocks of terms to `gather_predictions`.

A block is a directory of NumPy files, which can be memory-mapped a few rows at a time.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.learn.prediction import Predictions, Reasons

_TERMS, _REASON_CODES, _REASON_TEXTS = "terms.json", "reason.npy", "reasons.json"


def save_prediction_block(
    shard_directory: Path, terms: pd.Index, predictions: Predictions, reasons: Reasons | None
) -> None:
    directory = shard_directory / terms[0].replace(":", "_")
    directory.mkdir()
    (directory / _TERMS).write_text(json.dumps(list(terms)))
    for name, values in predictions._asdict().items():
        np.save(directory / f"{name}.npy", values)
    if reasons:
        codes = reasons.codes.astype(np.min_scalar_type(len(reasons.texts)))
        np.save(directory / _REASON_CODES, codes)
        (directory / _REASON_TEXTS).write_text(json.dumps(reasons.texts))


@dataclass(frozen=True)
class PredictionBlock:
    directory: Path
    terms: pd.Index

    def map_column(self, name: str) -> np.ndarray:
        """A field of `Predictions`. Changes stay in memory and do not reach the file."""
        return np.asarray(np.load(self.directory / f"{name}.npy", mmap_mode="c"))

    def load_reasons(self) -> Reasons | None:
        if not (self.directory / _REASON_CODES).exists():
            return None
        texts = json.loads((self.directory / _REASON_TEXTS).read_text())
        return Reasons(np.load(self.directory / _REASON_CODES), texts)


def list_prediction_blocks(shard_directories: Iterable[str | Path]) -> list[PredictionBlock]:
    """The blocks of all shards, in the order of their terms."""
    paths = [path for shard in shard_directories for path in Path(shard).glob(f"*/{_TERMS}")]
    blocks = [PredictionBlock(p.parent, pd.Index(json.loads(p.read_text()))) for p in paths]
    return sorted(blocks, key=lambda block: block.terms[0])
