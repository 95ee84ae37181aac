"""What the report is built from. `plan.report` supplies the fields of these classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class ReportFiles:
    sample_qc: str | Path
    matrix_summary: str | Path
    go_summary: str | Path
    count_records: Sequence[str | Path]  # by sample; none in a run from a matrix
    isoform_count_metrics: str | Path
    mean_expression_metrics: str | Path
    # These three follow `model.methods`.
    metrics: Sequence[str | Path]
    witness_recovery: Sequence[str | Path]
    curated_summaries: Sequence[str | Path]

    @classmethod
    def from_inputs(cls, inputs: Any) -> Self:
        """From a rule's named inputs."""
        return cls(**{field.name: getattr(inputs, field.name) for field in fields(cls)})


@dataclass(frozen=True)
class ReportedMethod:
    name: str
    description: str
    distinguishes_isoforms: bool
    parameters: Mapping[str, Any]  # the keys of `model` that it reads
    input_keys: Sequence[str]  # the dotted config keys of what it learns from besides expression


@dataclass(frozen=True)
class ReportedAnalysis:
    method: str  # "" for an analysis of the whole study
    title: str
    caption: str
    is_headline: bool
    stem: str  # of its three files
