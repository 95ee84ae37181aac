"""The genome as a plain, indexed FASTA file, and the sequences of transcripts in it."""

import logging
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pandas as pd
from pyfaidx import Fasta, complement

from isowitness.common.errors import InputError
from isowitness.common.files import write_atomically
from isowitness.common.text import open_bytes

log = logging.getLogger(__name__)

LINE_WIDTH = 60
NUCLEOTIDE_CODES = b"ACGTUNRYKMSWBDHVX"


def prepare_genome(source: str | Path, fasta: str | Path) -> None:
    """Copy a FASTA file with fixed-width lines, upper case and no descriptions, and index it."""
    entries: dict[str, str] = {}
    with write_atomically(fasta) as temporary_path, temporary_path.open("wb") as stream:
        for name, sequence in _read_validated_records(source):
            stream.write(f">{name}\n".encode())
            entries[name] = (
                f"{name}\t{len(sequence)}\t{stream.tell()}\t{LINE_WIDTH}\t{LINE_WIDTH + 1}\n"
            )
            stream.writelines(
                sequence[i : i + LINE_WIDTH] + b"\n" for i in range(0, len(sequence), LINE_WIDTH)
            )
    Path(f"{fasta}.fai").write_text("".join(entries.values()))
    log.info("Indexed %d sequences of %s", len(entries), source)


def read_sequence_lengths(source: str | Path) -> dict[str, int]:
    return {name: len(sequence) for name, sequence in _read_validated_records(source)}


def _read_validated_records(source: str | Path) -> Iterator[tuple[str, bytearray]]:
    names = set()
    for name, sequence in _read_records(source):
        if name in names:
            raise InputError(f"{source} has two sequences named {name}. Remove one.")
        if invalid := sequence.translate(None, NUCLEOTIDE_CODES):
            raise InputError(
                f"{source}: {name} contains {invalid[:1].decode('latin-1')!r}, which is not a "
                "nucleotide. reference.genome must be the genome's DNA, as FASTA."
            )
        names.add(name)
        yield name, sequence
    if not names:
        raise InputError(f"{source} contains no sequence. Give the genome as FASTA.")


def _read_records(path: str | Path) -> Iterator[tuple[str, bytearray]]:
    name, sequence = "", bytearray()
    try:
        with open_bytes(path) as lines:
            for line in lines:
                if name and not line.startswith(b">"):
                    sequence += line.rstrip()
                elif header := line.decode("utf-8-sig").strip():
                    if not header.startswith(">") or header == ">":
                        raise ValueError("a sequence must begin with a line like >chr1")
                    if sequence:
                        yield name, sequence.upper()
                    name, sequence = header[1:].split()[0], bytearray()
    except ValueError as error:
        raise InputError(
            f"{path} cannot be read as FASTA: {error}. Check that it is the complete genome file."
        ) from error
    if sequence:
        yield name, sequence.upper()


def open_genome(fasta: str | Path) -> Fasta:
    """Open a prepared genome. Slices are plain strings, and the index is never rewritten."""
    return Fasta(str(fasta), as_raw=True, build_index=False, rebuild=False)


def reverse_complement(sequence: str) -> str:
    return complement(sequence)[::-1]


def extract_spliced_sequences(
    exons: pd.DataFrame, genome: Fasta, feature: str = "exon"
) -> Iterator[tuple[str, str]]:
    """Each isoform with its sequence from 5' to 3': the transcript's, or with "CDS" the coding."""
    parts = exons[exons.feature == feature].sort_values(["chrom", "isoform", "start"])
    for chrom, chrom_parts in parts.groupby("chrom"):
        bases = genome[chrom][:]
        rows = zip(
            *(chrom_parts[c].tolist() for c in ("isoform", "strand", "start", "end")), strict=True
        )
        for (isoform, strand), segments in groupby(rows, itemgetter(0, 1)):
            sequence = "".join(bases[start - 1 : end] for _, _, start, end in segments)
            yield isoform, reverse_complement(sequence) if strand == "-" else sequence
