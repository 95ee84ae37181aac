"""Content decides what reruns. The files exceed the size up to which Snakemake has checksums."""

import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from plans import plan_jobs, run_forked, simulate_finished_run
from projects import Project, copy_sources

from isowitness import layout

LARGE_FILE_BYTES = 2_100_000
OLD_TIME = 1e9
MATRIX_RULES = {"assess_samples", "build_matrix"}
SAMPLE_RULES = {"fetch_reads", "map_reads", "cufflinks", "collect_abundance"}
EXPRESSION = {"matrix": "data/matrix.csv", "scale": "linear"}
REFERENCE = {"genome": "data/genome.fa", "annotation": "data/genes.gtf"}


def write_matrix(path, value):
    """The size is the same for every one-digit `value`, and the date is old."""
    rows = (f"{f'T{index}':_<1000},G{index // 2},{value}\n" for index in range(2200))
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(["isoform,gene,a\n", *rows]))
    os.utime(path, (OLD_TIME, OLD_TIME))
    assert path.stat().st_size > LARGE_FILE_BYTES


def write_large_file(path, character):
    path.parent.mkdir(exist_ok=True)
    path.write_text(character * LARGE_FILE_BYTES)
    os.utime(path, (OLD_TIME, OLD_TIME))


def write_sheet(project, **fastqs):
    rows = "".join(f"{sample}\t{fastq}\n" for sample, fastq in fastqs.items())
    (project.directory / "config/samples.tsv").write_text(f"sample\tfastq_1\n{rows}")


def copy_without_dates_or_metadata(project, directory):
    """As `cp -r`. Then every file is made newer than the results that derive from it."""
    ignore = shutil.ignore_patterns(".snakemake")
    shutil.copytree(project.directory, directory, copy_function=shutil.copyfile, ignore=ignore)
    for index, name in enumerate(["results/expression", "results/quant", "resources", "data"]):
        for path in (directory / name).rglob("*"):
            os.utime(path, (OLD_TIME + index, OLD_TIME + index))
    return Project(directory)


def snapshot_directory(directory):
    return {path: path.stat().st_ctime_ns for path in (directory, *directory.rglob("*"))}


@pytest.fixture(scope="module")
def finished_matrix(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("matrix") / "project")
    write_matrix(project.directory / EXPRESSION["matrix"], 2)
    project.write_config(expression=EXPRESSION)
    project.run_snakemake("matrix")
    return project


