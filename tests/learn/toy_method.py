"""A method for the tests, which copy this module into `isowitness/learn/methods/`."""

from dataclasses import dataclass

lazy import numpy as np

from isowitness.learn.method_spec import MethodSpec
lazy from isowitness.learn.problem import LinearModel, standardise_columns


@dataclass
class CentroidLearner:
    problem: object

    def fit(self, draws):
        problem = self.problem
        features = standardise_columns(problem.expression)
        weights = (problem.annotated.toarray() * draws)[:, problem.bags].astype(np.float32)
        return LinearModel(features, weights @ features, np.zeros(len(weights), np.float32))


METHODS = (
    MethodSpec(
        name="centroid",
        description="the similarity to the summed profile of a term's genes",
        factory=lambda problem, settings: CentroidLearner(problem),
    ),
)
