from isowitness import layout
from isowitness.plan import analyses as analyses_plan
from isowitness.plan.features import get_protein_table_inputs
from isowitness.plan.learn import STUDY_INPUTS, make_memory_resource, make_runtime_resource
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import NO_PROGRAMS
from isowitness.plan.sources import make_file_input, make_optional_input


rule evidence:
    input:
        analyses_plan.list_evidence_targets(settings),


rule propagate_curated:
    input:
        curated_table=make_optional_input(settings, "evidence.curated_isoforms"),
        isoform_map=make_optional_input(settings, "evidence.isoform_map"),
        isoform_proteins=list(get_protein_table_inputs(settings).values()),
        gaf_rows=layout.ISOFORM_ANNOTATIONS,
        ontology=make_file_input(settings, "go.ontology"),
        matrix=layout.MATRIX,
        terms=layout.TERMS,
    output:
        annotations=layout.CURATED_ISOFORMS,
    log:
        "logs/go/curated_isoforms.log",
    priority: analyses_plan.USER_TABLE_PRIORITY
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000),
        runtime=scale_resource(10),
    script:
        "../scripts/propagate_curated.py"


rule score_curated:
    input:
        **STUDY_INPUTS,
        annotations=layout.CURATED_ISOFORMS,
        protein_files=analyses_plan.list_protein_files(settings),
        scores=layout.CV_SCORES,
    output:
        table=layout.CURATED_SCORES,
        genes=layout.CURATED_GENES,
        summary=layout.CURATED_SUMMARY,
    log:
        "logs/{method}/curated.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=make_memory_resource(0),
        runtime=make_runtime_resource(0),
    script:
        "../scripts/score_curated.py"


rule match_proteins:
    input:
        matrix=layout.MATRIX,
        proteins=make_file_input(settings, "analyses.proteins"),
    output:
        detected=layout.DETECTED_ISOFORMS,
    log:
        "logs/analyses/detected_isoforms.log",
    priority: analyses_plan.USER_TABLE_PRIORITY
    localrule: True
    conda:
        NO_PROGRAMS
    script:
        "../scripts/match_proteins.py"


# One rule for each `AnalysisSpec.rule_name` in src/isowitness/analyses/catalog/.
for analysis_rule in analyses_plan.list_analysis_rules(settings):

    rule:
        name:
            analysis_rule.name
        input:
            unpack(analysis_rule.get_inputs),
        output:
            **analysis_rule.build_outputs(report),
        log:
            analysis_rule.log_path,
        priority: analysis_rule.priority
        localrule: analysis_rule.is_local
        conda:
            NO_PROGRAMS
        resources:
            **analysis_rule.build_resources(),
        params:
            methods_by_analysis=analysis_rule.list_methods,
            method_params=analysis_rule.get_method_params,
            settings=analysis_rule.config_values,
            captions=analysis_rule.captions,
            code=analysis_rule.hash_code,
        script:
            "../scripts/run_analyses.py"
