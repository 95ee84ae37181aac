"""Read `model.domains`: a table with a header, InterProScan's TSV or pfam_scan's output."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import check_identifiers
from isowitness.common.limits import count_lines
from isowitness.common.table_numbers import MISSING_VALUES
from isowitness.common.tables import is_text_table, read_table
from isowitness.common.text import open_text
from isowitness.expression import genes

log = logging.getLogger(__name__)

type Hit = tuple[int, str, str, str, str]  # line number, then `COLUMNS`

COLUMNS = ("isoform", "domain", "start", "end")
# As BioMart, InterProScan's manual and pfam_scan name these columns.
COLUMN_ALIASES = frozendict(
    isoform=(
        *genes.COLUMN_ALIASES["isoform"],
        *("protein", "protein_id", "protein accession", "protein stable id", "seq_id"),
    ),
    domain=("domain_id", "pfam", "pfam_id", "signature accession", "hmm_acc", "interpro_id"),
    start=("domain_start", "pfam_start", "start location", "alignment_start", "from"),
    end=("domain_end", "pfam_end", "stop", "stop location", "alignment_end", "to"),
    name=("domain_name",),
)
DETECTION_LINES = 100  # pfam_scan writes about 30 lines of comments first
MAX_POSITION = 2**31 - 1
# A few accessions were renamed between releases. Many more, and `name` holds something else.
MAX_RENAMED_FRACTION = 0.1
INTERPROSCAN_FIELD_COUNT = 11  # at least; the later ones depend on its options
PFAM_SCAN_FIELD_COUNT = 14  # at least; clan and active sites follow

_INTERPROSCAN_LINE = re.compile(r'([\t,;])"?[0-9a-fA-F]{32}"?\1"?\d')  # MD5 digest and length
_PFAM_SCAN_LINE = re.compile(r"\S+( \d+){4} \S+ \S+ \S+( \d+){3} ")
# Predictors of disorder, coils, topology and signals, and classifiers of whole proteins.
_NON_DOMAIN_ANALYSIS = re.compile(
    "antifam|coils|funfam|mobidb|panther|phobius|signalp|tmbed|tmhmm", re.IGNORECASE
)
_FORMATS = (
    "model.domains takes a table with the columns isoform, domain, start and end, or the text "
    "output of InterProScan (TSV) or pfam_scan. A table without positions goes in model.features."
)


def read_domain_table(path: str | Path) -> pd.DataFrame:
    """One row per hit, with `COLUMNS`. The column isoform may hold protein identifiers."""
    table = _read_program_output(path) if is_text_table(path) else None
    if table is None:
        table = _read_header_table(path)
    if table.empty:
        raise InputError(f"{path} contains no domain. {_FORMATS}")
    check_identifiers(table.isoform, path)
    return table.assign(
        domain=table.domain.str.replace(r"^(PF\d{5})\.\d+$", r"\1", regex=True),
        **_parse_positions(table, path),
    )


def _read_program_output(path: str | Path) -> pd.DataFrame | None:
    """The hits of InterProScan or pfam_scan, or None if the file is in neither format."""
    count_lines(path)
    with open_text(path) as stream:
        for line_number, line in islice(_list_data_lines(stream), DETECTION_LINES):
            if match := _INTERPROSCAN_LINE.search(line):
                hits = _parse_interproscan(path, line_number, match[1])
            elif _PFAM_SCAN_LINE.match(" ".join(_split_pfam_scan_line(line))):
                hits = _parse_pfam_scan(path, line_number)
            else:
                continue
            table = pd.DataFrame(hits, columns=["line", *COLUMNS])
            return table.set_index("line").astype(str)
    return None


def _list_data_lines(lines: Iterable[str], first_line: int = 1) -> Iterator[tuple[int, str]]:
    """The numbered lines from `first_line` on, without comments and empty rows."""
    for line_number, line in islice(enumerate(lines, 1), first_line - 1, None):
        if (text := line.strip('\t\r\n ,;"')) and not text.startswith(("#", "```")):
            yield line_number, line.strip()


def _parse_interproscan(path: str | Path, first_line: int, separator: str) -> Iterator[Hit]:
    with open_text(path) as stream:
        for line_number, line in _list_data_lines(stream, first_line):
            # Line by line, since descriptions hold unescaped quotation marks.
            fields = [field.strip() for field in next(csv.reader([line], delimiter=separator))]
            _require_field_count(fields, INTERPROSCAN_FIELD_COUNT, path, line_number)
            protein, _, _, analysis, signature, _, start, end = fields[:8]
            if not _NON_DOMAIN_ANALYSIS.search(analysis):
                yield line_number, protein, signature, start, end


def _parse_pfam_scan(path: str | Path, first_line: int) -> Iterator[Hit]:
    with open_text(path) as stream:
        for line_number, line in _list_data_lines(stream, first_line):
            fields = _split_pfam_scan_line(line)
            _require_field_count(fields, PFAM_SCAN_FIELD_COUNT, path, line_number)
            # The alignment's positions, as InterProScan reports them, and not the envelope's.
            protein, start, end, _, _, accession = fields[:6]
            is_significant = fields[PFAM_SCAN_FIELD_COUNT - 1] != "0"
            if is_significant:
                yield line_number, protein, accession, start, end


def _split_pfam_scan_line(line: str) -> list[str]:
    """Spaces separate the fields, unless a spreadsheet has saved the file as CSV."""
    line = line.replace('"', "")
    fields = line.split()
    return fields if len(fields) > 2 else re.split(";" if ";" in line else ",", line)


def _require_field_count(fields: list[str], minimum: int, path: str | Path, line: int) -> None:
    if len(fields) < minimum:
        raise InputError(
            f"{path}, line {line} has {len(fields)} fields, where at least {minimum} are expected. "
            "Check that the file is complete, and holds the output of one program."
        )


def _read_header_table(path: str | Path) -> pd.DataFrame:
    table = read_table(path, aliases=COLUMN_ALIASES, numeric=True)
    if missing := [name for name in COLUMNS if name not in table]:
        raise InputError(f"{path} has no column {missing[0]!r}. {_FORMATS}")
    table = table.assign(domain=table.domain.astype(str).fillna(""))
    # BioMart lists the isoforms without a domain too.
    table = table[~table.domain.isin([*MISSING_VALUES, "-"])]
    if "name" in table and _has_domain_names(table, path):
        table["domain"] = table["name"].mask(
            table["name"].isin([*MISSING_VALUES, "-"]), table.domain
        )
    return table[list(COLUMNS)]


def _has_domain_names(table: pd.DataFrame, path: str | Path) -> bool:
    """Whether the column name is a function of the column domain, unlike a gene's name."""
    name_counts = table[table["name"] != ""].groupby("domain")["name"].nunique()
    if (name_counts > 1).mean() > MAX_RENAMED_FRACTION:
        log.warning(f"{path}: ignoring the column 'name', which gives one domain several names")
        return False
    return True


def _parse_positions(table: pd.DataFrame, path: str | Path) -> dict[str, pd.Series]:
    texts = pd.concat({name: table[name].astype(str) for name in ("start", "end")})
    # Positions are integers, so 1,026 or 1.026 proves a thousands separator, though 1.000 does not.
    is_grouped = texts.str.fullmatch(r"\d{1,3}([.,' \xa0]\d{3})+")
    if (is_grouped & ~texts.str.endswith("000")).any():
        texts = texts.mask(is_grouped, texts.str.replace(r"\D", "", regex=True))
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").unstack(0)
    is_valid = (numbers % 1 == 0).all(axis=1) & numbers.start.between(1, numbers.end)
    if len(invalid := table[~(is_valid & (numbers.end <= MAX_POSITION))]):
        hit = invalid.iloc[0]
        raise InputError(
            f"{path}, line {invalid.index[0]}: {hit.domain} has start {str(hit.start)!r} and end "
            f"{str(hit.end)!r}. Give its first and last residue in the protein, counted from 1."
        )
    return {name: numbers[name].astype(int) for name in ("start", "end")}
