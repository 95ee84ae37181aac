"""The lines of a GTF or GFF3 file, with each exon's isoform, gene and symbol resolved."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isowitness.common.errors import InputError
from isowitness.common.limits import check_line_count
from isowitness.common.text import open_bytes

FIELDS = ["chrom", "source", "feature", "start", "end", "score", "strand", "phase", "attributes"]
LOCATION_COLUMNS = ["chrom", "start", "end", "strand", "feature"]
PART_TYPES = ["exon", "CDS"]
# The attribute names that different tools use; a line holds at most one of them.
GTF_KEYS = {
    "isoform": "transcript_id",
    "gene": "gene_id",
    "symbol": "gene_name|gene_symbol|gene",
    "biotype": "transcript_biotype|transcript_type",
    "protein_id": "protein_id",
}
GFF3_KEYS = {
    "id": "ID",
    "parent": "Parent",
    "isoform": "transcript_id",
    "gene": "gene_id|geneID|gene",
    "symbol": "gene_name|gene_symbol|gene",
    "name": "Name",
    "biotype": "transcript_biotype|transcript_type|biotype",
}
MAX_NESTING_DEPTH = 5  # levels of Parent above an exon; miRNA genes have three
BLOCK_BYTES = 1 << 22
# Comments, browser lines, empty rows, and the sequences that may end a GFF3 file.
NON_FEATURE_LINE = r"^(#|>|track |browser |\s*$|[A-Za-z*-]+$)"


def read_parts(path: str | Path) -> pd.DataFrame:
    """The exon and CDS lines: `LOCATION_COLUMNS`, `GTF_KEYS` and cds_includes_stop."""
    try:
        is_gff3 = _is_gff3(path)
        parts = _read_gff3_parts(path) if is_gff3 else _read_gtf_parts(path)
    except ValueError as error:
        raise InputError(
            f"{path} cannot be read as GTF or GFF3: {error}. Check that the file is complete, and "
            "that each line has nine tab-separated columns."
        ) from error
    # By their specifications, a GFF3 CDS includes the stop codon and a GTF CDS excludes it.
    return parts[[*LOCATION_COLUMNS, *GTF_KEYS]].assign(cds_includes_stop=is_gff3)


def _read_line_blocks(path: str | Path) -> Iterator[pa.Array]:
    """As bytes, since not all comments are UTF-8."""
    # Not by pyarrow's CSV reader: it reads ahead in a thread, which aborts a process that exits.
    with open_bytes(path) as stream:
        partial_line = stream.read(len(BOM_UTF8)).removeprefix(BOM_UTF8)
        while block := stream.read(BLOCK_BYTES):
            *lines, partial_line = (partial_line + block).replace(b"\r", b"\n").split(b"\n")
            if len(partial_line) > BLOCK_BYTES:
                raise ValueError("a line is several MB long")
            yield pa.array(lines, pa.binary())
        yield pa.array([partial_line], pa.binary())


def _read_batches(path: str | Path) -> Iterator[pa.RecordBatch]:
    line_count = 0
    for lines in _read_line_blocks(path):
        lines = lines.filter(pc.invert(pc.match_substring_regex(lines, NON_FEATURE_LINE)))
        line_count += len(lines)
        check_line_count(line_count, path)
        fields = pc.split_pattern(lines, "\t")
        if len(short_lines := lines.filter(pc.less(pc.list_value_length(fields), len(FIELDS)))):
            raise ValueError(f"a line reads {short_lines[0].as_py()[:80].decode('latin-1')!r}")
        columns = {name: pc.list_element(fields, FIELDS.index(name)) for name in LOCATION_COLUMNS}
        columns = {name: pc.cast(column, pa.string()) for name, column in columns.items()}
        yield pa.record_batch(columns | {"attributes": pc.list_element(fields, 8)})


def _is_gff3(path: str | Path) -> bool:
    for batch in _read_batches(path):
        if len(batch):
            with_equals = pc.match_substring_regex(batch["attributes"], r"^\s*\w+=")
            return pc.sum(with_equals).as_py() > len(batch) / 2
    raise InputError(f"{path} contains no features. Give the annotation as GTF or GFF3.")


def _extract_columns(batch: pa.RecordBatch, keys: dict[str, str], value: str) -> pa.Table:
    columns = {name: batch[name] for name in LOCATION_COLUMNS}
    columns |= {name: pc.cast(batch[name], pa.int64()) for name in ("start", "end")}
    for name, key_pattern in keys.items():
        matches = pc.extract_regex(batch["attributes"], rf'(?:^"?|;)\s*(?:{key_pattern}){value}')
        text = pc.cast(pc.struct_field(matches, "value"), pa.string())
        if pc.any(pc.match_substring_regex(text, '^"[^"]*$')).as_py():
            raise ValueError(f"a line is truncated inside its {name}")
        columns[name] = pc.utf8_trim(pc.fill_null(text, ""), '" ')
    return pa.table(columns)


def _read_gtf_parts(path: str | Path) -> pd.DataFrame:
    tables = []
    for batch in _read_batches(path):
        parts = batch.filter(pc.is_in(batch["feature"], pa.array(PART_TYPES)))
        tables.append(_extract_columns(parts, GTF_KEYS, r'\s+(?P<value>"+[^"]*"|[^;]*)'))
    return pa.concat_tables(tables).to_pandas()


def _read_gff3_parts(path: str | Path) -> pd.DataFrame:
    value = "=(?P<value>[^;]*)"
    parts, others = [], []
    for batch in _read_batches(path):
        is_part = pc.is_in(batch["feature"], pa.array(PART_TYPES))
        keys = {"parent": "Parent", "protein_id": "protein_id"}
        parts.append(_extract_columns(batch.filter(is_part), keys, value))
        others.append(_extract_columns(batch.filter(pc.invert(is_part)), GFF3_KEYS, value))
    lines = pa.concat_tables(parts).to_pandas()
    if lines.parent.str.contains(",").any():  # an exon shared by several transcripts
        lines = lines.assign(parent=lines.parent.str.split(",")).explode("parent")
    features = pa.concat_tables(others).to_pandas().drop_duplicates("id").set_index("id")
    features = features[features.index != ""]
    return lines.join(_resolve_transcripts(features, pd.Index(lines.parent.unique())), on="parent")


def _resolve_transcripts(features: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """Isoform, gene and symbol for the features that exons name as their parent."""
    parents = features.parent.str.replace(",.*", "", regex=True)
    parents = parents[parents != ""]
    roots = ids.to_series()
    for _ in range(MAX_NESTING_DEPTH):
        roots = roots.mask(roots.isin(parents.index), roots.map(parents).astype(str))
    transcripts = features.reindex(ids).fillna({"isoform": "", "gene": "", "biotype": ""})
    root_features = features.reindex(roots.unique()).fillna({"gene": "", "symbol": "", "name": ""})
    genes = roots.map(_resolve_identifiers(root_features.gene))
    # Without gene lines, as gffread and StringTie write it, the transcript names its gene.
    genes = genes.mask((roots == ids) & (transcripts.gene != ""), transcripts.gene)
    symbols = roots.map(
        root_features.symbol.mask(root_features.symbol == "", root_features["name"])
    )
    table = pd.DataFrame(
        {"isoform": _resolve_identifiers(transcripts.isoform), "gene": genes, "symbol": symbols}
    )
    return table.assign(biotype=transcripts.biotype).map(unquote).astype(str)


def _resolve_identifiers(identifiers: pd.Series) -> pd.Series:
    """The stated identifier, which the same release's GTF has too, or else the feature's ID."""
    ids = identifiers.index.to_series().str.replace(
        "^(transcript:|gene:|rna-|gene-)", "", regex=True
    )
    # A copy on Y or on an alternative contig repeats the stated identifier, but has its own ID.
    return identifiers.mask((identifiers == "") | identifiers.duplicated(), ids)
