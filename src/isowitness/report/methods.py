"""A methods paragraph that states this run's settings and versions."""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from isowitness.common.pages import Bullets, Section
from isowitness.expression.matrix import FLOOR
from isowitness.learn.significance import NOTABLE_Q
from isowitness.quantify.record import CountRecord
from isowitness.report.contents import ReportedMethod
from isowitness.settings import GoSettings, QcSettings, Settings

INPUT_LABELS = {
    "reference.annotation": "the annotation's coding regions",
    "reference.proteins": "the supplied protein sequences",
    "model.features": "the supplied feature tables",
    "model.sequence_features": "features of each isoform's sequence",
    "model.domains": "the supplied protein domains",
    "model.domain_hmms": "protein domains found with HMMER",
    "model.protein_model": "embeddings from a protein language model",
}
LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "numba", "goatools")


def build_methods_section(
    settings: Settings,
    methods: Sequence[ReportedMethod],
    go_summary: Mapping[str, Any],
    count_records: Iterable[str | Path],
    groups_related_genes: bool,
) -> Section:
    model = settings.model
    sentences = [
        _describe_abundances(settings.qc, [CountRecord.load(path) for path in count_records]),
        f"Genes detected in fewer than {settings.qc.min_detected_fraction:.0%} of the samples "
        f"were removed, and abundances were log2-transformed with a floor of {FLOOR:g}.",
        _describe_gold_standard(settings.go, go_summary),
        f"Functions were predicted with isowitness {version('isowitness')}, after Eksi et al. "
        "(2013, PLoS Computational Biology, doi:10.1371/journal.pcbi.1003314), by "
        f"{_join_words([method.name for method in methods])}.",
        f"Accuracy was measured in {model.folds}-fold cross-validation over genes"
        f"{', with related genes kept together' if groups_related_genes else ''}, scoring each "
        "gene by its best isoform.",
        f"Predictions are the median out-of-bag score of {model.bootstraps} bootstrap draws, "
        "calibrated to probabilities by logistic curves per term that were fitted without the gene "
        "that they score. A prediction is notable at an estimated false discovery rate, q, of "
        f"{NOTABLE_Q:g} or less. The random seed was {model.seed}.",
    ]
    software = [f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in LIBRARIES)]
    return Section(
        "Methods",
        [
            " ".join(sentences),
            Bullets(list(map(_describe_method, methods))),
            f"Software: {', '.join(software)}. The whole config, the inputs' checksums and all "
            "versions are in results/run/.",
        ],
    )


def list_paralog_caveats(methods: Sequence[ReportedMethod]) -> list[str]:
    """For a run without model.related_genes: the methods whose inputs paralogs share."""
    return [
        f"{method.name} also learnt from {_describe_inputs(method)}. Paralogs may share those, and "
        "were not kept in one fold, so its accuracy may be lower for a gene without annotated "
        "relatives. Set model.related_genes to measure that."
        for method in methods
        if method.input_keys
    ]


def _join_words(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _describe_inputs(method: ReportedMethod) -> str:
    return _join_words([INPUT_LABELS.get(key, key) for key in method.input_keys])


def _describe_method(method: ReportedMethod) -> str:
    sentences = [f"{method.name} is {method.description}."]
    if method.input_keys:
        sentences.append(f"Besides expression, it learnt from {_describe_inputs(method)}.")
    if "C" in method.parameters:
        sentences.append("Its SVMs used a squared hinge loss and balanced class weights.")
    if pseudocount := method.parameters.get("pseudocount"):
        sentences.append(f"It used log2(abundance + {pseudocount:g}) in place of the floor.")
    if method.parameters:
        values = ", ".join(f"model.{key} = {value}" for key, value in method.parameters.items())
        sentences.append(f"Settings: {values}.")
    return " ".join(sentences)


def _describe_abundances(qc: QcSettings, records: list[CountRecord]) -> str:
    if not records:
        return "Isoform abundances were taken from a supplied matrix."
    versions = defaultdict(set)
    for record in records:
        for program, number in record.programs.items():
            versions[program].add(number)
    programs = [f"{name} {' and '.join(sorted(numbers))}" for name, numbers in versions.items()]
    source = f"estimated with {', '.join(programs)}" if programs else "imported"
    if programs and any(not (record.programs or record.excluded) for record in records):
        source += ", or imported where a sample was already quantified"
    sentences = [f"Isoform abundances were {source}."]
    if libraries := Counter(record.strandedness for record in records if record.strandedness):
        counts = [f"{name} ({count:,})" for name, count in libraries.most_common()]
        sentences.append(f"Libraries were quantified as {_join_words(counts)}.")
    sentences.append(
        f"Samples known to have fewer than {qc.min_reads:,} reads or less than "
        f"{qc.min_mapped_fraction:.0%} of them mapped were dropped."
    )
    return " ".join(sentences)


def _describe_gold_standard(go: GoSettings, summary: Mapping[str, Any]) -> str:
    release = f" (release {summary['release']})" if summary["release"] else ""
    exclusions = ["the qualifier NOT"]
    if go.exclude_evidence:
        exclusions.append(f"evidence {', '.join(go.exclude_evidence)}")
    if relations := summary["excluded_relations"]:
        exclusions.append(f"the relations {', '.join(relations)}")
    selection = "the listed" if go.terms else _join_words(go.namespaces).replace("_", " ")
    sizes = f"{go.min_genes} to {go.max_genes}" if go.max_genes else f"at least {go.min_genes}"
    negatives = "all other genes"
    if summary["negatives"] != "all":
        negatives = "the other genes that have an annotation in the term's namespace"
    return (
        f"Annotations were propagated over the is_a and part_of links of the Gene Ontology{release}"
        f", leaving out {' and '.join(exclusions)}. Models were fitted for {selection} terms with "
        f"{sizes} genes ({summary['terms']['selected']:,} in all), with {negatives} as negatives."
    )
