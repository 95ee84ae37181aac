"""The inputs, parameters and resources of the rules that learn and evaluate."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from isowitness import layout
from isowitness.learn.method_spec import JobSize, MethodSpec, ResourceEstimate
from isowitness.learn.methods import get_method
from isowitness.manifest.code import hash_modules
from isowitness.plan.features import get_feature_inputs, get_protein_inputs
from isowitness.plan.resources import scale_for_attempt
from isowitness.plan.sources import list_config_files
from isowitness.settings import Settings

# The fields of `StudyFiles`, and the summaries from which resources are estimated.
STUDY_INPUTS = frozendict(
    matrix=layout.MATRIX,
    genes=layout.GENES,
    gold_standard=layout.GOLD_STANDARD,
    terms=layout.TERMS,
    labelled_genes=layout.LABELLED_GENES,
    matrix_summary=layout.MATRIX_SUMMARY,
    go_summary=layout.GO_SUMMARY,
)
# The fields of `MethodFiles`.
METHOD_INPUT_NAMES = (
    "all_annotations",
    "features",
    "isoform_proteins",
    "isoform_sequences",
    "isoform_domains",
    "isoform_embeddings",
)
BASELINE_OUTPUTS = frozendict(
    {
        name: layout.BASELINE_METRICS.format(baseline=name)
        for name in ("isoform_count", "mean_expression")
    }
)

BASE_MEMORY_MB = 1000  # the interpreter, its libraries and Numba's compiler
BASE_MINUTES = 10
# Far below what one core does, to allow for slower processors, shared disks and a higher `C`.
OPERATIONS_PER_MINUTE = 10**10
OPERATIONS_PER_PREDICTION = 100  # reading or writing one isoform and term, as multiply-adds

type Inputs = dict[str, str | list[str]]
type ResourceFunction = Callable[[Any, Any, int], int]


def get_method_inputs(settings: Settings, method: str) -> Inputs:
    """The study and a method's own inputs. Each optional one is a list of zero or one paths."""
    declared_inputs = get_method(method).inputs
    paths = {}
    if "other_terms" in declared_inputs:
        paths["all_annotations"] = layout.ALL_ANNOTATIONS
    if "features" in declared_inputs:
        paths |= get_feature_inputs(settings)
    if "proteins" in declared_inputs:
        paths |= get_protein_inputs(settings)
    inputs: Inputs = dict(STUDY_INPUTS)
    inputs |= {name: [paths[name]] if name in paths else [] for name in METHOD_INPUT_NAMES}
    inputs["related_genes"] = list_config_files(settings, "model.related_genes")
    return inputs


def get_recovery_inputs(settings: Settings, wildcards: Any) -> Inputs:
    """Artificial genes have no families and no protein evidence, so those rerun nothing."""
    inputs = get_method_inputs(settings, wildcards.method)
    return inputs | {name: [] for name in ("related_genes", *get_protein_inputs(settings))}


def get_learning_inputs(settings: Settings, wildcards: Any) -> Inputs:
    return get_method_inputs(settings, wildcards.method)


def get_method_params(settings: Settings, method: str, *extra_keys: str) -> dict[str, Any]:
    """The keys of `model` that a job of `method` reads, so that no other key reruns it."""
    return settings.model.to_params("seed", *get_method(method).parameters, *extra_keys)


def hash_method_code(method: str) -> str:
    """The registry imports a method's module by name, so a script's imports do not include it."""
    return hash_modules(get_method(method).factory.__module__)


def list_shards(settings: Settings, method: str, pattern: str) -> list[str]:
    """`pattern` is `layout.CV_SHARD` or `layout.BOOTSTRAP_SHARD`."""
    count = settings.model.shards if get_method(method).shard_axis else 1
    return [pattern.format(method=method, shard=index, shards=count) for index in range(count)]


def read_job_size(inputs: Any, shard_count: int, split_count: int) -> JobSize:
    matrix, go = (
        json.loads(Path(path).read_bytes()) for path in (inputs.matrix_summary, inputs.go_summary)
    )
    return JobSize(
        isoforms=matrix["isoforms"]["kept"],
        samples=matrix["samples"]["kept"],
        terms=-(-go["terms"]["selected"] // shard_count),
        annotated_terms=go["terms"]["annotated"],
        splits=split_count,
    )


def estimate_memory_mb(size: JobSize, spec: MethodSpec | None) -> int:
    """docs/performance.md compares the requests with what jobs use. Values take 4 bytes."""
    # The matrix, its standardised and rotated copies, and the axes of the rotation.
    values = (7 * size.isoforms + 6 * min(size.isoforms, size.samples)) * size.samples
    # The columns of one block of terms, and its held-out scores from all models.
    values += 24 * size.isoforms * min(size.terms, 128)
    values += min(size.splits * size.isoforms * 100, 2**27)
    return BASE_MEMORY_MB + (4 * values + _estimate_fit(size, spec).memory_bytes) // 10**6


def estimate_minutes(size: JobSize, spec: MethodSpec | None) -> int:
    operations = _estimate_fit(size, spec).operations
    operations += (size.terms + size.samples) * size.isoforms * OPERATIONS_PER_PREDICTION
    return BASE_MINUTES + operations // OPERATIONS_PER_MINUTE


def estimate_gather_memory_mb(size: JobSize, spec: MethodSpec | None) -> int:
    """Reconciliation holds every probability in memory, and maps every score."""
    values = 2 * size.isoforms * size.terms if spec and spec.reconciles_hierarchy else 0
    return estimate_memory_mb(size, None) + 4 * values // 10**6


def make_memory_resource(split_count: int, method: str | None = None) -> ResourceFunction:
    """`split_count` is 0 for a job that fits nothing. `method` defaults to the wildcard."""
    return make_resource(estimate_memory_mb, split_count, method)


def make_runtime_resource(split_count: int, method: str | None = None) -> ResourceFunction:
    return make_resource(estimate_minutes, split_count, method)


def make_resource(
    estimate: Callable[[JobSize, MethodSpec | None], int],
    split_count: int,
    method: str | None = None,
) -> ResourceFunction:
    """A resource function for a rule with `STUDY_INPUTS`, which doubles on each retry."""

    def compute_request(wildcards: Any, input: Any, attempt: int) -> int:
        size = read_job_size(input, int(wildcards.get("shards", 1)), split_count)
        name = method or wildcards.get("method")
        return scale_for_attempt(estimate(size, get_method(name) if name else None), attempt)

    return compute_request


def _estimate_fit(size: JobSize, spec: MethodSpec | None) -> ResourceEstimate:
    return spec.estimate_resources(size) if spec and size.splits else ResourceEstimate(0, 0)
