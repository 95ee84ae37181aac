from isowitness import layout
from isowitness.manifest.code import hash_modules
from isowitness.plan import reads as reads_plan
from isowitness.plan.reference import get_index_path
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import NO_PROGRAMS, bind_settings
from isowitness.plan.sources import make_file_input

reads_plan.export_config_urls(settings)
reads_plan.register_checkpoint(settings, lambda: checkpoints.expand_studies.get().output.samples)
# A profile or `--resources` may already have set the limit.
if "downloads" not in workflow.global_resources:
    workflow.register_resource("downloads", reads_plan.DEFAULT_CONCURRENT_DOWNLOADS)


checkpoint expand_studies:
    input:
        sheet=make_file_input(settings, "samples"),
    output:
        samples=layout.EXPANDED_SAMPLES,
    log:
        "logs/expand_studies.log",
    localrule: True
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(1000),
        runtime=scale_resource(60),
    params:
        command=reads_plan.format_job_command(settings, "expand"),
        code=lambda wildcards: hash_modules("isowitness.reads.run_table"),
    shell:
        "{params.command} --log {log:q} --sheet {input.sheet:q} --output {output.samples:q}"


rule run_table:
    input:
        sheet=bind_settings(reads_plan.get_samples_file, settings),
    output:
        runs=layout.RUN_TABLE,
    log:
        "logs/run_table.log",
    priority: 100  # looks up all accessions in a few requests, and finds missing programs early
    localrule: True
    conda:
        "../envs/sra-tools.yaml"
    resources:
        mem_mb=scale_resource(1000),
        runtime=scale_resource(60),
    params:
        command=reads_plan.format_job_command(settings, "table"),
        criteria=reads_plan.get_criteria_params(settings),
        sources=list(settings.archive.sources),
        code=lambda wildcards: hash_modules("isowitness.reads.run_table"),
    shell:
        "{params.command} --log {log:q} --sheet {input.sheet:q} --output {output.runs:q}"


# No code hash: new code gives the same reads, and fetching them again would realign every sample.
rule fetch_reads:
    input:
        fastqs=bind_settings(reads_plan.list_local_fastqs, settings),
        # No reads are fetched before the programs and the reference have proved usable.
        ready=get_index_path(settings),
    output:
        reads=temp(directory(layout.READS)),
    log:
        "logs/fetch_reads/{sample}.log",
    wildcard_constraints:
        sample="[^/]+",
    localrule: settings.archive.on_login_node
    conda:
        "../envs/sra-tools.yaml"
    threads: 2
    resources:
        mem_mb=scale_resource(2000),
        runtime=scale_resource(360),
        downloads=1,
    params:
        command=bind_settings(reads_plan.format_fetch_command, settings),
        sources=bind_settings(reads_plan.identify_read_sources, settings),
        revision=bind_settings(reads_plan.compute_decision_revision, settings),
    shell:
        "{params.command} --log {log:q} --output {output.reads:q}"
        " --revision {params.revision} --threads {threads}"


# No code hash: downloading the genome again would realign every sample.
rule download:
    output:
        file=layout.DOWNLOAD,
    log:
        "logs/download/{digest}/{name}.log",
    wildcard_constraints:
        digest="[0-9a-f]+",
        name="[^/]+",
    localrule: settings.archive.on_login_node
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(1000),
        runtime=scale_resource(120),
        downloads=1,
    params:
        command=bind_settings(reads_plan.format_download_command, settings),
        url=bind_settings(reads_plan.identify_download, settings),
    shell:
        "{params.command} --log {log:q} --url {params.url:q} --output {output.file:q}"
