"""A project directory to run the real workflow in, as a user would."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from isowitness.project.package_data import ROOT
from isowitness.project.template import create_project
from isowitness.simulate import measure_witness_recovery, simulate_study

SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
DEMO_PROGRAMS = ("hisat2", "samtools", "cufflinks")


def require_programs(*programs):
    """Skip a test whose programs are missing. In CI it runs and fails, unless apt lacks them."""
    missing = [program for program in programs if not shutil.which(program, path=SEARCH_PATH)]
    expected = os.environ.get("CI") == "true" and "tophat2" not in missing
    skip = bool(missing) and not expected
    return pytest.mark.skipif(skip, reason=f"not on PATH: {', '.join(missing)}")


def copy_sources(directory):
    """Copy the working tree, so that tests of a clone also see what is not yet committed."""
    for name in ("config", "slurm", "src", "workflow"):
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "LICENSE", "README.md", "Snakefile", "pyproject.toml"):
        shutil.copy(ROOT / name, directory)
    return directory


class Project:
    """Made as by `isowitness init`, unless the directory already holds one."""

    def __init__(self, directory):
        self.directory = directory
        self.results = directory / "results"
        if not (directory / "Snakefile").exists():
            create_project(directory)

    def copy(self, directory):
        """Copy the project with its manifests, so that it has nothing to rerun."""
        return Project(shutil.copytree(self.directory, directory, symlinks=True))

    def write_config(self, **config):
        (self.directory / "config/config.yaml").write_text(yaml.safe_dump(config))

    def use_simulated_matrix(self):
        """Set up the smallest whole job: a matrix with planted witnesses, in one shard."""
        simulate_study(genes=120, terms=3).write(self.directory / "data")
        self.write_config(
            expression={
                "matrix": "data/truth/tpm.tsv",
                "scale": "linear",
                "isoform_genes": "data/truth/isoform_genes.tsv",
            },
            go={"ontology": "data/go.obo", "annotations": "data/annotations.gaf", "min_genes": 10},
            model={"shards": 1},
        )

    def measure_recovery(self, dataset="mi_svm/predictions"):
        """How well a simulated project's scores single out its planted witnesses."""
        witnesses = pd.read_csv(self.directory / "data/truth/witnesses.tsv", sep="\t")
        return measure_witness_recovery(pd.read_parquet(self.results / dataset), witnesses)

    def run_snakemake(self, *arguments, fails=False, **options):
        """Run Snakemake and return what it printed."""
        result = subprocess.run(
            [sys.executable, "-m", "snakemake", "--cores", "2", *map(str, arguments)],
            cwd=self.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        assert (result.returncode != 0) == fails, result.stdout
        return result.stdout
