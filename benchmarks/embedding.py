"""CPU time and memory to embed a random sample of a FASTA file's proteins, on one core.

python benchmarks/embedding.py proteins.fa [--model facebook/esm2_t6_8M_UR50D] [--proteins 200]
"""

import argparse
import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from _timing import measure_step_in_subprocess

from isowitness.features.embedding import embed_proteins
from isowitness.features.protein_fasta import read_protein_fasta
from isowitness.features.protein_model import download_model


def embed_on_cpu(sequences: list[str], model_directory: Path) -> None:
    list(embed_proteins(sequences, model_directory, device="cpu"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta")
    parser.add_argument("--model", default="facebook/esm2_t6_8M_UR50D")
    parser.add_argument("--proteins", type=int, default=200)
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    proteins = read_protein_fasta(options.fasta).protein.drop_duplicates()
    sample = proteins.sample(min(options.proteins, len(proteins)), random_state=0).tolist()
    with TemporaryDirectory() as directory:
        model_directory = Path(directory, "model")
        download_model(options.model, model_directory)
        startup_seconds, _ = measure_step_in_subprocess(
            partial(embed_on_cpu, ["M"], model_directory)
        )
        seconds, peak_mb = measure_step_in_subprocess(
            partial(embed_on_cpu, sample, model_directory)
        )
    residues_per_second = sum(map(len, sample)) / (seconds - startup_seconds)
    total_minutes = proteins.str.len().sum() / residues_per_second / 60
    print(f"start-up: {startup_seconds:.1f} CPU seconds; peak: {peak_mb:.0f} MB")
    print(f"{residues_per_second:,.0f} residues per CPU second")
    print(f"all {len(proteins):,} distinct proteins: about {total_minutes:.0f} CPU minutes")


if __name__ == "__main__":
    main()
