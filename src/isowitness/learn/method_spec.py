"""What a learning method declares about itself. Every job that parses the Snakefile imports it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from isowitness.settings import ModelSettings
lazy from isowitness.learn.problem import Learner, Problem

# An alias stays lazy, whereas `dataclass` would evaluate the annotation and import NumPy.
type LearnerFactory = Callable[[Problem, ModelSettings], Learner]
type MethodInput = Literal["other_terms", "features", "proteins"]

# The config keys that have an effect only through an input.
INPUT_KEYS: frozendict[str, tuple[str, ...]] = frozendict(
    other_terms=(),
    features=("model.features", "model.sequence_features"),
    proteins=("model.domains", "model.domain_hmms", "model.protein_model"),
)


@dataclass(frozen=True)
class JobSize:
    """The dimensions that decide the memory and run time of one learning job."""

    isoforms: int
    samples: int
    terms: int  # predicted by this job
    annotated_terms: int  # with any gene in the matrix, predicted or not
    splits: int  # folds or bootstrap draws; 0 for a job that only reads scores


@dataclass(frozen=True)
class ResourceEstimate:
    """What fitting needs. The workflow adds what loading the study and scoring need."""

    memory_bytes: int
    operations: int  # multiply-adds


def estimate_linear_resources(size: JobSize) -> ResourceEstimate:
    """For one linear model of the samples per term and split."""
    solver_vectors = 12  # per term, beside the coefficients of each split
    row_overhead = 100  # the elementwise work on a row, in samples of its matrix product
    return ResourceEstimate(
        memory_bytes=4 * (size.splits + solver_vectors) * size.terms * size.samples,
        operations=size.splits
        * (size.terms + size.samples)
        * size.isoforms
        * (size.samples + row_overhead),
    )


@dataclass(frozen=True)
class MethodSpec:
    """A learning method, as `model.methods` names it.

    Attributes
    ----------
    name : the value in `model.methods`, and the directory under `results/`.
    description : completes the sentence "NAME is ..." in the report.
    factory : builds the learner. It can read `seed` and the `parameters` from the settings.
    inputs : the optional fields of `Problem` to load.
    parameters : the keys of `model` that the factory reads. Changing one reruns the method.
    shard_axis : "terms" if terms are fitted independently, in `model.shards` jobs; else None.
    reconciles_hierarchy : whether no term's probability may exceed that of an ancestor.
    distinguishes_isoforms : False if all isoforms of a gene get the same score.
    estimate_resources : what a job requests from a cluster.
    """

    name: str
    description: str
    factory: LearnerFactory
    inputs: tuple[MethodInput, ...] = ()
    parameters: tuple[str, ...] = ()
    shard_axis: Literal["terms"] | None = "terms"
    reconciles_hierarchy: bool = False
    distinguishes_isoforms: bool = True
    estimate_resources: Callable[[JobSize], ResourceEstimate] = estimate_linear_resources

    @property
    def config_keys(self) -> tuple[str, ...]:
        """The dotted config keys that this method uses and another method may ignore."""
        input_keys = (key for name in self.inputs for key in INPUT_KEYS[name])
        return (*(f"model.{key}" for key in self.parameters), *input_keys)
