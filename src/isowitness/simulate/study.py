"""An organism, its functions and the true abundances of its isoforms in a set of samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.tables import write_tsv
from isowitness.simulate.ontology import (
    plant_witnesses,
    simulate_annotations,
    simulate_terms,
    write_gaf,
    write_obo,
)
from isowitness.simulate.organism import Organism, simulate_organism

TISSUES = {"brain": 4, "muscle": 4, "liver": 2, "kidney": 2}
# In log2 units: standard deviations, then how far planted isoforms move up and down.
GENE_SD, ISOFORM_SD, TISSUE_SD, SAMPLE_SD = 0.8, 0.3, 0.4, 0.2
WITNESS_EFFECT, SKIPPING_EFFECT = 1.3, 1.2
PATTERN_CANDIDATES = 50  # per term, of which the least correlated with earlier patterns is used


@dataclass(frozen=True)
class Study:
    """samples: sample, tissue. tpm: isoforms (the index) by samples.

    terms: term, name, kind (planted, group, control or root), parent, relation.
    annotations: term, gene, symbol. witnesses: term, gene, isoform.
    """

    organism: Organism
    samples: pd.DataFrame
    tpm: pd.DataFrame
    terms: pd.DataFrame
    annotations: pd.DataFrame
    witnesses: pd.DataFrame

    def write(self, directory: Path) -> None:
        """Write genome.fa, annotation.gtf, go.obo, annotations.gaf and the tables in truth/."""
        directory.mkdir(parents=True, exist_ok=True)
        self.organism.write_genome(directory / "genome.fa")
        self.organism.write_annotation(directory / "annotation.gtf")
        write_obo(self.terms, directory / "go.obo")
        write_gaf(self.annotations, directory / "annotations.gaf")
        for name, table in {
            "tpm": self.tpm.reset_index(),
            "isoform_genes": self.organism.isoforms[["isoform", "gene"]],
            "terms": self.terms,
            "witnesses": self.witnesses,
            "cassette_exons": self.organism.cassettes,
        }.items():
            write_tsv(table, directory / "truth" / f"{name}.tsv")


def simulate_study(
    genes: int = 300, tissues: Mapping[str, int] = TISSUES, terms: int = 6, seed: int = 0
) -> Study:
    """`tissues` gives the number of samples of each, and `terms` the number of planted terms.

    A term's witnesses are high in the same samples; their siblings follow no pattern. Patterns
    vary within tissues, so they need tissues with two samples or more.
    """
    rng = np.random.default_rng([seed, 2])
    organism = simulate_organism(genes, seed)
    samples = pd.DataFrame(
        [(f"{tissue}_{n + 1}", tissue) for tissue, count in tissues.items() for n in range(count)],
        columns=["sample", "tissue"],
    )
    term_table = simulate_terms(terms)
    witnesses = plant_witnesses(rng, organism, term_table)
    annotations = simulate_annotations(rng, organism, term_table, witnesses)
    tpm = _simulate_abundances(rng, organism, samples, witnesses)
    return Study(organism, samples, tpm, term_table, annotations, witnesses)


def _simulate_abundances(
    rng: np.random.Generator, organism: Organism, samples: pd.DataFrame, witnesses: pd.DataFrame
) -> pd.DataFrame:
    isoforms = pd.Index(organism.isoforms["isoform"])
    gene, genes = pd.factorize(organism.isoforms["gene"])
    tissue, tissues = pd.factorize(samples["tissue"])
    log2 = (
        rng.normal(0, GENE_SD, (len(genes), 1))[gene]
        + rng.normal(0, TISSUE_SD, (len(genes), len(tissues)))[gene][:, tissue]
        + rng.normal(0, ISOFORM_SD, (len(isoforms), 1))
        + rng.normal(0, SAMPLE_SD, (len(isoforms), len(samples)))
    )
    term, terms = pd.factorize(witnesses["term"])
    patterns = _simulate_patterns(rng, tissue, len(terms))
    log2[isoforms.get_indexer(pd.Index(witnesses["isoform"]))] += WITNESS_EFFECT * patterns[term]
    for name, exons in organism.cassettes.query("skipped_in != ''").groupby("skipped_in"):
        directions = np.where(isoforms.isin(exons["skipped_by"]), 1, -1)
        directions *= organism.isoforms["gene"].isin(exons["gene"]).to_numpy()
        log2 += SKIPPING_EFFECT * np.outer(directions, np.where(samples["tissue"] == name, 1, -1))
    linear = 2**log2
    return pd.DataFrame(1e6 * linear / linear.sum(0), isoforms, samples["sample"].tolist())


def _simulate_patterns(
    rng: np.random.Generator, tissue: np.ndarray, pattern_count: int
) -> np.ndarray:
    """Return (patterns, samples): +1 in half of each tissue's samples and -1 in the rest.

    The balance leaves each tissue's mean exon inclusion unchanged.
    """
    patterns = np.zeros((pattern_count, len(tissue)))
    for row in range(pattern_count):
        candidates = np.zeros((PATTERN_CANDIDATES, len(tissue)))
        for code, size in enumerate(np.bincount(tissue)):
            signs = np.sign(np.arange(size) - (size - 1) / 2)
            candidates[:, tissue == code] = rng.permuted(
                np.tile(signs, (PATTERN_CANDIDATES, 1)), axis=1
            )
        patterns[row] = candidates[np.abs(candidates @ patterns.T).max(axis=1).argmin()]
    return patterns
