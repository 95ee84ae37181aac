"""The three branches of the Gene Ontology."""

# An annotation to a root term states that nothing is known (evidence code ND).
ROOT_TERMS = frozendict(
    biological_process="GO:0008150",
    molecular_function="GO:0003674",
    cellular_component="GO:0005575",
)
NAMESPACES = tuple(ROOT_TERMS)
