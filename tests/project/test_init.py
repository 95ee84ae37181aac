"""A new project, and what a dry run shows of it."""

import re
import shutil
from collections import Counter

import pytest
from dry_run import create_paper_sized_project
from plans import plan_jobs, run_forked

from isowitness.cli import main


def test_init_makes_a_project_whose_dry_run_shows_every_job(tmp_path, capsys):
    directory = tmp_path / "new/my project"
    assert main(["init", str(directory)]) == 0
    assert "config.yaml" in capsys.readouterr().out
    assert (directory / "slurm/config.yaml").is_file()
    assert re.search(r"^cufflinks +9$", run_forked(directory, "--dry-run"), re.M)
    assert {path.name for path in directory.glob("[!.]*")} == {"Snakefile", "config", "slurm"}


def test_init_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/samples.tsv").write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "already has config/samples.tsv" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


@pytest.mark.parametrize("command", ["init", "demo"])
def test_a_directory_with_foreign_results_is_refused(tmp_path, capsys, command):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/report.html").write_text("mine")
    assert main([command, str(tmp_path)]) == 1
    assert "already has results/report.html" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_init_does_not_write_through_a_dangling_link(tmp_path, capsys):
    (tmp_path / "Snakefile").symlink_to("target")
    assert main(["init", str(tmp_path)]) == 1
    assert "already has Snakefile" in capsys.readouterr().err
    assert not (tmp_path / "target").exists()


def test_init_reports_a_write_error(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["init", str(tmp_path / "file")]) == 1
    assert "Cannot write to" in capsys.readouterr().err


def test_a_dry_run_of_811_accessions_shows_every_job(project):
    shutil.rmtree(project.directory)
    create_paper_sized_project(project.directory)
    planned = plan_jobs(project)
    jobs = Counter(job.rule for job in planned.jobs)
    for rule in ("fetch_reads", "map_reads", "cufflinks", "collect_abundance"):
        assert jobs[rule] == 811
    assert jobs["cross_validate"] == jobs["bootstrap"] > 1
    assert "checkpoint" not in planned.output


@pytest.mark.parametrize(("option", "nodes"), [("--dag", 9), ("--rulegraph", 1)])
def test_the_graphs_can_be_drawn(project, option, nodes):
    graph = run_forked(project.directory, option)
    assert "digraph" in graph
    assert len(re.findall(r'label = "cufflinks', graph)) == nodes