@pytest.fixture(scope="module")
def finished_reads(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reads") / "project")
    for name, character in {"genome.fa": "N", "genes.gtf": "#", "a.fq": "A", "b.fq": "C"}.items():
        write_large_file(project.directory / "data" / name, character)
    write_sheet(project, a="data/a.fq", b="data/b.fq")
    project.write_config(reference=REFERENCE)
    simulate_finished_run(project, "matrix")
    return project


@pytest.fixture
def matrix(finished_matrix, tmp_path):
    return finished_matrix.copy(tmp_path / "matrix")


@pytest.fixture
def reads(finished_reads, tmp_path):
    return finished_reads.copy(tmp_path / "reads")


def test_a_repointed_link_and_a_restored_backup_are_noticed(matrix, tmp_path):
    backup = shutil.copytree(matrix.results, tmp_path / "backup")
    link = matrix.directory / EXPRESSION["matrix"]
    write_matrix(link.with_name("other.csv"), 8)
    link.unlink()
    link.symlink_to("other.csv")
    matrix.run_snakemake("matrix")
    assert np.allclose(pd.read_parquet(matrix.directory / layout.MATRIX)["a"], 3)
    manifest = json.loads((matrix.results / "manifests/expression/matrix.parquet.json").read_text())
    inputs = pd.read_csv(matrix.results / "run/inputs.tsv", sep="\t")
    assert [manifest["inputs"]["matrix"][0]["checksum"]] == list(inputs["sha256"])

    shutil.copyfile(backup / "expression/matrix.parquet", matrix.directory / layout.MATRIX)
    assert plan_jobs(matrix, "matrix").rules == {"build_matrix"}
    shutil.rmtree(matrix.results)
    shutil.copytree(backup, matrix.results, copy_function=shutil.copyfile)
    assert plan_jobs(matrix, "matrix").rules == MATRIX_RULES


def test_an_older_matrix_of_the_same_size_is_noticed(matrix):
    assert not plan_jobs(matrix, "matrix").jobs  # fills the checksum cache
    write_matrix(matrix.directory / EXPRESSION["matrix"], 8)
    planned = plan_jobs(matrix, "matrix")
    assert planned.rules == MATRIX_RULES
    assert "rerun/input_changed" in planned.output


@pytest.mark.parametrize(("name", "samples"), [("b.fq", {"b"}), ("genome.fa", {"a", "b"})])
def test_older_reads_or_genome_of_the_same_size_are_noticed(reads, name, samples):
    write_large_file(reads.directory / "data" / name, "G")
    planned = plan_jobs(reads, "matrix")
    assert planned.list_wildcard_values("sample") == samples
    assert planned.rules >= SAMPLE_RULES | MATRIX_RULES


def test_a_copy_without_metadata_reruns_exactly_what_changes(finished_reads, tmp_path):
    project = copy_without_dates_or_metadata(finished_reads, tmp_path / "copy")
    before = snapshot_directory(project.results)
    assert not plan_jobs(project, "matrix").jobs
    project.write_config(reference=REFERENCE, qc={"min_detected_fraction": 0.9})
    assert plan_jobs(project, "matrix").rules == {"build_matrix"}
    project.write_config(reference=REFERENCE)
    write_sheet(project, a="data/a.fq", b="data/b.fq", c="data/genes.gtf")
    planned = plan_jobs(project, "matrix")
    assert planned.list_wildcard_values("sample") == {"c"}
    assert planned.rules == SAMPLE_RULES | MATRIX_RULES
    assert snapshot_directory(project.results) == before  # a dry run writes no result


def test_touching_or_respelling_or_moving_an_input_reruns_nothing(reads):
    for path in (reads.directory / "data").iterdir():
        path.touch()
    assert not plan_jobs(reads, "matrix").jobs
    (reads.directory / "data/genes.gtf").rename(reads.directory / "moved.gtf")
    reads.write_config(reference={"genome": "./data/genome.fa", "annotation": "moved.gtf"})
    write_sheet(reads, a="./data/a.fq", b=reads.directory / "data/b.fq")
    assert not plan_jobs(reads, "matrix").jobs


def test_a_new_token_reruns_nothing(reads):
    def configure_urls(query):
        url = f"http://127.0.0.1:9/{{}}?{query}"  # never contacted: no job runs here
        reads.write_config(reference=REFERENCE | {"genome": url.format("genome.fa")})
        write_sheet(reads, a=url.format("a.fq"))

    configure_urls("token=first")
    simulate_finished_run(reads, "matrix")
    configure_urls("token=second")
    assert not plan_jobs(reads, "matrix").jobs
    configure_urls("token=second&release=2")
    assert plan_jobs(reads, "matrix").rules >= {"download", *SAMPLE_RULES}


def test_a_new_sample_rebuilds_a_deleted_index_and_realigns_no_other(reads):
    shutil.rmtree(reads.directory / "resources")
    assert not plan_jobs(reads, "matrix").jobs
    write_sheet(reads, a="data/a.fq", b="data/b.fq", c="data/genes.gtf")
    planned = plan_jobs(reads, "matrix")
    assert planned.list_wildcard_values("sample") == {"c"}
    assert planned.rules >= {"build_index", *SAMPLE_RULES, *MATRIX_RULES}


def test_forcing_a_rule_reruns_every_later_step(reads):
    planned = plan_jobs(reads, "matrix", "--forcerun", "build_index")
    assert planned.rules == {"build_index", *SAMPLE_RULES, *MATRIX_RULES}


def test_deleting_all_output_keeps_the_inputs(reads):
    run_forked(reads.directory, "matrix", "--delete-all-output")
    assert not [*reads.results.glob("quant/*/*"), *reads.directory.glob("resources/indexes/*")]
    assert len(list(reads.directory.glob("data/*"))) == 4


def test_a_new_installation_reruns_nothing(reads, tmp_path):
    sources = copy_sources(tmp_path / "sources")
    for path in sources.rglob("*"):
        os.utime(path)
    environment = os.environ | {"PYTHONPATH": str(sources / "src")}
    assert "Nothing to be done" in reads.run_snakemake("matrix", "--dry-run", env=environment)
