"""The methods of Eksi et al. (2013): four multiple-instance SVMs and two controls."""

from isowitness.learn.method_spec import MethodSpec
from isowitness.settings import ModelSettings
lazy from isowitness.learn import svm, witnesses
lazy from isowitness.learn.problem import Learner, Problem

PARAMETERS = ("C", "pseudocount")
MI_SVM_DESCRIPTION = (
    "mi-SVM: a linear SVM per term on standardised isoform expression, refitted until the "
    "witnesses repeat. These are each positive gene's best isoform and those above the {} of the "
    "negative genes' isoform scores"
)


def _define_instance_method(name: str, rule_name: str, description: str) -> MethodSpec:
    """`rule_name` names a constant of `witnesses`, which loads Numba when it is first read."""

    def create_learner(problem: Problem, settings: ModelSettings) -> Learner:
        rule = getattr(witnesses, rule_name)
        return svm.create_instance_svm(
            problem,
            cost=settings.C,
            pseudocount=settings.pseudocount,
            rule=rule,
            witness_seed=settings.seed if rule == witnesses.FIXED else None,
        )

    return MethodSpec(name, description, create_learner, parameters=PARAMETERS)


def _create_gene_svm(problem: Problem, settings: ModelSettings) -> Learner:
    return svm.GeneSVM(problem, cost=settings.C, pseudocount=settings.pseudocount)


METHODS = (
    _define_instance_method("mi_svm", "QUARTILE", MI_SVM_DESCRIPTION.format("75th percentile")),
    _define_instance_method("mi_svm_mode", "MODE", MI_SVM_DESCRIPTION.format("mode")),
    _define_instance_method("mi_svm_max", "MAXIMUM", MI_SVM_DESCRIPTION.format("maximum")),
    _define_instance_method(
        "max_witness",
        "BEST_ONLY",
        "MI-SVM: each positive gene's best isoform is its only witness, and its other isoforms "
        "are left out of training",
    ),
    _define_instance_method(
        "random_witness",
        "FIXED",
        "a control in which one random isoform is each positive gene's witness",
    ),
    MethodSpec(
        name="gene_svm",
        description="a control that learns from genes' summed abundance, and gives all isoforms "
        "of a gene the same score",
        factory=_create_gene_svm,
        parameters=PARAMETERS,
        distinguishes_isoforms=False,
    ),
)
