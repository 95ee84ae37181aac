"""The tables of isoform abundance that Cufflinks, salmon, kallisto, RSEM and StringTie write."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.limits import count_lines
from isowitness.common.table_numbers import parse_numbers
from isowitness.common.tables import is_text_table, read_table
from isowitness.common.text import open_text


@dataclass(frozen=True)
class TableFormat:
    """A tool's table, by the names of its columns."""

    unit: str
    isoform: str
    abundance: str
    gene: str = ""
    count: str = ""
    length: str = ""  # the effective one


FORMATS = {
    "salmon": TableFormat("TPM", "Name", "TPM", count="NumReads", length="EffectiveLength"),
    "kallisto": TableFormat("TPM", "target_id", "tpm", count="est_counts", length="eff_length"),
    "RSEM": TableFormat("TPM", "transcript_id", "TPM", "gene_id"),
    "Cufflinks": TableFormat("FPKM", "tracking_id", "FPKM", "gene_id"),
    "StringTie": TableFormat("FPKM", "t_name", "FPKM", "gene_id"),
}
_COLUMNS = {name: () for f in FORMATS.values() for name in (f.isoform, f.gene) if name}
_STATUSES_WITHOUT_ESTIMATE = ["HIDATA", "FAIL"]
_GENCODE_HEADER = r"ENS[A-Z]*T[^|]*\|ENS[A-Z]*G"
_ASSEMBLED_TRANSCRIPT = r"(?:CUFF|STRG)\.\d+\.\d+$"
_GENE_LEVEL_MESSAGE = "holds genes, not isoforms. Give the tool's table of isoforms or transcripts."


@dataclass(frozen=True)
class Quantification:
    table: pd.DataFrame  # isoform, abundance, and gene where the file gives real genes
    unit: str
    # From the tools that estimate fragments per isoform: their sum, and that of fragments per base.
    fragments: float | None = None
    density: float = 1.0


def read_quantification(path: Path) -> Quantification:
    """Read a table, whose tool is recognised from its header. Unknown abundances are NaN."""
    text = _read_assembled_gtf(path) if _is_gtf(path) else read_table(path, aliases=_COLUMNS)
    text = text.rename(columns=str.lower)
    table_format = _detect_format(text, path)
    numeric_columns = [
        c.lower() for c in (table_format.abundance, table_format.count, table_format.length) if c
    ]
    if len(
        incomplete_lines := text.index[
            (text[[c for c in numeric_columns if c in text]] == "").any(axis=1)
        ]
    ):
        raise InputError(
            f"{path}, line {incomplete_lines[0]}: a value is missing. Copy the whole file again."
        )
    # kallisto writes -nan for every isoform when nothing mapped.
    numbers = parse_numbers(text.filter(numeric_columns).replace("-nan", "NA"), path)
    abundance = numbers[numeric_columns[0]]
    if len(invalid := abundance[(abundance < 0) | (abundance == float("inf"))]):
        raise InputError(
            f"{path}, line {invalid.index[0]}: {table_format.abundance} is {invalid.iloc[0]}. "
            "Give the file as the tool wrote it."
        )
    if "fpkm_status" in text:
        abundance = abundance.mask(text.fpkm_status.isin(_STATUSES_WITHOUT_ESTIMATE))
    table = pd.DataFrame({"isoform": text[table_format.isoform.lower()], "abundance": abundance})
    table["gene"] = text.get(table_format.gene, "")
    table = _sum_duplicate_isoforms(
        _drop_assembled_transcripts(_split_gencode_headers(table), path)
    )
    if (table.gene.isin(["", "-", "."]) | (table.gene == table.isoform)).all():
        table = table.drop(columns="gene")
    if numbers.shape[1] < 3:
        return Quantification(table, table_format.unit)
    counts, lengths = numbers[numeric_columns[1]], numbers[numeric_columns[2]]
    return Quantification(
        table, table_format.unit, counts.sum(), (counts / lengths)[lengths > 0].sum()
    )


