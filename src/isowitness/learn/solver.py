"""Fit the multiple-instance SVMs of many terms at once.

Each pass over the training rows is two matrix products for a whole batch of terms: one turns their
directions into changes of score, the other their losses into gradients. Between passes each term
advances independently through Newton steps and witness rounds, and a finished term frees its slot
for the next. A term's index in the batch changes at most its rounding.
"""

from typing import NamedTuple

import numpy as np

from isowitness.learn import newton, witnesses
from isowitness.learn.compiled import compiled, compiled_once
from isowitness.learn.descent import SECANTS, SolverState, compute_class_costs, update_direction
from isowitness.learn.newton import add_scaled
from isowitness.learn.training import Candidates, TrainingSet

MAX_ROUNDS = 100  # a safeguard: the witnesses usually repeat within ten
BATCH_BYTES = 2**27  # bounds the two (batch, rows) float32 arrays
LANES = 16  # float32 values in the widest vector register


class Solution(NamedTuple):
    coefficients: np.ndarray  # (terms, dimensions)
    rounds: np.ndarray
    passes: np.ndarray


def solve_terms(training: TrainingSet, candidates: Candidates, cost: float, rule: int) -> Solution:
    """Fit every term. `candidates.labels` ends as the labels of each term's last fit."""
    terms = len(candidates.starts) - 1
    count, size = training.rows.shape
    state = SolverState(
        coefficients=np.zeros((terms, size), np.float32),
        direction=np.zeros((terms, size), np.float32),
        loss_gradient=np.zeros((terms, size), np.float32),
        active=np.zeros(terms),
        steps=np.zeros((terms, SECANTS, size), np.float32),
        changes=np.zeros((terms, SECANTS, size), np.float32),
        passes=np.zeros(terms, np.int64),
        round_start=np.zeros(terms, np.int64),
        rounds=np.zeros(terms, np.int64),
        assignments=np.zeros((terms, MAX_ROUNDS), np.uint64),
        scores=np.zeros(len(candidates.rows), np.float32),
    )
    # Wide batches suit the products; with few features, staying in the cache matters more.
    width = _round_up_to_lanes(min(size, 256, terms, BATCH_BYTES // (8 * count) + 1))
    scores = np.empty((width, count), np.float32)
    score_changes = np.empty((width, count), np.float32)
    slots = np.full(width, -1)  # the term that each row of `scores` belongs to
    next_term = 0
    while True:
        next_term = _fill_slots(training, candidates, state, cost, slots, scores, next_term)
        active_slots = np.flatnonzero(slots >= 0)
        if not len(active_slots):
            return Solution(state.coefficients, state.rounds, state.passes)
        # Multiples of LANES avoid the edge kernels of BLAS, which are slower and round differently.
        directions = state.direction[
            np.resize(slots[active_slots], _round_up_to_lanes(len(active_slots)))
        ]
        batch = np.matmul(directions, training.rows.T, out=score_changes[: len(directions)])
        _take_steps(training, candidates, state, cost, slots, scores, active_slots, batch)
        loss_gradients = batch @ training.rows
        _update_directions(
            training, candidates, state, cost, rule, slots, scores, active_slots, loss_gradients
        )


def _round_up_to_lanes(count: int) -> int:
    return max(1, -(-count // LANES)) * LANES


@compiled_once
def _fill_slots(
    training: TrainingSet,
    candidates: Candidates,
    state: SolverState,
    cost: float,
    slots: np.ndarray,
    scores: np.ndarray,
    next_term: int,
) -> int:
    """Start the next terms in the free slots, at zero, where the gradient is known."""
    for slot in range(len(slots)):
        while slots[slot] < 0 and next_term < len(state.rounds):
            term = next_term
            next_term += 1
            span = slice(candidates.starts[term], candidates.starts[term + 1])
            if span.stop - span.start in (0, len(training.weights)):
                continue  # with one class there is nothing to learn, and every score stays 0
            scores[slot].fill(0)
            add_scaled(state.loss_gradient[term], 1.0, training.row_sum)
            state.active[term] = training.total
            for row in candidates.rows[span]:
                scores[slot, row] = witnesses.ABSENT
                add_scaled(state.loss_gradient[term], -training.weights[row], training.rows[row])
                state.active[term] -= training.weights[row]
            state.assignments[term, 0] = witnesses.hash_labels(candidates.labels[span])
            state.rounds[term] = 1
            update_direction(training, candidates, state, cost, term, scores[slot])
            slots[slot] = term
    return next_term


@compiled_once
def _take_steps(
    training: TrainingSet,
    candidates: Candidates,
    state: SolverState,
    cost: float,
    slots: np.ndarray,
    scores: np.ndarray,
    active_slots: np.ndarray,
    score_changes: np.ndarray,
) -> None:
    """Take each term's best step. Its row of `score_changes` becomes its weighted losses."""
    for k in range(len(active_slots)):
        term, background = slots[active_slots[k]], scores[active_slots[k]]
        span = slice(candidates.starts[term], candidates.starts[term + 1])
        rows, labels, candidate_scores = (
            candidates.rows[span],
            candidates.labels[span],
            state.scores[span],
        )
        background_cost, costs = compute_class_costs(training, rows, labels, cost)
        signed_scores, signed_changes = (
            np.empty_like(candidate_scores),
            np.empty_like(candidate_scores),
        )
        for i in range(len(rows)):
            signed_scores[i], signed_changes[i] = (
                -labels[i] * candidate_scores[i],
                -labels[i] * score_changes[k, rows[i]],
            )
        length = newton.find_step_length(
            state.coefficients[term],
            state.direction[term],
            (background, score_changes[k], training.weights),
            background_cost,
            (signed_scores, signed_changes, costs),
        )
        for i in range(len(rows)):
            candidate_scores[i] += length * score_changes[k, rows[i]]
        state.active[term] = newton.take_step(
            background, score_changes[k], training.weights, length
        )
        step = state.steps[term, state.passes[term] % SECANTS]
        step.fill(0)
        add_scaled(step, length, state.direction[term])
        add_scaled(state.coefficients[term], 1.0, step)


@compiled_once
def _update_directions(
    training: TrainingSet,
    candidates: Candidates,
    state: SolverState,
    cost: float,
    rule: int,
    slots: np.ndarray,
    scores: np.ndarray,
    active_slots: np.ndarray,
    loss_gradients: np.ndarray,
) -> None:
    """Update each direction. A term that has converged gets new witnesses, or frees its slot."""
    for k in range(len(active_slots)):
        term, background = slots[active_slots[k]], scores[active_slots[k]]
        change = state.changes[term, state.passes[term] % SECANTS]
        for j in range(len(change)):
            change[j] = loss_gradients[k, j] - state.loss_gradient[term, j]
            state.loss_gradient[term, j] = loss_gradients[k, j]
        state.passes[term] += 1
        while update_direction(training, candidates, state, cost, term, background):
            if not _start_next_round(training, candidates, state, rule, term, background):
                add_scaled(state.coefficients[term], 1.0, state.direction[term])
                slots[active_slots[k]] = -1
                break


@compiled
def _start_next_round(
    training: TrainingSet,
    candidates: Candidates,
    state: SolverState,
    rule: int,
    term: int,
    background: np.ndarray,
) -> bool:
    """Choose witnesses by the current fit. Returns False, changing nothing, if they repeat."""
    if rule == witnesses.FIXED or state.rounds[term] == MAX_ROUNDS:
        return False
    span = slice(candidates.starts[term], candidates.starts[term + 1])
    labels = np.empty_like(candidates.labels[span])
    cut = witnesses.compute_witness_threshold(rule, background, training.weights)
    witnesses.relabel_candidates(
        rule, cut, state.scores[span], training.bags[candidates.rows[span]], labels
    )
    assignment = witnesses.hash_labels(labels)
    for earlier in state.assignments[term, : state.rounds[term]]:
        if earlier == assignment:
            return False
    for i in range(len(labels)):
        candidates.labels[span.start + i] = labels[i]
    state.assignments[term, state.rounds[term]] = assignment
    state.rounds[term] += 1
    state.round_start[term] = state.passes[term]
    return True
