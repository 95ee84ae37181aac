"""The commands, configs and links in the README and the docs work."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml
from projects import DEMO_PROGRAMS, copy_sources, require_programs

from isowitness.cli import main
from isowitness.project.config import load_settings
from isowitness.project.package_data import ROOT

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").glob("*.md"))]
DEMO_GENE = "Sim222"  # replaces the docs' real gene
# These never end, or need the archive or a database server. Their own tests run them; here only
# their arguments are checked.
PARSE_ONLY_COMMANDS = ("isowitness serve", "isowitness find", "isowitness export mysql")


def list_code_blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.M | re.S)
    return [block for page in PAGES for block in pattern.findall(page.read_text())]


def list_commands(program):
    lines = (
        line.split(" #")[0].strip()
        for block in list_code_blocks("sh")
        for line in block.splitlines()
    )
    matching = [line.replace("Cdkn2a", DEMO_GENE) for line in lines if line.startswith(program)]
    return list(dict.fromkeys(matching))


@pytest.fixture(scope="module")
def finished_demo(demo, tmp_path_factory):
    project = demo.copy(tmp_path_factory.mktemp("docs") / "study")
    (project.directory / "other.yaml").write_text("model: {folds: 3}")
    return project


def test_every_shell_line_is_covered_below():
    programs = {line.split()[0] for line in list_commands("")}
    assert programs == {"cd", "isowitness", "make", "snakemake"}


@pytest.mark.parametrize("command", list_commands("isowitness"))
def test_isowitness_commands(command, finished_demo, monkeypatch, capsys):
    monkeypatch.chdir(finished_demo.directory)
    arguments = shlex.split(command)[1:]
    if command.startswith(PARSE_ONLY_COMMANDS):
        monkeypatch.setattr(f"isowitness.cli.{arguments[0]}.run_command", print)
    status = main(arguments)
    output = "".join(capsys.readouterr())
    assert status == 0 or ("--sdm conda" in command and "conda" in output), output


@require_programs("dot")
@pytest.mark.parametrize("command", list_commands("snakemake"))
def test_snakemake_commands(command, finished_demo):
    # The demo is finished, so this plans each command; test_slurm.py submits to a real cluster.
    command += "" if command.endswith(".svg") else " --dry-run"
    process = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=finished_demo.directory,
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    if command.endswith(".svg"):
        assert "build_matrix" in (finished_demo.directory / command.split()[-1]).read_text()
    else:
        assert re.search("Nothing to be done|total +[0-9]+", process.stdout + process.stderr)


def run_make(clone, *arguments):
    """Run make as a user would, without this checkout's Python environment or make's variables."""
    excluded_prefixes = ("PYTHONPATH", "VIRTUAL_ENV", "MAKE", "PYTEST_")
    env = {key: value for key, value in os.environ.items() if not key.startswith(excluded_prefixes)}
    env["UV_PYTHON_DOWNLOADS"] = "never"
    return subprocess.run(["make", *arguments], cwd=clone, env=env, capture_output=True, text=True)


def copy_clone(directory):
    copy_sources(directory)
    shutil.copytree(ROOT / "tools", directory / "tools")
    for name in ("Makefile", ".python-version"):
        shutil.copy(ROOT / name, directory)
    return directory


@require_programs("make")
def test_make_refuses_a_clone_path_with_a_space_before_installing(tmp_path):
    process = run_make(copy_clone(tmp_path / "my clone"), "demo")
    assert "Move the clone to a path without spaces" in process.stderr
    assert not (tmp_path / "my clone/.venv").exists()


@require_programs("make", *DEMO_PROGRAMS)
def test_make_targets(tmp_path, demo):
    assert list_commands("make") == ["make demo", "make test"]
    clone = copy_clone(tmp_path / "clone")
    demo.copy(clone / "demo")  # make resumes it, which saves aligning the demo's reads again
    shutil.rmtree(clone / "demo/results/mi_svm/predictions")
    (clone / "demo/results/report.html").unlink()

    process = run_make(clone, "demo")
    assert process.returncode == 0, process.stdout + process.stderr
    summary = r"^mi_svm: .* top isoform in (\d+)% .*most expressed isoform: (\d+)%"
    recovery, baseline = map(int, re.search(summary, process.stdout, re.M).groups())
    assert recovery > max(90, baseline)
    assert process.stdout.count("splicing: the top 5-mer") == 2
    assert "mi_svm" in (clone / "demo/results/report.html").read_text()

    # The clone has its own two tests, since the real suite would call this test again.
    (clone / "tests").mkdir()
    (clone / "tests/test_clone.py").write_text(
        "import isowitness\n"
        f"def test_import(): assert isowitness.__file__.startswith({str(clone.resolve())!r})\n"
        "def test_failure(): assert False\n"
    )
    process = run_make(clone, "test")
    assert "1 failed, 1 passed" in process.stdout, process.stdout + process.stderr
    assert "FAILED tests/test_clone.py::test_failure" in process.stdout
    assert process.returncode != 0


@pytest.mark.parametrize(
    "code", [code for code in list_code_blocks("python") if "from isowitness" in code]
)
def test_python_examples(code, finished_demo, monkeypatch):
    monkeypatch.chdir(finished_demo.directory)
    names = {}
    exec(code.replace("Cdkn2a", DEMO_GENE), names)
    assert len(names["scores"] if "MISVM" in code else names["gene"]) > 0


def test_the_module_example_plans_the_workflow(project):
    project.use_simulated_matrix()
    (example,) = (code for code in list_code_blocks("python") if "use rule" in code)
    (project.directory / "Snakefile").write_text(example)
    assert "isowitness_bootstrap" in project.run_snakemake("--dry-run", "isowitness_predict")


@pytest.mark.parametrize(
    "text", [text for text in list_code_blocks("yaml") if "set-resources" not in text]
)
def test_config_examples_are_valid(text):
    """The example loads, and every value in it reaches the settings unchanged."""
    config = yaml.safe_load(text)
    settings = load_settings(config)
    values = {}
    for name, value in config.items():
        is_section = isinstance(value, dict)
        values |= {f"{name}.{k}": v for k, v in value.items()} if is_section else {name: value}
    assert values
    for key, value in values.items():
        actual = settings.get_value(key)
        if isinstance(actual, tuple):
            value = tuple(value) if isinstance(value, list) else (value,)
        assert actual == value, key


@pytest.mark.parametrize("page", sorted({*PAGES, *ROOT.glob("*.md")}), ids=lambda page: page.name)
def test_link_targets_exist(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        text = (page.parent / name if name else page).read_text(errors="ignore")
        headings = (re.sub(r"[^\w -]", "", title) for title in re.findall("^#+ (.*)", text, re.M))
        assert not anchor or anchor in [title.lower().replace(" ", "-") for title in headings], link
