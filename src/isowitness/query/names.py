"""Resolving and searching the names of genes, isoforms and terms."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from isowitness.common.errors import InputError
from isowitness.common.identifiers import strip_versions

MAX_QUERY_LENGTH = 300
_MAX_AMBIGUOUS_MATCHES, _MAX_SUGGESTIONS, _MAX_FUZZY_MATCHES = 20, 5, 50
# A shorter query is within two edits of most symbols, and within part of most term names.
_MIN_LONG_QUERY_LENGTH = 5
_MIN_PARTIAL_RATIO = 85  # of 100: about one wrong character in seven


@dataclass(frozen=True)
class NameMatch:
    kind: str  # "gene" or "term"
    id: str
    label: str  # the symbol, or the term's name
    matched: str

    def __str__(self) -> str:
        return self.id if self.label == self.id else f"{self.id} ({self.label})"


class UnknownNameError(InputError):
    """A name that matches no gene or term, or several."""

    def __init__(self, reason: str, suggestions: list[NameMatch]) -> None:
        self.reason, self.suggestions = reason, suggestions
        question = f" Did you mean {', '.join(map(str, suggestions))}?" if suggestions else ""
        super().__init__(reason + question)


class NameIndex:
    def __init__(self, table: pd.DataFrame) -> None:
        """`table` has the fields of `NameMatch`, with a row for each name of each gene and term."""
        table = table[table["matched"] != ""].drop_duplicates(["kind", "id", "matched"])
        table = table.sort_values("matched", key=lambda names: names.str.len(), kind="stable")
        self._records = table[["kind", "id", "label", "matched"]].to_numpy(object)
        self._lowercase_names = table["matched"].str.lower()
        self._fuzzy_choices = self._lowercase_names.tolist()
        self._term_rows = np.flatnonzero(table["kind"] == "term").tolist()
        self._rows_by_key = defaultdict(list)
        for row, key in enumerate(strip_versions(table["matched"]).str.lower().tolist()):
            self._rows_by_key[key].append(row)

    def find_exact_matches(self, text: str, kind: str = "") -> list[NameMatch]:
        """Letter case and versions count only where they distinguish two names."""
        name = text.strip()
        if number := re.fullmatch(r"(?i)GO[:_ ]+(\d{1,7})", name):
            name = f"GO:{number[1]:0>7}"
        keys = {name.lower(), *strip_versions([name, name.upper()]).str.lower()}
        rows = (row for key in sorted(keys) for row in self._rows_by_key.get(key, ()))
        matches = list(self._get_matches(rows, kind))
        return _deduplicate_matches(
            [match for match in matches if match.id == name]
            or [match for match in matches if match.matched == match.label == name]
            or [match for match in matches if match.matched == name]
            or [match for match in matches if match.matched.lower() == name.lower()]
            or matches
        )

    def resolve(self, text: str, kind: str) -> str:
        """The identifier of the one gene or term that `text` names."""
        matches = self.find_exact_matches(text, kind)
        if len(matches) == 1:
            return matches[0].id
        name = repr(text[:MAX_QUERY_LENGTH])
        if matches:
            reason = f"{name} names {len(matches)} {kind}s."
            raise UnknownNameError(reason, matches[:_MAX_AMBIGUOUS_MATCHES])
        reason = f"These results have no {kind} {name}."
        raise UnknownNameError(reason, self.search(text, _MAX_SUGGESTIONS, kind))

    def search(self, text: str, limit: int, kind: str = "") -> list[NameMatch]:
        """Exact matches, then prefixes, then names with all the words; otherwise fuzzy matches."""
        query = " ".join(text[:MAX_QUERY_LENGTH].lower().split())
        if not query:
            return []
        names = self._lowercase_names
        rows = np.arange(len(names))
        for word in set(query.split()):
            rows = rows[names.iloc[rows].str.contains(word, regex=False).to_numpy()]
        rows = rows[np.argsort(~names.iloc[rows].str.startswith(query), kind="stable")]
        matches = chain(self.find_exact_matches(text, kind), self._get_matches(rows, kind))
        return _deduplicate_matches(matches, limit) or _deduplicate_matches(
            self._get_matches(self._find_fuzzy_rows(query), kind), limit
        )

    def _find_fuzzy_rows(self, query: str) -> list[int]:
        is_long = len(query) >= _MIN_LONG_QUERY_LENGTH
        whole_matches = process.extract(
            query,
            self._fuzzy_choices,
            scorer=OSA.distance,
            score_cutoff=2 if is_long else 1,
            limit=_MAX_FUZZY_MATCHES,
        )
        partial_matches = process.extract(
            query,
            {row: self._fuzzy_choices[row] for row in self._term_rows} if is_long else {},
            scorer=fuzz.partial_ratio,
            score_cutoff=_MIN_PARTIAL_RATIO,
            limit=_MAX_FUZZY_MATCHES,
        )
        return [row for _, _, row in chain(whole_matches, partial_matches)]

    def _get_matches(self, rows: Iterable[int], kind: str) -> Iterable[NameMatch]:
        records = self._records
        return (NameMatch(*records[row]) for row in rows if kind in ("", records[row, 0]))


def build_name_index(
    symbols: pd.Series, isoforms: pd.DataFrame, gene_matches: pd.DataFrame, term_names: pd.Series
) -> NameIndex:
    """`symbols` is indexed by gene, and `term_names` by term."""
    # GO's symbol for a gene is often newer than the annotation's.
    go_symbols = gene_matches.merge(symbols.reset_index())
    sources = [
        ("gene", symbols.index, symbols, symbols),
        ("gene", symbols.index, symbols, symbols.index),
        ("gene", go_symbols["gene"], go_symbols["symbol"], go_symbols["matched_symbol"]),
        ("gene", isoforms["gene"], isoforms["gene"].map(symbols), isoforms["isoform"]),
        ("term", term_names.index, term_names, term_names.index),
        ("term", term_names.index, term_names, term_names),
    ]
    tables = (
        pd.DataFrame({"kind": kind, "id": ids.array, "label": labels.array, "matched": names.array})
        for kind, ids, labels, names in sources
    )
    return NameIndex(pd.concat(tables, ignore_index=True))


def _deduplicate_matches(matches: Iterable[NameMatch], limit: int | None = None) -> list[NameMatch]:
    """The first match of each gene or term. `matches` is consumed only up to `limit`."""
    first_matches: dict[tuple[str, str], NameMatch] = {}
    distinct = (m for m in matches if first_matches.setdefault((m.kind, m.id), m) is m)
    return list(islice(distinct, limit))
