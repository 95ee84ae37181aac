"""Every config key reruns the jobs that depend on it, and no others."""

import os
import re
import shutil
from contextlib import contextmanager
from copy import deepcopy

import pytest
import yaml
from plans import plan_jobs, simulate_finished_run

from isowitness.reads import decisions
from isowitness.reads.runs import Run, RunSelection
from isowitness.settings.schema import list_keys

NEW_CONTENT = "the file is replaced by an older one of the same size"
MIRROR = "http://127.0.0.1:9"  # never contacted: no job runs here
GO_RULES = {"build_gold_standard"}
LEARNING_RULES = {"cross_validate", "bootstrap"}
REFITTING_RULES = {
    "recover_witnesses",
    "compare_paralog_splits",
}  # analyses that learn for themselves

# For each key: the finished project, a new value, and the rules that must rerun first. Whatever
# needs their outputs follows, and nothing else runs.
READS_CASES = {
    "samples": (NEW_CONTENT, {"run_table", "list_tissues"}),
    "organism": ("mouse", {"run_table", "check_go_sources"}),
    "quantifier": ("salmon", {"check_programs"}),
    "reference.genome": (NEW_CONTENT, {"prepare_genome"}),
    "reference.annotation": (NEW_CONTENT, {"parse_annotation", "derive_transcriptome"}),
    "library.strandedness": ("reverse", {"fetch_reads"}),
    "library.fragment_mean": (300, {"fetch_reads"}),
    "library.fragment_sd": (30, {"fetch_reads"}),
    "qc.min_reads": (10**9, {"run_table", "assess_samples"}),
    "qc.min_mapped_fraction": (0.1, {"assess_samples"}),
    "qc.min_detected_fraction": (0.9, {"build_matrix"}),
    "archive.sources": (["sra"], {"run_table"}),
    "archive.taxon": (9606, {"run_table", "fetch_reads"}),
    "archive.keep_anyway": (["SRR000002"], {"run_table", "fetch_reads"}),
    "archive.leave_out": (["SRR000001"], {"run_table", "fetch_reads"}),
}
MATRIX_CASES = {
    "expression.matrix": (NEW_CONTENT, {"assess_samples"}),
    "expression.scale": ("log2p1", {"assess_samples"}),
    "expression.isoform_genes": (NEW_CONTENT, {"assess_samples"}),
    "expression.min_match_rate": (0.9, {"build_matrix"}),
    "expression.tissues": (NEW_CONTENT, {"list_tissues"}),
    "go.ontology": (f"{MIRROR}/newer.obo", {"download"}),
    "go.annotations": (NEW_CONTENT, GO_RULES),
    "go.id_map": (NEW_CONTENT, GO_RULES),
    "go.taxon": (7227, GO_RULES),
    "go.min_match_rate": (0.9, GO_RULES),
    "go.namespaces": (["molecular_function"], GO_RULES),
    "go.exclude_evidence": (["IEA"], GO_RULES),
    "go.exclude_relations": ([], GO_RULES),
    "go.negatives": ("all", GO_RULES),
    "go.min_genes": (11, GO_RULES),
    "go.max_genes": (99, GO_RULES),
    "go.terms": (["GO:0006915"], GO_RULES),
    "model.methods": (["mi_svm", "joint", "max_witness"], LEARNING_RULES | REFITTING_RULES),
    "model.C": (0.01, LEARNING_RULES | REFITTING_RULES),
    "model.pseudocount": (1, LEARNING_RULES | REFITTING_RULES),
    "model.folds": (3, {"cross_validate"} | REFITTING_RULES),
    "model.bootstraps": (3, {"bootstrap"}),
    "model.shards": (2, LEARNING_RULES),
    "model.seed": (1, LEARNING_RULES | REFITTING_RULES),
    "model.related_genes": (NEW_CONTENT, LEARNING_RULES | {"compare_paralog_splits"}),
    "model.features": (NEW_CONTENT, {"collect_features"}),
    "model.sequence_features": (True, {"write_report"}),  # protein_model requires them already
    "model.domains": ("data/spare.tsv", {"assign_domains"}),
    "model.domain_hmms": (NEW_CONTENT, {"search_domains"}),
    "model.protein_model": ("other/model", {"download_protein_model"}),
    "model.embedding_shards": (2, {"embed_proteins"}),
    "reference.proteins": (NEW_CONTENT, {"describe_proteins", "search_domains"}),
    "evidence.isoform_map": (NEW_CONTENT, {"propagate_curated"}),
    "evidence.curated_isoforms": (NEW_CONTENT, {"propagate_curated"}),
    "analyses.gene_svm": (True, {"cross_validate"}),
    "analyses.variants": (True, {"cross_validate"}),
    "analyses.multi_isoform": (True, {"compare_multi_isoform"}),
    "analyses.paralogs": (NEW_CONTENT, {"compare_paralog_splits"}),
    "analyses.proteins": (NEW_CONTENT, {"match_proteins"}),
    "analyses.curve_terms": (["GO:0006915"], {"analyse_method"}),
    "splicing.exons": ("data/spare.tsv", {"splicing_exons", "splicing_labels"}),
    "splicing.tissues": (["liver", "brain"], {"splicing_labels"}),
    "splicing.min_difference": (0.3, {"splicing_labels"}),
    "splicing.min_abundance": (3, {"splicing_labels"}),
    "splicing.scale": ("log2", {"splicing_labels"}),
    "splicing.standard_deviations": (3, {"splicing_labels"}),
    "splicing.expression_ratio": (True, {"splicing_labels"}),
    "splicing.maf": (NEW_CONTENT, {"splicing_conservation"}),
    "splicing.species": (["hg38", "rn6"], {"splicing_conservation"}),
    "splicing.maxent_donor": (NEW_CONTENT, {"splicing_features"}),
    "splicing.maxent_acceptor": (NEW_CONTENT, {"splicing_features"}),
    "splicing.selection": ("mutual_information", {"splicing_models"}),
    "splicing.alpha": (0.05, {"splicing_models"}),
    "splicing.models": (["forest"], {"splicing_models"}),
    "splicing.C": (2, {"splicing_models"}),
    "splicing.degree": (3, {"splicing_models"}),
    "splicing.folds": (3, {"splicing_models"}),
    "splicing.seed": (1, {"splicing_models"}),
}
# These change how reads arrive, and never a result.
TRANSFER_SETTINGS = {
    "archive.on_login_node": True,
    "archive.email": "user@example.org",
    "archive.attempts": 3,
    "archive.first_wait": 1,
    "archive.timeout": 5,
    "archive.ncbi_url": f"{MIRROR}/other",
    "archive.ena_url": f"{MIRROR}/other",
    "archive.ena_files_url": f"{MIRROR}/other",
}
CASES = [
    pytest.param(route, key, *case, id=key)
    for route, table in (("reads", READS_CASES), ("matrix", MATRIX_CASES))
    for key, case in table.items()
]

