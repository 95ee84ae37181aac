"""The annotation in the three forms that aligners and quantifiers read."""

import logging
import string
from pathlib import Path
from urllib.parse import quote

import pandas as pd
from pyfaidx import Fasta

from isowitness.common.files import write_atomically
from isowitness.reference.genome import extract_spliced_sequences
from isowitness.reference.match import list_introns, select_matching_exons

log = logging.getLogger(__name__)

_SAFE_PUNCTUATION = "".join(sorted(set(string.punctuation) - set('%";|#,=')))


def write_transcriptome(exons: pd.DataFrame, genome: Fasta, output_directory: str | Path) -> None:
    """Write transcripts.gtf, transcripts.fa and splice_sites.txt, if the two inputs match.

    Tools truncate names at spaces and some punctuation, so those are percent-encoded here.
    """
    exons = select_matching_exons(exons[exons.feature == "exon"], genome)
    exons = exons.assign(isoform=_encode_names(exons.isoform), gene=_encode_names(exons.gene))
    with write_atomically(output_directory) as temporary_directory:
        temporary_directory.mkdir()
        _write_gtf(exons, temporary_directory / "transcripts.gtf")
        with (temporary_directory / "transcripts.fa").open("w", encoding="ascii") as fasta:
            fasta.writelines(
                f">{n}\n{bases}\n" for n, bases in extract_spliced_sequences(exons, genome)
            )
        # HISAT2 expects the bases on either side of each intron, counted from 0.
        introns = list_introns(exons)
        sites = introns.assign(start=introns.start - 2)
        sites.to_csv(temporary_directory / "splice_sites.txt", sep="\t", header=False, index=False)
    log.info("Wrote %d transcripts with %d introns", exons.isoform.nunique(), len(introns))


def _encode_names(names: pd.Series) -> pd.Series:
    return names.map(
        {name: quote(name, safe=_SAFE_PUNCTUATION) for name in names.unique().tolist()}
    )


def _write_gtf(exons: pd.DataFrame, path: Path) -> None:
    """Exon lines only: TopHat and Cufflinks fail on other features and long attributes.

    The order is the annotation's, because it decides which of two overlapping genes TopHat
    gives an unstranded read to.
    """
    columns = (exons[c].tolist() for c in ("chrom", "start", "end", "strand", "gene", "isoform"))
    with path.open("w") as gtf:
        gtf.writelines(
            f"{chrom}\tisowitness\texon\t{start}\t{end}\t.\t{strand}\t.\t"
            f'gene_id "{gene}"; transcript_id "{isoform}";\n'
            for chrom, start, end, strand, gene, isoform in zip(*columns, strict=True)
        )
