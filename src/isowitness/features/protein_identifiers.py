"""Match the identifiers in protein FASTA headers and domain tables to the matrix's isoforms."""

from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import locate_identifiers
from isowitness.common.text import format_examples
from isowitness.features.keys import MIN_MATCHED_FRACTION

# In order of precedence. Each pattern has one group.
_ISOFORM_PATTERNS = (
    r"[\s\[]transcript(?:_id)?[:=]([^\s\];]+)",  # Ensembl, Phytozome
    r"^(?:\S*\|)?(ENS[A-Z]*T\d{6,}[^\s|]*)",  # GENCODE
    r"\sparent=\S*(FBtr\d+)",  # FlyBase
    r"^(\S+)\.p\d+(?:\s|$)",  # TransDecoder
    r"^(\S+)",
)
_PROTEIN_PATTERNS = (
    r"\[protein_id=([^\s\]]+)",  # RefSeq's translated_cds.faa
    r"^(?:\S*[|_:-])?((?:ENS[A-Z]*P\d{6,}|[NXYAW]P_\d+)(?:\.\d+)?)",
    r"^(\S+)",
)
# Only accessions: in AT1G01010.2 the dot is part of the name.
_VERSIONED_PROTEIN = r"^(ENS[A-Z]*P\d+|[NXYAW]P_\d+|[A-Z]{3}\d{5,7})\.\d+$"


def parse_headers(headers: pd.Series) -> pd.DataFrame:
    """Identifier (the first word), isoform and protein_id for each FASTA header without its `>`.

    The last two default to the first word, which may name either.
    """
    headers = headers.astype(str)
    return pd.DataFrame(
        {
            "identifier": _extract_first_match(headers, (r"^(\S+)",)),
            "isoform": _extract_first_match(headers, _ISOFORM_PATTERNS),
            "protein_id": _extract_first_match(headers, _PROTEIN_PATTERNS),
        }
    )


def match_records(records: pd.DataFrame, isoforms: pd.Series, protein_ids: pd.Series) -> np.ndarray:
    """(isoforms,) each isoform's row in `records`, the table of `parse_headers`, or -1.

    `protein_ids` holds each isoform's protein identifier, or "". Of several matching records, the
    first is used.
    """
    rows = np.full(len(isoforms), -1)
    for queries, keys in (
        (isoforms, records.identifier),
        (isoforms, records.isoform),
        (protein_ids, records.protein_id),
        (_strip_versions(protein_ids), _strip_versions(records.protein_id)),
    ):
        distinct = np.flatnonzero(~keys.duplicated() & (keys != ""))
        matches = np.append(distinct, -1)[locate_identifiers(queries, keys.iloc[distinct])]
        rows = np.where(rows < 0, matches, rows)
    return rows


def require_matches(
    indices: np.ndarray, identifiers: pd.Series, isoforms: pd.Series, path: str | Path
) -> None:
    """Reject a file of which almost no identifier matches. `indices` is from `match_records`."""
    matched_count = len(np.unique(indices[indices >= 0]))
    if matched_count < max(1, MIN_MATCHED_FRACTION * min(len(identifiers), len(isoforms))):
        raise InputError(
            f"{path}: only {matched_count:,} of its {len(identifiers):,} identifiers "
            f"({format_examples(identifiers)}) match an isoform of the matrix "
            f"({format_examples(isoforms)}). Use the matrix's isoform identifiers. Protein "
            "identifiers, such as NP_000005, need a reference.annotation whose CDS lines have a "
            "protein_id."
        )


def _strip_versions(protein_ids: pd.Series) -> pd.Series:
    return protein_ids.str.replace(_VERSIONED_PROTEIN, r"\1", regex=True)


def _extract_first_match(headers: pd.Series, patterns: tuple[str, ...]) -> pd.Series:
    values = pd.Series(None, headers.index, dtype=str)
    for pattern in patterns:
        values = values.fillna(headers[values.isna()].str.extract(pattern, expand=False))
    return values.fillna("")
