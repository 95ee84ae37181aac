"""The workflow outside its checkout: installed from a wheel or from git, and as a module."""

import os
import subprocess
import sys

import pandas as pd
from projects import Project, copy_sources, require_programs

MODULE_SNAKEFILE = """\
import isowitness

configfile: "config/config.yaml"

module functions:
    snakefile: isowitness.snakefile()
    config: config

use rule * from functions as isowitness_*

rule count_predictions:
    input: "results/mi_svm/top_predictions.tsv"
    output: "count.txt"
    shell: "wc -l < {input} > {output}"
"""


def run_command(*command, cwd):
    """Run without the checkout or its environment on Python's search path."""
    env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    env.pop("PYTHONPATH", None)
    process = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr


def build_wheel(sources):
    run_command("uv", "build", "--python", sys.executable, cwd=sources)  # the wheel, from the sdist
    return next(sources.glob("dist/*.whl"))


def commit_sources(sources):
    run_command("git", "init", cwd=sources)
    run_command("git", "add", ".", cwd=sources)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    run_command("git", *identity, "commit", "--no-gpg-sign", "--message", "Sources", cwd=sources)
    return f"git+{sources.as_uri()}"


def install_and_run(tmp_path, prepare_package, target):
    """Install a package of the sources, and build `target` in a new project of that copy."""
    sources, programs = copy_sources(tmp_path / "sources"), tmp_path / "venv/bin"
    run_command("uv", "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    run_command("uv", "pip", "install", "--python", "venv", prepare_package(sources), cwd=tmp_path)
    sources.rename(tmp_path / "moved sources")

    run_command(programs / "isowitness", "init", "my project", cwd=tmp_path)
    project = Project(tmp_path / "my project")
    assert (project.directory / "slurm/replace-orphan.sh").exists()
    project.use_simulated_matrix()
    run_command(programs / "snakemake", target, "--cores", "2", cwd=project.directory)
    return project


@require_programs("uv")
def test_a_copy_installed_from_a_wheel_runs_the_main_job(tmp_path):
    assert install_and_run(tmp_path, build_wheel, "all").measure_recovery().rate > 0.9


@require_programs("uv", "git")
def test_a_copy_installed_from_git_builds_the_gold_standard(tmp_path):
    project = install_and_run(tmp_path, commit_sources, "gold_standard")
    assert len(pd.read_parquet(project.results / "go/gold_standard.parquet")) > 100


def test_another_workflow_can_use_it_as_a_module(project):
    project.use_simulated_matrix()
    (project.directory / "Snakefile").write_text(MODULE_SNAKEFILE)
    assert "isowitness_build_matrix" in project.run_snakemake("count_predictions")
    assert project.measure_recovery().rate > 0.9
    assert int((project.directory / "count.txt").read_text()) > 100
