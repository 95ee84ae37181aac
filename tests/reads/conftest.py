import pytest
from archives import Archives

from isowitness.reads.archive import Archive, pool_runs
from isowitness.reads.fetch import fetch_runs
from isowitness.reads.library import Library
from isowitness.reads.runs import RunCriteria, select_runs
from isowitness.settings import ArchiveSettings

# The workflow up to the reads, with an empty index and a rule that copies the reads.
READS_ONLY = """
from isowitness.plan.reads import get_samples, list_run_table
from isowitness.plan.reference import get_index_path
from isowitness.project.config import load_settings

TEST_SETTINGS = load_settings(config)


ruleorder: build_empty_index > build_index


rule build_empty_index:
    output:
        directory(get_index_path(TEST_SETTINGS)),
    shell:
        "mkdir {output}"


rule use_reads:
    input:
        "results/reads/{sample}",
    output:
        "used/{sample}/library.json",
    shell:
        "cp -L {input}/* used/{wildcards.sample}"


rule used:
    input:
        lambda wildcards: list_run_table(TEST_SETTINGS),
        lambda wildcards: expand("used/{sample}/library.json", sample=get_samples(TEST_SETTINGS)),
"""


@pytest.fixture
def archives(monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "0123secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Archives() as server:
        yield server


@pytest.fixture
def archive(archives, tmp_path):
    return Archive(ArchiveSettings(**archives.build_config()), tmp_path / "cache")


@pytest.fixture
def fetch_accessions(archives, tmp_path):
    """Fetch accessions as one sample into `tmp_path / "reads"`, and return its manifest."""

    def fetch_sample(*accessions, min_reads=0, **settings):
        archive = Archive(ArchiveSettings(**archives.build_config(**settings)), tmp_path / "cache")
        selection = select_runs(
            pool_runs(accessions, archive.resolve_accessions(accessions)), RunCriteria(min_reads)
        )
        fetch_runs(selection, tmp_path / "reads", tmp_path / "work", archive)
        return Library.load(tmp_path / "reads")

    return fetch_sample


@pytest.fixture
def reads_project(project):
    with (project.directory / "Snakefile").open("a") as snakefile:
        snakefile.write(READS_ONLY)
    return project