SHEET = """\
sample	accession	fastq_1	fastq_2	quant	tissue
fetched	SRX000001				brain
single		data/reads/brain_2_1.fastq.gz			brain
paired		data/reads/brain_3_1.fastq.gz	data/reads/brain_3_2.fastq.gz		muscle
imported				data/quant.sf	muscle
"""


class FinishedProject:
    """A copy of the demo with other settings, as if it had been run with them."""

    def __init__(self, project, settings, *targets):
        self.project, self.targets = project, targets
        demo = yaml.safe_load((project.directory / "config/config.yaml").read_text())
        self.config = {key: demo[key] for key in ("samples", "reference", "quantifier", "qc", "go")}
        self.config = self.merge_config(settings)
        project.write_config(**self.config)
        simulate_finished_run(project, *targets)

    def merge_config(self, settings):
        config = deepcopy(self.config)
        for key, value in settings.items():
            section, _, name = key.rpartition(".")
            (config.setdefault(section, {}) if section else config)[name] = value
        return config

    def plan_change(self, settings):
        self.project.write_config(**self.merge_config(settings))
        return plan_jobs(self.project, *self.targets)

    def get_path(self, key):
        section, _, name = key.rpartition(".")
        value = self.config.get(section, self.config)[name]
        return self.project.directory / (value[0] if isinstance(value, list) else value)


@contextmanager
def replace_with_older_file(path):
    """Change the case of the last letter. The date is old, as after `wget`, `cp -p` or `mv`."""
    original = path.rename(path.with_name("original"))
    swap_case = lambda match: match[0].swapcase()  # noqa: E731
    path.write_bytes(re.sub(rb"[A-Za-z](?=[^A-Za-z]*\Z)", swap_case, original.read_bytes()))
    os.utime(path, (1e9, 1e9))
    try:
        yield
    finally:
        original.replace(path)


