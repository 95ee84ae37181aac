"""Read `reference.proteins`, a FASTA file of one protein per isoform."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.limits import count_lines
from isowitness.common.text import open_text
from isowitness.features.protein_identifiers import parse_headers

# A, C, G, T, U and N make up about 30% of real proteins.
MAX_NUCLEOTIDE_FRACTION = 0.9
_REMEDY = "Set reference.proteins to a FASTA file of amino acid sequences."


def read_protein_fasta(path: str | Path) -> pd.DataFrame:
    """The columns of `parse_headers`, and protein: upper case, with X for an internal stop.

    Of several proteins for one isoform, such as predicted reading frames, the longest is kept.
    """
    count_lines(path)
    records = pd.DataFrame(_read_records(path), columns=["line", "header", "protein"])
    # gffread writes a stop codon as a dot.
    proteins = records.protein.astype(str).str.upper().str.rstrip("*.")
    records["protein"] = proteins.str.replace(r"[*.]", "X", regex=True)
    records = records[records.protein != ""].join(parse_headers(records.header))
    _validate_records(records, path)
    records = records.assign(length=records.protein.str.len())
    records = records.sort_values(["length", "protein", "identifier"], ascending=False)
    columns = ["identifier", "isoform", "protein_id", "protein"]
    return records.drop_duplicates("isoform")[columns].reset_index(drop=True)


def _read_records(path: str | Path) -> Iterator[tuple[int, str, str]]:
    """The line number, header and sequence of each record."""
    header_line, header = 0, ""
    chunks: list[str] = []
    with open_text(path, errors="replace") as lines:
        for line_number, line in enumerate(map(str.strip, lines), 1):
            if line.startswith(">"):
                yield header_line, header, "".join(chunks)
                header_line, header, chunks = line_number, line[1:].strip(), []
            # BioMart writes this text in place of the protein of a non-coding transcript.
            elif line and not line.startswith((";", "#")) and line != "Sequence unavailable":
                if not header:
                    raise InputError(
                        f"{path}, line {line_number}: expected a header such as >NM_000014 before "
                        f"{line[:40]!r}. {_REMEDY}"
                    )
                chunks += line.split()
    yield header_line, header, "".join(chunks)


def _validate_records(records: pd.DataFrame, path: str | Path) -> None:
    if records.empty:
        raise InputError(f"{path} contains no sequence. {_REMEDY}")
    if len(invalid := records[records.protein.str.contains("[^A-Z]")]):
        record = invalid.iloc[0]
        character = re.findall("[^A-Z]", record.protein)[0]
        raise InputError(
            f"{path}, line {record.line}: the sequence of {record.identifier} contains "
            f"{character!r}, which is not an amino acid. {_REMEDY}"
        )
    residues = "".join(records.protein.tolist())
    if sum(map(residues.count, "ACGTUN")) > MAX_NUCLEOTIDE_FRACTION * len(residues):
        raise InputError(f"{path} contains nucleotide sequences. {_REMEDY}")
    distinct = records.drop_duplicates(["identifier", "protein"])
    if len(repeated := distinct.identifier[distinct.identifier.duplicated()]):
        lines = distinct.line[distinct.identifier == repeated.iloc[0]].tolist()
        raise InputError(
            f"{path}, lines {lines[0]} and {lines[1]}: {repeated.iloc[0]!r} has two different "
            "sequences. Keep one, and start each header with its isoform or protein identifier."
        )