def _detect_format(text: pd.DataFrame, path: Path) -> TableFormat:
    tracks_genes = "length" in text and "tracking_id" in text and set(text["length"]) == {"-"}
    if tracks_genes or {"transcript_id(s)", "gene name"} & {*text} or ".genes.sf" in path.name:
        raise InputError(f"{path} {_GENE_LEVEL_MESSAGE}")
    for table_format in FORMATS.values():
        if table_format.isoform.lower() in text and table_format.abundance.lower() in text:
            return table_format
    if "tracking_id" in text:
        raise InputError(
            f"{path} holds several samples, as Cuffnorm and Cuffdiff write them. Give "
            "isoforms.fpkm_table as expression.matrix, with expression.scale: linear."
        )
    raise InputError(
        f"{path} is not a table of isoforms from {', '.join(FORMATS)}: its header begins "
        f"{', '.join(text.columns[:4])}. A table of several samples belongs in expression.matrix."
    )


def _is_gtf(path: Path) -> bool:
    return is_text_table(path) and ".gtf" in path.suffixes


def _read_assembled_gtf(path: Path) -> pd.DataFrame:
    """StringTie's or Cufflinks' GTF, with the columns of StringTie's t_data.ctab."""
    rows, labels = {}, set()
    count_lines(path)  # refuses a file that is past the limits
    with open_text(path, errors="replace") as lines:
        for line_number, line in enumerate(lines, start=1):
            if "\ttranscript\t" in line and 'FPKM "' in line:
                attributes = dict(re.findall(r'(\w+) "([^"]*)"', line))
                name = attributes.get("transcript_id", "")
                if "reference_id" in attributes:  # assembled, and then recognised
                    labels.add(name.rsplit(".", 2)[0])
                    attributes.pop("gene_id", None)
                rows[line_number] = (
                    attributes.get("reference_id", name),
                    attributes.get("ref_gene_id", attributes.get("gene_id", "")),
                    attributes.get("FPKM", ""),
                )
    if not rows:
        raise InputError(f"{path} has no transcript with an FPKM. Give the GTF StringTie wrote.")
    # `stringtie -l` replaces the STRG in the names of the transcripts that it assembles.
    rows = {n: row for n, row in rows.items() if row[0].rsplit(".", 2)[0] not in labels}
    return pd.DataFrame.from_dict(rows, "index", columns=["t_name", "gene_id", "FPKM"])


def _split_gencode_headers(table: pd.DataFrame) -> pd.DataFrame:
    joined = table.isoform.str.match(_GENCODE_HEADER)
    if not joined.any():
        return table
    return table.assign(
        isoform=table.isoform.mask(joined, table.isoform.str.replace(r"\|.*", "", regex=True)),
        gene=table.gene.mask(joined, table.isoform.str.replace(r"^.*?\||\|.*", "", regex=True)),
    )


def _drop_assembled_transcripts(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Names such as CUFF.7.1 mean a different transcript in each sample."""
    assembled = table.isoform.str.match(_ASSEMBLED_TRANSCRIPT)
    if not assembled.any():
        return table
    if assembled.all():
        raise InputError(
            f"{path} holds only transcripts assembled from this sample, such as "
            f"{table.isoform.iloc[0]}, which cannot be compared between samples. Quantify against "
            "one annotation (cufflinks -G, stringtie -e -G)."
        )
    return table[~assembled].assign(gene="")  # its genes are numbered per sample too


def _sum_duplicate_isoforms(table: pd.DataFrame) -> pd.DataFrame:
    """Copies of a transcript at several loci share its reads."""
    if table.isoform.is_unique:
        return table.reset_index(drop=True)
    copies = table.groupby("isoform", sort=False)
    total = copies.abundance.sum(skipna=False)
    return pd.DataFrame({"abundance": total, "gene": copies.gene.first()}).reset_index()
