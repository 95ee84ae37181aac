"""Protein domains, found by HMMER with the user's profiles."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
from pyhmmer import hmmsearch
from pyhmmer.easel import Alphabet, DigitalSequenceBlock, TextSequence
from pyhmmer.errors import AlphabetMismatch, EaselError
from pyhmmer.plan7 import HMM, HMMFile

from isowitness.common.errors import InputError
from isowitness.common.progress import Progress
from isowitness.common.table_schema import read_result_table
from isowitness.common.tables import write_tsv
from isowitness.common.text import open_bytes
from isowitness.features.protein_fasta import read_protein_fasta

log = logging.getLogger(__name__)

MAX_RESIDUES = 100_000  # HMMER's limit; titin has about 36,000
_GATHERING_THRESHOLDS = frozendict(bit_cutoffs="gathering")
# The database sizes are fixed so that a protein's domains do not depend on what else is searched.
_E_VALUE_THRESHOLDS = frozendict(Z=100_000, domZ=1, incE=0.01, incdomE=0.01)
_REMEDY = "Set model.domain_hmms to a complete HMMER file of proteins, such as Pfam-A.hmm.gz."


def find_domains(proteins: pd.DataFrame, hmms: str | Path, threads: int = 1) -> pd.DataFrame:
    """The sorted hits (isoform, domain, start, end) of an (isoform, protein) table."""
    coding = proteins[proteins.protein != ""]
    codes, distinct = pd.factorize(coding.protein)
    log.info(f"Searching the {len(distinct):,} distinct proteins of {len(coding):,} isoforms")
    hits = pd.DataFrame(
        _search_profiles(distinct.tolist(), hmms, threads),
        columns=["code", "domain", "start", "end"],
    )
    hits = coding[["isoform"]].assign(code=codes).merge(hits.astype({"code": int}))
    hits = hits.drop(columns="code").drop_duplicates()
    return hits.sort_values(["isoform", "start", "end", "domain"], ignore_index=True)


def write_domains(
    hmms: str | Path,
    output_path: str | Path,
    threads: int,
    *,
    fasta: str | Path | None = None,
    translations: str | Path | None = None,
) -> None:
    """Search the proteins of `fasta`, or else those in `translations`, from `write_proteins`."""
    if translations and not fasta:
        proteins = read_result_table(translations, {"isoform": str, "protein": str})
    else:
        proteins = read_protein_fasta(str(fasta))
    hits = find_domains(proteins, hmms, threads)
    write_tsv(hits, output_path)
    log.info(f"Found {hits.domain.nunique():,} domains in {hits.isoform.nunique():,} isoforms")


def count_profiles(path: str | Path) -> int:
    """Read the whole file, so that an invalid one raises `InputError`."""
    profile_count = sum(1 for _ in _read_profiles(path))
    if _is_truncated(path):
        raise InputError(f"{path}: the last profile is truncated. {_REMEDY}")
    return profile_count


def _search_profiles(
    proteins: Sequence[str], hmms: str | Path, threads: int
) -> Iterator[tuple[int, str, int, int]]:
    """The protein's index, the domain, and the first and last aligned residue of each hit."""
    # Reading the file once more takes seconds, and an error at its end would cost hours.
    profile_count = count_profiles(hmms)
    amino = Alphabet.amino()
    targets: Any = DigitalSequenceBlock(
        amino,
        (
            TextSequence(name=str(index), sequence=protein[:MAX_RESIDUES]).digitize(amino)
            for index, protein in enumerate(proteins)
        ),
    )
    searched_count, progress = 0, Progress()
    groups = groupby(_read_profiles(hmms), lambda profile: profile.cutoffs.gathering_available())
    for has_gathering, profiles in groups:
        thresholds: Any = _GATHERING_THRESHOLDS if has_gathering else _E_VALUE_THRESHOLDS
        for hits in hmmsearch(profiles, targets, cpus=threads, **thresholds):
            name = re.sub(r"\.\d+$", "", hits.query.accession or "") or hits.query.name
            for hit in hits.included:
                for alignment in (domain.alignment for domain in hit.domains.included):
                    yield int(hit.name), name, alignment.target_from, alignment.target_to
            searched_count += 1
            progress.report("Searched with %d of %d profiles", searched_count, profile_count)


def _read_profiles(path: str | Path) -> Iterator[HMM]:
    with open_bytes(path) as stream:
        try:
            with HMMFile(stream) as file:  # type: ignore[call-overload]
                for profile in file:
                    if not profile.alphabet.is_amino():
                        raise InputError(
                            f"{path}: {profile.name} is a nucleotide profile. {_REMEDY}"
                        )
                    yield profile
        except (ValueError, EOFError, OSError, AlphabetMismatch, EaselError) as error:
            raise InputError(f"{path} cannot be read as profiles: {error}. {_REMEDY}") from error


def _is_truncated(path: str | Path) -> bool:
    """HMMER treats the end of a text file as the end of its profiles, even inside one."""
    with open_bytes(path) as stream:
        tail = magic = stream.read(len(b"HMMER"))
        while chunk := stream.read(2**20):
            tail = tail[-100:] + chunk
    return magic == b"HMMER" and not tail.rstrip().endswith(b"//")
