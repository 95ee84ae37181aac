"""What an analysis declares about itself. Every job that parses the Snakefile imports it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from isowitness.settings import Settings
lazy from isowitness.analyses.context import AnalysisContext
lazy from isowitness.analyses.result import AnalysisResult

# An alias, because `dataclass` evaluates annotations, which would trigger the lazy imports.
type AnalysisFunction = Callable[[AnalysisContext], AnalysisResult]

# The default analyses of a method share one job, which loads the study and the libraries once.
SHARED_RULE = "analyse_method"
# Captions that several analyses share.
BOX_CAPTION = "Boxes show the quartiles and whiskers the 10th and 90th percentiles."


@dataclass(frozen=True)
class AnalysisSpec:
    """An analysis: a table, a figure and a finding in the report.

    Attributes
    ----------
    name : the stem of its files. Unless `is_default`, `analyses: {NAME: true}` switches it on.
    title, caption : its heading, and the caption of its figure.
    run : computes the result.
    scope : "method" to run for each of `model.methods`, or "study" to run once.
    needs : "files" for `inputs` only; "study" also for the matrix and the labels; "learner" also
        for what fitting the method needs.
    inputs : paths of `layout`. `{method}` stands for the method and each compared method.
    config_keys : the dotted config keys that `run` reads. Changing one reruns the analysis.
    file_keys : the dotted config keys of the user's files that `run` reads.
    list_compared_methods : the other methods whose `inputs` it reads.
    fixed_method : the method of an analysis whose scope is "study", if it has one.
    count_fits : how many times it fits the method, for the job's resources.
    is_headline : whether the finding also stands in the report's first section.
    position : its order in the report.
    rule : the Snakemake rule, `analyse_NAME` by default. Analyses of one rule share a job.
    """

    name: str
    title: str
    caption: str
    run: AnalysisFunction
    scope: Literal["method", "study"] = "method"
    needs: Literal["files", "study", "learner"] = "study"
    inputs: tuple[str, ...] = ()
    config_keys: tuple[str, ...] = ()
    file_keys: tuple[str, ...] = ()
    list_compared_methods: Callable[[Settings], tuple[str, ...]] = lambda settings: ()
    fixed_method: str = ""
    count_fits: Callable[[Settings], int] = lambda settings: 0
    is_default: bool = False
    is_headline: bool = False
    position: int = 1000
    rule: str = ""

    @property
    def rule_name(self) -> str:
        return self.rule or f"analyse_{self.name}"


def list_gene_level_methods(settings: Settings) -> tuple[str, ...]:
    """The comparison that `analyses.gene_svm` switches on. It is also on if that method runs."""
    is_enabled = settings.analyses.gene_svm or "gene_svm" in settings.model.methods
    return ("gene_svm",) if is_enabled else ()


def get_input_name(pattern: str, method: str = "") -> str:
    """The name of a rule's input for a path of `layout` or a dotted config key."""
    return re.sub(r"\W", "_", pattern.format(method=method))
