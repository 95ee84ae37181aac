"""A small ontology, and annotations to it in which some terms have planted witnesses."""

from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.simulate.organism import Organism

ROOT_TERM = "GO:0008150"
PLANTED_GENE_FRACTION = 0.5  # of all genes
CONTROL_TERM_COUNT = 2


def simulate_terms(planted_count: int) -> pd.DataFrame:
    """Columns term, name, kind, parent, relation. Each pair of planted terms has one parent."""

    def format_term_id(number: int) -> str:
        return f"GO:{9_000_001 + number}"  # beyond the real ontology's identifiers

    rows = [(ROOT_TERM, "biological_process", "root", "", "")]
    rows += [
        (
            format_term_id(n),
            f"planted process {n + 1}",
            "planted",
            format_term_id(planted_count + n // 2),
            relation,
        )
        for n in range(planted_count)
        for relation in [("is_a", "part_of")[n % 2]]
    ]
    for kind, name, count in [
        ("group", "group of processes", (planted_count + 1) // 2),
        ("control", "process without a pattern", CONTROL_TERM_COUNT),
    ]:
        first_number = len(rows) - 1
        rows += [
            (format_term_id(first_number + n), f"{name} {n + 1}", kind, ROOT_TERM, "is_a")
            for n in range(count)
        ]
    return pd.DataFrame(rows, columns=["term", "name", "kind", "parent", "relation"])


def plant_witnesses(
    rng: np.random.Generator, organism: Organism, terms: pd.DataFrame
) -> pd.DataFrame:
    """Columns term, gene, isoform. A gene has at most one planted term, and one witness for it.

    Genes with a tissue-specific exon get none, so that the two planted signals stay independent.
    """
    isoforms, cassettes = organism.isoforms, organism.cassettes
    unregulated = isoforms[
        ~isoforms["gene"].isin(cassettes.loc[cassettes["skipped_in"] != "", "gene"])
    ]
    one_per_gene = unregulated.groupby("gene").sample(1, random_state=rng)
    selected = one_per_gene.sample(
        int(isoforms["gene"].nunique() * PLANTED_GENE_FRACTION), random_state=rng
    )
    planted = terms.loc[terms["kind"] == "planted", "term"].to_numpy()
    witnesses = selected.assign(term=np.resize(planted, len(selected)))
    return witnesses[["term", "gene", "isoform"]].sort_values(["term", "gene"], ignore_index=True)


def simulate_annotations(
    rng: np.random.Generator, organism: Organism, terms: pd.DataFrame, witnesses: pd.DataFrame
) -> pd.DataFrame:
    """Columns term, gene, symbol, before propagation. Genes of no known process get the root."""
    genes = organism.isoforms[["gene", "symbol"]].drop_duplicates()
    gene_count = witnesses["term"].value_counts().max()
    controls = [
        genes[["gene"]].sample(gene_count, random_state=rng).assign(term=term)
        for term in terms.loc[terms["kind"] == "control", "term"]
    ]
    annotated = pd.concat([witnesses[["term", "gene"]], *controls])
    return genes.merge(annotated, how="left").fillna({"term": ROOT_TERM})[
        ["term", "gene", "symbol"]
    ]


def write_obo(terms: pd.DataFrame, path: Path) -> None:
    stanzas = ["format-version: 1.2\ndata-version: simulated\nontology: go\n"]
    for row in terms.itertuples():
        lines = ["[Term]", f"id: {row.term}", f"name: {row.name}", "namespace: biological_process"]
        if row.relation == "is_a":
            lines.append(f"is_a: {row.parent}")
        elif row.relation == "part_of":
            lines += [f"is_a: {ROOT_TERM}", f"relationship: part_of {row.parent}"]
        stanzas.append("\n".join(lines) + "\n")
    stanzas.append("[Typedef]\nid: part_of\nname: part of\nis_transitive: true\n")
    path.write_text("\n".join(stanzas), encoding="ascii")


def write_gaf(annotations: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="ascii") as gaf:
        gaf.write("!gaf-version: 2.2\n")
        gaf.writelines(
            f"SIM\t{row.gene}\t{row.symbol}\tinvolved_in\t{row.term}\tSIM_REF:1\t"
            f"{'ND' if row.term == ROOT_TERM else 'IDA'}\t\tP\t\t\tgene\t"
            "taxon:32630\t20130101\tSIM\t\t\n"
            for row in annotations.itertuples()
        )
