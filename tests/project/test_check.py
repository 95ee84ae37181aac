import gzip

import pytest
import yaml
from projects import require_programs

from isowitness.cli import main
from isowitness.simulate import simulate_study

GO = {"ontology": "data/go.obo", "annotations": "data/annotations.gaf", "min_genes": 5}
MATRIX = {
    "matrix": "data/truth/tpm.tsv",
    "scale": "linear",
    "isoform_genes": "data/truth/isoform_genes.tsv",
}
REFERENCE = {"genome": "data/genome.fa", "annotation": "data/annotation.gtf"}


@pytest.fixture(scope="module")
def study():
    return simulate_study(genes=60, terms=1)


@pytest.fixture
def run_check(project, study, capsys, monkeypatch):
    """Check a project with simulated files, and return its problems."""
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("opened a connection"))
    study.write(project.directory / "data")
    (project.directory / "a.fq").write_text("@1\nACGT\n+\nIIII\n")
    (project.directory / "config/samples.tsv").write_text("sample\tfastq_1\na\ta.fq\n")

    def call(*arguments, **config):
        project.write_config(**config)
        before = set(project.directory.rglob("*"))
        status = main(["check", str(project.directory), *arguments])
        call.output = capsys.readouterr()
        problems = call.output.err.rstrip().split("\n- ")[1:]
        assert status == bool(problems), call.output.err
        assert set(project.directory.rglob("*")) == before
        return problems

    return call


def assert_problems(problems, *causes):
    assert len(problems) == len(causes), problems
    for cause in causes:
        assert any(cause in problem for problem in problems), (cause, problems)


