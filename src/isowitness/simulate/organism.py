"""A genome of protein-coding genes whose isoforms differ by skipping cassette exons."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.simulate.sequence import (
    Dna,
    encode_dna,
    generate_codons,
    generate_dna,
    reverse_complement,
)

# An exon that a tissue skips has copies of the tissue's motif in the intron on this side of it.
MOTIFS = {"brain": ("downstream", "TGCATG"), "muscle": ("upstream", "ACTAAC")}
MOTIF_COPIES = 6
REGULATED_GENE_FRACTION = 0.3  # of all genes, split evenly between the tissues of MOTIFS
CHROMOSOME_COUNT = 3
DONOR, ACCEPTOR = encode_dna("GTAAGT"), encode_dna("TTTCTTTCAG")
UTR_LENGTH = 60
INTERGENIC_LENGTH = 500


@dataclass(frozen=True)
class Organism:
    """Coordinates are 1-based and closed, as in GTF.

    isoforms: isoform, gene, symbol, length, sequence (spliced).
    features: isoform, gene, symbol, chromosome, strand, feature (exon or CDS), start, end, frame.
    cassettes: gene, chromosome, strand, start, end, skipped_by (the one isoform that lacks the
        exon), skipped_in (a tissue of MOTIFS, or "").
    """

    genome: dict[str, str]
    isoforms: pd.DataFrame
    features: pd.DataFrame
    cassettes: pd.DataFrame

    def write_genome(self, path: Path) -> None:
        with path.open("w", encoding="ascii") as fasta:
            for name, bases in self.genome.items():
                fasta.write(f">{name}\n")
                fasta.writelines(
                    f"{bases[offset : offset + 60]}\n" for offset in range(0, len(bases), 60)
                )

    def write_annotation(self, path: Path) -> None:
        with path.open("w", encoding="ascii") as gtf:
            gtf.writelines(
                f"{f.chromosome}\tsimulated\t{f.feature}\t{f.start}\t{f.end}\t.\t{f.strand}\t"
                f'{f.frame}\tgene_id "{f.gene}"; transcript_id "{f.isoform}"; '
                f'gene_name "{f.symbol}";\n'
                for f in self.features.itertuples()
            )


def simulate_organism(genes: int = 300, seed: int = 0) -> Organism:
    """Genes have one, two or three isoforms, lie on both strands and do not overlap."""
    rng = np.random.default_rng([seed, 0])
    tissues = list(MOTIFS) * int(genes * REGULATED_GENE_FRACTION / len(MOTIFS))
    skipped_in = rng.permutation(tissues + [""] * (genes - len(tissues))).tolist()
    genome, isoforms, features, cassettes = {}, [], [], []
    genes_by_chromosome = np.array_split(np.arange(genes), CHROMOSOME_COUNT)
    for number, gene_indices in enumerate(genes_by_chromosome, start=1):
        chromosome = f"chr{number}"
        segments, offset = [generate_dna(rng, INTERGENIC_LENGTH)], INTERGENIC_LENGTH
        for index in gene_indices:
            gene = _Gene(rng, skipped_in[index], offset)
            names = (f"G{index + 1:05}", f"Sim{index + 1}")
            locus = (chromosome, gene.strand)
            for rank, skipped in enumerate(gene.skipped_exons, start=1):
                isoform = f"T{index + 1:05}{'abc'[rank - 1]}"
                included_exons = [exon for exon in gene.exons if exon != skipped]
                exon_bases = [gene.bases[start:end] for start, end in included_exons]
                sequence = np.concatenate(exon_bases).tobytes().decode()
                isoforms.append((isoform, *names, len(sequence), sequence))
                features += [
                    (isoform, *names, *locus, *line) for line in gene.list_features(included_exons)
                ]
                if skipped:
                    span = gene.to_genome_coordinates(*skipped)
                    cassettes.append((names[0], *locus, *span, isoform, skipped_in[index]))
            segments += [gene.get_forward_bases(), generate_dna(rng, INTERGENIC_LENGTH)]
            offset += len(gene.bases) + INTERGENIC_LENGTH
        genome[chromosome] = np.concatenate(segments).tobytes().decode()
    key_columns = ["isoform", "gene", "symbol", "chromosome", "strand"]
    return Organism(
        genome,
        pd.DataFrame(isoforms, columns=[*key_columns[:3], "length", "sequence"]),
        pd.DataFrame(features, columns=[*key_columns, "feature", "start", "end", "frame"]),
        pd.DataFrame(
            cassettes,
            columns=["gene", "chromosome", "strand", "start", "end", "skipped_by", "skipped_in"],
        ),
    )


class _Gene:
    """One gene, built in the direction of transcription with 0-based, half-open exons."""

    def __init__(self, rng: np.random.Generator, skipped_in: str, offset: int) -> None:
        self.offset = offset
        self.strand = "+-"[rng.integers(2)]
        cassette_count = 1 if skipped_in else rng.choice(3, p=[0.25, 0.6, 0.15])
        exons = _generate_coding_exons(rng, 5 if cassette_count == 2 else int(rng.integers(3, 5)))
        # Longer than the 400 nt flanks that splicing models read.
        introns = [_generate_intron(rng, int(rng.integers(420, 600))) for _ in exons[1:]]
        if skipped_in:
            side, motif = MOTIFS[skipped_in]
            flank = introns[1][20:380] if side == "downstream" else introns[0][-380:-20]
            for position in rng.choice(len(flank) // 10, MOTIF_COPIES, replace=False) * 10:
                flank[position : position + len(motif)] = encode_dna(motif)
        parts = [
            exons[0],
            *(part for pair in zip(introns, exons[1:], strict=True) for part in pair),
        ]
        boundaries = np.cumsum([0, *map(len, parts)]).tolist()
        self.bases = np.concatenate(parts)
        self.exons = list(zip(boundaries[::2], boundaries[1::2], strict=True))
        # Per isoform, the exon it skips. Shuffled, so that an isoform's name does not predict it.
        candidates = [None, *self.exons[1 : 2 * cassette_count : 2]]
        self.skipped_exons = [candidates[index] for index in rng.permutation(len(candidates))]

    def get_forward_bases(self) -> Dna:
        return self.bases if self.strand == "+" else reverse_complement(self.bases)

    def to_genome_coordinates(self, start: int, end: int) -> tuple[int, int]:
        if self.strand == "-":
            start, end = len(self.bases) - end, len(self.bases) - start
        return self.offset + start + 1, self.offset + end

    def list_features(self, exons: list[tuple[int, int]]) -> list[tuple[str, int, int, str]]:
        lines, coding_length = [], 0
        for start, end in exons:
            lines.append(("exon", *self.to_genome_coordinates(start, end), "."))
            start, end = (
                max(start, UTR_LENGTH),
                min(end, len(self.bases) - UTR_LENGTH - 3),
            )  # GTF omits the stop
            lines.append(("CDS", *self.to_genome_coordinates(start, end), str(-coding_length % 3)))
            coding_length += end - start
        return lines


def _generate_coding_exons(rng: np.random.Generator, count: int) -> list[Dna]:
    """Exons whose introns share one phase, so that skipping any of them keeps the frame open."""
    codons = rng.integers(45, 80, size=count)
    transcript = np.concatenate(
        [
            generate_dna(rng, UTR_LENGTH),
            encode_dna("ATG"),
            generate_codons(rng, int(codons.sum())),
            encode_dna("TAA"),
            generate_dna(rng, UTR_LENGTH),
        ]
    )
    split_codons = UTR_LENGTH + 3 * np.cumsum(codons[:-1])
    transcript[split_codons] = ord("G")  # no stop codon starts with G, whichever exon follows
    return np.split(transcript, split_codons + rng.integers(3))


def _generate_intron(rng: np.random.Generator, length: int) -> Dna:
    return np.concatenate([DONOR, generate_dna(rng, length - len(DONOR) - len(ACCEPTOR)), ACCEPTOR])
