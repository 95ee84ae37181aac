"""CPU time and memory to derive proteins for as many transcripts as Ensembl has for human.

python benchmarks/sequence_features.py [--transcripts 250000] [--hmms Pfam-A.hmm.gz]

Without --hmms the search uses one Pfam profile that pyhmmer ships, so it shows our own part.
"""

import argparse
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _timing import measure_step_in_subprocess

from isowitness.features.domain_search import write_domains
from isowitness.features.protein_jobs import describe_proteins
from isowitness.features.proteins import write_proteins
from isowitness.reference.genome import prepare_genome
from isowitness.simulate.sequence import (
    encode_dna,
    generate_codons,
    generate_dna,
    reverse_complement,
)

CHROMOSOME_COUNT, ISOFORMS_PER_GENE = 24, 4
EXON_COUNT, EXON_LENGTH, INTRON_LENGTH = 9, 240, 300
CODING_EXONS = range(1, 8)  # of a gene's exons
GENE_LENGTH = EXON_COUNT * (EXON_LENGTH + INTRON_LENGTH)


def simulate_chromosome(rng: np.random.Generator, genes: int) -> bytes:
    bases = generate_dna(rng, (genes * EXON_COUNT, EXON_LENGTH + INTRON_LENGTH)).reshape(
        genes, EXON_COUNT, -1
    )
    codons = generate_codons(rng, genes * len(CODING_EXONS) * EXON_LENGTH // 3)
    bases[:, CODING_EXONS, :EXON_LENGTH] = codons.reshape(genes, len(CODING_EXONS), EXON_LENGTH)
    bases[:, CODING_EXONS[0], :3], bases[:, CODING_EXONS[-1] + 1, :3] = (
        encode_dna("ATG"),
        encode_dna("TAA"),
    )
    bases[:, :, EXON_LENGTH : EXON_LENGTH + 2], bases[:, :, -2:] = (
        encode_dna("GT"),
        encode_dna("AG"),
    )
    bases = bases.reshape(genes, GENE_LENGTH)
    bases[1::2] = reverse_complement(bases[1::2])
    return bases.tobytes()


def write_reference(genes: int, directory: Path) -> None:
    """Each isoform skips another exon, so all have eight exons and a protein of their own."""
    rng = np.random.default_rng(0)
    with (directory / "raw.fa").open("wb") as fasta:
        fasta.writelines(
            b">%d\n%s\n" % (n, simulate_chromosome(rng, genes)) for n in range(CHROMOSOME_COUNT)
        )
    prepare_genome(directory / "raw.fa", directory / "genome.fa")
    chrom, gene, rank, exon = np.indices(
        (CHROMOSOME_COUNT, genes, ISOFORMS_PER_GENE, EXON_COUNT)
    ).reshape(4, -1)
    offset = exon * (EXON_LENGTH + INTRON_LENGTH)
    start = 1 + gene * GENE_LENGTH + np.where(gene % 2, GENE_LENGTH - offset - EXON_LENGTH, offset)
    name = "G" + pd.Series(chrom * genes + gene).astype(str)
    exons = pd.DataFrame(
        {"chrom": chrom.astype(str), "start": start, "end": start + EXON_LENGTH - 1}
    ).assign(
        strand=np.where(gene % 2, "-", "+"),
        feature="exon",
        isoform=name + "-" + rank.astype(str),
        gene=name,
        biotype="",
        protein_id="",
        cds_includes_stop=False,
    )
    is_included = exon != rank + 2
    cds = exons[is_included & np.isin(exon, CODING_EXONS)].assign(feature="CDS")
    exons[is_included].to_parquet(directory / "no_cds.parquet", index=False)
    pd.concat([exons[is_included], cds]).to_parquet(directory / "cds.parquet", index=False)


def describe_isoforms(directory: Path) -> None:
    """The step that every run with a genome takes. It translates the CDS lines itself."""
    describe_proteins(
        directory / "proteins.parquet",  # stands in for the matrix's isoform and gene columns
        directory / "table.parquet",
        directory / "sequences.parquet",
        exons=directory / "cds.parquet",
        genome=directory / "genome.fa",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=250_000)
    parser.add_argument("--hmms", default=files("pyhmmer") / "tests/data/hmms/txt/PF02826.hmm")
    options = parser.parse_args()
    genes = -(-options.transcripts // (CHROMOSOME_COUNT * ISOFORMS_PER_GENE))
    with TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        measure_step_in_subprocess(partial(write_reference, genes, directory))
        genome, proteins, fasta = (
            directory / name for name in ("genome.fa", "proteins.parquet", "proteins.fa")
        )
        steps = {
            "find open reading frames": partial(
                write_proteins, directory / "no_cds.parquet", genome, proteins, fasta
            ),
            "or translate CDS lines": partial(
                write_proteins, directory / "cds.parquet", genome, proteins, fasta
            ),
            "search domains": partial(
                write_domains, options.hmms, directory / "domains.tsv", 1, translations=proteins
            ),
            "describe proteins": partial(describe_isoforms, directory),
        }
        print(f"{genes * CHROMOSOME_COUNT * ISOFORMS_PER_GENE} transcripts")
        print(f"{'step':25} CPU seconds  peak MB")
        for name, step in steps.items():
            seconds, peak_mb = measure_step_in_subprocess(step)
            print(f"{name:25} {seconds:11.1f} {peak_mb:8.0f}", flush=True)


if __name__ == "__main__":
    main()
