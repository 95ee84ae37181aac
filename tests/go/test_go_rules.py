"""The matrix and gold standard through Snakemake."""

import json

import pandas as pd

OBO = "[Term]\nid: GO:0000001\nname: one\nnamespace: biological_process\n"
GO = {"ontology": "go.obo", "annotations": "go terms.csv", "min_genes": 2, "negatives": "all"}
TARGETS = ("gold_standard", "results/expression/tissues.tsv")


def write_files(project, **files):
    files = {"go.obo": OBO, "go terms.csv": "a,GO:0000001\nb,GO:0000001\n"} | files
    for name, text in files.items():
        (project.directory / name).write_text(text)


def test_a_spreadsheet_matrix_and_an_edited_tissue(project):
    write_files(
        project,
        matrix="FPKM\r\n\r\ns $1;=s2\r\nt1;0,5;1\r\nt2;2;4\r\nt3;8;0\r\nt4;1;1\r\n",
        genes="Transcript ID,Gene ID\nt1,a\nt2,a\nt3,b\nt4,c\n",
        tissues="sample,tissue\ns $1,liver\n=s2,\n",
    )
    files = {"matrix": "matrix", "isoform_genes": "genes", "tissues": "tissues"}
    project.write_config(expression=files | {"scale": "linear"}, go=GO)
    project.run_snakemake(*TARGETS)
    matrix = pd.read_parquet(project.results / "expression/matrix.parquet")
    assert matrix["s $1"].tolist() == [-1, 1, 3, 0]
    assert pd.read_parquet(project.results / "go/gold_standard.parquet")["gene"].tolist() == [
        "a",
        "b",
    ]
    tissues = (project.results / "expression/tissues.tsv").read_text()
    assert tissues == "sample\ttissue\ns $1\tliver\n'=s2\t'=s2\n"

    write_files(project, tissues="sample,tissue\ns $1,heart\n=s2,\n")
    plan = project.run_snakemake("-n", *TARGETS)
    assert "list_tissues" in plan
    assert "build_matrix" not in plan


def test_a_matrix_needs_its_scale(project):
    write_files(project, matrix="isoform,a\nt1,1\n")
    project.write_config(expression={"matrix": "matrix"})
    assert "expression.scale is required" in project.run_snakemake("-n", "matrix", fails=True)


def test_a_failed_gene_match_shows_before_any_read_is_quantified(project):
    write_files(project, genes="isoform,gene\nt1,x\nt2,y\n")
    project.write_config(expression={"isoform_genes": "genes"}, go=GO)
    assert "Only 0 of your 2 genes" in project.run_snakemake(
        "results/go/.sources_checked", fails=True
    )


def test_the_real_mouse_set(project, data):
    project.write_config(
        expression={
            "matrix": str(data / "mouse/expression.tsv.gz"),
            "scale": "log2p1",
            "isoform_genes": str(data / "mouse/isoform_genes.tsv"),
        },
        go={
            "ontology": str(data / "go/go_2019-01.obo.gz"),
            "annotations": str(data / "go/goa_mouse.gaf.gz"),
        },
    )
    project.run_snakemake("gold_standard")
    routes = json.loads((project.results / "go/summary.json").read_text())["matched_by"]
    assert (routes["symbol"], routes["synonym"], routes["unmatched"]) == (2279, 224, 499)
    genes = pd.read_parquet(project.results / "go/gold_standard.parquet").groupby("term")["gene"]
    positives = genes.agg(set)
    terms = pd.read_parquet(project.results / "go/terms.parquet").set_index("term")
    assert len(terms) == 1794
    assert terms["positives"].tolist() == genes.size().tolist()
    assert all(
        positives[t] <= positives[a] for t, above in terms["ancestors"].items() for a in above
    )
