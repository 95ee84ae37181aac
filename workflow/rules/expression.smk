from isowitness import layout
from isowitness.plan import expression as expression_plan
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import NO_PROGRAMS, bind_settings
from isowitness.plan.sources import make_optional_input


# Apart from build_matrix, because Snakemake deletes the outputs of a job that fails.
rule assess_samples:
    input:
        unpack(bind_settings(expression_plan.get_assessment_inputs, settings)),
    output:
        qc=layout.SAMPLE_QC,
    log:
        "logs/expression/assess_samples.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000, expression_plan.get_memory_per_input_gb(settings)),
        runtime=scale_resource(10, per_input_gb=10),
    params:
        samples=bind_settings(expression_plan.list_sample_names, settings),
        scale=expression_plan.get_matrix_scale(settings),
        thresholds=expression_plan.get_read_thresholds(settings),
    script:
        "../scripts/assess_samples.py"


rule build_matrix:
    input:
        unpack(bind_settings(expression_plan.get_matrix_inputs, settings)),
        qc=layout.SAMPLE_QC,  # written first, so that it explains a failure here
    output:
        matrix=layout.MATRIX,
        genes=layout.GENES,
        summary=layout.MATRIX_SUMMARY,
    log:
        "logs/expression/matrix.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000, expression_plan.get_memory_per_input_gb(settings)),
        runtime=scale_resource(10, per_input_gb=10),
    params:
        samples=bind_settings(expression_plan.list_sample_names, settings),
        scale=expression_plan.get_matrix_scale(settings),
        thresholds=expression_plan.get_read_thresholds(settings),
        min_detected_fraction=settings.qc.min_detected_fraction,
        min_match_rate=settings.expression.min_match_rate,
    script:
        "../scripts/build_matrix.py"


rule list_tissues:
    input:
        matrix=layout.MATRIX,
        table=make_optional_input(settings, "expression.tissues"),
    output:
        tissues=layout.TISSUES,
    log:
        "logs/expression/tissues.log",
    localrule: True
    conda:
        NO_PROGRAMS
    params:
        tissues=bind_settings(expression_plan.get_sheet_tissues, settings),
    script:
        "../scripts/tissues.py"
