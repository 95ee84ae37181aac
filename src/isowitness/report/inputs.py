"""The sections on the inputs: the samples, and the genes' match to GO."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from isowitness.common.pages import Part, Section, Table
from isowitness.common.table_schema import read_result_table

MAX_LISTED_SAMPLES = 2000
ROUTE_LABELS = {
    "identifier": "Identifier",
    "symbol": "Symbol",
    "id_map": "go.id_map",
    "synonym": "Synonym",
    "unmatched": "Not matched",
}
# Each column's heading and type. The counts are floats, because they can be unknown.
SAMPLE_COLUMNS = {
    "sample": ("Sample", str),
    "reads": ("Reads", float),
    "mapped_fraction": ("Mapped fraction", float),
    "strandedness": ("Strandedness", str),
    "detected_isoforms": ("Detected isoforms", float),
    "median_correlation": ("Median correlation", float),
    "reason": ("Reason", str),
}


def build_sample_section(path: str | Path) -> Section:
    schema = {name: column_type for name, (_, column_type) in SAMPLE_COLUMNS.items()}
    samples = read_result_table(path, schema | {"kept": bool})
    is_kept = samples.pop("kept")
    samples = samples.astype({"reads": "Int64", "detected_isoforms": "Int64"})
    samples.columns = pd.Index([heading for heading, _ in SAMPLE_COLUMNS.values()])
    parts: list[Part] = [
        f"Samples kept: {is_kept.sum():,} of {len(is_kept):,}. All are in results/qc/samples.tsv."
    ]
    if (
        unchecked_count := samples.loc[is_kept, ["Reads", "Mapped fraction"]]
        .isna()
        .any(axis=1)
        .sum()
    ):
        parts.append(
            f"For {unchecked_count:,} of them the number of reads or the mapped fraction is "
            "unknown, as for any column of a matrix, and could not be checked."
        )
    if not is_kept.all():
        parts.append(Table(samples[~is_kept], "The dropped samples.", MAX_LISTED_SAMPLES))
    kept = samples[is_kept].rename(columns={"Reason": "Note"})
    table = Table(kept, "The correlation is that with the other samples.", MAX_LISTED_SAMPLES)
    return Section("Samples", [*parts, Section("The kept samples", [table], collapsed=True)])


def build_gene_section(matrix: Mapping[str, Any], go: Mapping[str, Any]) -> Section:
    """From the summaries of the matrix and of the gold standard."""
    isoforms, genes = matrix["isoforms"], matrix["genes"]
    routes = pd.Series(go["matched_by"]).rename(ROUTE_LABELS)
    matches = routes[routes > 0].rename_axis("Matched by").reset_index(name="Genes")
    terms = (
        f"{go['terms']['selected']:,} of the {go['terms']['annotated']:,} terms with an annotated "
        "gene were modelled."
    )
    if dropped_count := sum(go["annotations_by_term_status"][s] for s in ("obsolete", "unknown")):
        terms += f" Annotations left out for an obsolete or unknown term: {dropped_count:,}."
    parts: list[Part] = [
        f"Of {isoforms['given']:,} isoforms, {isoforms['with_gene']:,} belong to a known gene. "
        f"Of their {genes['given']:,} genes, {genes['kept']:,} are detected in enough samples "
        f"to stay, with {isoforms['kept']:,} isoforms.",
        f"{go['match_rate']:.1%} of these genes were found in the GO annotations; go.id_map can "
        f"link those that are only named differently there. {_describe_negatives(go)}",
        Table(matches, "Gene by gene in results/go/gene_matches.tsv."),
        terms,
    ]
    rows = [
        {"Relation": name, "Annotations": count, "Positive": name not in go["excluded_relations"]}
        for name, count in go["annotation_rows_by_relation"].items()
    ]
    if rows:
        caption = "Annotations by relation. go.exclude_relations lists those that make no positive."
        parts.append(Table(pd.DataFrame(rows), caption))
    return Section("Genes and GO", parts)


def _describe_negatives(go: Mapping[str, Any]) -> str:
    if go["negatives"] == "all":
        return "Unmatched genes count as negatives for every term, which distorts the results."
    counts = (
        f"{n:,} for {name.replace('_', ' ')}" for name, n in go["labelled_genes"].items() if n
    )
    return (
        "Every gene gets predictions, but a term is learnt and evaluated only on the genes with an "
        f"annotation in its namespace: {', '.join(counts)}."
    )
