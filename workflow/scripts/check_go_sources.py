import gc

from isowitness.common.jobs import run_script
from isowitness.expression.genes import list_gene_symbols, read_known_genes
from isowitness.go.gold_standard import GoSources, check_sources
from isowitness.go.selection import TermFilter
from isowitness.settings import GoSettings

gc.disable()  # as in gold_standard.py

inputs = snakemake.input
with run_script(snakemake):
    go = GoSettings.from_params(snakemake.params.go)
    check_sources(
        list_gene_symbols(read_known_genes(inputs.get("isoform_genes"), inputs.get("exons"))),
        GoSources.from_settings(go, inputs.ontology, inputs.annotations, *inputs.id_map),
        TermFilter.from_settings(go),
        go.min_match_rate,
    )