def test_a_matrix_needs_neither_programs_nor_a_sheet(run_check, project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (project.directory / "config/samples.tsv").unlink()
    assert run_check(expression=MATRIX, go=GO) == []
    assert run_check.output.out == "No problems found.\n"


@require_programs("kallisto")
def test_a_valid_project_with_reads_passes(run_check):
    assert run_check(reference=REFERENCE, go=GO, quantifier="kallisto") == []


def test_errors_in_config_inputs_and_programs_are_listed_together(run_check, project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    directory = project.directory
    rows = [
        "sample,fastq_1,accession,quant",
        "a,a.fq,,",
        "b,b.fq,,",
        "c,,SRR000001,",
        "d,,,data/truth",
    ]
    (directory / "config/samples.tsv").write_text("\n".join(rows))
    (directory / "a.fq").write_text(">not FASTQ\nACGT\n")
    genome = directory / REFERENCE["genome"]
    genome.write_text(genome.read_text().replace(">chr", ">"))
    (directory / GO["ontology"]).write_text("<html>")
    (directory / GO["annotations"]).write_bytes(gzip.compress(b"!gaf-version: 2.2\nshort line\n"))
    model = {"fold": 3, "C": -1, "related_genes": "absent.tsv"}
    assert_problems(
        run_check(reference=REFERENCE, go=GO, quantifier="salmn", model=model),
        "Did you mean salmon?",
        "Did you mean model.folds?",
        "model.C",
        "model.related_genes: there is no file absent.tsv",
        "line 3: there is no file b.fq",
        "a.fq is not a whole FASTQ",
        "data/truth holds no quant.sf",
        "salmon is not on PATH",
        "prefetch and fasterq-dump",
        "does not match the genome",
        "go.obo",
        "line 2: not a GAF line",
    )


def test_files_are_checked_against_each_other(run_check, project, study):
    (project.directory / "features.csv").write_text("isoform,length\nother,5\n")
    study.tpm.iloc[:, :2].rename_axis("isoform").to_csv(project.directory / "fine.csv")
    (project.directory / "tissues.csv").write_text("sample,tissue\nother,liver\n")
    (project.directory / "pairs.csv").write_text("a,b\nc,d\n")
    problems = run_check(
        expression=MATRIX | {"tissues": "tissues.csv"},
        go=GO | {"min_genes": 200},
        model={
            "methods": "joint",
            "related_genes": "pairs.csv",
            "features": ["features.csv", "fine.csv"],
        },
        evidence={"curated_isoforms": "tissues.csv"},
    )
    causes = ("no row for the matrix's sample", "has at least 200", "no pair", "features.csv")
    assert_problems(problems, *causes, "has no column 'isoform'")


def test_protein_inputs_are_checked_against_the_matrix(run_check, project, study):
    def write_inputs(isoforms):
        (project.directory / "p.fa").write_text("".join(f">{name}\nMKVLE\n" for name in isoforms))
        rows = "".join(f"{name},PF00001,1,4\n" for name in isoforms)
        (project.directory / "d.csv").write_text(f"isoform,domain,start,end\n{rows}")

    config = {"expression": MATRIX, "go": GO, "model": {"domains": "d.csv"}}
    write_inputs(study.tpm.index)
    assert run_check(**config, reference={"proteins": "p.fa"}) == []
    write_inputs(["other_1", "other_2"])
    assert_problems(run_check(**config, reference={"proteins": "p.fa"}), "p.fa")
    assert_problems(run_check(**config), "d.csv")
    config["model"] = {"protein_model": "data", "domain_hmms": "d.csv"}
    problems = run_check(**config, evidence={"isoform_map": "d.csv"})
    causes = ("model.protein_model", "model.domain_hmms needs", "HMM", "no column 'identifier'")
    assert_problems(problems, *causes)


def test_the_genome_is_checked_if_proteins_are_translated_from_it(run_check, project):
    genome = project.directory / REFERENCE["genome"]
    genome.write_text(genome.read_text().replace(">chr", ">"))
    config = {"expression": MATRIX, "go": GO, "reference": REFERENCE}
    problems = run_check(**config, model={"protein_model": "facebook/esm2_t6_8M_UR50D"})
    assert any("does not match the genome" in problem for problem in problems)


def test_inputs_in_written_locations_are_reported(run_check, project, study):
    matrix = project.results / "expression/matrix.parquet"
    matrix.parent.mkdir(parents=True)
    study.tpm.reset_index().to_parquet(matrix)
    problems = run_check(expression=MATRIX | {"matrix": "results/expression/matrix.parquet"}, go=GO)
    assert_problems(problems, "expression.matrix: results/expression/matrix.parquet would be")

    (project.results / "reads/a").mkdir(parents=True)
    (project.directory / "a.fq").move(project.results / "reads/a/a.fq")
    (project.directory / "a.fq").symlink_to("results/reads/a/a.fq")
    problems = run_check(reference=REFERENCE, go=GO)
    assert any("sample a: a.fq would be deleted" in problem for problem in problems)


def test_required_keys_are_reported(run_check):
    unset = ("reference.genome is", "reference.annotation is", "go.annotations is")
    assert_problems([p for p in run_check(quantifier="salmon") if "PATH" not in p], *unset)
    problems = run_check(expression={"matrix": MATRIX["matrix"]}, go=GO)
    assert_problems(problems, "expression.scale is required")
    problems = run_check(expression=MATRIX | {"isoform_genes": None}, go=GO)
    assert_problems(problems, "Nothing names the genes")
    problems = run_check(
        expression=MATRIX, go=GO, model={"methods": "joint", "sequence_features": True}
    )
    assert_problems(problems, "model.sequence_features needs protein sequences")


def test_imported_results_need_genes_that_match(run_check, project, study, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (project.directory / "config/samples.tsv").write_text("sample\tquant\na\tquant.sf\n")
    rows = "".join(f"{isoform}\t9\t5\t1\t3\n" for isoform in study.tpm.index)
    table = project.directory / "quant.sf"
    table.write_text(f"Name\tLength\tEffectiveLength\tTPM\tNumReads\n{rows}")
    reference = {"annotation": REFERENCE["annotation"]}
    assert run_check(reference=reference, go=GO) == []
    (counts := project.directory / "aux_info/meta_info.json").parent.mkdir()
    counts.write_text('{"num_processed": 900, "num_mapped": 800}')
    assert run_check(reference=reference, go=GO, qc={"min_reads": 900}) == []
    assert_problems(run_check(reference=reference, go=GO), "No sample passes QC")
    counts.unlink()
    assert_problems(run_check(go=GO), "Nothing names the genes")
    table.write_text(table.read_text().replace("\t9", "x\t9"))
    assert_problems(run_check(reference=reference, go=GO), "have no gene in data/annotation.gtf")


def test_urls_are_not_fetched_and_conda_replaces_the_program_check(run_check, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert_problems(run_check("--sdm", "conda", organism="mouse"), "needs conda")
    assert "not downloaded yet" in run_check.output.out
    assert "reference.genome" in run_check.output.out


def test_another_config_file_can_be_named(run_check, tmp_path):
    (tmp_path / "other.yaml").write_text(yaml.safe_dump({"expression": MATRIX, "go": GO}))
    assert run_check("--configfile", str(tmp_path / "other.yaml"), organism="mouse") == []


@pytest.mark.parametrize(
    ("text", "cause"), [("go:\n\tterms: []", "line 2"), ("- a", "holds no keys"), (None, "init")]
)
def test_a_config_that_cannot_be_read_is_explained(project, capsys, text, cause):
    config = project.directory / "config/config.yaml"
    config.write_text(text) if text else config.unlink()
    assert main(["check", str(project.directory)]) == 1
    assert cause in capsys.readouterr().err
