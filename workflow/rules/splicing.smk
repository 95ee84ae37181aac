from isowitness import layout
from isowitness.plan import splicing as splicing_plan
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import NO_PROGRAMS, bind_settings
from isowitness.plan.sources import make_optional_input


rule splicing:
    input:
        *splicing_plan.TABLE_PATHS.values(),
        layout.SPLICING_SUMMARY,
        layout.SPLICING_REPORT,


rule splicing_exons:
    input:
        unpack(bind_settings(splicing_plan.get_exon_inputs, settings)),
    output:
        exons=layout.SPLICING_EXONS,
    log:
        "logs/splicing/exons.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(4000),
        runtime=scale_resource(15),
    script:
        "../scripts/splicing_exons.py"


use rule splicing_exons as splicing_sites with:
    input:
        **splicing_plan.get_annotation_inputs(settings),
    output:
        exons=layout.SPLICING_SITES,
    log:
        "logs/splicing/sites.log",


rule splicing_labels:
    input:
        unpack(bind_settings(splicing_plan.get_label_inputs, settings)),
    output:
        labels=layout.SPLICING_LABELS,
    log:
        "logs/splicing/labels.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(3000, per_input_gb=8000),
        runtime=scale_resource(15),
    params:
        labeller=settings.splicing.to_params(
            "tissues",
            "min_difference",
            "min_abundance",
            "scale",
            "standard_deviations",
            "expression_ratio",
        ),
    script:
        "../scripts/splicing_labels.py"


rule splicing_conservation:
    input:
        maf=bind_settings(splicing_plan.get_alignment_file, settings),
        exons=layout.SPLICING_EXONS,
    output:
        scan=layout.SPLICING_CONSERVATION,
    log:
        "logs/splicing/conservation/{maf}.log",
    wildcard_constraints:
        maf="[0-9]+",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(4000),
        runtime=scale_resource(20, per_input_gb=10),
    params:
        species=list(settings.splicing.species),
    script:
        "../scripts/splicing_conservation.py"


rule splicing_features:
    input:
        exons=layout.SPLICING_EXONS,
        training_sites=bind_settings(splicing_plan.list_training_sites, settings),
        scans=splicing_plan.list_conservation_scans(settings),
        donor=make_optional_input(settings, "splicing.maxent_donor"),
        acceptor=make_optional_input(settings, "splicing.maxent_acceptor"),
    output:
        counts=layout.SPLICING_KMER_COUNTS,
        properties=layout.SPLICING_PROPERTIES,
    log:
        "logs/splicing/features.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(1000, per_input_gb=40000),
        runtime=scale_resource(15),
    params:
        species=list(settings.splicing.species) if settings.splicing.maf else [],
    script:
        "../scripts/splicing_features.py"


rule splicing_models:
    input:
        counts=layout.SPLICING_KMER_COUNTS,
        properties=layout.SPLICING_PROPERTIES,
        exons=layout.SPLICING_EXONS,
        labels=layout.SPLICING_LABELS,
    output:
        **splicing_plan.TABLE_PATHS,
        summary=layout.SPLICING_SUMMARY,
    log:
        "logs/splicing/models.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000, per_input_gb=2500),
        runtime=scale_resource(20, per_input_gb=30),
    params:
        tissues=list(settings.splicing.tissues),
        options=settings.splicing.to_params(
            "models", "selection", "alpha", "C", "degree", "folds", "seed"
        ),
    script:
        "../scripts/splicing_models.py"


rule splicing_report:
    input:
        **splicing_plan.TABLE_PATHS,
        summary=layout.SPLICING_SUMMARY,
    output:
        **splicing_plan.FIGURE_PATHS,
        page=layout.SPLICING_REPORT,
    log:
        "logs/splicing/report.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(1000),
        runtime=scale_resource(10),
    script:
        "../scripts/splicing_report.py"
