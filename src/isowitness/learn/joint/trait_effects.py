"""Traits whose effect depends on the term: coding status, domains, signals and users' categories.

Each effect is learnt across the training genes, from whether genes with the trait have the term.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.features.protein_evidence import NONCODING, ProteinEvidence
from isowitness.features.sets import FeatureSet
from isowitness.learn.joint.base_models import CATEGORY_PRIOR
from isowitness.learn.joint.domain_losses import find_domain_losses
from isowitness.learn.joint.isoform_prior import find_noncoding_siblings
from isowitness.learn.joint.siblings import average_by_gene, impute_from_siblings
from isowitness.learn.joint.targeting import SIGNALS
from isowitness.learn.joint.targets import TermBlock, compute_log_enrichment
from isowitness.learn.joint.traits import Traits
from isowitness.learn.problem import compute_gene_maxima, compute_gene_unions

# More than expression can ever outweigh. It falls to 0 for a term that only RNA genes have.
NONCODING_PENALTY = 5.0
# For losing all of the gene's domains, whatever the term; on top of the loss of length.
DOMAIN_PENALTY = 0.4
# Times the log enrichment of the term among the genes that have the lost domain.
DOMAIN_WEIGHT = 0.3
# Times the log ratio of the term's frequency with and without the signal.
SIGNAL_WEIGHT = 0.6
SIGNAL_PRIOR = 30.0  # pseudo-genes that shrink the effect of a rare signal
MIN_SIGNAL_DIFFERENCE = 0.2  # siblings that are closer than this have the same signal
CATEGORY_WEIGHT = 1.0  # a user's table is taken at face value

# From a block of terms and (traits,) indices to (traits, terms) effects.
type EffectEstimator = Callable[[TermBlock, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class TraitGroup:
    traits: Traits
    estimate_effects: EffectEstimator


def group_fixed_traits(traits: Traits, term_factors: np.ndarray) -> TraitGroup:
    """Traits whose effects are not learnt: each has the (terms,) `term_factors`."""
    return TraitGroup(traits, partial(_get_fixed_effects, term_factors.astype(np.float32)))


def group_noncoding(proteins: ProteinEvidence, bags: np.ndarray) -> TraitGroup:
    entries = pd.DataFrame({"isoform": np.flatnonzero(find_noncoding_siblings(proteins, bags))})
    entries = entries.assign(trait=0, amount=-NONCODING_PENALTY, reason="non-coding")
    is_rna_gene = ~compute_gene_maxima(proteins.coding != NONCODING, bags)
    return TraitGroup(
        Traits.from_entries(entries, bags, trait_count=1),
        partial(_estimate_protein_share, is_rna_gene),
    )


def group_domains(
    proteins: ProteinEvidence, gene_domains: sparse.csr_array, bags: np.ndarray
) -> TraitGroup:
    """One trait per gene and lost domain. `gene_domains` is (genes, domains) indicators."""
    losses = find_domain_losses(proteins, bags)
    losses["trait"] = losses.groupby([bags[losses.isoform], "domain"]).ngroup()
    traits = losses.drop_duplicates("trait").sort_values("trait")
    entries = losses.assign(amount=-losses.severity)[["isoform", "trait", "amount", "reason"]]
    return TraitGroup(
        Traits.from_entries(entries, bags, len(traits)),
        partial(
            _estimate_domain_effects,
            gene_domains.T.tocsr(),
            traits.domain.to_numpy(),
            traits.share.to_numpy(np.float32),
        ),
    )


def group_signals(signals: np.ndarray, weights: np.ndarray, bags: np.ndarray) -> TraitGroup:
    """`signals` is (isoforms, signals), and `weights` says which isoforms represent a gene."""
    amounts = impute_from_siblings(signals, bags)
    is_above_siblings = amounts > average_by_gene(amounts, np.ones(len(bags)), bags)[bags]

    def describe_signal(isoform: int, signal: int) -> str:
        if np.isnan(signals[isoform, signal]):
            return "its protein is unknown"
        verb = "has" if is_above_siblings[isoform, signal] else "lacks"
        return f"{verb} a predicted {SIGNALS[signal]}"

    return TraitGroup(
        Traits.from_dense(amounts, bags, describe_signal, MIN_SIGNAL_DIFFERENCE),
        partial(_estimate_signal_effects, average_by_gene(signals, weights, bags)),
    )


def group_categories(table: FeatureSet, bags: np.ndarray) -> TraitGroup:
    """From a user's table of (isoforms, categories) indicators."""
    indicators = sparse.csr_array(table.values)
    isoforms, categories = indicators.nonzero()
    reason = f"its categories in {table.name} suit the term less"
    entries = pd.DataFrame({"isoform": isoforms, "trait": categories})
    entries = entries.assign(amount=CATEGORY_WEIGHT, reason=reason)
    return TraitGroup(
        Traits.from_entries(entries, bags, indicators.shape[1], reason),
        partial(_estimate_category_effects, compute_gene_unions(indicators, bags).T.tocsr()),
    )


