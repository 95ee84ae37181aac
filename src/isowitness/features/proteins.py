"""Translate each isoform of the annotation from the genome."""

import logging
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from pyfaidx import Fasta

from isowitness.common.files import write_atomically
from isowitness.common.tables import write_parquet
from isowitness.features.coding_regions import (
    CODON_LENGTH,
    MIN_CDS_FRACTION,
    find_decay_biotypes,
    measure_transcripts,
    predict_decay,
)
from isowitness.features.translation import find_longest_orf, translate_cds
from isowitness.reference.genome import extract_spliced_sequences, open_genome, reverse_complement
from isowitness.reference.match import select_matching_exons

log = logging.getLogger(__name__)

# Isoform, protein, and how many of the transcript's bases follow the last translated codon.
type TranslatedIsoform = tuple[str, str, int]


def derive_proteins(exons: pd.DataFrame, genome: Fasta) -> pd.DataFrame:
    """Isoform, gene, length, exons, protein ("" if not coding) and likely_nmd, by isoform."""
    parts = select_matching_exons(exons, genome)
    table = measure_transcripts(parts)
    rows = list(_translate_cds_lines(parts, genome, table["after_cds"].to_dict()))
    if len(rows) < MIN_CDS_FRACTION * len(table):
        log.info("Few or no isoforms have CDS lines, so the longest open reading frames are used")
        rows += _translate_orfs(parts[~parts.isoform.isin([row[0] for row in rows])], genome)
    translations = pd.DataFrame(rows, columns=["isoform", "protein", "after_protein"])
    translations = translations.set_index("isoform")
    table["protein"] = translations["protein"].reindex(table.index, fill_value="").astype(str)
    after_stop = translations["after_protein"].reindex(table.index, fill_value=0) - CODON_LENGTH
    table["likely_nmd"] = (table.protein != "") & predict_decay(after_stop, table.last_exon)
    table["likely_nmd"] |= table.index.isin(find_decay_biotypes(parts))
    log.info(f"Translated {(table.protein != '').sum():,} of {len(table):,} annotated isoforms")
    return table.drop(columns=["last_exon", "after_cds", "cds"]).reset_index()


def write_proteins(
    exons: str | Path, genome: str | Path, table_path: str | Path, fasta_path: str | Path
) -> None:
    with open_genome(genome) as sequences:
        proteins = derive_proteins(pd.read_parquet(exons), sequences)
    write_parquet(proteins, table_path)
    coding = proteins[proteins.protein != ""]
    with write_atomically(fasta_path) as temporary_path, temporary_path.open("w") as stream:
        records = zip(coding.isoform, coding.protein, strict=True)
        stream.writelines(f">{isoform}\n{protein}\n" for isoform, protein in records)


def _translate_cds_lines(
    parts: pd.DataFrame, genome: Fasta, bases_after_cds: dict
) -> Iterator[TranslatedIsoform]:
    for isoform, bases in extract_spliced_sequences(parts, genome, "CDS"):
        protein, end = translate_cds(bases)
        yield isoform, protein, bases_after_cds[isoform] + len(bases) - end


def _translate_orfs(parts: pd.DataFrame, genome: Fasta) -> Iterator[TranslatedIsoform]:
    unstranded = set(parts.isoform[parts.strand == "."])
    for isoform, bases in extract_spliced_sequences(parts, genome):
        protein, end = find_longest_orf(bases)
        if isoform in unstranded:
            # Without a strand no junction is known to be the last, so decay is never predicted.
            protein = max(protein, find_longest_orf(reverse_complement(bases)).protein, key=len)
            end = len(bases)
        yield isoform, protein, len(bases) - end
