import gzip
import logging
from importlib.resources import files

import pandas as pd
import pytest
from pyhmmer.easel import SequenceFile
from pyhmmer.plan7 import HMMFile

from isowitness.common.errors import InputError
from isowitness.features.domain_search import find_domains, write_domains
from isowitness.features.protein_jobs import assign_domains, describe_proteins

PYHMMER_DATA = files("pyhmmer") / "tests/data"
PFAM = PYHMMER_DATA / "hmms/txt/PF02826.hmm"


@pytest.fixture(scope="module")
def proteins():
    """The proteome of a bacterium, which pyhmmer ships with HMMER's own results for it."""
    with SequenceFile(PYHMMER_DATA / "seqs/938293.PRJEB85.HG003687.faa") as file:
        rows = [(record.name, record.sequence.rstrip("*")) for record in file]
    return pd.DataFrame(rows, columns=["isoform", "protein"])


def test_hits_are_those_of_hmmer_above_the_gathering_threshold(proteins, tmp_path, caplog):
    lines = (PYHMMER_DATA / "tables/PF02826.domtbl").read_text().splitlines()
    with HMMFile(PFAM) as file:
        sequence_threshold, domain_threshold = file.read().cutoffs.gathering
    rows = [line.split() for line in lines if not line.startswith("#")]
    expected = {
        (row[0], int(row[17]), int(row[18]))
        for row in rows
        if float(row[7]) >= sequence_threshold and float(row[13]) >= domain_threshold
    }
    assert 0 < len(expected) < len(rows)

    (tmp_path / "pfam.gz").write_bytes(gzip.compress(PFAM.read_bytes()))
    duplicated = pd.concat([proteins, proteins.assign(isoform="copy " + proteins.isoform)])
    with caplog.at_level(logging.INFO):
        hits = find_domains(duplicated, tmp_path / "pfam.gz", threads=2)
    assert set(hits.domain) == {"PF02826"}
    copies = {(f"copy {name}", start, end) for name, start, end in expected}
    assert set(zip(hits.isoform, hits.start, hits.end, strict=True)) == expected | copies
    assert f"the {proteins.protein.nunique():,} distinct" in caplog.text


def test_each_profile_of_a_mixed_file_has_its_own_kind_of_threshold(proteins, tmp_path):
    with HMMFile(PFAM) as file, (tmp_path / "mixed.hmm").open("wb") as stream:
        profile = file.read()
        profile.cutoffs.gathering = (5000, 5000)
        profile.write(stream)
        profile.name, profile.accession, profile.cutoffs.gathering = "own.1", None, None
        profile.write(stream)
    hits = find_domains(proteins, tmp_path / "mixed.hmm")
    assert set(hits.domain) == {"own.1"}
    # The other proteins of the search change nothing.
    subset = proteins[proteins.isoform.isin(hits.isoform) | (proteins.index < 20)]
    assert find_domains(subset, tmp_path / "mixed.hmm").isoform.tolist() == hits.isoform.tolist()


def test_a_fasta_file_is_searched_without_a_genome(proteins, tmp_path):
    def search_and_assign(records):
        fasta.write_text("".join(f">{name}\n{protein}\n" for name, protein in records.to_numpy()))
        records.assign(gene="g").to_parquet(matrix)
        describe_proteins(matrix, table, tmp_path / "sequences.parquet", fasta=fasta)
        write_domains(PFAM, searched, 1, fasta=fasta)
        assign_domains(table, None, tmp_path / "hits.parquet", searched)
        return pd.read_parquet(tmp_path / "hits.parquet")

    fasta, searched = tmp_path / "proteins.fa", tmp_path / "domains.tsv"
    matrix, table = tmp_path / "matrix.parquet", tmp_path / "table.parquet"
    expected = find_domains(proteins, PFAM)
    has_hit = proteins.isoform.isin(expected.isoform)
    actual = search_and_assign(proteins[has_hit].sort_values("isoform"))
    assert actual.to_numpy().tolist() == expected.to_numpy().tolist()
    with pytest.raises(InputError, match=r"No profile of model\.domain_hmms"):
        search_and_assign(proteins[~has_hit][:5])


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b">protein\nMKV\n",
        PFAM.read_bytes()[:40_000],
        gzip.compress(PFAM.read_bytes() * 3, mtime=0)[:-9000],
        (PYHMMER_DATA / "hmms/txt/RF00001.hmm").read_bytes(),
    ],
    ids=["empty", "fasta", "truncated", "truncated_gzip", "rna"],
)
def test_other_files_are_rejected(proteins, tmp_path, content):
    (tmp_path / "profiles").write_bytes(content)
    with pytest.raises(InputError, match=r"profiles.*model\.domain_hmms"):
        find_domains(proteins[:5], tmp_path / "profiles")
