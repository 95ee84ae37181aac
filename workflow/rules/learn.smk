from isowitness import layout
from isowitness.learn.methods import load_methods
from isowitness.plan.learn import (
    STUDY_INPUTS,
    estimate_gather_memory_mb,
    get_learning_inputs,
    get_method_params,
    hash_method_code,
    list_shards,
    make_memory_resource,
    make_resource,
    make_runtime_resource,
)
from isowitness.plan.rules import NO_PROGRAMS, bind_settings


wildcard_constraints:
    method="|".join(load_methods()),
    shard=r"\d+",
    shards=r"\d+",


rule cross_validate:
    input:
        unpack(bind_settings(get_learning_inputs, settings)),
    output:
        shard=temp(directory(layout.CV_SHARD)),
    log:
        "logs/{method}/cv-{shard}-of-{shards}.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_memory_resource(settings.model.folds),
        runtime=make_runtime_resource(settings.model.folds),
    params:
        model=lambda wildcards: get_method_params(settings, wildcards.method, "folds"),
        code=lambda wildcards: hash_method_code(wildcards.method),
    script:
        "../scripts/cross_validate.py"


rule bootstrap:
    input:
        unpack(bind_settings(get_learning_inputs, settings)),
    output:
        shard=temp(directory(layout.BOOTSTRAP_SHARD)),
    log:
        "logs/{method}/bootstrap-{shard}-of-{shards}.log",
    # The long jobs start first, so that short ones use the idle cores at the end.
    priority: 1
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_memory_resource(settings.model.bootstraps),
        runtime=make_runtime_resource(settings.model.bootstraps),
    params:
        model=lambda wildcards: get_method_params(settings, wildcards.method, "bootstraps"),
        code=lambda wildcards: hash_method_code(wildcards.method),
    script:
        "../scripts/bootstrap.py"


rule gather_cv_scores:
    input:
        shards=lambda wildcards: list_shards(settings, wildcards.method, layout.CV_SHARD),
    output:
        dataset=directory(layout.CV_SCORES),
    log:
        "logs/{method}/cv_scores.log",
    localrule: True
    conda:
        NO_PROGRAMS
    script:
        "../scripts/gather_cv_scores.py"


rule gather_predictions:
    input:
        **STUDY_INPUTS,
        shards=lambda wildcards: list_shards(settings, wildcards.method, layout.BOOTSTRAP_SHARD),
    output:
        dataset=directory(layout.PREDICTIONS),
    log:
        "logs/{method}/predictions.log",
    # It frees the disk space of the shards.
    priority: 2
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_resource(estimate_gather_memory_mb, 0),
        runtime=make_runtime_resource(0),
    params:
        code=lambda wildcards: hash_method_code(wildcards.method),
    script:
        "../scripts/gather_predictions.py"
