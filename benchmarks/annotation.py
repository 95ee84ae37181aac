"""CPU time and memory to read an annotation the size of Ensembl's for human, as GTF and GFF3.

python benchmarks/annotation.py [--genes 63000]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from _timing import measure_step_in_subprocess
from xopen import xopen

from isowitness.common.tables import write_parquet
from isowitness.reference.annotation import read_annotation

ISOFORMS_PER_GENE = 4
EXON_PARTS = [("exon", "CDS")] * 5 + [("exon", "three_prime_utr"), ("exon",)]
OTHER_ATTRIBUTES = (
    'gene_source "ensembl_havana"; gene_biotype "protein_coding"; transcript_source "havana"; '
    'transcript_biotype "protein_coding"; tag "basic"; tag "Ensembl_canonical"; '
    'exon_id "ENSE00001948541"; exon_version "1"; transcript_support_level "1";'
)


def generate_lines(genes: int, gtf: bool) -> Iterator[str]:
    for number in range(genes):
        gene, start = f"ENSG{number:011}", 1 + number // 24 * 40_000

        def format_line(
            feature: str, start: int, attributes: str, chrom: int = 1 + number % 24
        ) -> str:
            return f"{chrom}\thavana\t{feature}\t{start}\t{start + 150}\t.\t+\t.\t{attributes}\n"

        gtf_attributes = (
            f'gene_id "{gene}"; gene_version "5"; gene_name "Abc{number}"; {OTHER_ATTRIBUTES}'
        )
        yield format_line(
            "gene", start, gtf_attributes if gtf else f"ID=gene:{gene};Name=Abc;gene_id={gene}"
        )
        for rank in range(ISOFORMS_PER_GENE):
            isoform = f"ENST{number:010}{rank}"
            gtf_attributes = (
                f'gene_id "{gene}"; gene_version "5"; transcript_id "{isoform}"; '
                f'transcript_version "2"; exon_number "1"; gene_name "Abc{number}"; '
                + OTHER_ATTRIBUTES
            )
            gff3_attributes = f"ID=transcript:{isoform};Parent=gene:{gene};transcript_id={isoform}"
            yield format_line("transcript", start, gtf_attributes if gtf else gff3_attributes)
            gff3_attributes = (
                f"Parent=transcript:{isoform};Name=ENSE00001948541;constitutive=0;rank=1"
            )
            for exon, features in enumerate(EXON_PARTS):
                for feature in features:
                    yield format_line(
                        feature,
                        start + 2000 * exon + rank,
                        gtf_attributes if gtf else gff3_attributes,
                    )


def parse_annotation(path: Path) -> None:
    write_parquet(read_annotation(path), path.with_name("exons.parquet"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=63_000)
    genes = parser.parse_args().genes
    line_count = genes * (1 + ISOFORMS_PER_GENE * (1 + sum(map(len, EXON_PARTS))))
    print("format      lines  isoforms  CPU seconds  peak MB")
    for kind in ("gtf", "gff3"):
        with TemporaryDirectory() as directory:
            path = Path(directory, f"genes.{kind}.gz")
            with xopen(path, "w", compresslevel=1, threads=0) as file:
                file.writelines(generate_lines(genes, kind == "gtf"))
            seconds, peak_mb = measure_step_in_subprocess(parse_annotation, path)
            isoforms = pd.read_parquet(path.with_name("exons.parquet")).isoform.nunique()
        print(f"{kind:6} {line_count:10} {isoforms:9} {seconds:12.1f} {peak_mb:8.0f}")


if __name__ == "__main__":
    main()
