"""The classification tasks and their cross-validation folds."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from isowitness.common.errors import InputError
from isowitness.learn.splits import assign_folds

log = logging.getLogger(__name__)

MIN_CLASS_EXONS, MIN_CLASS_GENES = 10, 5  # in each class; then no training set lacks one
TRAINING_CONTROL_RATIO = 4  # for each skipped exon; more add time and little else


@dataclass(frozen=True)
class Task:
    """Each array has an entry for every exon."""

    name: str
    classes: tuple[str, str]  # the positive first
    positive: np.ndarray
    skipped: np.ndarray  # in a class of skipped exons, as opposed to controls
    trained: np.ndarray  # learned from, outside its own fold
    tested: np.ndarray  # counts towards the metrics


def assign_gene_groups(exons: pd.DataFrame) -> np.ndarray:
    """Number each exon's gene. Genes with an identical exon, such as recent copies, are one."""
    gene, genes = pd.factorize(exons["gene"], sort=True)
    sequence = len(genes) + pd.factorize(exons["exon"])[0]
    links = sparse.coo_array((np.ones(len(gene)), (gene, sequence)), (sequence.max() + 1,) * 2)
    return pd.factorize(connected_components(links, directed=False)[1][gene])[0]


def assign_stratified_folds(
    groups: np.ndarray, skipped_in: np.ndarray, tissues: Sequence[str], folds: int, seed: int
) -> np.ndarray:
    """Each exon's fold. Genes with each kind of skipped exon are spread evenly."""
    first, second = (np.isin(groups, groups[skipped_in == name]) for name in tissues)
    kinds, fold = first + 2 * second, np.empty(len(groups), int)
    for kind in np.unique(kinds):
        fold[kinds == kind] = assign_folds(pd.factorize(groups[kinds == kind])[0], folds, seed)
    return fold


def define_tasks(
    groups: np.ndarray, skipped_in: np.ndarray, tissues: Sequence[str], seed: int
) -> tuple[list[Task], list[str]]:
    """The tasks that have enough exons, and a sentence on each that has not.

    `skipped_in` is "" for an exon that was not measured.
    """
    first, second = (skipped_in == name for name in tissues)
    order = np.random.default_rng([seed, 3]).permutation(len(groups))

    def define_control_task(tissue: str, skipped: np.ndarray) -> Task:
        controls = order[((skipped_in != "") & ~skipped)[order]]
        trained, tested = skipped.copy(), skipped.copy()
        trained[controls[: TRAINING_CONTROL_RATIO * skipped.sum()]] = True
        tested[controls[: skipped.sum()]] = True
        classes = (f"skipped in {tissue}", f"not skipped in {tissue}")
        return Task(f"{tissue}_skipped", classes, skipped, skipped, trained, tested)

    either, classes = first | second, (f"skipped in {tissues[0]}", f"skipped in {tissues[1]}")
    tasks, warnings = [], []
    for task in (
        define_control_task(tissues[0], first),
        define_control_task(tissues[1], second),
        Task("_vs_".join(tissues), classes, first, either, either, either),
    ):
        if warning := _describe_insufficient_class(task, groups):
            log.warning("Warning: %s", warning)
            warnings.append(warning)
        else:
            tasks.append(task)
    if not tasks:
        raise InputError(
            "Too few exons differ between the tissues to learn from. Lower splicing.min_difference "
            "(with exon-level expression, splicing.standard_deviations), or give more exons."
        )
    return tasks, warnings


def _describe_insufficient_class(task: Task, groups: np.ndarray) -> str:
    for name, members in zip(task.classes, (task.positive, ~task.positive), strict=True):
        member_groups = groups[members & task.tested]
        if len(member_groups) < MIN_CLASS_EXONS or len(set(member_groups)) < MIN_CLASS_GENES:
            return (
                f"{task.name} is left out: {len(member_groups)} exons of "
                f"{len(set(member_groups))} genes are {name}, and the minimum is "
                f"{MIN_CLASS_EXONS} exons of {MIN_CLASS_GENES} genes."
            )
    return ""
