"""Find the matrix's genes among the annotated gene products."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import check_identifiers, strip_versions
from isowitness.common.tables import read_table
from isowitness.common.text import format_examples
from isowitness.go.annotations import Annotations, Product

ROUTES = ("identifier", "symbol", "id_map", "synonym", "unmatched")


class Match(NamedTuple):
    route: str
    products: frozenset[Product]


def read_id_map(path: str | Path) -> dict[str, list[str]]:
    table = read_table(path, required=["gene", "match"], aliases={"match": ["id", "symbol"]})
    table = table[table["match"] != ""]
    targets = defaultdict(list)
    for name in ("gene", "match"):
        check_identifiers(table[name], path)
    for gene, target in zip(*(strip_versions(table[n]) for n in ("gene", "match")), strict=True):
        targets[gene].append(target)
    return dict(targets)


def match_genes(
    genes: pd.DataFrame, annotations: Annotations, id_map: Mapping[str, Sequence[str]]
) -> list[Match]:
    """One match for each row of `genes` (gene, symbol), by the first of ROUTES that gives one.

    Letter case counts: it tells fly genes apart, and mouse symbols from human ones.
    """
    names = _NameIndex(annotations)
    keys = list(zip(strip_versions(genes["gene"]), genes["symbol"], strict=True))
    matches = [names.match_directly(gene, symbol, id_map.get(gene, ())) for gene, symbol in keys]

    # A synonym is used only if it maps to one gene, to which no other gene of the matrix maps.
    matched_names = {_get_gene_name(product) for match in matches for product in match.products}
    synonym_matches = {
        row: name
        for row, (gene, symbol) in enumerate(keys)
        if not matches[row].products and (name := names.match_synonym(gene, symbol))
    }
    match_counts = Counter(synonym_matches.values())
    for row, name in synonym_matches.items():
        if name not in matched_names and match_counts[name] == 1:
            matches[row] = Match("synonym", frozenset(names.by_symbol[name]))
    return matches


def check_match_rate(
    genes: pd.DataFrame,
    matches: Sequence[Match],
    annotations: Annotations,
    path: str | Path,
    min_rate: float,
) -> dict[str, float]:
    """The matched share of the matrix's genes and of the annotated ones; one must be high.

    The first is rightly low with many non-coding genes, and the second with a small matrix.
    """
    annotated = {_get_gene_name(product) for product in annotations.terms}
    found = {_get_gene_name(product) for match in matches for product in match.products}
    unmatched = genes[[not match.products for match in matches]]
    rate, annotated_rate = 1 - len(unmatched) / len(genes), len(found) / len(annotated)
    if found and max(rate, annotated_rate) >= min_rate:
        return {"match_rate": rate, "annotated_match_rate": annotated_rate}
    casefolded = {name.casefold() for name in annotated}
    symbols = unmatched["symbol"].where(unmatched["symbol"] != "", unmatched["gene"])
    hint = ""
    if symbols.str.casefold().isin(casefolded).mean() > 0.3:
        hint = " Many differ only in letter case, as the symbols of two organisms do."
    raise InputError(
        f"Only {len(genes) - len(unmatched):,} of your {len(genes):,} genes ({rate:.0%}) match "
        f"one of the {len(annotated):,} genes in {path}, too few for go.min_match_rate. You have "
        f"{format_examples(unmatched['gene'])}; that file has "
        f"{format_examples(sorted(annotated - found))}.{hint} "
        "Check that both are of one organism, then add a symbol column to "
        "expression.isoform_genes, or set go.id_map."
    )


def build_match_table(genes: pd.DataFrame, matches: Sequence[Match]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "gene": genes["gene"],
            "matched_by": [match.route for match in matches],
            "matched_symbol": ["|".join(sorted({p.symbol for p in m.products})) for m in matches],
            "matched_id": ["|".join(sorted({p.identifier for p in m.products})) for m in matches],
        }
    )


def _get_gene_name(product: Product) -> str:
    """What the products of one gene share: UniProt lists several proteins under one symbol."""
    return product.symbol if product.symbol not in ("", "-") else product.identifier


class _NameIndex:
    def __init__(self, annotations: Annotations) -> None:
        self.by_identifier: dict[str, set[Product]] = defaultdict(set)
        self.by_symbol: dict[str, set[Product]] = defaultdict(set)
        self.by_synonym: dict[str, set[str]] = defaultdict(set)
        products = list(annotations.terms)
        unversioned = strip_versions([product.identifier for product in products]).tolist()
        for product, identifier in zip(products, unversioned, strict=True):
            self.by_identifier[identifier].add(product)
            self.by_identifier[f"{product.database}:{identifier}"].add(product)
            self.by_symbol[_get_gene_name(product)].add(product)
            for synonym in annotations.synonyms[product]:
                self.by_synonym[synonym].add(_get_gene_name(product))

    def match_directly(self, gene: str, symbol: str, mapped: Sequence[str]) -> Match:
        if products := self.by_identifier.get(gene):
            return Match("identifier", frozenset(products))
        if products := self.by_symbol.get(symbol) or self.by_symbol.get(gene):
            return Match("symbol", frozenset(products))
        targets = [self.by_identifier.get(name) or self.by_symbol.get(name, ()) for name in mapped]
        found: frozenset[Product] = frozenset().union(*targets)
        return Match("id_map" if found else "unmatched", found)

    def match_synonym(self, gene: str, symbol: str) -> str | None:
        candidates = self.by_synonym.get(gene) or self.by_synonym.get(symbol, set())
        return next(iter(candidates)) if len(candidates) == 1 else None
