from isowitness.plan import reference as reference_plan
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import NO_PROGRAMS, UNTRACKED_PYTHON, mark_untracked
from isowitness.plan.sources import make_file_input
from isowitness.reference import REFERENCE_REVISION


rule parse_annotation:
    input:
        annotation=make_file_input(settings, "reference.annotation"),
    output:
        exons=reference_plan.get_exons_path(settings),
    log:
        "logs/reference/parse_annotation.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(3000),
        runtime=scale_resource(15),
    script:
        "../scripts/parse_annotation.py"


# A rerun of the next two rules can realign every sample. So they depend on REFERENCE_REVISION,
# and not on the package's source code.
rule prepare_genome:
    input:
        genome=make_file_input(settings, "reference.genome"),
    output:
        fasta=reference_plan.get_genome_path(settings),
        index=reference_plan.get_genome_index_path(settings),
    log:
        "logs/reference/prepare_genome.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000),
        runtime=scale_resource(15, per_input_gb=10),
    params:
        revision=REFERENCE_REVISION,
        python=UNTRACKED_PYTHON,
    shell:
        "{params.python:q} -m isowitness job-reference {log:q} genome {input.genome:q}"
        " {output.fasta:q}"


rule derive_transcriptome:
    input:
        annotation=make_file_input(settings, "reference.annotation"),
        genome=reference_plan.get_genome_path(settings),
        index=reference_plan.get_genome_index_path(settings),
    output:
        transcriptome=directory(reference_plan.get_transcriptome_path(settings)),
    log:
        "logs/reference/derive_transcriptome.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(1500, per_input_gb=1500),
        runtime=scale_resource(15, per_input_gb=5),
    params:
        revision=REFERENCE_REVISION,
        options=mark_untracked("--has-gene-table" if settings.expression.isoform_genes else ""),
        python=UNTRACKED_PYTHON,
    shell:
        "{params.python:q} -m isowitness job-reference {log:q} transcriptome {params.options}"
        " {input.annotation:q} {input.genome:q} {output.transcriptome:q}"
