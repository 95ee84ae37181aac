"""Compare the results of a finished demo with its ground truth."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.simulate.organism import MOTIFS
from isowitness.simulate.recovery import measure_witness_recovery


def summarize_demo(directory: Path) -> list[str]:
    """Return one sentence per method, and one per planted splicing motif."""
    datasets = sorted(directory.glob(layout.PREDICTIONS.format(method="*")))
    truth_directory = directory / "data/truth"
    if not (datasets and truth_directory.is_dir()):
        raise InputError(
            f"{directory} is not a finished demo. Create one with `isowitness demo DIRECTORY`, "
            "and run `snakemake --cores 2` in it."
        )
    witnesses = pd.read_csv(truth_directory / "witnesses.tsv", sep="\t")
    tpm = pd.read_csv(truth_directory / "tpm.tsv", sep="\t", index_col="isoform")
    return [
        *(_describe_recovery(dataset, witnesses, tpm.mean(axis=1)) for dataset in datasets),
        *_describe_motifs(directory / layout.SPLICING_TABLE.format(table="kmers")),
    ]


def _describe_recovery(dataset: Path, witnesses: pd.DataFrame, mean_tpm: pd.Series) -> str:
    scores = pd.read_parquet(dataset, columns=["term", "gene", "isoform", "score"])
    recovery = measure_witness_recovery(scores, witnesses)
    expression_scores = scores.assign(score=scores["isoform"].astype(str).map(mean_tpm))
    baseline = measure_witness_recovery(expression_scores, witnesses)
    return (
        f"{dataset.parent.name}: the planted witness is the top isoform in {recovery.rate:.0%} of "
        f"{recovery.gene_count} simulated genes with several isoforms (most expressed isoform: "
        f"{baseline.rate:.0%}; chance: {recovery.chance_rate:.0%})."
    )


def _describe_motifs(kmer_file: Path) -> Iterator[str]:
    if not kmer_file.exists():
        return
    enriched = pd.read_csv(kmer_file, sep="\t").query("significant and log2_ratio > 0")
    for tissue, (region, motif) in MOTIFS.items():
        for row in enriched[enriched["task"] == f"{tissue}_skipped"].head(1).itertuples():
            yield (
                f"splicing: the top 5-mer of exons skipped in {tissue} is {row.kmer}, "
                f"{row.region} (planted: {motif}, {region})."
            )
