import gc

from isowitness.common.jobs import run_script
from isowitness.go.gold_standard import GoldStandardOutputs, GoSources, build_gold_standard
from isowitness.go.selection import TermFilter
from isowitness.settings import GoSettings

gc.disable()  # collection would take half of this job's time, and free nothing

inputs, outputs = snakemake.input, snakemake.output
with run_script(snakemake):
    go = GoSettings.from_params(snakemake.params.go)
    build_gold_standard(
        inputs.genes,
        GoSources.from_settings(go, inputs.ontology, inputs.annotations, *inputs.id_map),
        TermFilter.from_settings(go),
        go.min_match_rate,
        GoldStandardOutputs(**outputs),
    )
