import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from isowitness.learn.splits import assign_folds, draw_bootstraps

FAMILIES = st.lists(st.integers(1, 6), min_size=6, max_size=80).map(
    lambda sizes: np.repeat(np.arange(len(sizes)), sizes)
)


@given(FAMILIES, st.integers(2, 6), st.integers(0, 99))
def test_folds_keep_families_whole_and_are_even(families, folds, seed):
    gene_folds = assign_folds(families, folds, seed)
    assert len(set(zip(families, gene_folds, strict=True))) == families.max() + 1
    sizes = np.bincount(gene_folds, minlength=folds)
    assert sizes.min() > 0
    assert np.ptp(sizes) <= np.bincount(families).max()


@given(FAMILIES, st.integers(1, 8), st.integers(0, 99))
def test_draws_keep_families_whole_and_leave_every_gene_out(families, bootstraps, seed):
    draws = draw_bootstraps(families, bootstraps, seed)
    by_family = draws[:, np.unique(families, return_index=True)[1]]
    assert (by_family[:, families] == draws).all()
    assert (by_family.sum(axis=1) == families.max() + 1).all()
    assert (draws == 0).any(axis=0).all()
    assert len(draws) - bootstraps in (0, 1)


def test_the_seed_decides_and_a_third_is_out_of_bag():
    genes = np.arange(5000)
    assert (assign_folds(genes, 5, 0) == assign_folds(genes, 5, 0)).all()
    assert 0.17 < (assign_folds(genes, 5, 0) == assign_folds(genes, 5, 1)).mean() < 0.23
    assert abs((draw_bootstraps(genes, 30, 0) == 0).mean() - np.exp(-1)) < 0.005
