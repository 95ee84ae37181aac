from isowitness import layout
from isowitness.plan.expression import get_gene_inputs
from isowitness.plan.go import get_go_inputs, get_go_params, list_early_check
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import NO_PROGRAMS, bind_settings


rule build_gold_standard:
    input:
        unpack(bind_settings(get_go_inputs, settings)),
        genes=layout.GENES,
        checked=bind_settings(list_early_check, settings),
    output:
        gold_standard=layout.GOLD_STANDARD,
        terms=layout.TERMS,
        all_annotations=layout.ALL_ANNOTATIONS,
        labelled_genes=layout.LABELLED_GENES,
        isoform_annotations=layout.ISOFORM_ANNOTATIONS,
        gene_matches=layout.GENE_MATCHES,
        summary=layout.GO_SUMMARY,
    log:
        "logs/go/gold_standard.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000),
        runtime=scale_resource(10, per_input_gb=5),
    params:
        go=get_go_params(settings),
    script:
        "../scripts/gold_standard.py"


rule check_go_sources:
    input:
        unpack(bind_settings(get_go_inputs, settings)),
        unpack(bind_settings(get_gene_inputs, settings)),
    output:
        checked=touch(layout.GO_SOURCES_CHECKED),
    log:
        "logs/go/check_sources.log",
    priority: 100
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000),
        runtime=scale_resource(10, per_input_gb=5),
    params:
        go=get_go_params(settings),
    script:
        "../scripts/check_go_sources.py"
