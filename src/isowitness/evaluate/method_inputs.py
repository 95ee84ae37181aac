"""Load the optional inputs that a method declares in `MethodSpec.inputs`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from isowitness.common.table_schema import read_result_table
from isowitness.evaluate.study import Study, find_term_groups, read_labels
from isowitness.learn.problem import Problem
lazy from isowitness.features.protein_files import load_protein_evidence
lazy from isowitness.features.sets import load_features

type OptionalPath = str | Path | None


@dataclass(frozen=True)
class MethodFiles:
    """`plan.learn.get_method_inputs` has all of these keys. None: not configured or not used."""

    all_annotations: OptionalPath = None
    features: OptionalPath = None
    isoform_proteins: OptionalPath = None
    isoform_sequences: OptionalPath = None
    isoform_domains: OptionalPath = None
    isoform_embeddings: OptionalPath = None

    @classmethod
    def from_inputs(cls, inputs: Any) -> Self:
        """From a rule's named inputs. A missing name raises AttributeError."""
        paths = {field.name: getattr(inputs, field.name) for field in fields(cls)}
        return cls(**{name: get_optional_path(path) for name, path in paths.items()})


def get_optional_path(paths: Sequence[str]) -> str | None:
    """The path of a rule input that is a list of zero or one files."""
    return paths[0] if paths else None


def add_method_inputs(study: Study, files: MethodFiles) -> Study:
    problem = study.problem
    if files.all_annotations:
        problem = _add_other_terms(study, files.all_annotations)
    if files.features:
        problem = replace(problem, features=load_features(files.features))
    if files.isoform_proteins and files.isoform_sequences:
        proteins = load_protein_evidence(
            files.isoform_proteins,
            files.isoform_sequences,
            files.isoform_domains,
            files.isoform_embeddings,
        )
        problem = replace(problem, proteins=proteins)
    return replace(study, problem=problem)


def _add_other_terms(study: Study, path: str | Path) -> Problem:
    terms, labels = read_labels(path, study.genes)
    indices = np.flatnonzero(~terms.isin(study.terms))
    table = read_result_table(path, {"term": str, "namespace": str})
    return replace(
        study.problem,
        other_terms=labels[indices],
        other_term_groups=find_term_groups(table, terms[indices]),
        other_term_ids=terms[indices].to_numpy(str),
    )
