"""Everything that the gene factor needs and that does not depend on labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from isowitness.expression.matrix import convert_to_linear
from isowitness.features.protein_evidence import CODING, UNKNOWN, ProteinEvidence
from isowitness.features.translation import AMINO_ACIDS
from isowitness.learn.joint.protein_inputs import ProteinInputs
from isowitness.learn.joint.representations import (
    normalize_rows,
    represent_levels,
    represent_profiles,
    represent_ranks,
)
from isowitness.learn.joint.siblings import average_by_gene
from isowitness.learn.joint.similarity import build_neighbor_graph, compute_kernel_features
from isowitness.learn.problem import (
    Problem,
    compute_gene_maxima,
    compute_gene_sums,
    compute_gene_unions,
    standardise_columns,
)

# All were chosen by cross-validated gene AUC. The scales weigh blocks of features against the
# expression profile: a larger scale is a smaller ridge penalty.
PROFILE_FEATURES, PROFILE_SHARPNESS = 512, 1.4
ISOFORM_COUNT_SCALE = 0.15
TABLE_FEATURES, TABLE_SCALE = 128, 0.7
# Expression and embedding share one kernel, since a function depends on both together.
EMBEDDING_FEATURES, EMBEDDING_SCALE = 1024, 2.0
PROFILE_SCALE_BESIDE_EMBEDDING = 0.7


@dataclass(frozen=True)
class GeneInputs:
    features: np.ndarray  # (genes, features) for kernel ridge regression
    graphs: list[sparse.csr_array]  # each (genes, genes)
    categories: list[sparse.csr_array]  # each (genes, categories) indicators

    @classmethod
    def build(
        cls, problem: Problem, isoform_weights: np.ndarray, proteins: ProteinInputs, seed: int
    ) -> Self:
        bags = problem.bags
        abundance = compute_gene_sums(convert_to_linear(problem.expression), bags)
        isoform_counts = standardise_columns(np.log(np.bincount(bags)[:, None].astype(np.float32)))
        profiles = np.hstack([represent_profiles(abundance), ISOFORM_COUNT_SCALE * isoform_counts])
        features = [compute_kernel_features(profiles, PROFILE_FEATURES, seed, PROFILE_SHARPNESS)]
        graphs = [build_neighbor_graph(profiles), build_neighbor_graph(represent_levels(abundance))]
        categories = [] if proteins.gene_domains is None else [proteins.gene_domains]

        point_sets = []
        if problem.proteins is not None:
            point_sets.append(represent_ranks(_summarize_structure(problem.proteins, bags)))
        if proteins.embeddings is not None:
            embeddings = normalize_rows(average_by_gene(proteins.embeddings, isoform_weights, bags))
            profile_norm = np.linalg.norm(profiles.std(axis=0)) or 1
            points = np.hstack(
                [embeddings, profiles * (PROFILE_SCALE_BESIDE_EMBEDDING / profile_norm)]
            )
            features.append(
                EMBEDDING_SCALE * compute_kernel_features(points, EMBEDDING_FEATURES, seed)
            )
            graphs.append(build_neighbor_graph(points))
        elif problem.proteins is not None and proteins.signals is not None:
            point_sets.append(
                _represent_sequences(problem.proteins, proteins.signals, isoform_weights, bags)
            )

        for table in problem.features:
            values = table.values
            if not isinstance(values, np.ndarray):
                categories.append(values if table.per_gene else compute_gene_unions(values, bags))
                values = categories[-1].sum(axis=1)[:, None]  # having none at all says much
            elif not table.per_gene:
                values = average_by_gene(values, isoform_weights, bags)
            point_sets.append(represent_ranks(values))
        for points in point_sets:
            features.append(TABLE_SCALE * compute_kernel_features(points, TABLE_FEATURES, seed))
        return cls(np.hstack(features), graphs, categories)


def _summarize_structure(proteins: ProteinEvidence, bags: np.ndarray) -> np.ndarray:
    """(genes, 3): coding status, protein length and coding exon count; NaN if unknown."""
    exon_counts = np.zeros(len(bags))
    if proteins.segments is not None:
        exon_counts = np.bincount(proteins.segments.isoforms, minlength=len(bags)).astype(float)
    columns = [proteins.coding == CODING, np.nan_to_num(proteins.lengths), exon_counts]
    summary = compute_gene_maxima(np.column_stack(columns), bags)
    summary[compute_gene_maxima(proteins.coding, bags) == UNKNOWN] = np.nan
    return summary


def _represent_sequences(
    proteins: ProteinEvidence, signals: np.ndarray, isoform_weights: np.ndarray, bags: np.ndarray
) -> np.ndarray:
    """(genes, components) from amino acid composition and signals; NaN without a sequence."""
    letters = np.frombuffer(AMINO_ACIDS.encode(), np.uint8)
    counts = np.array(
        [
            np.bincount(np.frombuffer(sequence.encode(), np.uint8), minlength=256)[letters]
            for sequence in proteins.sequences
        ]
    )
    totals = counts.sum(axis=1, keepdims=True)
    composition = counts / np.where(totals > 0, totals, np.nan)
    values = average_by_gene(np.hstack([composition, signals]), isoform_weights, bags)
    return np.where(np.isnan(values[:, :1]), np.nan, represent_ranks(values))
