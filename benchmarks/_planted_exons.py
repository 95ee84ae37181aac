"""Exons on both strands of a random chromosome, with motifs that decide their skipping."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from isowitness.simulate import MOTIFS
from isowitness.simulate.sequence import encode_dna, generate_dna, reverse_complement

SPECIES = ["own", "mouse", "rat", "dog"]
FLANK, EXON, SPACER = 400, 150, 50
WINDOW = 2 * FLANK + EXON
COPIES = 5


@dataclass
class PlantedExons:
    table: pd.DataFrame  # as a user would give it, with coordinates and PSI
    rows: np.ndarray  # (species, bases), aligned without gaps

    def write(self, directory, block=120):
        """Write exons.tsv, genome.fa and aligned.maf."""
        self.table.to_csv(directory / "exons.tsv", sep="\t", index=False)
        (directory / "genome.fa").write_bytes(b">1\n" + self.rows[0].tobytes() + b"\n")
        texts, total = [row.tobytes().decode() for row in self.rows], self.rows.shape[1]
        with (directory / "aligned.maf").open("w") as maf:
            maf.write("##maf version=1\n")
            for start in range(0, total, block):
                maf.write("\na score=0\n")
                for name, text in zip(SPECIES, texts, strict=True):
                    part = text[start : start + block]
                    maf.write(f"s {name}.chr1 {start} {len(part)} + {total} {part}\n")


def plant_exons(count, conserved_only=False, seed=0):
    """A quarter are skipped in brain and a quarter in muscle, and these have that tissue's motif.

    With `conserved_only` all exons have both motifs, but other species keep only that one.
    """
    rng = np.random.default_rng(seed)
    skipped_in = rng.permutation(np.resize(["brain", "muscle", "", ""], count))
    own = generate_dna(rng, (count, WINDOW + SPACER))
    own[:, FLANK - 2 : FLANK], own[:, FLANK + EXON : FLANK + EXON + 2] = (
        encode_dna("AG"),
        encode_dna("GT"),
    )
    kept = np.zeros(own.shape, bool)
    for tissue, (region, motif) in MOTIFS.items():
        first = 20 + (FLANK + EXON) * (region == "downstream")
        for exon in np.flatnonzero((skipped_in == tissue) | conserved_only):
            for at in first + 10 * rng.choice(36, COPIES, replace=False):
                own[exon, at : at + len(motif)] = encode_dna(motif)
                kept[exon, at : at + len(motif)] = skipped_in[exon] == tissue
    changed = ((rng.random(own.shape, np.float32) < 0.2) & ~kept for _ in SPECIES[1:])
    rows = np.array([own, *(np.where(c, generate_dna(rng, own.shape), own) for c in changed)])
    forward = rng.random(count) < 0.5
    rows[:, ~forward, :WINDOW] = reverse_complement(rows[:, ~forward, :WINDOW])
    start = np.arange(count) * own.shape[1] + FLANK + 1
    table = pd.DataFrame(
        {
            "gene": [f"G{number // 2}" for number in range(count)],
            "chrom": "chr1",
            "start": start,
            "end": start + EXON - 1,
            "strand": np.where(forward, "+", "-"),
            **{f"psi_{tissue}": np.where(skipped_in == tissue, 0.2, 0.9) for tissue in MOTIFS},
        }
    )
    return PlantedExons(table, rows.reshape(len(SPECIES), -1))
