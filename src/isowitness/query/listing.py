"""Filtering and pagination of the long lists in an answer."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isowitness.query.values import Answer


@dataclass(frozen=True)
class ListOptions:
    only: str = ""  # "known" or "new"
    find: str = ""  # words that each row must contain
    page: int = 1
    page_size: int = 50
    overview_size: int = 10  # the size of a gene's lists unless `only` or `find` is given

    def select_page(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Answer]:
        """The rows of the page, and its pagination. `page` is clamped to the valid range."""
        page_count = max(1, math.ceil(len(table) / self.page_size))
        page = min(max(self.page, 1), page_count)
        rows = table.iloc[(page - 1) * self.page_size : page * self.page_size]
        return rows, {"total": len(table), "page": page, "pages": page_count}

    def filter_rows(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """The rows that have each word of `find` in one of `columns`."""
        for word in set(self.find.lower().split()):
            masks = [table[name].str.lower().str.contains(word, regex=False) for name in columns]
            table = table[np.logical_or.reduce(masks)]
        return table
