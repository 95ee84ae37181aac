"""Sequence signals that send a protein to a compartment. No labels are used.

The rules are the textbook ones. Which terms a signal matters for is learnt, not stated here.
"""

import re
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from isowitness.features.embedding import UNKNOWN_RESIDUE

SIGNALS = (
    "signal peptide",
    "membrane segment",
    "signal peptide without a membrane segment",
    "mitochondrial transit peptide",
    "nuclear localization signal",
    "peroxisomal targeting signal",
    "ER retention signal",
    "prenylation motif",
    "myristoylation motif",
)

# Kyte and Doolittle 1982
HYDROPATHY = {
    "I": 4.5, "V": 4.2, "L": 3.8, "F": 2.8, "C": 2.5, "M": 1.9, "A": 1.8,
    "G": -0.4, "T": -0.7, "S": -0.8, "W": -0.9, "Y": -1.3, "P": -1.6, "H": -3.2,
    "E": -3.5, "Q": -3.5, "D": -3.5, "N": -3.5, "K": -3.9, "R": -4.5,
}  # fmt: skip
HYDROPATHY_BY_BYTE = np.array([HYDROPATHY.get(chr(byte), 0) for byte in range(256)], np.float32)
N_TERMINAL_RESIDUES = 35  # a signal peptide's hydrophobic core ends before this residue
CORE_RESIDUES, CORE_HYDROPATHY = 10, 2.2  # the core of a signal peptide
HELIX_RESIDUES, HELIX_HYDROPATHY = 19, 1.9  # a helix that spans the membrane
HYDROPATHY_WIDTH = 0.2  # a window this far from its threshold counts as 27% or 73% of a signal
TRANSIT_RESIDUES = 30
TRANSIT_CHARGE = 3.5  # transit peptides are rich in arginine and have almost no acidic residue
ACIDIC_PENALTY = 2
NUCLEAR_PATTERN = re.compile(r"[KR]{4}|P.{0,2}K[KR].[KR]|K[KR]R.[KR]|KR.{9,12}K[KR].?[KR]")
C_TERMINAL_PATTERNS = (
    re.compile(r"[SAC][KRH][LM]"),
    re.compile(r"[KHR][DE]EL|K.?K.."),
    re.compile(r"C[AVILMSTCFG][VILMCF][MSQALCF]"),
)
C_TERMINAL_RESIDUES = 5
MYRISTOYLATION_PATTERN = re.compile(r"MG[^EDRKHPFYW]..[STAGCN][^P]")


def find_signals(sequences: Sequence[str]) -> np.ndarray:
    """(sequences, signals) float32 from 0 to 1, or NaN where unknown residues could hide one."""
    by_sequence = {sequence: score_signals(sequence) for sequence in set(sequences)}
    values = np.array([by_sequence[sequence] for sequence in sequences], np.float32)
    return values.reshape(len(sequences), len(SIGNALS))


def score_signals(sequence: str) -> list[float]:
    """The strength of each of SIGNALS in one protein."""
    if not sequence:
        return [np.nan] * len(SIGNALS)
    hydropathy = HYDROPATHY_BY_BYTE[np.frombuffer(sequence.encode(), np.uint8)]
    n_terminus, c_terminus = sequence[:N_TERMINAL_RESIDUES], sequence[-C_TERMINAL_RESIDUES:]
    peptide = _score_hydrophobic(hydropathy[:N_TERMINAL_RESIDUES], CORE_RESIDUES, CORE_HYDROPATHY)
    helix = _score_hydrophobic(hydropathy[N_TERMINAL_RESIDUES:], HELIX_RESIDUES, HELIX_HYDROPATHY)
    start = sequence[:TRANSIT_RESIDUES]
    charge = start.count("R") - ACIDIC_PENALTY * (start.count("D") + start.count("E"))
    transit = float(expit(charge - TRANSIT_CHARGE)) * (1 - peptide)
    myristoylation = float(MYRISTOYLATION_PATTERN.match(sequence) is not None)
    nuclear = float(NUCLEAR_PATTERN.search(sequence) is not None)
    motifs = [float(_match_suffix(pattern, c_terminus)) for pattern in C_TERMINAL_PATTERNS]

    if UNKNOWN_RESIDUE in n_terminus:
        peptide = transit = myristoylation = np.nan
    if UNKNOWN_RESIDUE in c_terminus:
        motifs = [np.nan] * len(motifs)
    if UNKNOWN_RESIDUE * HELIX_RESIDUES in sequence and helix < 0.5:
        helix = np.nan
    if UNKNOWN_RESIDUE in sequence and not nuclear:
        nuclear = np.nan
    return [peptide, helix, peptide * (1 - helix), transit, nuclear, *motifs, myristoylation]


def _score_hydrophobic(hydropathy: np.ndarray, window: int, threshold: float) -> float:
    if len(hydropathy) < window:
        return 0.0
    peak = np.convolve(hydropathy, np.ones(window, np.float32), "valid").max() / window
    return float(expit((peak - threshold) / HYDROPATHY_WIDTH))


def _match_suffix(pattern: re.Pattern[str], text: str) -> bool:
    return any(pattern.fullmatch(text, start) for start in range(len(text)))
