"""The tables of `model.features`, in the matrix's order and in one file."""

import logging
from collections.abc import Sequence
from pathlib import Path

from scipy import sparse

from isowitness.features.keys import MatrixIdentifiers
from isowitness.features.sets import save_features
from isowitness.features.tables import read_feature_table

log = logging.getLogger(__name__)


def collect_features(
    names: MatrixIdentifiers, path: str | Path, tables: Sequence[str | Path]
) -> None:
    feature_sets = [read_feature_table(table, names) for table in tables]
    save_features(feature_sets, path)
    for feature_set in feature_sets:
        kind = "categories" if sparse.issparse(feature_set.values) else "numeric columns"
        log.info(f"{feature_set.name}: {feature_set.values.shape[1]:,} {kind}")
