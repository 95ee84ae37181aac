"""GO annotations from a GAF, from NCBI's gene2go, or from a table of genes and terms."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path
from sys import intern
from typing import IO, NamedTuple

from isowitness.common.errors import InputError
from isowitness.common.identifiers import GENE_ALIASES, check_identifiers
from isowitness.common.limits import MAX_LINE_BYTES
from isowitness.common.table_layout import HEADER_SEARCH_ROW_COUNT
from isowitness.common.tables import is_text_table, read_table
from isowitness.common.text import format_examples, open_text

MAX_ANNOTATIONS = 10_000_000  # about ten times the human GAF
# An organism's GAF may hold a few rows of its strains or viruses.
MIN_SHARE_OF_MAIN_TAXON = 0.9
GO_ID = r"GO:\d{7}"
TABLE_COLUMNS = {
    "gene": GENE_ALIASES,
    "term": ["go", "go_id", "go_term", "go_terms", "term_id", "go term accession"],
    "evidence": ["evidence_code", "go term evidence code"],
    "qualifier": ["relation"],
}
# GAF 2.1, older gene2go files and tables may state no relation.
UNSPECIFIED_RELATION = "unspecified"
GAF_ISOFORM_COLUMN = 16  # "Gene Product Form ID", counted from 0


class Product(NamedTuple):
    """A gene or gene product, as the annotation file names it."""

    database: str
    identifier: str
    symbol: str


class IsoformAnnotation(NamedTuple):
    """A GAF row that names one form of the gene product."""

    line: int
    identifier: str  # column 17, as written
    term: str
    is_not: bool


# Product fields, synonyms, qualifier, term, evidence, taxon, and (line, identifier) of column 17.
# Plain tuples, since a named tuple per row would double the parsing time.
type Row = tuple[tuple[str, str, str], str, str, str, str, str, tuple[int, str] | None]


@dataclass
class Annotations:
    terms: dict[Product, set[str]] = field(default_factory=dict)  # empty if all were left out
    synonyms: dict[Product, set[str]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)  # of rows: read, and left out by reason
    # Rows of each relation, excluded or not, that passed the other filters.
    relation_counts: dict[str, int] = field(default_factory=dict)
    isoform_rows: list[IsoformAnnotation] = field(default_factory=list)


def read_annotations(
    path: str | Path,
    taxon: int | None = None,
    exclude_evidence: Collection[str] = (),
    exclude_relations: Collection[str] = (),
) -> Annotations:
    requested_taxon = str(taxon or "")
    parse = _select_line_parser(path)
    if parse is None:
        rows = _read_table_rows(path, bool(exclude_evidence))
        return _collect_annotations(rows, path, "", exclude_evidence, exclude_relations)
    with open_text(path) as stream:
        rows = parse(_read_lines(stream), path, requested_taxon)
        return _collect_annotations(
            rows, path, requested_taxon, exclude_evidence, exclude_relations
        )


def _read_lines(stream: IO[str]) -> Iterator[str]:
    """A line longer than MAX_LINE_BYTES is split, which bounds memory use."""
    return iter(partial(stream.readline, MAX_LINE_BYTES), "")


def _select_line_parser(path: str | Path) -> Callable[..., Iterator[Row]] | None:
    if not is_text_table(path):
        return None
    with open_text(path) as stream:
        first = next(
            (line for line in islice(_read_lines(stream), HEADER_SEARCH_ROW_COUNT) if line.strip()),
            "",
        )
    if first.startswith(("#tax_id", "#Format: tax_id")):
        return _parse_gene2go_rows
    if first.startswith("!") or (first.count("\t") >= 14 and "\ttaxon:" in first):
        return _parse_gaf_rows
    return None


def _parse_gaf_rows(lines: Iterable[str], path: str | Path, requested_taxon: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line[0] == "!" or line.isspace():
            continue
        cells = line.split("\t", GAF_ISOFORM_COLUMN + 1)
        if len(cells) < 14 or not cells[4].startswith("GO:"):
            raise InputError(
                f"{path}, line {number}: not a GAF line, which has 15 to 17 tab-separated columns "
                "and the GO term in the fifth. Check that the file is a whole GAF."
            )
        # A second taxon, after a |, is the other organism of an interaction.
        taxon = cells[12].partition("|")[0].rpartition(":")[2]
        identifier = cells[GAF_ISOFORM_COLUMN].strip() if len(cells) > GAF_ISOFORM_COLUMN else ""
        isoform = (number, identifier) if identifier else None
        product = cells[0], cells[1], cells[2]
        yield product, cells[10], cells[3], cells[4], cells[6], taxon, isoform


def _parse_gene2go_rows(
    lines: Iterable[str], path: str | Path, requested_taxon: str
) -> Iterator[Row]:
    prefix = f"{requested_taxon}\t" if requested_taxon else ""
    for number, line in enumerate(lines, 1):
        # Nearly all of gene2go is other taxa: skip those lines unsplit.
        if not line.startswith(prefix) or line[0] == "#" or line.isspace():
            continue
        cells = line.split("\t", 5)
        if len(cells) < 6:
            raise InputError(
                f"{path}, line {number}: too few columns for gene2go. The file may be truncated."
            )
        yield ("GeneID", cells[1], ""), "", cells[4], cells[2], cells[3], cells[0], None


def _read_table_rows(path: str | Path, needs_evidence: bool) -> Iterator[Row]:
    table = read_table(path, required=["gene", "term"], aliases=TABLE_COLUMNS, headerless=GO_ID)
    if needs_evidence and "evidence" not in table:
        raise InputError(f"{path} has no column 'evidence'. Add it, or unset go.exclude_evidence.")
    table = table.reindex(columns=list(TABLE_COLUMNS), fill_value="")
    table = table[~table["term"].isin(["", "NA", "-"])]
    check_identifiers(table["gene"], path)
    table["term"] = table["term"].str.upper()
    if len(invalid := table["term"][~table["term"].str.fullmatch(rf"(?:{GO_ID}[ ,;|]*)+")]):
        raise InputError(
            f"{path}, line {invalid.index[0]}: {format_examples(invalid, 1)} is not a GO "
            "identifier. Write terms like GO:0006915."
        )
    table = table.assign(term=table["term"].str.findall(GO_ID)).explode("term")
    columns = (table[name].tolist() for name in TABLE_COLUMNS)
    for gene, term, evidence, qualifier in zip(*columns, strict=True):
        yield ("", gene, gene), "", qualifier, term, evidence.upper(), "", None


@cache
def _parse_qualifier(qualifier: str) -> tuple[bool, str]:
    """Whether a qualifier negates its annotation, and its relation. NOT may come first or last."""
    words = qualifier.lower().replace("|", " ").split()
    relation = "_".join(word for word in words if word not in ("not", "-"))
    return "not" in words, relation or UNSPECIFIED_RELATION


def _collect_annotations(
    rows: Iterator[Row],
    path: str | Path,
    requested_taxon: str,
    exclude_evidence: Collection[str],
    exclude_relations: Collection[str],
) -> Annotations:
    products: dict[tuple[str, str, str], tuple[set[str], set[str]]] = {}
    taxa: Counter[str] = Counter()
    relations: Counter[str] = Counter()
    counts = {"read": 0, "other_taxon": 0, "not": 0, "excluded_evidence": 0, "excluded_relation": 0}
    annotations = Annotations(counts=counts)
    for row in islice(rows, MAX_ANNOTATIONS):
        product, synonyms, qualifier, term, evidence, taxon, isoform = row
        taxa[taxon] += 1
        if requested_taxon and taxon != requested_taxon:
            counts["other_taxon"] += 1
            continue
        terms, synonym_cells = products.get(product) or products.setdefault(product, (set(), set()))
        synonym_cells.add(synonyms)
        is_not, relation = _parse_qualifier(qualifier)
        if is_not:
            counts["not"] += 1
        elif evidence in exclude_evidence:
            counts["excluded_evidence"] += 1
        else:
            relations[relation] += 1
            if relation in exclude_relations:
                counts["excluded_relation"] += 1
            else:
                terms.add(intern(term))
        if isoform and evidence not in exclude_evidence and relation not in exclude_relations:
            annotations.isoform_rows.append(IsoformAnnotation(*isoform, term, is_not))
    counts["read"] = taxa.total()
    if next(rows, None):
        raise InputError(
            f"{path} has more than {MAX_ANNOTATIONS:,} annotations. Give one organism's file."
        )
    _check_taxa(taxa, requested_taxon, path)
    annotations.relation_counts = dict(sorted(relations.items()))
    for fields, (terms, synonym_cells) in products.items():
        annotations.terms[Product(*fields)] = terms
        annotations.synonyms[Product(*fields)] = set("|".join(synonym_cells).split("|")) - {""}
    return annotations


def _check_taxa(taxa: Counter[str], requested_taxon: str, path: str | Path) -> None:
    most_common_taxa = format_examples(taxon for taxon, _ in taxa.most_common())
    if requested_taxon and not taxa[requested_taxon]:
        raise InputError(
            f"{path} has no annotation for taxon {requested_taxon}"
            f"{f', only for {most_common_taxa}' * bool(taxa)}. "
            "Check go.annotations, organism and go.taxon."
        )
    if not taxa:
        raise InputError(f"{path} has no annotations. Check go.annotations.")
    if not requested_taxon and max(taxa.values()) < MIN_SHARE_OF_MAIN_TAXON * taxa.total():
        raise InputError(
            f"{path} holds several taxa ({most_common_taxa}). Choose one with go.taxon."
        )
