"""Write the result files that store `ProteinEvidence`, and load it from them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from isowitness.common.files import write_atomically
from isowitness.common.table_schema import read_result_table
from isowitness.common.tables import write_parquet
from isowitness.features.isoform_proteins import IsoformProteins
from isowitness.features.protein_evidence import (
    CODING,
    UNKNOWN,
    CodingSegments,
    DomainHits,
    Embeddings,
    ProteinEvidence,
)

DOMAIN_SCHEMA = frozendict(isoform=str, domain=str, start=int, end=int)


def write_isoform_proteins(
    proteins: IsoformProteins, table_path: str | Path, sequences_path: str | Path
) -> None:
    """Write the small table that readers of results use, and the sequences with their CDS."""
    table, segments = proteins.table, proteins.segments
    columns = ["isoform", "gene", "coding", "likely_nmd", "length", "representative", "protein_id"]
    summary = table[columns].assign(
        coding=(table.coding == CODING).astype("boolean").mask(table.coding == UNKNOWN),
        representative=table.isoform.loc[table.representative].set_axis(table.index),
    )
    write_parquet(summary, table_path)
    offsets = np.searchsorted(segments.isoforms, np.arange(len(table) + 1)).astype(np.int32)
    sequences = {
        "isoform": table.isoform,
        "protein": table.protein,
        "cds_starts": pa.ListArray.from_arrays(offsets, segments.starts),
        "cds_ends": pa.ListArray.from_arrays(offsets, segments.ends),
    }
    with write_atomically(sequences_path) as temporary_path:
        pq.write_table(pa.table(sequences), temporary_path, compression="zstd")


def read_isoform_proteins(path: str | Path) -> pd.DataFrame:
    """The small table, with coding and representative as in `IsoformProteins.table`."""
    table = pd.read_parquet(path)
    return table.assign(
        coding=table.coding.astype("Int8").fillna(UNKNOWN).astype(np.int8),
        representative=pd.Index(table.isoform).get_indexer(pd.Index(table.representative)),
    )


def write_domain_hits(hits: pd.DataFrame, isoforms: pd.Series, path: str | Path) -> None:
    """`hits` is the table of `match_domains`, whose rows index `isoforms`."""
    hits = hits.drop_duplicates().sort_values(["row", "start", "end", "domain"])
    write_parquet(hits.assign(isoform=isoforms.array[hits.row])[list(DOMAIN_SCHEMA)], path)


def write_embeddings(embeddings: Embeddings, path: str | Path) -> None:
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as stream:
        np.savez(stream, values=embeddings.values, indices=embeddings.indices)


def read_embeddings(path: str | Path) -> Embeddings:
    with np.load(path) as arrays:
        return Embeddings(arrays["values"], arrays["indices"])


def load_protein_evidence(
    isoform_proteins: str | Path,
    isoform_sequences: str | Path,
    isoform_domains: str | Path | None = None,
    isoform_embeddings: str | Path | None = None,
) -> ProteinEvidence:
    """The parameters are the keys of `plan.features.get_protein_inputs`."""
    table = read_isoform_proteins(isoform_proteins)
    sequences = pq.read_table(isoform_sequences)
    starts, ends = (sequences[name].combine_chunks() for name in ("cds_starts", "cds_ends"))
    segments = CodingSegments(
        starts.value_parent_indices().to_numpy(),
        starts.flatten().to_numpy(),
        ends.flatten().to_numpy(),
    )
    return ProteinEvidence(
        coding=table.coding.to_numpy(),
        likely_nmd=table.likely_nmd.to_numpy(),
        lengths=table.length.to_numpy(),
        sequences=sequences["protein"].to_numpy(),
        representatives=table.representative.to_numpy(),
        segments=segments if len(segments.isoforms) else None,
        domains=_read_domain_hits(isoform_domains, table.isoform) if isoform_domains else None,
        embeddings=read_embeddings(isoform_embeddings) if isoform_embeddings else None,
    )


def _read_domain_hits(path: str | Path, isoforms: pd.Series) -> DomainHits:
    hits = read_result_table(path, DOMAIN_SCHEMA)
    domains, names = pd.factorize(hits.domain, sort=True)
    rows = pd.Index(isoforms).get_indexer(pd.Index(hits.isoform))
    return DomainHits(rows, domains, hits.start.to_numpy(), hits.end.to_numpy(), names.tolist())
