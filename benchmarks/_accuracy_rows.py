"""The workflow runs of the accuracy benchmark: each row's config, and its project directory."""

import numpy as np
import pandas as pd
from _workflow import build_real_config, run_workflow

from isowitness import layout
from isowitness.project.template import create_project

PROTEIN_MODEL = "facebook/esm2_t6_8M_UR50D"
# Each row has the inputs of the one before, and one more.
INPUT_ROWS = ("bare", "annotation", "proteins", "domains", "language_model")
ISOFORM_ROWS = (*INPUT_ROWS, "mi_svm", "pseudocount")
GENE_ROWS = ("mouse", "human", "pfam", "pfam_without_iea", "shuffled")
GENE_METHODS = ["mi_svm", "gene_svm", "joint"]
MIN_TERM_GENES, MAX_TERM_GENES = 20, 300  # the paper's term sizes


def merge_configs(*configs):
    merged = {}
    for config in configs:
        for section, values in config.items():
            merged[section] = merged.get(section, {}) | values
    return merged


class Benchmark:
    """A project for each row under `directory`. Snakemake redoes only what is not current."""

    def __init__(self, data, directory, seed, cores, gene_count):
        self.data, self.directory, self.seed, self.cores = data, directory, seed, cores
        self.truth = data / "human/truth_goa_isoforms.tsv"
        self.human_config = build_real_config(data, "human")
        (directory / "embeddings").mkdir(parents=True, exist_ok=True)
        if gene_count:
            self.human_config["expression"]["matrix"] = self._write_gene_sample(gene_count)

    def run_row(self, name, targets):
        """Build `targets`, and return the row's results directory."""
        project = self.directory / name
        if not (project / "Snakefile").exists():
            create_project(project)
        if not (store := project / layout.EMBEDDING_STORE).is_symlink():
            store.parent.mkdir(exist_ok=True)
            store.symlink_to(self.directory / "embeddings")
        config = merge_configs(self.build_config(name), {"model": {"seed": self.seed}})
        # A killed run leaves its lock behind.
        run_workflow(project, config, "--nolock", "--rerun-incomplete", *targets, cores=self.cores)
        return project / layout.RESULTS

    def build_config(self, name):
        return (
            self._build_gene_config(name) if name in GENE_ROWS else self._build_isoform_config(name)
        )

    def _build_isoform_config(self, name):
        human = self.data / "human"
        model = {
            "methods": [get_row_method(name)],
            "related_genes": f"{human}/homolog_pairs.tsv.gz",
        }
        if name == "pseudocount":
            model["pseudocount"] = 1
        added_inputs = [
            {"reference": {"annotation": f"{human}/annotation.gtf.gz"}},
            {"reference": {"proteins": f"{human}/proteins.fa.gz"}},
            {"model": {"domains": f"{human}/isoform_domains_pfam.tsv.gz"}},
            {"model": {"protein_model": PROTEIN_MODEL}},
        ]
        return merge_configs(
            self.human_config,
            {"model": model, "evidence": {"curated_isoforms": str(self.truth)}},
            *added_inputs[: INPUT_ROWS.index(name) if name in INPUT_ROWS else 0],
        )

    def _build_gene_config(self, name):
        human = self.data / "human"
        go = {"namespaces": ["biological_process"]}
        go |= {"min_genes": MIN_TERM_GENES, "max_genes": MAX_TERM_GENES}
        configs = [
            build_real_config(self.data, "mouse") if name == "mouse" else self.human_config,
            {"go": go, "model": {"methods": GENE_METHODS}},
        ]
        if name in ("pfam", "pfam_without_iea"):
            features = [f"{human}/pfam.tsv"]
            model = {"related_genes": f"{human}/paralog_pairs.tsv", "features": features}
            configs.append({"model": model})
        if name == "pfam_without_iea":
            configs.append({"go": {"exclude_evidence": ["IEA"]}})
        if name == "shuffled":
            configs.append({"expression": {"isoform_genes": self._write_shuffled_genes()}})
        return merge_configs(*configs)

    def read_isoform_genes(self):
        return pd.read_csv(self.data / "human/isoform_genes.tsv", sep="\t", keep_default_na=False)

    def _write_shuffled_genes(self):
        table = self.read_isoform_genes()
        names = table["gene"].unique()
        shuffled = pd.Series(np.random.default_rng(0).permutation(names), names)
        return self._write_table(table.assign(gene=table["gene"].map(shuffled)), "shuffled.tsv")

    def _write_gene_sample(self, gene_count):
        """The matrix of the curated genes and `gene_count` random ones."""
        table = self.read_isoform_genes()
        sample = np.random.default_rng(0).choice(table["gene"].unique(), gene_count, replace=False)
        genes = {*sample, *pd.read_csv(self.truth, sep="\t")["gene"]}
        matrix = pd.read_csv(self.human_config["expression"]["matrix"], sep="\t")
        is_sampled = matrix.iloc[:, 0].isin(table["isoform"][table["gene"].isin(genes)])
        return self._write_table(matrix[is_sampled], "sample.tsv")

    def _write_table(self, table, name):
        table.to_csv(self.directory / name, sep="\t", index=False)
        return str(self.directory / name)


def get_row_method(name):
    return "joint" if name in INPUT_ROWS else "mi_svm"
