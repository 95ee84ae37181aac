"""The real programs, on simulated reads with known abundances."""

import os
import shutil
import sys
from itertools import permutations

import pandas as pd
import pytest
from projects import require_programs
from quantifier_marks import needs_quantifier

from isowitness.common.errors import InputError
from isowitness.quantify.programs import detect_versions
from isowitness.quantify.quantifiers import get_quantifier, list_quantifier_names
from isowitness.quantify.run import ProgramError
from isowitness.reads.library import STRANDEDNESS_VALUES, Library
from isowitness.reference.annotation import read_annotation
from isowitness.simulate import simulate_study, write_reads

ROUTES = [pytest.param(name, marks=needs_quantifier(name)) for name in list_quantifier_names()]
FRAGMENTS = 6000
PUNCTUATED_NAME = 'tRNA "Ala" 5%;x|y'


@pytest.fixture(scope="module")
def study():
    return simulate_study(genes=40, terms=1)


def list_overlapped_features(study):
    """The features of every third gene, which gets an antisense transcript along its length."""
    features = study.organism.features
    return features[features.gene.isin(features.gene.unique()[::3])]


@pytest.fixture(scope="module")
def runner(study, create_quantifier_runner, tmp_path_factory):
    """Its annotation also has silent antisense transcripts, a very short one and an odd name."""
    directory = tmp_path_factory.mktemp("study")
    study.write(directory)
    exons = read_annotation(directory / "annotation.gtf")
    antisense = (
        exons[exons.gene.isin(list_overlapped_features(study).gene)]
        .groupby("gene", as_index=False)
        .agg({"chrom": "first", "start": "min", "end": "max", "strand": "first"})
    )
    antisense = antisense.assign(
        feature="exon",
        isoform="anti_" + antisense.gene,
        gene="anti_" + antisense.gene,
        strand=antisense.strand.map({"+": "-", "-": "+"}),
    )
    extra = pd.DataFrame(
        {"start": [10, 100], "end": [29, 450], "isoform": ["chr1", PUNCTUATED_NAME]}
    )
    extra = extra.assign(chrom="chr1", strand="+", feature="exon", gene=extra.isoform)
    return create_quantifier_runner(
        directory / "genome.fa", pd.concat([exons, antisense, extra], ignore_index=True)
    )


@pytest.fixture
def write_library(study, runner):
    def write_runs(pairs=0, singles=0, sample=0, **options):
        runs = {("a_1.fastq.gz", "a_2.fastq.gz"): pairs, ("b.fastq",): singles}
        for seed, (names, size) in enumerate(runs.items()):
            paths = [runner.directory / "reads" / name for name in names]
            tpm = study.tpm.iloc[:, sample * seed]
            write_reads(study.organism, tpm, paths, size, seed=seed, **options)
        paired, (single,) = runs
        return Library([paired] * bool(pairs), [single] * bool(singles), pairs + singles)

    return write_runs


