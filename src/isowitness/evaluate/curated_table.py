"""Read curated isoform annotations, and propagate them to the terms that are learnt."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import check_identifiers, locate_identifiers
from isowitness.common.tables import read_table
from isowitness.common.text import format_examples
from isowitness.evaluate.curated_summary import UNMATCHED
from isowitness.expression.genes import COLUMN_ALIASES, GENE_TABLE_COLUMNS
from isowitness.go.ontology import Ontology

POSITIVE, NOT = "positive", "NOT"
TABLE, GAF = "table", "gaf"  # the sources
SCORED = "scored"
STATUSES = [
    SCORED,
    "contradicted",
    "term not learnt",
    "term not in ontology",
    "isoform not in matrix",
    UNMATCHED,
]
_ALIASES = {
    **COLUMN_ALIASES,
    "term": ["go_id", "go", "go_term", "term_id", "go term accession"],
    "annotation": ["label", "qualifier", "status", "positive", "positive or not", "sign"],
}
_YES = r"positive|pos|yes|true|\+?1|\+"
_NO = r"negative|neg|no|false|0|-1|-|(?:.*\|)?not(?:[| ].*)?"
# What a GAF file's qualifier column holds for a positive.
_RELATION = (
    r"|enables|contributes_to|involved_in|acts_upstream_of\w*|located_in|part_of|is_active_in"
    r"|colocalizes_with"
)


def read_curated(path: str | Path) -> pd.DataFrame:
    """Line, isoform, curated_term and annotation."""
    table = read_table(path, required=["isoform", "term"], aliases=_ALIASES)
    if table.empty:
        raise InputError(f"{path} has no rows. Add some, or unset evidence.curated_isoforms.")
    check_identifiers(table["isoform"], path)
    numbers = table["term"].str.extract(r"(?i)^GO[:_] ?(\d{7})$", expand=False)
    if len(invalid := table["term"][numbers.isna()]):
        raise InputError(
            f"{path}, line {invalid.index[0]}: {format_examples(invalid, 1)} is no GO identifier. "
            "Give one on each line, such as GO:0006915."
        )
    curated = table[["isoform"]].assign(
        curated_term="GO:" + numbers, annotation=_parse_annotations(table, path)
    )
    return curated.rename_axis("line").reset_index()


def _parse_annotations(table: pd.DataFrame, path: str | Path) -> np.ndarray:
    if "annotation" not in table:
        # Any other column could be the one that says NOT.
        if others := [name for name in table if name not in (*GENE_TABLE_COLUMNS, "term")]:
            raise InputError(
                f"{path} has no column 'annotation', but {format_examples(others, 8)}. Give that "
                f"header to the column that says {POSITIVE} or {NOT}, or add one."
            )
        return np.full(len(table), POSITIVE)
    cells = table["annotation"].str.lower()
    yes, no = cells.str.fullmatch(_YES), cells.str.fullmatch(_NO)
    # An empty cell is a positive only where positives are never spelled out.
    implied = cells.str.fullmatch(_RELATION) & ((cells != "") | (not yes.any()))
    if len(invalid := table["annotation"][~(yes | no | implied)]):
        raise InputError(
            f"{path}, line {invalid.index[0]}: the annotation is {format_examples(invalid, 1)}. "
            f"Write {POSITIVE} or {NOT}."
        )
    return np.where(no, NOT, POSITIVE)


def propagate_curated(
    curated: pd.DataFrame, isoforms: pd.DataFrame, term_sizes: pd.Series, ontology: Ontology
) -> pd.DataFrame:
    """A row for each curated line and each learnt term that it applies to, or one row if none.

    `isoforms` is the matrix's (isoform, gene), and `term_sizes` the gene count of each learnt term.
    Adds gene, term, status, the matrix's `row`, and `is_nearest`, which marks the smallest of a
    positive line's terms: the curated term itself if that is learnt.
    """
    current_terms = {
        name: ontology.resolve_term(name)[1] for name in curated["curated_term"].unique()
    }
    related = _find_related_terms(current_terms, term_sizes.index, ontology)
    rows = locate_identifiers(curated["isoform"], isoforms["isoform"])
    table = curated.assign(row=rows, gene=np.append(isoforms["gene"], "")[rows])
    lines = zip(rows, curated["annotation"], curated["curated_term"], strict=True)
    terms = [(row >= 0 and related[annotation][name]) or [""] for row, annotation, name in lines]
    table["term"] = pd.Series(terms, table.index, object)
    table = table.explode("term", ignore_index=True).astype({"gene": str, "term": str})
    nearest = {
        name: min(terms, key=lambda term: (term not in current_terms[name], term_sizes[term], term))
        for name, terms in related[POSITIVE].items()
        if terms
    }
    is_nearest = table["term"] == table["curated_term"].map(nearest)
    is_contradicted = table.groupby(["row", "term"])["annotation"].transform("nunique") > 1
    is_known = table["curated_term"].isin([name for name, terms in current_terms.items() if terms])
    has_term, has_row = table["term"] != "", table["row"] >= 0
    conditions = [has_term & ~is_contradicted, has_term, has_row & is_known, has_row]
    conditions.append(table["isoform"] != "")
    return table.assign(
        status=np.select(conditions, STATUSES[:-1], STATUSES[-1]),
        is_nearest=is_nearest & (table["annotation"] == POSITIVE),
    )


def _find_related_terms(
    current_terms: Mapping[str, list[str]], terms: pd.Index, ontology: Ontology
) -> dict[str, dict[str, list[str]]]:
    """By annotation and curated term: a positive applies to ancestors, a NOT to descendants."""
    learnt = set(terms)
    ancestors = ontology.find_ancestors(learnt.union(*current_terms.values()))
    ancestors_by_term, descendants_by_term = defaultdict(set), defaultdict(set)
    for term in learnt.union(*current_terms.values()):
        lineage = {term, *ancestors.get(term, ())}
        ancestors_by_term[term] = lineage & learnt
        for ancestor in lineage if term in learnt else ():
            descendants_by_term[ancestor].add(term)
    return {
        annotation: {
            name: sorted(set().union(*(related[term] for term in replacements)))
            for name, replacements in current_terms.items()
        }
        for annotation, related in ((POSITIVE, ancestors_by_term), (NOT, descendants_by_term))
    }


def list_carriers(propagated: pd.DataFrame) -> pd.DataFrame:
    """The input of `build_pairs`, from the result of `propagate_curated`."""
    nearest = propagated[propagated["is_nearest"]]
    return nearest[["row", "curated_term", "term"]].assign(is_carrier=nearest["status"] == SCORED)


def count_lines(propagated: pd.DataFrame, source: str) -> dict[str, int]:
    """By status, the lines of `source`. A line with several rows has the first of `STATUSES`."""
    rows = propagated[propagated["source"] == source]
    indices = rows["status"].map(STATUSES.index).groupby(rows["line"]).min()
    return {status: int((indices == index).sum()) for index, status in enumerate(STATUSES)}
