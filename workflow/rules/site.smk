from isowitness import layout
from isowitness.plan.reference import get_exons_path
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import NO_PROGRAMS


# It also runs without an annotation, so that an empty table replaces an earlier one's exons.
rule list_exons:
    input:
        **({"exons": get_exons_path(settings)} if settings.reference.annotation else {}),
        matrix=layout.MATRIX,
    output:
        exons=layout.ISOFORM_EXONS,
    log:
        "logs/annotation/exons.log",
    conda:
        NO_PROGRAMS
    resources:
        mem_mb=scale_resource(2000),
        runtime=scale_resource(10),
    script:
        "../scripts/exon_structure.py"
