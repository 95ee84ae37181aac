"""Folds and bootstrap draws. Genes of one family always stay together.

`families` numbers each gene's family from 0, in the order of the sorted gene identifiers; without
related genes, each gene is its own family.
"""

import numpy as np


def assign_folds(families: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each gene's fold: families in random order, the largest first, each to the smallest fold."""
    sizes = np.bincount(families)
    order = np.random.default_rng([seed, 0]).permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    family_folds, fold_sizes = np.empty(len(sizes), np.int64), [0] * folds
    for family, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        family_folds[family] = fold = fold_sizes.index(min(fold_sizes))
        fold_sizes[fold] += size
    return family_folds[families]


def draw_bootstraps(families: np.ndarray, bootstraps: int, seed: int) -> np.ndarray:
    """(draws, genes): how often each gene is drawn. Every gene is left out at least once.

    Few bootstraps leave some genes in every draw. One more draw, from the other genes, scores them.
    """
    count = families.max() + 1
    rng = np.random.default_rng([seed, 1])
    draws = [
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(bootstraps)
    ]
    while (is_always_drawn := np.all(draws, axis=0)).any():
        others = (
            np.flatnonzero(~is_always_drawn) if not is_always_drawn.all() else np.arange(count // 2)
        )
        draws.append(np.bincount(rng.choice(others, count), minlength=count))
    return np.array(draws, np.int32)[:, families]
