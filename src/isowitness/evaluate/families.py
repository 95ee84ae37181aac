"""Groups of related genes, which must not be split between training and testing."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from isowitness.common.errors import InputError
from isowitness.common.gene_names import locate_genes
from isowitness.common.tables import read_table

log = logging.getLogger(__name__)


def read_families(path: str | Path | None, genes: pd.DataFrame) -> np.ndarray:
    """Number each gene's family: all the genes that a chain of pairs connects."""
    if not path:
        return np.arange(len(genes))
    pairs = read_table(path)
    if pairs.shape[1] < 2:
        raise InputError(f"{path} has one column. Give a pair of related genes on each line.")
    # The header counts as a pair, in case there is none; a real one names no gene.
    cells = np.vstack([pairs.columns[:2], pairs.iloc[:, :2]])
    codes, names = pd.Index(cells[(cells != "").all(axis=1)].ravel()).factorize()
    gene_indices = locate_genes(names, genes)
    # Genes outside the matrix still link the genes inside it.
    nodes = np.where(gene_indices >= 0, gene_indices, len(genes) + np.arange(len(names)))[
        codes
    ].reshape(-1, 2)
    graph = sparse.coo_array((np.ones(len(nodes)), nodes.T), shape=(len(genes) + len(names),) * 2)
    families = pd.factorize(connected_components(graph, directed=False)[1][: len(genes)])[0]
    sizes = np.bincount(families)
    if sizes.max() == 1:
        raise InputError(
            f"{path}: no pair links two genes of the matrix, such as {genes['gene'].iloc[0]}. Put "
            "the matrix's gene identifiers or symbols in the first two columns."
        )
    if sizes.max() > len(genes) / 2:
        raise InputError(
            f"{path}: chains of pairs join {sizes.max()} of {len(genes)} genes into one family, "
            "which leaves too few to test on. Keep only the closer pairs."
        )
    log.info("%d genes are in %d families", sizes[sizes > 1].sum(), (sizes > 1).sum())
    return families