@pytest.mark.parametrize("quantifier", ROUTES)
@pytest.mark.parametrize(
    ("pairs", "singles", "strand"),
    [
        (FRAGMENTS, 0, "unstranded"),
        (FRAGMENTS, 0, "forward"),
        (FRAGMENTS, 0, "reverse"),
        (0, FRAGMENTS, "unstranded"),
        (0, FRAGMENTS, "forward"),
        (0, FRAGMENTS, "reverse"),
        (FRAGMENTS // 2, FRAGMENTS // 2, "reverse"),
    ],
)
def test_abundances_follow_the_truth(
    runner, study, write_library, quantifier, pairs, singles, strand
):
    library = write_library(pairs, singles, strand=strand, foreign=0.2)
    abundance, record = runner.quantify_library(quantifier, library, fragment_sd=20)
    truth = study.tpm.iloc[:, 0]
    if strand == "unstranded":
        truth = truth.drop(list_overlapped_features(study).isoform)
    else:
        assert abundance.filter(like="anti_").max() == 0
    assert abundance.corr(truth) > 0.93
    assert abundance[PUNCTUATED_NAME] == 0
    assert (record.reads, record.strandedness) == (FRAGMENTS, strand)
    assert record.mapped_fraction == pytest.approx(0.8, abs=0.03)
    assert record.unit == ("FPKM" if "cufflinks" in quantifier else "TPM")
    assert record.programs == detect_versions(get_quantifier(quantifier).programs)


@pytest.mark.parametrize("quantifier", ROUTES)
@pytest.mark.parametrize(("stated", "actual"), list(permutations(STRANDEDNESS_VALUES, 2)))
def test_a_contradicted_strandedness_is_not_quantified(
    runner, write_library, quantifier, stated, actual
):
    library = write_library(1000, strand=actual)
    abundance, record = runner.quantify_library(quantifier, library, strandedness=stated)
    assert abundance.empty
    assert (record.strandedness, record.programs) == (actual, {})
    assert f"stated as {stated}, but the reads are {actual}" in record.excluded


@require_programs("kallisto")
def test_pairs_and_single_reads_count_by_their_depth(runner, study, write_library):
    library = write_library(30_000, 10_000, sample=5)
    abundance, _ = runner.quantify_library("kallisto", library, fragment_sd=20)
    errors = {
        weight: (abundance - study.tpm.iloc[:, [0, 5]] @ [weight, 1 - weight]).std()
        for weight in (0.5, 0.75, 1)
    }
    assert min(errors, key=errors.get) == 0.75
    assert abundance.sum() == pytest.approx(1e6, rel=1e-4)


@pytest.mark.parametrize("quantifier", ROUTES)
def test_excluded_samples_are_recorded_with_their_reason(runner, write_library, quantifier):
    abundance, record = runner.quantify_library(quantifier, write_library(300, foreign=1))
    assert abundance.empty
    assert (record.reads, record.mapped_fraction) == (300, 0)
    assert record.excluded == "no read maps to the reference"
    for library, reason in [
        (Library(singles=["b.fastq"], reads=0), "no reads"),
        (Library(excluded="withdrawn"), "withdrawn"),
    ]:
        abundance, record = runner.quantify_library(quantifier, library)
        assert (abundance.empty, record.excluded) == (True, reason)


@require_programs("salmon")
def test_salmon_discards_reads_from_outside_the_transcripts(runner, study):
    """Each read is 64 bases of an exon and 11 of the next intron."""
    exons = study.organism.features.drop(list_overlapped_features(study).index).query(
        "feature == 'exon'"
    )
    (runner.directory / "reads/b.fastq").write_text(
        "".join(
            f"@r\n{study.organism.genome[chrom][end - 64 : end + 11]}\n+\n{'I' * 75}\n"
            for chrom, end in zip(exons.chromosome, exons.end, strict=True)
        )
    )
    _, record = runner.quantify_library("salmon", Library(singles=["b.fastq"], reads=len(exons)))
    assert record.mapped_fraction < 0.05


@require_programs("kallisto")
@pytest.mark.parametrize(
    ("fault", "message"),
    [("kill -9 $$", "lack of memory"), ("echo No space left on device; exit 1", "No space left")],
)
def test_a_transient_failure_excludes_no_sample(
    runner, write_library, tmp_path, monkeypatch, fault, message
):
    wrapper = tmp_path / "kallisto"
    real = shutil.which("kallisto")
    wrapper.write_text(f'#!/bin/sh\n[ "$1" = quant ] || exec {real} "$@"\n{fault}\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(ProgramError, match=message):
        runner.quantify_library("kallisto", write_library(100))
    assert not (runner.directory / "raw/counts.json").exists()


@require_programs("kallisto")
def test_a_run_that_processed_only_some_reads_fails(runner, write_library):
    with pytest.raises(ProgramError, match="only 100 of 500 reads"):
        runner.quantify_library("kallisto", Library(write_library(100).pairs, reads=500))


def test_missing_and_broken_programs_are_all_named(tmp_path, monkeypatch):
    broken = tmp_path / "tophat2"
    broken.write_text("#!/bin/sh\necho 'python3.11: SyntaxError' >&2; exit 1\n")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError) as raised:
        detect_versions(get_quantifier("tophat2-cufflinks").programs)
    assert "tophat2 is on PATH but does not start (python3.11: SyntaxError)" in str(raised.value)
    assert "cufflinks is not on PATH" in str(raised.value)
    assert "install the package bowtie2 " in str(raised.value)


def test_a_tophat_that_runs_on_python_3_is_refused(tmp_path, monkeypatch):
    """The fake opens its log as TopHat does, which only Python 2 allows."""
    (tmp_path / "tophat2").write_text(
        f"#!{sys.executable}\nimport sys\n"
        "print('TopHat v2.1.2') if '--version' in sys.argv else open(sys.argv[2] + '/log', 'w', 0)"
    )
    (tmp_path / "tophat2").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"runs on Python 3.*tophat=2\.1\.1"):
        detect_versions(get_quantifier("tophat2-cufflinks").programs)