@pytest.fixture(scope="module")
def reads(demo, tmp_path_factory):
    project = demo.copy(tmp_path_factory.mktemp("reads") / "project")
    (project.directory / "config/samples.tsv").write_text(SHEET)
    (project.directory / "data/quant.sf").write_text("Name\tTPM\n")
    runs = [Run("SRR000001", taxon=10090, reads=5000), Run("SRR000002", strategy="ChIP-Seq")]
    decision = decisions.get_decision_path(project.results / "archive", "fetched")
    decisions.save_decision(decision, 0, runs, RunSelection(runs[:1], {}))
    mirrors = {f"archive.{name}_url": MIRROR for name in ("ncbi", "ena", "ena_files")}
    return FinishedProject(project, mirrors)


@pytest.fixture(scope="module")
def matrix(demo, tmp_path_factory):
    project = demo.copy(tmp_path_factory.mktemp("matrix") / "project")
    file_keys = [
        k for k, case in MATRIX_CASES.items() if case[0] == NEW_CONTENT and k != "go.annotations"
    ]
    settings = {key: f"data/{key}.tsv" for key in file_keys}
    for path in (*settings.values(), "data/spare.tsv"):
        (project.directory / path).write_text("gene\texon\tchrom\tstart\tend\tstrand\n")
    settings |= {
        "expression.scale": "linear",
        "go.ontology": f"{MIRROR}/go.obo",
        "go.exclude_evidence": ["ND", "IEA"],
        "model.methods": ["mi_svm", "joint"],
        "model.shards": 1,
        "model.protein_model": "some/model",
        "model.embedding_shards": 1,
        "splicing.species": ["hg38", "mm10"],
    }
    return FinishedProject(project, settings, "all", "splicing")


def test_the_tables_cover_every_key():
    assert {*READS_CASES, *MATRIX_CASES, *TRANSFER_SETTINGS} == set(list_keys())


@pytest.mark.parametrize(("route", "key", "value", "expected_rules"), CASES)
def test_a_key_reruns_what_depends_on_it(request, route, key, value, expected_rules):
    finished = request.getfixturevalue(route)
    if value == NEW_CONTENT:
        with replace_with_older_file(finished.get_path(key)):
            planned = finished.plan_change({})
    else:
        planned = finished.plan_change({key: value})
    assert planned.root_rules == expected_rules


@pytest.mark.parametrize(("route", "table"), [("reads", READS_CASES), ("matrix", MATRIX_CASES)])
def test_a_copy_of_every_file_under_another_name_reruns_nothing(request, route, table):
    finished = request.getfixturevalue(route)
    paths = {
        key: finished.get_path(key) for key, (value, _) in table.items() if value == NEW_CONTENT
    }
    copies = {
        key: str(shutil.copy(path, path.with_name(f"copy of {path.name}")))
        for key, path in paths.items()
    }
    assert not finished.plan_change(copies).jobs


def test_a_sample_replaced_by_an_older_file_is_noticed(reads):
    data = reads.project.directory / "data"
    with (
        replace_with_older_file(data / "quant.sf"),
        replace_with_older_file(data / "reads/brain_3_2.fastq.gz"),
    ):
        assert reads.plan_change({}).list_wildcard_values("sample") == {"imported", "paired"}


def test_settings_that_change_no_result_rerun_nothing(reads, matrix):
    assert not reads.plan_change(
        TRANSFER_SETTINGS | {"expression.scale": "log2", "splicing.seed": 1}
    ).jobs
    for_reads = {key: value for key, (value, _) in READS_CASES.items() if value != NEW_CONTENT}
    del for_reads["organism"], for_reads["qc.min_detected_fraction"]
    respelled = {"go.exclude_evidence": ["IEA", "ND"], "model.C": "1e-4", "model.folds": 5.0}
    assert matrix.plan_change(for_reads | respelled).rules <= {
        "write_report"
    }  # it quotes the settings


@pytest.mark.parametrize(
    ("key", "samples"),
    [
        ("library.strandedness", {"fetched", "single", "paired"}),
        ("library.fragment_mean", {"fetched", "single"}),
        ("archive.leave_out", {"fetched"}),
        ("reference.genome", {"fetched", "single", "paired"}),
    ],
)
def test_only_the_samples_concerned_are_aligned_again(reads, key, samples):
    value = f"{MIRROR}/genome.fa" if key == "reference.genome" else READS_CASES[key][0]
    assert reads.plan_change({key: value}).list_wildcard_values("sample") == samples
