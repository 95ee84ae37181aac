"""The record type that an SRA, ENA, DDBJ or GEO accession identifies."""

import re

_PATTERNS = {
    "run": r"[SED]RR\d{6,}",
    "experiment": r"[SED]RX\d{6,}",
    "sample": r"[SED]RS\d{6,}|SAM[NED][A-Z]?\d+|GSM\d+",
    "study": r"[SED]RP\d{6,}|PRJ[NED][A-Z]\d+|GSE\d+",
}


def classify_accession(accession: str) -> str | None:
    """One of run, experiment, sample and study; None for anything else."""
    matches = (k for k, pattern in _PATTERNS.items() if re.fullmatch(pattern, accession, re.ASCII))
    return next(matches, None)
