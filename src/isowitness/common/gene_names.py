"""Genes as users name them: by identifier or by symbol."""

import numpy as np
import pandas as pd

from isowitness.common.identifiers import locate_identifiers


def locate_genes(names: pd.Index, genes: pd.DataFrame) -> np.ndarray:
    """Each name's row in a (gene, symbol) table, by identifier or else by unique symbol, or -1."""
    by_identifier = locate_identifiers(names, pd.Index(genes["gene"]))
    symbol_rows = np.flatnonzero((genes["symbol"] != "") & ~genes["symbol"].duplicated(keep=False))
    by_symbol = np.append(symbol_rows, -1)[
        pd.Index(genes["symbol"].iloc[symbol_rows]).get_indexer(names)
    ]
    return np.where(by_identifier >= 0, by_identifier, by_symbol)
