import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from isowitness.learn import hierarchy
from isowitness.learn.hierarchy import reconcile_hierarchy


def reconcile_blocks(probabilities, scores, *arguments):
    blocks = np.split(probabilities.astype(np.float32), [1], axis=1)
    reconcile_hierarchy(blocks, np.split(scores.astype(np.float32), [1], axis=1), *arguments)
    return np.hstack(blocks)


@given(st.integers(0, 9999), st.sampled_from([1, 100, 2**23]))
def test_terms_stay_below_ancestors_and_siblings_keep_their_order(seed, tile_cells):
    rng = np.random.default_rng(seed)
    is_ancestor = np.tril(rng.random((12, 12)) < 0.25, -1)
    for _ in range(4):
        is_ancestor |= is_ancestor @ is_ancestor
    order = rng.permutation(12)
    ancestry = np.argwhere(is_ancestor[order][:, order])
    bags = np.repeat(np.arange(20), rng.integers(1, 6, 20))
    is_expressed = rng.random(len(bags)) < 0.85
    scores = rng.integers(4, size=(len(bags), 12))  # few levels, so that siblings tie
    probabilities = expit(scores - rng.uniform(0, 4, (20, 12))[bags]) * is_expressed[:, None]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hierarchy, "TILE_CELLS", tile_cells)
        result = reconcile_blocks(probabilities, scores, ancestry, bags, is_expressed)

    assert (result[:, ancestry[:, 0]] <= result[:, ancestry[:, 1]]).all()
    assert ((result > 0) == is_expressed[:, None]).all()
    first, second = np.nonzero((bags[:, None] == bags) & is_expressed[:, None] & is_expressed)
    assert (result[first] <= result[second])[scores[first] <= scores[second]].all()
    repeated = reconcile_blocks(result, scores, ancestry, bags, is_expressed)
    np.testing.assert_array_equal(repeated, result)


def test_a_term_above_its_parent_meets_it_at_their_mean():
    probabilities = np.array([[0.2, 0.6, 0.9], [0.5, 0.1, 0.9]])
    arguments = np.array([[1, 0]]), np.arange(2), np.ones(2, bool)
    result = reconcile_blocks(probabilities, probabilities, *arguments)
    np.testing.assert_allclose(result, [[0.4, 0.4, 0.9], [0.5, 0.1, 0.9]])
