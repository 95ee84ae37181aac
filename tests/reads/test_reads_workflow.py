"""The rules, as Snakemake runs and reruns them."""

import os
import re
import shutil

from archives import build_fastq
from loopback import Reply

from isowitness.common.tables import read_table
from isowitness.reads.library import Library
from isowitness.reads.sheet import Sample


def list_fetched_samples(output):
    return sorted(set(re.findall(r"output: results/reads/(\S+)", output)))


def write_sheet(project, *lines):
    text = "".join(line.replace("|", "\t") + "\n" for line in lines)
    (project.directory / "config/samples.tsv").write_text(text)


def test_reruns_fetch_only_what_changed(reads_project, archives):
    project = reads_project
    archives.add_run(1, reads=20)
    archives.add_run(2, reads=10)
    archives.add_run(3, reads=30)
    name, file = "my $(x) 'liver'", project.directory / "a b;(c)$d.fq"
    file.write_bytes(build_fastq(5))
    rows = ["sample|accession|fastq_1|tissue", "deep|SRR000001||", "shallow|SRR000002||"]
    write_sheet(project, *rows, f"{name}||{file.name}|")

    project.write_config(archive=archives.build_config(), qc={"min_reads": 15})
    assert list_fetched_samples(project.run_snakemake("used")) == [
        "deep",
        Sample(name).key,
        "shallow",
    ]
    assert "too few reads" in Library.load(project.directory / "used/shallow").excluded
    assert Library.load(project.directory / "used" / Sample(name).key).reads == 5
    assert not (project.results / "reads/deep").exists()
    assert file.read_bytes() == build_fastq(5)
    runs = read_table(project.results / "archive/runs.tsv")
    assert runs[["run", "reads"]].to_numpy().tolist() == [["SRR000001", "20"], ["SRR000002", "10"]]

    write_sheet(project, *rows, "new|SRR000003||", f"{name}||{file.name}|liver")
    project.write_config(archive=archives.build_config(taxon=10090), qc={"min_reads": 10})
    archives.permanent_faults["/vol1/fastq/SRR000003/SRR000003_2.fastq.gz"] = Reply(status=500)
    output = project.run_snakemake("used", "--keep-going", fails=True)
    assert list_fetched_samples(output) == ["new", "shallow"]
    assert "No reads yet for sample new" in output
    assert Library.load(project.directory / "used/shallow").reads == 10

    archives.permanent_faults.clear()
    project.write_config(archive=archives.build_config(on_login_node=True), qc={"min_reads": 25})
    assert list_fetched_samples(project.run_snakemake("used")) == ["new"]
    assert len(archives.list_requests("SRR000003_1")) == 1
    assert "Nothing to be done" in project.run_snakemake("used", "--dry-run")
    logs = "".join(path.read_text() for path in project.directory.rglob("*.log"))
    assert "SRR000003" in logs
    assert os.environ["NCBI_API_KEY"] not in logs


def test_a_study_is_expanded_and_a_new_row_fetches_no_other_sample(reads_project, archives):
    project = reads_project
    archives.add_run(1)
    archives.add_run(2, study="SRP000002")
    project.write_config(archive=archives.build_config(), qc={"min_reads": 1})
    write_sheet(project, "accession", "SRP000001")
    assert list_fetched_samples(project.run_snakemake("used")) == ["SRX000001"]
    write_sheet(project, "accession", "SRR000002", "SRP000001")
    assert list_fetched_samples(project.run_snakemake("used")) == ["SRR000002"]


def test_a_sheet_and_its_files_can_be_urls(reads_project, archives):
    archives.files["/a.fq"] = build_fastq(4)
    archives.files["/sheet.tsv"] = f"sample\tfastq_1\na\t{archives.url}/a.fq\n".encode()
    reads_project.write_config(samples=f"{archives.url}/sheet.tsv", archive=archives.build_config())
    reads_project.run_snakemake("used")
    assert Library.load(reads_project.directory / "used/a").reads == 4


def test_missing_programs_stop_the_run_before_any_request(project, archives, tmp_path):
    for program in ("bash", "which"):
        (tmp_path / program).symlink_to(shutil.which(program))
    project.write_config(archive=archives.build_config(sources=["ena", "sra"]))
    output = project.run_snakemake(
        "run_table", fails=True, env=os.environ | {"PATH": str(tmp_path)}
    )
    assert "Accessions need prefetch and fasterq-dump" in output
    assert not archives.requests


def test_credentials_reach_the_server_and_no_output(reads_project, archives):
    def build_url(path):
        return f"{archives.url.replace('//', '//me:hunter2@')}{path}?token=hunter2"

    project = reads_project
    archives.add_run(1)
    archives.files["/a.fq"] = build_fastq(4)
    archives.files["/quant.sf"] = b"Name\tTPM\nT1\t5\n"
    rows = [f"a\t{build_url('/a.fq')}\t\t", f"b\t{build_url('/missing.fq')}\t\t"]
    rows += ["c\t\tSRR000001\t", f"d\t\t\t{build_url('/quant.sf')}"]
    archives.files["/sheet.tsv"] = "\n".join(["sample\tfastq_1\taccession\tquant", *rows]).encode()
    config = archives.build_config(ena_files_url=archives.url.replace("//", "//me:hunter2@"))
    project.write_config(samples=build_url("/sheet.tsv"), archive=config, qc={"min_reads": 1})
    targets = [*(f"used/{key}/library.json" for key in "abc"), "results/quant/d/counts.json"]
    output = project.run_snakemake(*targets, "--keep-going", "--printshellcmds", fails=True)

    assert "/missing.fq answered 404" in output
    assert [Library.load(project.directory / "used" / key).reads for key in "ac"] == [4, 20]
    assert (project.directory / targets[-1]).exists()
    for path in ("sheet.tsv", "a.fq", "quant.sf", "SRR000001_1"):
        assert "Authorization" in archives.list_requests(path)[0].headers
    assert archives.list_requests("a.fq")[0].fields == {"token": "hunter2"}
    assert "hunter2" not in output
    files = [path for path in project.directory.rglob("*") if path.is_file()]
    with_secret = {path.name for path in files if b"hunter2" in path.read_bytes()}
    assert with_secret == {"config.yaml", "sheet.tsv"}  # the inputs themselves
