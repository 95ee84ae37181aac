"""A simulated matrix and gold standard with the paper's dimensions.

Values imitate a public compendium: a wide range of levels, tissue and study effects, siblings that
share part of their gene's profile, noise that grows at low levels, and dropouts at -15. Each term's
genes are drawn with a weak preference for one expression pattern, so that AUC is near the paper's.
"""

import numpy as np
import pandas as pd

PATTERNS = 60


def simulate_paper_sized(isoforms=24_274, samples=365, terms=1_792, seed=0):
    """The log2 matrix (isoform, gene, samples...) and the gold standard (term, gene)."""
    rng = np.random.default_rng(seed)
    genes = round(isoforms * 19_209 / 24_274)
    splicing = rng.choice(genes, round(0.16 * genes), replace=False)
    bags = np.sort(np.r_[np.arange(genes), rng.choice(splicing, isoforms - genes)])
    patterns = rng.standard_normal((PATTERNS, samples)) / np.arange(1, PATTERNS + 1)[:, None] ** 0.7
    loadings = 0.8 * rng.standard_normal((genes, PATTERNS))[bags]
    loadings += 0.6 * rng.standard_normal((isoforms, PATTERNS))
    level = rng.normal(2, 2.5, genes)[bags] - rng.exponential(1, isoforms)
    values = (level[:, None] + loadings @ patterns).astype(np.float32)
    values += rng.standard_normal(values.shape, np.float32) * np.where(values < 0, 1.2, 0.5)
    values[values + rng.logistic(size=values.shape) < rng.normal(-3, 1, samples)] = -15
    names = np.array([f"G{gene:06}" for gene in range(genes)], object)
    matrix = pd.DataFrame(values, columns=[f"s{sample}" for sample in range(samples)])
    matrix.insert(0, "gene", names[bags])
    matrix.insert(0, "isoform", [f"T{isoform:07}" for isoform in range(isoforms)])

    # The paper's quintiles of term size.
    sizes = np.interp(rng.random(terms), np.linspace(0, 1, 6), [20, 27, 39, 60, 105, 298])
    members = []
    for size in sizes.round().astype(int):
        direction = rng.standard_normal(PATTERNS) / np.arange(1, PATTERNS + 1) ** 0.5
        affinity = loadings @ direction / np.linalg.norm(direction) + 0.15 * level
        drawn = np.argpartition(-affinity - rng.gumbel(size=isoforms), 2 * size)[: 2 * size]
        members.append(names[pd.unique(bags[drawn])[:size]])
    ids = np.repeat([f"GO:9{term + 1:06}" for term in range(terms)], [len(m) for m in members])
    return matrix, pd.DataFrame({"term": ids, "gene": np.concatenate(members)})
