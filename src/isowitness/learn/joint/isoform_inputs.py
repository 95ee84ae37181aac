"""Everything that the isoform factor needs and that does not depend on labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.learn.joint.isoform_prior import IsoformPrior
from isowitness.learn.joint.protein_inputs import ProteinInputs
from isowitness.learn.joint.representations import (
    represent_levels,
    represent_profiles,
    represent_ranks,
)
from isowitness.learn.joint.siblings import average_by_gene, impute_from_siblings
from isowitness.learn.joint.similarity import compute_kernel_features
from isowitness.learn.joint.trait_effects import (
    TraitGroup,
    group_categories,
    group_domains,
    group_fixed_traits,
    group_noncoding,
    group_signals,
)
from isowitness.learn.joint.traits import Traits
from isowitness.learn.problem import Problem

PATTERN_FEATURES, PATTERN_SHARPNESS = 384, 1.4
TABLE_FEATURES = 128
# Weights of the log enrichment that a regression across genes predicts for one isoform. Siblings
# differ far less than genes do, so it counts in full only where nothing else tells them apart.
PATTERN_WEIGHT, PATTERN_WEIGHT_WITH_PROTEINS = 1.0, 0.1
# The pattern also counts in full for a term in which it explains about half of the variance.
PATTERN_WEIGHT_PER_EXPLAINED_VARIANCE = 2.0
EMBEDDING_WEIGHT = 0.3
TABLE_WEIGHT = 1.0
NO_REASON, SILENT_REASON = "", "not expressed in any sample"


@dataclass(frozen=True)
class InstanceFeatures:
    """Features on which a regression is fitted to genes and then applied to single isoforms."""

    isoforms: np.ndarray  # (isoforms, features)
    genes: np.ndarray  # (genes, features): the mean over each gene's isoforms
    weight: float
    reason: str
    weight_per_explained_variance: float  # raises `weight` for each term, up to 1


@dataclass(frozen=True)
class IsoformInputs:
    bags: np.ndarray  # (isoforms,)
    is_expressed: np.ndarray  # (isoforms,)
    groups: list[TraitGroup]
    amounts: sparse.csr_array  # (isoforms, traits of all groups)
    reason_codes: np.ndarray  # (stored entries of `amounts`,) index into `reasons`
    reasons: list[str]  # starts with NO_REASON and SILENT_REASON
    instance_features: list[InstanceFeatures]

    @classmethod
    def build(
        cls, problem: Problem, prior: IsoformPrior, proteins: ProteinInputs, seed: int
    ) -> Self:
        groups = _group_traits(problem, prior, proteins)
        instance_features = _build_instance_features(problem, prior, proteins, seed)
        traits = Traits.concatenate([group.traits for group in groups])
        general = [NO_REASON, SILENT_REASON, *(features.reason for features in instance_features)]
        codes, reasons = pd.factorize(np.concatenate([np.array(general, object), traits.reasons]))
        return cls(
            problem.bags,
            problem.is_expressed,
            groups,
            traits.build_matrix(),
            codes[len(general) :].astype(np.int32),
            reasons.tolist(),
            instance_features,
        )


def _group_traits(
    problem: Problem, prior: IsoformPrior, proteins: ProteinInputs
) -> list[TraitGroup]:
    bags, unit_factors = problem.bags, np.ones(len(problem.term_groups))
    groups = [group_fixed_traits(prior.expression_traits, prior.expression_factors)]
    groups += [group_fixed_traits(traits, unit_factors) for traits in prior.protein_traits]
    if problem.proteins is not None:
        groups.append(group_noncoding(problem.proteins, bags))
        if proteins.gene_domains is not None:
            groups.append(group_domains(problem.proteins, proteins.gene_domains, bags))
    if proteins.signals is not None:
        groups.append(group_signals(proteins.signals, prior.weights, bags))
    for table in problem.features:
        if not table.per_gene and sparse.issparse(table.values):
            groups.append(group_categories(table, bags))
    return groups


def _build_instance_features(
    problem: Problem, prior: IsoformPrior, proteins: ProteinInputs, seed: int
) -> list[InstanceFeatures]:
    def build_features(
        values: np.ndarray, weight: float, reason: str, gain: float = 0
    ) -> InstanceFeatures:
        genes = np.nan_to_num(average_by_gene(values, prior.weights, problem.bags))
        return InstanceFeatures(
            impute_from_siblings(values, problem.bags), genes, weight, reason, gain
        )

    abundance = prior.protein_abundance
    points = np.hstack([represent_profiles(abundance), represent_levels(abundance)])
    features = [
        build_features(
            compute_kernel_features(points, PATTERN_FEATURES, seed, PATTERN_SHARPNESS),
            PATTERN_WEIGHT if problem.proteins is None else PATTERN_WEIGHT_WITH_PROTEINS,
            "its expression pattern suits the term less",
            PATTERN_WEIGHT_PER_EXPLAINED_VARIANCE,
        )
    ]
    if proteins.embeddings is not None:
        reason = "its sequence suits the term less, by the language model"
        features.append(build_features(proteins.embeddings, EMBEDDING_WEIGHT, reason))
    for table in problem.features:
        if not table.per_gene and isinstance(table.values, np.ndarray):
            values = compute_kernel_features(represent_ranks(table.values), TABLE_FEATURES, seed)
            reason = f"its values in {table.name} suit the term less"
            features.append(build_features(values, TABLE_WEIGHT, reason))
    return [feature_set for feature_set in features if feature_set.genes.shape[1]]
