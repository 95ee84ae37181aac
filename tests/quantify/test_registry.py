"""A quantifier is one module and its conda environment."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import isowitness
from isowitness.quantify.quantifiers import get_quantifier, list_quantifier_names
from isowitness.quantify.record import CountRecord
from isowitness.simulate import simulate_study, write_reads

ROOT = Path(isowitness.snakefile()).parent
# Shell commands that assign every read to the first transcript, in a table of their own format.
TOY_QUANTIFIER = """
from isowitness.quantify.counts import Counts
from isowitness.quantify.programs import Program
from isowitness.quantify.spec import Mapper, QuantifierSpec
lazy import pandas as pd
lazy from isowitness.quantify.formats import Quantification


def build_index_commands(job):
    yield f"head -1 {job.transcriptome}/transcripts.fa | cut -c2- > {job.output_directory}/name"


def build_sample_commands(job):
    count = f"$(($(cat {' '.join(job.singles)} | wc -l) / 4))"
    yield f"echo $(cat {job.index}/name) {count} {job.strandedness} > {job.output_directory}/toy"


def read_counts(directory):
    count = int((directory / "toy").read_text().split()[1])
    return Counts(count, count)


def read_abundances(directory):
    name, count, _ = (directory / "toy").read_text().split()
    return Quantification(pd.DataFrame({"isoform": [name], "abundance": [float(count)]}), "TPM")


SPEC = QuantifierSpec(
    mapper=Mapper(
        name="toy",
        programs=(Program("bash"),),
        build_index_commands=build_index_commands,
        build_sample_commands=build_sample_commands,
        read_counts=read_counts,
        index_mb_per_gb=1,
        minutes_per_gb=1,
    ),
    read_abundances=read_abundances,
)
"""


@pytest.mark.parametrize("name", list_quantifier_names())
def test_every_tool_has_a_conda_environment(name):
    for tool in get_quantifier(name).tools:
        assert "dependencies" in (ROOT / f"workflow/envs/{tool}.yaml").read_text()


def test_the_command_lines_are_those_of_the_first_release():
    """A new hash realigns every user's samples, so change one only on purpose."""
    names = ("tophat2-cufflinks", "hisat2-cufflinks", "salmon", "kallisto")
    specs = [get_quantifier(name) for name in names]
    assert {spec.mapper.name: spec.mapper.hash_index_commands() for spec in specs} == {
        "tophat2": "af755a56be",
        "hisat2": "281ca15658",
        "salmon": "9a821ca594",
        "kallisto": "65f2118a6e",
    }
    tools = {name: tool for spec in specs for name, tool in spec.tools.items()}
    assert {name: tool.hash_sample_commands() for name, tool in tools.items()} == {
        "tophat2": "7ff833f2ba",
        "hisat2": "08a7ac8a9a",
        "cufflinks": "138a61d732",
        "salmon": "b90c1f6832",
        "kallisto": "06b5074ee0",
    }


def test_a_new_module_runs_through_the_workflow(project, tmp_path):
    checkout = tmp_path / "checkout"
    for part in ("src", "workflow"):
        shutil.copytree(ROOT / part, checkout / part)
    shutil.copy(ROOT / "Snakefile", checkout)
    (checkout / "src/isowitness/quantify/quantifiers/my_toy.py").write_text(TOY_QUANTIFIER)
    shutil.copy(checkout / "workflow/envs/none.yaml", checkout / "workflow/envs/toy.yaml")

    data = project.results.parent / "data"
    study = simulate_study(genes=40, terms=1)
    study.write(data)
    write_reads(study.organism, study.tpm.iloc[:, 0], [data / "a.fq"], 300, strand="reverse")
    (data / "samples.tsv").write_text("sample\tfastq_1\na\tdata/a.fq\n")
    reference = {"genome": "data/genome.fa", "annotation": "data/annotation.gtf"}
    project.write_config(samples="data/samples.tsv", reference=reference, quantifier="my-toy")
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    project.run_snakemake("results/quant/a/abundance.parquet", env=environment)

    sample_directory = project.results / "quant/a"
    assert pd.read_parquet(sample_directory / "abundance.parquet").abundance.tolist() == [300]
    assert (sample_directory / "raw/toy").read_text().split()[2] == "reverse"
    assert [*CountRecord.load(sample_directory / "counts.json").programs] == ["bash"]
