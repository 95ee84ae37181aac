from isowitness.common.jobs import run_script
from isowitness.quantify.collect import collect_abundance
from isowitness.quantify.quantifiers import get_quantifier

name, output = snakemake.params.quantifier, snakemake.output
with run_script(snakemake):
    collect_abundance(
        source=snakemake.input.source,
        abundance_path=output.abundance,
        record_path=output.counts,
        quantifier=get_quantifier(name) if name else None,
    )
