from isowitness import layout
from isowitness.plan import quantify as quantify_plan
from isowitness.plan.reference import get_genome_path, get_index_path, get_transcriptome_path
from isowitness.plan.resources import scale_resource, scale_resource_by_directory
from isowitness.plan.rules import NO_PROGRAMS, bind_settings
from isowitness.quantify.quantifiers import get_quantifier

QUANTIFIER = get_quantifier(settings.quantifier)


rule check_programs:
    output:
        versions=layout.PROGRAM_VERSIONS,
    log:
        "logs/check_programs/{tool}.log",
    wildcard_constraints:
        tool="|".join(QUANTIFIER.tools),
    priority: 50
    localrule: True
    conda:
        "../envs/{tool}.yaml"
    params:
        command=quantify_plan.format_job_command(settings, "check"),
    shell:
        "{params.command} --tool {wildcards.tool} --log {log:q} --output {output.versions:q}"


rule build_index:
    input:
        genome=get_genome_path(settings),
        transcriptome=get_transcriptome_path(settings),
        programs=expand(layout.PROGRAM_VERSIONS, tool=list(QUANTIFIER.tools)),
    output:
        index=directory(get_index_path(settings)),
    log:
        "logs/reference/build_index.log",
    conda:
        f"../envs/{QUANTIFIER.mapper.name}.yaml"
    threads: QUANTIFIER.mapper.index_threads
    resources:
        mem_mb=scale_resource(1500, per_input_gb=QUANTIFIER.mapper.index_mb_per_gb),
        runtime=scale_resource(20, per_input_gb=90),
    params:
        command=quantify_plan.format_job_command(settings, "index"),
        tool=QUANTIFIER.mapper.name,
        commands=QUANTIFIER.mapper.hash_index_commands(),
    shell:
        "{params.command} --log {log:q} --output {output.index:q} --genome {input.genome:q}"
        " --transcriptome {input.transcriptome:q} --threads {threads}"


rule map_reads:
    input:
        index=get_index_path(settings),
        transcriptome=get_transcriptome_path(settings),
        reads=layout.READS,
    output:
        directory=(
            temp(directory(layout.ALIGNMENTS))
            if QUANTIFIER.estimator
            else directory(layout.RAW_QUANTIFICATION)
        ),
    log:
        "logs/map_reads/{sample}.log",
    wildcard_constraints:
        sample="[^/]+",
    priority: 10
    conda:
        f"../envs/{QUANTIFIER.mapper.name}.yaml"
    threads: 8
    resources:
        mem_mb=scale_resource_by_directory("index", 2000, per_gb=1400),
        runtime=scale_resource_by_directory("reads", 30, per_gb=QUANTIFIER.mapper.minutes_per_gb),
    params:
        command=quantify_plan.format_job_command(settings, "map"),
        tool=QUANTIFIER.mapper.name,
        strandedness=bind_settings(quantify_plan.get_requested_strandedness, settings),
        fragments=bind_settings(quantify_plan.get_fragment_lengths, settings),
        commands=QUANTIFIER.mapper.hash_sample_commands(),
    shell:
        "{params.command} --log {log:q} --output {output.directory:q} --input {input.reads:q}"
        " --index {input.index:q} --transcriptome {input.transcriptome:q} --threads {threads}"
        " --strandedness {params.strandedness} --fragments {params.fragments}"


if QUANTIFIER.estimator:

    # Named after its tool, such as `cufflinks`.
    rule:
        name:
            QUANTIFIER.estimator.name
        input:
            index=get_index_path(settings),
            alignments=layout.ALIGNMENTS,
        output:
            directory=directory(layout.RAW_QUANTIFICATION),
        log:
            f"logs/{QUANTIFIER.estimator.name}/{{sample}}.log",
        wildcard_constraints:
            sample="[^/]+",
        priority: 20
        conda:
            f"../envs/{QUANTIFIER.estimator.name}.yaml"
        threads: 4
        resources:
            mem_mb=scale_resource_by_directory("alignments", 2000, per_gb=3000),
            runtime=scale_resource_by_directory(
                "alignments", 60, per_gb=QUANTIFIER.estimator.minutes_per_gb
            ),
        params:
            command=quantify_plan.format_job_command(settings, "estimate"),
            tool=QUANTIFIER.estimator.name,
            strandedness=bind_settings(quantify_plan.get_requested_strandedness, settings),
            fragments=bind_settings(quantify_plan.get_fragment_lengths, settings),
            commands=QUANTIFIER.estimator.hash_sample_commands(),
        shell:
            "{params.command} --tool {params.tool} --log {log:q} --output {output.directory:q}"
            " --input {input.alignments:q} --index {input.index:q} --threads {threads}"
            " --strandedness {params.strandedness} --fragments {params.fragments}"


rule collect_abundance:
    input:
        unpack(bind_settings(quantify_plan.get_collection_inputs, settings)),
    output:
        abundance=layout.ABUNDANCE,
        counts=layout.READ_COUNTS,
    log:
        "logs/collect_abundance/{sample}.log",
    wildcard_constraints:
        sample="[^/]+",
    priority: 30
    localrule: True
    conda:
        NO_PROGRAMS
    params:
        quantifier=bind_settings(quantify_plan.get_sample_quantifier, settings),
        code=bind_settings(quantify_plan.hash_abundance_reader, settings),
    script:
        "../scripts/collect_abundance.py"
