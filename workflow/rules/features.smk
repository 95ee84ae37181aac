from isowitness import layout
from isowitness.features import DOMAIN_SEARCH_REVISION
from isowitness.plan import features as features_plan
from isowitness.plan import reference as reference_plan
from isowitness.plan.resources import scale_resource, scale_resource_by_directory
from isowitness.plan.rules import NO_PROGRAMS, UNTRACKED_PYTHON, bind_settings
from isowitness.plan.sources import make_optional_input


rule translate_isoforms:
    input:
        exons=reference_plan.get_exons_path(settings),
        genome=reference_plan.get_genome_path(settings),
        index=reference_plan.get_genome_index_path(settings),
    output:
        table=layout.PROTEINS,
        fasta=layout.PROTEIN_FASTA,
    log:
        "logs/features/proteins.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000, per_input_gb=1000),
        runtime=scale_resource(10, per_input_gb=5),
    script:
        "../scripts/translate_isoforms.py"


rule describe_proteins:
    input:
        unpack(bind_settings(features_plan.get_describe_inputs, settings)),
        matrix=layout.MATRIX,
    output:
        table=layout.ISOFORM_PROTEINS,
        sequences=layout.ISOFORM_SEQUENCES,
    log:
        "logs/features/isoform_proteins.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(3000, per_input_gb=1000),
        runtime=scale_resource(10, per_input_gb=5),
    params:
        require_sequences=features_plan.requires_sequences(settings),
    script:
        "../scripts/describe_proteins.py"


rule search_domains:
    input:
        unpack(bind_settings(features_plan.get_search_inputs, settings)),
    output:
        table=layout.DOMAINS,
    log:
        "logs/features/domains.log",
    conda:
        NO_PROGRAMS
    threads: 8
    resources:
        mem_mb=scale_resource(4000),
        runtime=scale_resource(120, per_input_gb=600),
    params:
        revision=DOMAIN_SEARCH_REVISION,
        source="fasta" if settings.reference.proteins else "translations",
        python=UNTRACKED_PYTHON,
    shell:
        "{params.python:q} -m isowitness job-features {log:q} search-domains --hmms={input.hmms:q}"
        " --{params.source}={input.proteins:q} --threads={threads} --output={output.table:q}"


rule assign_domains:
    input:
        unpack(bind_settings(features_plan.get_domain_inputs, settings)),
        table=layout.ISOFORM_PROTEINS,
    output:
        hits=layout.ISOFORM_DOMAINS,
    log:
        "logs/features/isoform_domains.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000, per_input_gb=8000),
        runtime=scale_resource(10, per_input_gb=10),
    script:
        "../scripts/assign_domains.py"


rule download_protein_model:
    output:
        model=directory(features_plan.get_model_download_path(settings)),
    log:
        "logs/features/download_protein_model.log",
    localrule: settings.archive.on_login_node
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000),
        runtime=scale_resource(120),
        downloads=1,
    params:
        name=settings.model.protein_model,
        python=UNTRACKED_PYTHON,
    shell:
        "{params.python:q} -m isowitness job-features {log:q} download-model"
        " --name={params.name:q} --output={output.model:q}"


# A rerun is cheap: the job reads the proteins that it embedded before from EMBEDDING_STORE.
rule embed_proteins:
    input:
        model=bind_settings(features_plan.get_model_directory, settings),
        sequences=layout.ISOFORM_SEQUENCES,
    output:
        shard=temp(layout.EMBEDDING_SHARD),
    log:
        "logs/features/embeddings-{shard}-of-{shards}.log",
    wildcard_constraints:
        shard=r"\d+",
        shards=r"\d+",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource_by_directory("model", 3000, per_gb=2500),
        runtime=scale_resource(120),
    script:
        "../scripts/embed_proteins.py"


rule merge_embeddings:
    input:
        shards=features_plan.list_embedding_shards(settings),
        sequences=layout.ISOFORM_SEQUENCES,
    output:
        embeddings=layout.EMBEDDINGS,
    log:
        "logs/features/embeddings.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(1500, per_input_gb=3000),
        runtime=scale_resource(10),
    script:
        "../scripts/merge_embeddings.py"


rule collect_features:
    input:
        tables=make_optional_input(settings, "model.features"),
        matrix=layout.MATRIX,
        genes=layout.GENES,
    output:
        features=layout.FEATURES,
    log:
        "logs/features/collect.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000, per_input_gb=12000),
        runtime=scale_resource(10, per_input_gb=10),
    script:
        "../scripts/collect_features.py"
