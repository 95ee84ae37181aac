"""Match the identifiers in column 17 of a GAF to the isoforms of the matrix."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import check_identifiers, locate_identifiers
from isowitness.common.tables import read_table
from isowitness.evaluate.curated_table import NOT, POSITIVE
from isowitness.expression.genes import COLUMN_ALIASES

_MAP_ALIASES = {
    "isoform": [*COLUMN_ALIASES["isoform"], "transcript stable id", "transcript stable id version"],
    "identifier": ["accession", "protein_id", "uniprot_isoform", "uniprotkb isoform id"],
}
# Column 17 is DB:ID. Other files write the ID alone, except the Protein Ontology's PR:000012345.
_DATABASE_PREFIX = r"^(?!PR:\d)[A-Za-z][\w/-]*:"
# Only accessions: in F52B5.5 or AT1G01010.2 the dot is part of the name.
_PROTEIN_VERSION = r"^(ENS[A-Z]*P\d+|[NXYAW]P_\d+)\.\d+$"


def read_isoform_map(path: str | Path) -> pd.DataFrame:
    """The columns identifier and isoform of evidence.isoform_map. Either may repeat."""
    table = read_table(path, required=["identifier", "isoform"], aliases=_MAP_ALIASES)
    # BioMart leaves the identifier empty for a transcript that has none.
    table = table.loc[~table["identifier"].isin(["", "NA", "-"]), ["identifier", "isoform"]]
    if table.empty:
        raise InputError(f"{path} has no identifiers. Add some, or unset evidence.isoform_map.")
    check_identifiers(table["isoform"], path)
    return table


def list_protein_identifiers(proteins: pd.DataFrame) -> pd.DataFrame:
    """Identifier and isoform: each protein identifier with every isoform that has that protein.

    `proteins` has the columns isoform, representative and protein_id. Ensembl gives identical
    proteins an identifier each, and a curator cites only one of them.
    """
    identifiers = proteins.loc[proteins["protein_id"] != "", ["protein_id", "representative"]]
    pairs = identifiers.merge(proteins[["representative", "isoform"]])
    return pairs.rename(columns={"protein_id": "identifier"})[["identifier", "isoform"]]


def match_gaf_rows(
    gaf_rows: pd.DataFrame, isoforms: pd.Series, mappings: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """Line, identifier, isoform, curated_term and annotation: a row per match, or one with "".

    `gaf_rows` has the columns line, identifier, term and is_not. Each of `mappings` has the columns
    identifier and isoform. The first that lists an identifier decides; `isoforms` comes last.
    """
    keys = _normalize_identifiers(gaf_rows["identifier"])
    distinct_keys = keys.drop_duplicates()
    rows = locate_identifiers(distinct_keys, isoforms)
    by_transcript = {"key": distinct_keys[rows >= 0], "isoform": isoforms.array[rows[rows >= 0]]}
    tables = [table.assign(key=_normalize_identifiers(table["identifier"])) for table in mappings]
    matches = pd.concat(
        table[["key", "isoform"]].drop_duplicates().assign(priority=priority)
        for priority, table in enumerate([*tables, pd.DataFrame(by_transcript)])
    ).reset_index(drop=True)
    matches = matches[matches["priority"] == matches.groupby("key")["priority"].transform("min")]
    table = gaf_rows.assign(key=keys).merge(matches, on="key", how="left")
    return table[["line", "identifier"]].assign(
        isoform=table["isoform"].fillna("").astype(str),
        curated_term=table["term"],
        annotation=np.where(table["is_not"], NOT, POSITIVE),
    )


def _normalize_identifiers(identifiers: pd.Series) -> pd.Series:
    bare = identifiers.astype(str).str.strip().str.replace(_DATABASE_PREFIX, "", regex=True)
    return bare.str.replace(_PROTEIN_VERSION, r"\1", regex=True)
