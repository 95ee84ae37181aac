from isowitness import layout
from isowitness.plan.learn import (
    BASELINE_OUTPUTS,
    STUDY_INPUTS,
    get_method_params,
    get_recovery_inputs,
    hash_method_code,
    make_memory_resource,
    make_runtime_resource,
)
from isowitness.plan.rules import NO_PROGRAMS, bind_settings


rule measure_accuracy:
    input:
        **STUDY_INPUTS,
        scores=layout.CV_SCORES,
    output:
        table=layout.METRICS,
    log:
        "logs/{method}/metrics.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_memory_resource(0),
        runtime=make_runtime_resource(0),
    script:
        "../scripts/metrics.py"


rule list_top_predictions:
    input:
        **STUDY_INPUTS,
        predictions=layout.PREDICTIONS,
    output:
        table=layout.TOP_PREDICTIONS,
    log:
        "logs/{method}/top_predictions.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_memory_resource(0),
        runtime=make_runtime_resource(0),
    script:
        "../scripts/top_predictions.py"


rule measure_baselines:
    input:
        **STUDY_INPUTS,
    output:
        **BASELINE_OUTPUTS,
    log:
        "logs/baselines/metrics.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_memory_resource(0),
        runtime=make_runtime_resource(0),
    script:
        "../scripts/baselines.py"


rule recover_witnesses:
    input:
        unpack(bind_settings(get_recovery_inputs, settings)),
    output:
        table=layout.WITNESS_RECOVERY,
    log:
        "logs/{method}/witness_recovery.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_memory_resource(settings.model.folds),
        runtime=make_runtime_resource(settings.model.folds),
    params:
        model=lambda wildcards: get_method_params(settings, wildcards.method, "folds"),
        code=lambda wildcards: hash_method_code(wildcards.method),
    script:
        "../scripts/witness_recovery.py"
