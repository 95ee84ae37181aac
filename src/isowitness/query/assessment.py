"""The interpretation of predictions: which are notable, which isoforms are picked, and why.

Every interface calls `assess_block`, so all of them give the same answer.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from isowitness.evaluate.leads import (
    DECIDED_LEADS,
    LEADS,
    Picks,
    grade_leads,
    pick_isoforms,
)
from isowitness.evaluate.regulation import BOTH_DIRECTIONS
from isowitness.learn.methods import load_methods
from isowitness.learn.significance import NOTABLE_Q
from isowitness.query.method import MethodResults
from isowitness.query.scores import ScoreBlock

# Predictions of format 1 have no q. They keep the threshold that they were published with.
FORMAT1_NOTABLE_FOLD_CHANGE = 2.0
NOT_EXPRESSED = "not expressed in any sample"
NO_EVIDENCE = "no isoform has evidence for this term"
BOTH_DIRECTIONS_REASON = (
    "the gene regulates this process in both directions, and the evidence does not say which "
    "isoform does which"
)
# The reasons of a trailing isoform where the method stores none.
LOWER_SCORE = "lower score"
LOWER_EXPRESSION_SCORE = "its expression profile fits the term less well"
# More isoforms with the same protein are counted, not named, to keep a reason within one line.
_MAX_NAMED_ISOFORMS = 3


@dataclass(frozen=True)
class Assessment:
    """Unless stated otherwise, every array is (isoforms, terms), as in `block`."""

    block: ScoreBlock
    isoforms: np.ndarray  # (isoforms,) identifiers
    picks: Picks
    leads: np.ndarray  # indices into `LEADS`
    is_bidirectional: np.ndarray  # the gene is annotated to the term and to its opposite
    is_notable: np.ndarray
    is_known: np.ndarray  # the gene is annotated to the term
    has_evidence: np.ndarray  # the annotation is known, or some isoform of the gene is notable
    default_reason: str  # replaces an empty stored reason

    def explain(self, rows: np.ndarray, columns: np.ndarray) -> pd.Categorical:
        """The reason for each cell (rows[i], columns[i]) of the block."""
        picks, proteins = self.picks, self.picks.siblings.protein_indices
        is_picked, best_rows = picks.is_picked[rows, columns], picks.best_rows[rows, columns]
        # An isoform with another protein is picked only if it ties with the best.
        is_best_protein = proteins[rows] == proteins[best_rows]
        competitors = np.where(is_best_protein, picks.runner_up_rows[rows, columns], best_rows)
        is_compared = is_picked & self.has_evidence[rows, columns]
        stored_reasons = np.full(len(rows), "", object)
        if "reason" in self.block.columns:  # a pick is explained by what lowered its competitor
            reason_rows = np.where(is_picked, competitors, rows)
            stored_reasons = self.block.columns["reason"][reason_rows, columns]
        reason_codes, reason_texts = pd.factorize(stored_reasons)
        # Millions of cells have few distinct cases, so each case is formatted once.
        case_indices, cases = _factorize_rows(
            self.leads[rows, columns],
            np.where(is_compared, rows, -1),
            np.where(is_compared, competitors, -1),
            reason_codes,
            self.is_bidirectional[rows, columns],
        )
        describe_protein = cache(self._describe_same_protein)
        texts = [
            _format_reason(
                LEADS[lead],
                describe_protein(row) if row >= 0 else None,
                self.isoforms[competitor] if competitor >= 0 else None,
                reason_texts[reason],
                self.default_reason,
                bool(is_bidirectional),
            )
            for lead, row, competitor, reason, is_bidirectional in cases
        ]
        codes, categories = pd.factorize(pd.Index(texts, dtype=str))
        return pd.Categorical.from_codes(codes[case_indices], categories)

    @cached_property
    def _has_same_protein_sibling(self) -> np.ndarray:
        proteins = self.picks.siblings.protein_indices
        return np.bincount(proteins)[proteins] > 1

    def _describe_same_protein(self, row: int) -> str:
        if not self._has_same_protein_sibling[row]:
            return ""
        siblings = self.picks.siblings
        gene, proteins = siblings.gene_indices[row], siblings.protein_indices
        names = [
            self.isoforms[other]
            for other in range(*siblings.gene_indices.searchsorted([gene, gene + 1]))
            if other != row and proteins[other] == proteins[row] and siblings.is_expressed[other]
        ]
        return format_same_protein(names)


def assess_block(method: MethodResults, block: ScoreBlock) -> Assessment:
    """`block` holds predictions of whole genes."""
    results = method.results
    siblings = results.siblings.select(block.rows)
    picks = pick_isoforms(block.columns["score"], siblings)
    is_notable = find_notable(block.columns) & siblings.is_expressed[:, None]
    is_known = results.known_annotations[:, block.terms][results.bags[block.rows]].toarray()
    directions = results.regulation.get_directions(results.bags[block.rows], block.terms)
    spec = load_methods().get(method.name)
    return Assessment(
        block=block,
        isoforms=results.isoforms["isoform"].iloc[block.rows].to_numpy(),
        picks=picks,
        leads=grade_leads(picks, method.lead_calibration, block.columns, directions),
        is_bidirectional=directions == BOTH_DIRECTIONS,
        is_notable=is_notable,
        is_known=is_known,
        has_evidence=is_known | siblings.broadcast_gene_maxima(is_notable).astype(bool),
        default_reason=LOWER_EXPRESSION_SCORE if spec and not spec.inputs else LOWER_SCORE,
    )


def find_notable(columns: dict[str, np.ndarray]) -> np.ndarray:
    """Which predictions pass the threshold, whether or not the isoform is expressed."""
    if "q" in columns:
        return columns["q"] <= NOTABLE_Q
    return columns["fold_change"] >= FORMAT1_NOTABLE_FOLD_CHANGE


def describe_notable(method: MethodResults) -> str:
    """The threshold of `find_notable`, as a noun phrase."""
    if method.predictions and not method.predictions.has_column("q"):
        return f"a fold change of {FORMAT1_NOTABLE_FOLD_CHANGE:g} or more"
    return f"q of {NOTABLE_Q:g} or less"


def format_same_protein(isoforms: list[str]) -> str:
    if not isoforms:
        return ""
    text = f"same protein as {', '.join(isoforms[:_MAX_NAMED_ISOFORMS])}"
    omitted_count = len(isoforms) - _MAX_NAMED_ISOFORMS
    return f"{text} and {omitted_count} more" if omitted_count > 0 else text


def _factorize_rows(*columns: np.ndarray) -> tuple[np.ndarray, list[list[int]]]:
    """Each row's index among the distinct rows, and those. The columns hold integers from -1."""
    shifted = [column.astype(np.int64) + 1 for column in columns]
    shape = [int(column.max(initial=0)) + 1 for column in shifted]
    indices, keys = pd.factorize(np.ravel_multi_index(shifted, shape))
    return indices, (np.column_stack(np.unravel_index(keys, shape)) - 1).tolist()


def _format_reason(
    lead: str,
    same_protein: str | None,
    competitor: str | None,
    stored_reason: str,
    default_reason: str,
    is_bidirectional: bool,
) -> str:
    """`same_protein` is None for an isoform that is not picked, or has no evidence."""
    if lead == "silent":
        return NOT_EXPRESSED
    if lead == "behind":
        return stored_reason or default_reason
    if same_protein is None:
        return NO_EVIDENCE
    if lead == "only":
        return "the gene's only expressed isoform"
    if lead == "shared":
        return same_protein
    if is_bidirectional:
        comparison = BOTH_DIRECTIONS_REASON
    elif lead in DECIDED_LEADS:
        comparison = f"runner-up {competitor}: {stored_reason or default_reason}"
    else:
        comparison = f"the evidence does not separate it from {competitor}"
        comparison += f" (runner-up: {stored_reason})" if stored_reason else ""
    return f"{same_protein}; {comparison}" if same_protein else comparison
