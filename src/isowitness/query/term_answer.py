"""What the site says about one term and about the list of terms, as JSON values."""

import numpy as np
import pandas as pd

from isowitness.query.confidence import MINOR_EXPRESSION_SHARE, build_context
from isowitness.query.listing import ListOptions
from isowitness.query.method import MethodResults
from isowitness.query.selection import PredictionFilter
from isowitness.query.values import Answer, convert_to_records


def build_term_answer(method: MethodResults, name: str, options: ListOptions) -> Answer:
    """A term's accuracy under each of the run's methods, and its isoforms by descending score."""
    results = method.results
    term = results.names.resolve(name, "term")
    terms = results.terms
    ranking: Answer = {"total": 0, "page": 1, "pages": 1, "isoforms": []}
    if method.predictions:
        table = rank_isoforms(method, term)
        table = table.drop(columns=["term", "name", "auc", "accuracy", "method"])
        if options.only:
            table = table[table["known"] == (options.only == "known")]
        page, pagination = options.select_page(
            options.filter_rows(table, "gene", "symbol", "isoform")
        )
        page = page.assign(barely_expressed=page["expression_share"] < MINOR_EXPRESSION_SHARE)
        ranking = pagination | {"isoforms": convert_to_records(page)}
    ancestors = terms[terms.index.isin(terms["ancestors"][term])]
    return {
        **convert_to_records(method.metrics.loc[[term]].reset_index())[0],
        "namespace": terms.loc[term, "namespace"],
        "broader": convert_to_records(ancestors["name"].reset_index()),
        "by_method": {
            other.name: convert_to_records(other.metrics.loc[[term]])[0]
            for other in (results.methods | {method.name: method}).values()
            if other.is_evaluated
        },
        "ranking": ranking,
        **build_context(method),
    }


def rank_isoforms(method: MethodResults, term: str) -> pd.DataFrame:
    """The term's predictions by descending score. Isoforms that are never expressed come last."""
    table = PredictionFilter(terms=term).build_table(method, "predictions")
    table = table.iloc[np.lexsort((-table["score"], table["lead"] == "silent"))]
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table.reset_index(drop=True)


def build_term_list_answer(method: MethodResults, options: ListOptions) -> Answer:
    """The terms by descending AUC."""
    table = method.metrics.sort_values("auc", ascending=False, kind="stable").reset_index()
    page, pagination = options.select_page(options.filter_rows(table, "term", "name"))
    return pagination | {"terms": convert_to_records(page)} | build_context(method)
