"""The `joint` learner: how likely a gene is to have a term, times each isoform's part in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isowitness.learn.joint.gene_inputs import GeneInputs
from isowitness.learn.joint.gene_model import GeneModel
from isowitness.learn.joint.isoform_inputs import IsoformInputs
from isowitness.learn.joint.isoform_model import IsoformModel
from isowitness.learn.joint.isoform_prior import IsoformPrior
from isowitness.learn.joint.protein_inputs import ProteinInputs
from isowitness.learn.joint.targets import Targets, TermBlock
from isowitness.learn.problem import Problem


@dataclass(frozen=True)
class JointModel:
    """Scores whole genes that its training left out."""

    bags: np.ndarray  # (isoforms,)
    term_count: int  # of the predicted terms; `targets` also has auxiliary ones
    targets: Targets
    gene_model: GeneModel
    isoform_model: IsoformModel

    def score(self, rows: np.ndarray, terms: slice = slice(None)) -> np.ndarray:
        """(rows, terms): the logarithm of the predicted enrichment over the average gene."""
        terms = self._check_request(rows, terms)
        if not len(rows):
            return np.empty((0, terms.stop - terms.start), np.float32)
        genes, bags = np.unique(self.bags[rows], return_inverse=True)
        block = TermBlock.build(self.targets, terms)
        scores = self.isoform_model.score(rows, block)
        scores += self.gene_model.score(genes, block)[bags]
        return scores

    def explain(
        self, rows: np.ndarray, terms: slice = slice(None)
    ) -> tuple[np.ndarray, Sequence[str]]:
        """(rows, terms) indices into texts that say why an isoform trails its best sibling."""
        terms, reasons = self._check_request(rows, terms), self.isoform_model.inputs.reasons
        if not len(rows):
            return np.empty((0, terms.stop - terms.start), np.int32), reasons
        return self.isoform_model.explain(rows, TermBlock.build(self.targets, terms)), reasons

    def _check_request(self, rows: np.ndarray, terms: slice) -> slice:
        if not np.isin(self.bags[rows], self.gene_model.held_out, kind="table").all():
            raise ValueError("A joint model scores only genes that it was not trained on.")
        return slice(*terms.indices(self.term_count))


class Joint:
    def __init__(self, problem: Problem, seed: int) -> None:
        """Prepares everything that needs no labels, once for all splits."""
        self.problem, self.seed = problem, seed
        prior = IsoformPrior.build(problem)
        proteins = ProteinInputs.build(problem.proteins, problem.bags)
        self.gene_inputs = GeneInputs.build(problem, prior.weights, proteins, seed)
        self.isoform_inputs = IsoformInputs.build(problem, prior, proteins, seed)

    def fit(self, draws: np.ndarray) -> JointModel:
        targets, held_out = Targets.build(self.problem, draws), np.flatnonzero(draws == 0)
        return JointModel(
            self.problem.bags,
            self.problem.annotated.shape[0],
            targets,
            GeneModel.fit(self.gene_inputs, targets, held_out, self.seed),
            IsoformModel.fit(self.isoform_inputs, targets, held_out),
        )
