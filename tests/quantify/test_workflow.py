"""The rules: what stops early, and what reruns."""

import os
import re
import shutil
from compression import zstd
from pathlib import Path

import pandas as pd
import pytest
from projects import Project
from quantifier_marks import needs_quantifier

import isowitness
from isowitness.project.package_data import ROOT
from isowitness.quantify.record import CountRecord
from isowitness.simulate import simulate_study, write_reads

TARGET = "results/quant/a/abundance.parquet"
REFERENCE = {"genome": "my data/genome.fa", "annotation": "my data/annotation.gtf"}
CONFIG = {"reference": REFERENCE, "quantifier": "hisat2-cufflinks"}
SHEET = "sample\tfastq_1\tstrandedness\na\tmy data/a.fq\t\n"
PER_SAMPLE = {"fetch_reads", "map_reads", "cufflinks", "collect_abundance"}
needs_route = needs_quantifier("hisat2-cufflinks")


@pytest.fixture(scope="module")
def study():
    return simulate_study(genes=40, terms=1)


def populate_project(project, study):
    study.write(project.directory / "my data")
    write_reads(study.organism, study.tpm.iloc[:, 0], [project.directory / "my data/a.fq"], 6000)
    (project.directory / "config/samples.tsv").write_text(SHEET)
    project.write_config(**CONFIG)
    return project


@pytest.fixture(scope="module")
def finished_project(study, tmp_path_factory):
    project = populate_project(Project(tmp_path_factory.mktemp("run") / "my project"), study)
    project.run_snakemake(TARGET)
    return project


def list_planned_rules(project, sheet=SHEET, env=None, **config):
    (project.directory / "config/samples.tsv").write_text(sheet)
    project.write_config(**CONFIG | config)
    return set(
        re.findall(r"^(?:local)?rule (\w+):", project.run_snakemake("-n", TARGET, env=env), re.M)
    )


@needs_route
def test_reads_become_abundances_and_are_then_removed(finished_project, study):
    abundance = pd.read_parquet(finished_project.directory / TARGET).set_index("isoform").abundance
    assert abundance.corr(study.tpm.iloc[:, 0]) > 0.9
    assert CountRecord.load(finished_project.results / "quant/a/counts.json").reads == 6000
    assert not [
        *finished_project.results.rglob("*.bam"),
        *finished_project.results.rglob("*.fastq*"),
    ]


@needs_route
def test_other_samples_and_thresholds_realign_nothing(finished_project):
    sheet = SHEET + "b\thttps://example.invalid/b.fq\treverse\n"
    assert (
        list_planned_rules(
            finished_project, sheet, qc={"min_reads": 5}, expression={"isoform_genes": "x"}
        )
        == set()
    )


@needs_route
def test_a_new_strandedness_or_quantifier_reuses_nothing(finished_project):
    assert list_planned_rules(finished_project, SHEET.replace("\t\n", "\treverse\n")) == PER_SAMPLE
    assert list_planned_rules(finished_project, quantifier="salmon") >= {"build_index", "map_reads"}


@needs_route
def test_edits_to_our_code_realign_only_when_they_change_a_command(finished_project, tmp_path):
    for part in ("src", "workflow"):
        shutil.copytree(ROOT / part, tmp_path / part)
    shutil.copy(isowitness.snakefile(), tmp_path)
    package, env = tmp_path / "src/isowitness", os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    for path in [*package.glob("reference/*.py"), *package.glob("quantify/**/*.py")]:
        path.write_text(path.read_text() + "# edited\n")
    commands = package / "quantify/quantifiers/hisat2_cufflinks.py"
    assert list_planned_rules(finished_project, env=env) == {"collect_abundance"}
    commands.write_text(commands.read_text().replace("--no-unal", "--no-unal --no-mixed"))
    assert list_planned_rules(finished_project, env=env) >= PER_SAMPLE


@needs_route
def test_an_annotation_edited_in_place_is_checked_before_any_read_is_fetched(
    finished_project, tmp_path
):
    project = Project(tmp_path / "copy")
    shutil.copytree(finished_project.directory, project.directory, dirs_exist_ok=True)
    annotation = project.directory / REFERENCE["annotation"]
    annotation.write_text(annotation.read_text().replace("chr", ""))
    (project.directory / "config/samples.tsv").write_text(SHEET)
    project.write_config(**CONFIG)
    output = project.run_snakemake(TARGET, fails=True)
    assert re.search(r"^map_reads +1", output, re.M)
    assert "does not match the genome" in output
    assert not re.search("rule (build_index|fetch_reads):", output)


def test_a_missing_program_stops_the_run_first(project, study, tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    for directory in map(Path, os.get_exec_path()):
        for program in directory.glob("*"):
            if program.name != "salmon" and not (programs / program.name).is_symlink():
                (programs / program.name).symlink_to(program)
    populate_project(project, study).write_config(reference=REFERENCE, quantifier="salmon")
    output = project.run_snakemake(
        TARGET, "-c1", fails=True, env=os.environ | {"PATH": str(programs)}
    )
    assert "The program salmon is not on PATH" in output
    assert not (project.directory / "resources/genomes").exists()


def test_imported_results_need_no_reference_and_follow_edits(project):
    table = project.directory / "old $results/quant.sf"
    table.parent.mkdir()
    table.write_text("Name\tLength\tEffectiveLength\tTPM\tNumReads\nT1\t9\t5\t1e6\t3\n")
    (project.directory / "config/samples.tsv").write_text("sample\tquant\na\told $results\n")
    project.write_config()
    project.run_snakemake(TARGET)
    assert pd.read_parquet(project.directory / TARGET).to_numpy().tolist() == [["T1", 1e6]]
    table.write_text(table.read_text().replace("T1", "T2"))
    assert "rule collect_abundance:" in project.run_snakemake("-n", TARGET)


@needs_quantifier("kallisto")
def test_the_qc_table_is_written_when_every_strandedness_is_contradicted(project, study):
    populate_project(project, study)
    fastq = project.directory / "my data/b.fq"
    write_reads(study.organism, study.tpm.iloc[:, 1], [fastq], 6000, strand="reverse")
    fastq.with_suffix(".fq.zst").write_bytes(zstd.compress(fastq.read_bytes()))
    (project.directory / "config/samples.tsv").write_text(SHEET + "b\tmy data/b.fq.zst\t\n")
    config = CONFIG | {"quantifier": "kallisto", "qc": {"min_reads": 1}}

    project.write_config(**config, library={"strandedness": "forward"})
    output = project.run_snakemake("matrix", fails=True)
    assert "b: strandedness is stated as forward, but the reads are reverse" in output
    assert "lower the thresholds" not in output
    qc = pd.read_csv(project.results / "qc/samples.tsv", sep="\t")
    assert qc[["kept", "strandedness"]].values.tolist() == [
        [False, "unstranded"],
        [False, "reverse"],
    ]

    project.write_config(**config)
    project.run_snakemake("matrix")
    qc = pd.read_csv(project.results / "qc/samples.tsv", sep="\t")
    assert qc[["kept", "strandedness"]].values.tolist() == [[True, "unstranded"], [True, "reverse"]]
    assert qc["detected_isoforms"].min() > len(study.tpm) / 2
