import hashlib
import json
import os

import pandas as pd
import yaml
from loopback import Server

from isowitness.project.config import load_settings
from isowitness.quantify.programs import detect_versions
from isowitness.quantify.quantifiers import get_quantifier

MODULE_SNAKEFILE = """\
import isowitness

module functions:
    snakefile: isowitness.snakefile()
    config: {"expression": {"matrix": "m.csv", "scale": "linear"}}

use rule * from functions as isowitness_*

onsuccess:
    functions.onsuccess()
"""


def read_record(directory):
    tables = (
        pd.read_csv(directory / f"{n}.tsv", sep="\t", index_col=0) for n in ("inputs", "outputs")
    )
    config = yaml.safe_load((directory / "config.yaml").read_text())
    return json.loads((directory / "run.json").read_text()), config, *tables


def compute_sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_the_demo_records_config_inputs_and_versions(demo):
    run, config, inputs, outputs = read_record(demo.results / "run")
    assert (run["status"], run["go_release"]) == ("finished", "simulated")
    programs = detect_versions(get_quantifier("hisat2-cufflinks").programs)
    assert run["programs"] == {name: {version: 11} for name, version in programs.items()}
    assert run["software"]["pandas"] == pd.__version__
    given = yaml.safe_load((demo.directory / "config/config.yaml").read_text())
    assert load_settings(config) == load_settings(given)
    patterns = ("config/samples.tsv", "data/*.g[at]f", "data/go.obo", "data/*.fa", "data/reads/*")
    files = {path for pattern in patterns for path in demo.directory.glob(pattern)}
    used = {demo.directory / path: checksum for path, checksum in inputs["sha256"].items()}
    assert used.items() >= {path: compute_sha256(path) for path in files}.items()
    assert len(files) == 5 + 22
    assert outputs.loc["results/mi_svm/predictions", "state"] == "written"


def test_the_record_follows_every_run_and_keeps_the_earlier_ones(project):
    directory, table = project.results / "run", project.directory / "matrix.csv"
    table.write_text("isoform,a\nT1,1\nT2,2\n")
    with Server() as server:
        server.files["/genes.csv"] = b"isoform,gene\nT1,G\nT2,G\n"
        url = f"{server.url}/genes.csv"
        secret = url.replace("://", "://me:hunter2@") + "?token=hunter2"
        expression = {"matrix": table.name, "scale": "linear", "isoform_genes": secret}
        project.write_config(expression=expression)
        options = ["--config", f"go={{ontology: '{secret}'}}"]
        project.run_snakemake("matrix", *options)
    run, config, first, _ = read_record(directory)
    assert (run["status"], run["go_release"], run["programs"]) == ("finished", None, {})
    assert first["bytes"].to_dict() == {url: 23, "matrix.csv": 20}
    assert config["expression"]["isoform_genes"] == url
    assert not [
        file for file in directory.rglob("*.*") if file.is_file() and "hunter2" in file.read_text()
    ]

    assert "Nothing to be done" in project.run_snakemake("matrix", *options)
    assert read_record(directory)[0] == run

    times = table.stat().st_atime_ns, table.stat().st_mtime_ns
    table.write_text("isoform,a\nT1,1\nT1,2\n")
    os.utime(table, ns=times)
    project.write_config(expression=expression | {"scale": "log2p1"})
    project.run_snakemake("matrix", fails=True)
    run, config, inputs, outputs = read_record(directory)
    assert (run["status"], config["expression"]["scale"]) == ("failed", "log2p1")
    assert (
        inputs.loc["matrix.csv", "sha256"]
        == compute_sha256(table)
        != first.loc["matrix.csv", "sha256"]
    )
    assert outputs.loc["results/expression/matrix.parquet", "state"] == "pending"
    history = [read_record(entry)[0]["status"] for entry in sorted(directory.glob("history/*"))]
    assert history == ["finished", "failed"]


def test_a_module_can_keep_the_record_too(project):
    (project.directory / "Snakefile").write_text(MODULE_SNAKEFILE)
    (project.directory / "m.csv").write_text("isoform,gene,a\nT1,G,1\nT2,G,2\n")
    project.run_snakemake("isowitness_matrix")
    run, _, inputs, _ = read_record(project.results / "run")
    assert (run["status"], list(inputs.index)) == ("finished", ["m.csv"])