def _get_fixed_effects(
    term_factors: np.ndarray, block: TermBlock, traits: np.ndarray
) -> np.ndarray:
    return np.tile(term_factors[block.terms], (len(traits), 1))


def _estimate_protein_share(
    is_rna_gene: np.ndarray, block: TermBlock, traits: np.ndarray
) -> np.ndarray:
    """The share of each term's genes that are protein-coding."""
    weights = block.targets.weights * is_rna_gene[block.targets.genes] / block.targets.weights.sum()
    rna_shares = np.clip(weights @ block.observed + weights.sum(), 0, 1)
    return np.tile(1 - rna_shares, (len(traits), 1))


def _average_categories(members: sparse.csr_array, block: TermBlock) -> np.ndarray:
    """(categories, terms): the shrunk mean target of (categories, genes) `members`."""
    weights = members[:, block.targets.genes] @ sparse.diags_array(block.targets.weights)
    sizes = weights.sum(axis=1) + np.float32(CATEGORY_PRIOR)
    return np.asarray(weights @ block.observed / sizes[:, None])


def _estimate_category_effects(
    members: sparse.csr_array, block: TermBlock, traits: np.ndarray
) -> np.ndarray:
    return compute_log_enrichment(_average_categories(members[traits], block))


def _estimate_domain_effects(
    members: sparse.csr_array,
    trait_domains: np.ndarray,
    trait_shares: np.ndarray,
    block: TermBlock,
    traits: np.ndarray,
) -> np.ndarray:
    """Never negative: that a domain is rare in a term does not make its loss confer the term."""
    domains, inverse = np.unique(trait_domains[traits], return_inverse=True)
    enrichment = np.log1p(np.maximum(_average_categories(members[domains], block), 0))
    general = DOMAIN_PENALTY * trait_shares[traits, None]
    return np.asarray(general + DOMAIN_WEIGHT * enrichment[inverse])


def _estimate_signal_effects(
    gene_signals: np.ndarray, block: TermBlock, traits: np.ndarray
) -> np.ndarray:
    """The log ratio of the enrichment with and without each signal, from one regression on all."""
    signals, weights = gene_signals[block.targets.genes], block.targets.weights[:, None]
    known_weights = (~np.isnan(signals) * weights).sum(axis=0)
    means = np.nansum(signals * weights, axis=0) / np.maximum(known_weights, 1)
    centered = np.nan_to_num(signals - means)
    gram = centered.T @ (centered * weights) + SIGNAL_PRIOR * np.eye(len(means), dtype=np.float32)
    slopes = np.linalg.solve(gram, (centered * weights).T @ block.observed)[traits]
    frequencies = means[traits, None]
    present = compute_log_enrichment(slopes * (1 - frequencies))
    return SIGNAL_WEIGHT * (present - compute_log_enrichment(-slopes * frequencies))
