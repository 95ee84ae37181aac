"""No input and no foreign file is deleted or overwritten."""

import re
from pathlib import Path

import pytest
from plans import plan_jobs, run_forked

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.plan.guard import InputGuard, list_written_patterns, require_unused_directory
from isowitness.project.config import load_settings
from isowitness.project.user_inputs import list_overwrite_problems
from isowitness.settings.schema import build_schema, iter_keys

FASTQ = "@r\nACGT\n+\nIIII\n"
READS_CONFIG = {"reference": {"genome": "genome.fa", "annotation": "genes.gtf"}}
DESTRUCTIVE_OPTIONS = [[], ["--forceall"], ["--delete-all-output"]]
FILE_KEYS = [
    key
    for key, node in iter_keys(build_schema({}))
    if node.get("items", node).get("format") == "file"
]


def write_file(path, content=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


@pytest.fixture
def project(project, monkeypatch):
    monkeypatch.chdir(project.directory)
    for name in READS_CONFIG["reference"].values():
        write_file(name)
    project.write_config(**READS_CONFIG)
    return project


def assert_refused(project, options, config, expected_message):
    """The workflow and `isowitness check` give the same message."""
    output = run_forked(project.directory, "matrix", "--cores", "1", *options, fails=True)
    problem = list_overwrite_problems(load_settings(config))[0]
    assert re.search(expected_message, problem)
    assert problem in output


@pytest.mark.parametrize("options", DESTRUCTIVE_OPTIONS)
@pytest.mark.parametrize("directory", ["results/reads/a", "results/quant/a/raw"])
def test_reads_in_an_output_directory_are_refused(project, directory, options):
    fastq = write_file(f"{directory}/a.fq", FASTQ)
    write_file("config/samples.tsv", f"sample\tfastq_1\na\t{fastq}\n")
    assert_refused(project, options, READS_CONFIG, f"sample a: {fastq} would be deleted.*Move")
    assert fastq.read_text() == FASTQ


@pytest.mark.parametrize("options", DESTRUCTIVE_OPTIONS)
def test_a_matrix_at_the_output_path_is_refused(project, options):
    matrix = write_file(layout.MATRIX, "the user's")
    config = {"expression": {"matrix": layout.MATRIX, "scale": "linear"}}
    project.write_config(**config)
    assert_refused(project, options, config, "expression.matrix: .* would be deleted")
    assert matrix.read_text() == "the user's"


@pytest.mark.parametrize("options", DESTRUCTIVE_OPTIONS)
def test_unlisted_files_in_a_linked_store_are_kept(project, tmp_path, options):
    notes = write_file(tmp_path / "store/a/notes.txt", "notes")
    project.results.mkdir(exist_ok=True)
    (project.results / "reads").symlink_to(tmp_path / "store")
    write_file("config/samples.tsv", f"sample\tfastq_1\na\t{write_file('a.fq', FASTQ)}\n")
    assert_refused(project, options, READS_CONFIG, r"results/reads/a .*store/a.*notes\.txt.*Move")
    assert notes.read_text() == "notes"


def test_a_foreign_directory_under_resources_is_refused(project):
    write_file("config/samples.tsv", f"sample\tfastq_1\na\t{write_file('a.fq', FASTQ)}\n")
    (index,) = (path for path in plan_jobs(project, "matrix").outputs if "/indexes/" in path)
    write_file(f"{index}/own.bt2")
    assert_refused(project, [], READS_CONFIG, r"own\.bt2")


def test_a_file_added_to_a_finished_directory_is_kept(demo, tmp_path):
    project = demo.copy(tmp_path / "copy")
    write_file(project.results / "mi_svm/predictions/notes.txt")
    output = run_forked(project.directory, "--cores", "1", "--forceall", fails=True)
    assert "results/mi_svm/predictions holds files" in output
    assert "own: notes.txt." in output


@pytest.mark.parametrize("key", [*FILE_KEYS, "model.protein_model"])
def test_every_file_key_is_guarded(tmp_path, monkeypatch, key):
    monkeypatch.chdir(tmp_path)
    path = write_file("resources/downloads/0123456789/input")
    section, _, name = key.rpartition(".")
    config = {section: {name: f"./{path}"}} if section else {name: f"./{path}"}
    (problem,) = list_overwrite_problems(load_settings(config))
    assert problem.startswith(f"{key}: ./{path} would be deleted")


@pytest.mark.parametrize(
    ("links", "location", "is_refused"),
    [
        ({}, "store/a/x", False),
        ({"results/reads": "../store"}, "store/a/x", True),
        ({"results/quant/a/raw": "../../../store/a"}, "store/a/x", True),
        ({"results/reads": "../store", "data/x": "../store/a/x"}, "data/x", True),
        ({"results/reads": "../store", "data": "store"}, "data/../store/a/x", True),
        # Deleting the directory would delete the link through which the file is read.
        ({"results/reads/a/x": "../../../store/a/x"}, "results/reads/a/x", True),
        ({"results/reads/a/x": "../../../store/a/x"}, "store/a/x", False),
        ({"resources/genome.fa": "../store/a/x"}, "resources/genome.fa", False),
        ({"results/own.tsv": "../store/a/x"}, "results/own.tsv", False),
        ({"loop": "loop"}, "loop", False),
    ],
)
def test_links_are_resolved(tmp_path, monkeypatch, links, location, is_refused):
    monkeypatch.chdir(tmp_path)
    write_file("store/a/x")
    for link, target in links.items():
        Path(link).parent.mkdir(parents=True, exist_ok=True)
        Path(link).symlink_to(target)
    for spelling in (location, f"{tmp_path}/{location}"):
        assert bool(InputGuard().find_conflict("key", spelling)) == is_refused


def test_the_layout_lists_every_output(demo):
    outputs = plan_jobs(demo, "all", "splicing", "--forceall").outputs
    patterns = list_written_patterns()
    assert len(outputs) > 100
    assert not [
        output
        for output in outputs
        if not any(p.full_match(x) for p in (Path(output), *Path(output).parents) for x in patterns)
    ]
    directory_patterns = [re.sub(r"\{\w+\}", "*", path) for path in layout.DIRECTORY_OUTPUTS]
    assert not [
        output
        for output in outputs
        if (demo.directory / output).is_dir()
        and not any(map(Path(output).full_match, directory_patterns))
    ]


def test_a_new_project_is_refused_beside_foreign_results(tmp_path):
    write_file(tmp_path / "resources/genome.fa")
    (tmp_path / "results").mkdir()
    require_unused_directory(tmp_path)
    write_file(tmp_path / "results/report.html")
    with pytest.raises(InputError, match=r"already has results/report\.html, .*Move"):
        require_unused_directory(tmp_path)
