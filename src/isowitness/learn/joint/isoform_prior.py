"""What makes an isoform likely to carry its gene's functions, before anything is learnt.

No labels are used. The weights are log probability ratios. They were chosen on one half of the
curated human genes, and docs/accuracy.md reports both halves.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.expression.matrix import convert_to_linear
from isowitness.features.protein_evidence import CODING, NONCODING, ProteinEvidence
from isowitness.go.namespaces import NAMESPACES
from isowitness.learn.joint.siblings import impute_from_siblings
from isowitness.learn.joint.traits import Traits
from isowitness.learn.problem import Problem, compute_gene_maxima, compute_gene_sums

# Isoform quantification is noisy, so a tenfold lower abundance lowers the score only 2.5-fold.
EXPRESSION_WEIGHT = 0.4
EXPRESSION_PSEUDOCOUNT = 1.0  # FPKM or TPM; below it, reads are shared out by chance
MIN_RELATIVE_EXPRESSION = 0.01  # a minor isoform is often the major one of an unsampled cell type
# What a protein binds or catalyzes, and where it goes, depend less on its abundance than whether
# it takes part in a process does.
INTRINSIC_EXPRESSION_FACTOR = 0.5
# Without proteins the expression pattern counts in full, and it already includes the abundance.
EXPRESSION_FACTOR_WITHOUT_PROTEINS = 0.25
# Orders the transcripts of one protein, and is too small to reorder different proteins.
TRANSCRIPT_EXPRESSION_WEIGHT = 0.01
# Times the log of the number of transcripts that encode a protein: a splicing error rarely recurs
# with several promoters and 3' ends.
TRANSCRIPT_COUNT_WEIGHT = 0.4
# A protein that is 10% shorter loses about as much as one that is half as expressed.
LENGTH_WEIGHT = 2.4
MIN_RELATIVE_LENGTH = 0.2  # all shorter fragments are equally unlikely to work
# Nonsense-mediated decay leaves about a fifth of a transcript.
DECAY_PENALTY = 1.6


@dataclass(frozen=True)
class IsoformPrior:
    protein_abundance: np.ndarray  # (isoforms, samples), summed over transcripts of one protein
    expression_traits: Traits
    expression_factors: np.ndarray  # (terms,) the effect of `expression_traits`
    protein_traits: list[Traits]  # each has the effect 1 on every term
    weights: np.ndarray  # (isoforms,) up to 1: how well each isoform represents its gene

    @classmethod
    def build(cls, problem: Problem) -> Self:
        bags, proteins = problem.bags, problem.proteins
        abundance = convert_to_linear(problem.expression)
        rows = np.arange(len(bags))
        representatives = rows if proteins is None else proteins.representatives
        members = sparse.csr_array(
            (np.ones(len(rows), np.float32), (representatives, rows)), shape=(len(rows),) * 2
        )
        protein_abundance = (members @ abundance)[representatives]

        is_noncoding = np.zeros(len(bags), bool)
        if proteins is not None:
            is_noncoding = find_noncoding_siblings(proteins, bags)
        expression_traits = _describe_expression(abundance, protein_abundance, is_noncoding, bags)
        factors = np.full(len(problem.term_groups), EXPRESSION_FACTOR_WITHOUT_PROTEINS)
        protein_traits = []
        if proteins is not None:
            is_process = problem.term_groups == NAMESPACES.index("biological_process")
            factors = np.where(is_process, 1, INTRINSIC_EXPRESSION_FACTOR)
            describers = _describe_length, _describe_decay, _describe_support
            protein_traits = [describe(proteins, bags) for describe in describers]

        scores = Traits.concatenate([expression_traits, *protein_traits]).build_matrix().sum(axis=1)
        weights = np.exp(scores - compute_gene_maxima(scores, bags)[bags]) * ~is_noncoding
        return cls(
            protein_abundance,
            expression_traits,
            factors,
            protein_traits,
            weights.astype(np.float32),
        )


def find_noncoding_siblings(proteins: ProteinEvidence, bags: np.ndarray) -> np.ndarray:
    """(isoforms,) bool: non-coding, in a gene that has a coding isoform."""
    has_protein = compute_gene_maxima(proteins.coding == CODING, bags)[bags]
    return np.asarray((proteins.coding == NONCODING) & has_protein)


def _describe_expression(
    abundance: np.ndarray,
    protein_abundance: np.ndarray,
    is_noncoding: np.ndarray,
    bags: np.ndarray,
) -> Traits:
    """Two traits: the protein's abundance, and this transcript's share of it."""
    transcript_means, protein_means = abundance.mean(axis=1), protein_abundance.mean(axis=1)
    # The root mean square credits a protein that is abundant in only a few samples.
    levels = np.sqrt(np.mean(protein_abundance**2, axis=1)) + EXPRESSION_PSEUDOCOUNT
    relative = np.minimum(levels / compute_gene_maxima(levels * ~is_noncoding, bags)[bags], 1)
    transcript_shares = transcript_means / np.where(protein_means > 0, protein_means, 1)
    amounts = np.column_stack(
        [
            EXPRESSION_WEIGHT * np.log(relative + MIN_RELATIVE_EXPRESSION),
            TRANSCRIPT_EXPRESSION_WEIGHT * np.log(transcript_shares + MIN_RELATIVE_EXPRESSION),
        ]
    )
    totals = compute_gene_sums(transcript_means, bags)[bags]
    percentages = 100 * np.column_stack([protein_means, transcript_means])
    percentages /= np.where(totals > 0, totals, 1)[:, None]

    def describe_share(isoform: int, trait: int) -> str:
        percentage = percentages[isoform, trait]
        share = "under 1%" if percentage < 1 else f"{percentage:.0f}%"
        is_pooled = percentage != percentages[isoform, 1]
        return f"{'its protein has ' if is_pooled else ''}{share} of the gene's expression"

    return Traits.from_dense(amounts, bags, describe_share)


def _describe_length(proteins: ProteinEvidence, bags: np.ndarray) -> Traits:
    lengths = np.where(proteins.lengths > 0, proteins.lengths, np.nan)
    # The longest protein is taken from the transcripts that escape decay, if there is one.
    longest = compute_gene_maxima(np.nan_to_num(lengths) * ~proteins.likely_nmd, bags)[bags]
    longest = np.where(
        longest > 0, longest, compute_gene_maxima(np.nan_to_num(lengths), bags)[bags]
    )
    relative = np.clip(lengths / np.maximum(longest, 1), MIN_RELATIVE_LENGTH, 1)
    amounts = impute_from_siblings(LENGTH_WEIGHT * np.log(relative)[:, None], bags)

    def describe_length(isoform: int, _: int) -> str:
        if np.isnan(lengths[isoform]):
            return "its protein is unknown"
        return f"shorter protein ({lengths[isoform]:.0f} of {longest[isoform]:.0f} residues)"

    return Traits.from_dense(amounts, bags, describe_length)


def _describe_decay(proteins: ProteinEvidence, bags: np.ndarray) -> Traits:
    entries = pd.DataFrame({"isoform": np.flatnonzero(proteins.likely_nmd)})
    entries = entries.assign(trait=0, amount=-DECAY_PENALTY, reason="likely decayed")
    return Traits.from_entries(entries, bags, trait_count=1)


def _describe_support(proteins: ProteinEvidence, bags: np.ndarray) -> Traits:
    counts = np.bincount(proteins.representatives)[proteins.representatives]
    maxima = compute_gene_maxima(counts, bags)[bags]

    def describe_count(isoform: int, _: int) -> str:
        return f"fewer transcripts encode its protein ({counts[isoform]} against {maxima[isoform]})"

    amounts = TRANSCRIPT_COUNT_WEIGHT * np.log(counts / maxima)
    return Traits.from_dense(amounts[:, None], bags, describe_count)
