"""Resource functions for rules. Each request doubles on every retry."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from isowitness.plan.rules import cache_signature

MB_PER_GB = 1024
BYTES_PER_GB = 2**30


def scale_for_attempt(request: float, attempt: int) -> int:
    """Return `request` doubled once per retry. `attempt` counts from 1."""
    return int(request * 2 ** (attempt - 1))


def scale_resource(base: int, per_input_gb: float = 0) -> Callable[..., int]:
    """Return a resource function of `base` plus `per_input_gb` times the job's input size."""
    if not per_input_gb:  # Snakemake is slow to measure inputs
        return cache_signature(lambda wildcards, attempt: scale_for_attempt(base, attempt))
    return lambda wildcards, input, attempt: scale_for_attempt(
        base + per_input_gb * input.size_mb / MB_PER_GB, attempt
    )


def scale_resource_by_directory(input_name: str, base: int, per_gb: float) -> Callable[..., int]:
    """Like `scale_resource`, for a directory input, whose files Snakemake does not count."""

    @cache_signature
    def compute_request(wildcards: Any, input: Any, attempt: int) -> int:
        directory = Path(input[input_name])
        files = directory.rglob("*") if directory.exists() else ()  # absent in most dry runs
        byte_count = sum(file.stat().st_size for file in files)
        return scale_for_attempt(base + per_gb * byte_count / BYTES_PER_GB, attempt)

    return compute_request
