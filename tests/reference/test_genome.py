import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyfaidx import Fasta

from isowitness.common.errors import InputError
from isowitness.reference.annotation import read_annotation
from isowitness.reference.genome import extract_spliced_sequences, open_genome, prepare_genome
from isowitness.reference.match import select_matching_exons
from isowitness.reference.transcriptome import write_transcriptome
from isowitness.simulate import simulate_organism


@pytest.fixture(scope="module")
def load_genome(tmp_path_factory):
    def prepare_content(content):
        directory = tmp_path_factory.mktemp("genome")
        (directory / "source").write_bytes(content)
        prepare_genome(directory / "source", directory / "genome.fa")
        return open_genome(directory / "genome.fa")

    return prepare_content


@pytest.fixture(scope="module")
def organism():
    return simulate_organism(genes=30)


@pytest.fixture(scope="module")
def genome(organism, load_genome):
    return load_genome("".join(f">{n}\n{bases}\n" for n, bases in organism.genome.items()).encode())


@pytest.fixture(scope="module")
def exons(organism, tmp_path_factory):
    path = tmp_path_factory.mktemp("annotation") / "genes.gtf"
    organism.write_annotation(path)
    return read_annotation(path)


LINES = st.lists(st.text("ACGTNacgtn", min_size=1, max_size=130), min_size=1, max_size=4)


@given(st.lists(LINES, min_size=1, max_size=3), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_any_wrapping_gives_the_index_that_pyfaidx_builds(load_genome, records, line_end):
    lines = [x for n, record in enumerate(records) for x in (f">chr{n} described", *record)]
    genome = load_genome(gzip.compress(line_end.join(lines).encode("utf-8-sig")))
    assert [record[:] for record in genome] == ["".join(record).upper() for record in records]
    rebuilt = Fasta(genome.filename, indexname=f"{genome.filename}.rebuilt")
    for name, entry in rebuilt.faidx.index.items():
        actual = genome.faidx.index[name]
        assert (actual.rlen, actual.offset) == (entry.rlen, entry.offset)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no sequence"),
        (b"1\tx\texon\n", "begin with a line"),
        (b">a\nAC\n>a other\nGT\n", "two sequences named a"),
        (b">protein\nMEEPQ\n", "not a nucleotide"),
        (gzip.compress(b">a\nACGT\n", mtime=0)[:-9], "cannot be read"),
        (gzip.compress(b">a\nACGT\n", mtime=0)[:10] + b"\xff" * 30, "cannot be read"),
    ],
)
def test_a_bad_genome_is_rejected(load_genome, content, cause):
    with pytest.raises(InputError, match=cause):
        load_genome(content)


def test_spliced_sequences_on_both_strands(organism, exons, genome):
    expected = organism.isoforms.set_index("isoform").sequence.to_dict()
    assert dict(extract_spliced_sequences(exons.sample(frac=1, random_state=0), genome)) == expected
    coding = dict(extract_spliced_sequences(exons, genome, "CDS"))
    assert all(cds.startswith("ATG") and cds in expected[name] for name, cds in coding.items())


def test_chr1_against_1_is_rejected(exons, genome):
    with pytest.raises(InputError, match=r"names sequences \d.*the genome has chr1"):
        select_matching_exons(exons.assign(chrom=exons.chrom.str.removeprefix("chr")), genome)


@pytest.mark.parametrize(("shift", "cause"), [(7, "another assembly"), (10**6, "past the end")])
def test_another_assembly_with_the_same_names_is_rejected(exons, genome, shift, cause):
    with pytest.raises(InputError, match=cause):
        select_matching_exons(
            exons.assign(start=exons.start + shift, end=exons.end + shift), genome
        )


def test_isoforms_on_patches_are_excluded(exons, genome):
    patched = exons.replace({"chrom": {"chr3": "chr3_patch"}})
    assert set(select_matching_exons(patched, genome).isoform) == set(
        exons[exons.chrom != "chr3"].isoform
    )


def test_tools_get_exons_only_and_the_bases_beside_each_intron(exons, genome, tmp_path):
    write_transcriptome(exons, genome, tmp_path / "out")
    gtf = (tmp_path / "out/transcripts.gtf").read_text().splitlines()
    assert [line.split("\t")[2] for line in gtf] == ["exon"] * (exons.feature == "exon").sum()
    sites = map(str.split, (tmp_path / "out/splice_sites.txt").read_text().splitlines())
    ends = {
        (strand, (intron := genome[chrom][int(left) + 1 : int(right)])[:2], intron[-2:])
        for chrom, left, right, strand in sites
    }
    assert ends == {("+", "GT", "AG"), ("-", "CT", "AC")}
