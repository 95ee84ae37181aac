"""The method that learns all terms together, from expression and from the proteins."""

from isowitness.learn.method_spec import JobSize, MethodSpec, ResourceEstimate
from isowitness.settings import ModelSettings
lazy from isowitness.learn.joint.model import Joint
lazy from isowitness.learn.problem import Learner, Problem


def create_joint_learner(problem: Problem, settings: ModelSettings) -> Learner:
    return Joint(problem, settings.seed)


def estimate_joint_resources(size: JobSize) -> ResourceEstimate:
    """The factors were fitted to the measured jobs of docs/performance.md."""
    # About a third of the annotated terms are large enough to serve as auxiliary targets.
    terms = max(size.terms, size.annotated_terms // 3)
    shared_values = size.isoforms * 9000 + terms**2 * 6
    values_per_split = size.isoforms * 200 + terms * 450 + terms**2 // 3
    return ResourceEstimate(
        memory_bytes=4 * (shared_values + size.splits * values_per_split),
        operations=size.splits * (terms + size.samples) * size.isoforms * 500,
    )


METHODS = (
    MethodSpec(
        name="joint",
        description="one model for all terms, in two factors: whether a gene has the function, and "
        "which of its isoforms carries it, from expression and what is known of the proteins. "
        "Its probabilities are made consistent with the GO hierarchy",
        factory=create_joint_learner,
        inputs=("other_terms", "features", "proteins"),
        shard_axis=None,
        reconciles_hierarchy=True,
        estimate_resources=estimate_joint_resources,
    ),
)
