"""What both routes, from samples and from a matrix, pass to the rest of the stage."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Abundances:
    source: str  # their name in error messages
    isoforms: pd.Index
    samples: list[str]  # those that passed QC
    values: list[np.ndarray]  # per sample, (isoforms,) float32 on a linear scale, NaN for unknown
    unit: str  # FPKM, TPM, or "" where unknown
    genes: pd.DataFrame | None  # isoform, gene and symbol, if the source names genes itself
