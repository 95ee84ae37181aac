"""A URL's password and token appear in no message and in no file that a run writes."""

from loopback import Server

SECRET = "hunter2"


def test_credentials_are_absent_from_all_output(project):
    (project.directory / "matrix.csv").write_text("isoform,a\nT1,1\nT2,2\n")
    outputs = []
    with Server() as server:
        server.files["/genes.csv"] = b"isoform,gene\nT1,G\nT2,G\n"
        for name in ("genes.csv", "absent.csv"):
            url = f"{server.url.replace('://', f'://me:{SECRET}@')}/{name}?token={SECRET}"
            expression = f"{{matrix: matrix.csv, scale: linear, isoform_genes: '{url}'}}"
            options = ["--printshellcmds", "--config", f"expression={expression}"]
            project.write_config(qc={"min_reads": 1})
            outputs.append(project.run_snakemake("matrix", *options, fails=name == "absent.csv"))
    assert "absent.csv answered 404" in outputs[1]
    assert SECRET not in "".join(outputs)
    files = [path for path in project.directory.rglob("*") if path.is_file()]
    assert {"log", "metadata", "manifests", "run"} <= {part for f in files for part in f.parts}
    assert not [path for path in files if SECRET.encode() in path.read_bytes() + bytes(path)]
