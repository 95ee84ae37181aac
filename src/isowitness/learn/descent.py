"""The state of one term's fit, its next descent direction, and the convergence test."""

from typing import NamedTuple

import numpy as np

from isowitness.learn import newton
from isowitness.learn.compiled import compiled
from isowitness.learn.newton import add_scaled, compute_dot
from isowitness.learn.training import Candidates, TrainingSet

STEP_TOLERANCE = 3e-3  # the estimated distance to the solution, relative to its norm
GRADIENT_TOLERANCE = 2e-2  # the same for the gradient's norm, an upper bound on that distance
MIN_RELATIVE_DECREASE = 1e-15  # below float32's precision, relative to the objective at 0
MAX_STEPS = 200  # in one round
EXACT_AFTER = 12  # steps in one round, after which the background's true curvature is used
SECANTS = 2  # previous steps in the quasi-Newton model of the background


class SolverState(NamedTuple):
    """The progress of every term; each array has terms on its first axis."""

    coefficients: np.ndarray
    direction: np.ndarray
    loss_gradient: np.ndarray  # the background's weighted losses times its rows, summed
    active: np.ndarray  # weight of the background rows that have a loss
    steps: np.ndarray  # the last few steps ...
    changes: np.ndarray  # ... and their changes of `loss_gradient`
    passes: np.ndarray
    round_start: np.ndarray  # at which pass
    rounds: np.ndarray
    assignments: np.ndarray  # a hash of each round's labels
    scores: np.ndarray  # of the candidates, and laid out as they are


@compiled
def compute_class_costs(
    training: TrainingSet, rows: np.ndarray, labels: np.ndarray, cost: float
) -> tuple[float, np.ndarray]:
    """Twice the cost of a background row and of each candidate, with the classes balanced."""
    positive, total = 0.0, training.total
    for i in range(len(rows)):
        positive += training.weights[rows[i]] * (labels[i] == 1)
        total -= training.weights[rows[i]] * (labels[i] == 0)
    negative_cost, positive_cost = cost * total / (total - positive), cost * total / positive
    costs = np.zeros(len(rows), np.float32)
    for i in range(len(rows)):
        if labels[i] != 0:
            costs[i] = training.weights[rows[i]] * (
                positive_cost if labels[i] == 1 else negative_cost
            )
    return negative_cost, costs


@compiled
def update_direction(
    training: TrainingSet,
    candidates: Candidates,
    state: SolverState,
    cost: float,
    term: int,
    background: np.ndarray,
) -> bool:
    """Set the term's next direction. Returns whether its fit has converged."""
    span = slice(candidates.starts[term], candidates.starts[term + 1])
    rows, labels, scores = candidates.rows[span], candidates.labels[span], state.scores[span]
    coefficients, size = state.coefficients[term], state.loss_gradient.shape[1]
    background_cost, costs = compute_class_costs(training, rows, labels, cost)
    steps = state.passes[term] - state.round_start[term]
    # At a high cost few background rows keep a loss, and they do not represent the rest.
    exact = steps >= EXACT_AFTER or state.active[term] < 0.1 * training.total

    gradient = coefficients.copy()
    add_scaled(gradient, background_cost, state.loss_gradient[term])
    active_rows = np.empty(len(background) if exact else len(rows), np.int64)
    row_costs = np.empty(len(active_rows), np.float32)
    used_count = 0
    for i in range(len(rows)):
        loss = 1 - labels[i] * scores[i]
        if loss > 0:
            add_scaled(gradient, -labels[i] * loss * costs[i], training.rows[rows[i]])
            active_rows[used_count], row_costs[used_count] = rows[i], costs[i]
            used_count += 1

    diagonal = np.zeros(size, np.float32)
    vectors = np.empty((2 * SECANTS + 2, size), np.float32)
    factors = np.zeros(len(vectors), np.float32)
    if exact:
        for row in range(len(background)):
            if background[row] > -1:
                active_rows[used_count], row_costs[used_count] = (
                    row,
                    background_cost * training.weights[row],
                )
                used_count += 1
    else:
        add_scaled(diagonal, state.active[term] / training.total, training.curvature)
        for age in range(SECANTS):
            secant_index = (state.passes[term] + age) % SECANTS
            step, change = state.steps[term, secant_index], state.changes[term, secant_index]
            newton.update_curvature(diagonal, vectors, factors, 2 * age, step, change)
        # A loss is score + 1, so `loss_gradient` is exactly the curvature times this vector.
        shifted = coefficients.copy()
        add_scaled(shifted, 1.0, training.constant)
        newton.update_curvature(
            diagonal, vectors, factors, 2 * SECANTS, shifted, state.loss_gradient[term]
        )
    for j in range(size):
        diagonal[j] = 1 + background_cost * diagonal[j]
    for i in range(len(factors)):
        factors[i] *= background_cost
    direction = state.direction[term]
    newton.solve_direction(
        training,
        active_rows[:used_count],
        row_costs[:used_count],
        diagonal,
        vectors,
        factors,
        gradient,
        direction,
    )
    predicted_decrease, norm = (
        -compute_dot(gradient, direction),
        compute_dot(coefficients, coefficients),
    )
    # The decrease relies on the curvature model; the gradient's norm bounds the true distance.
    is_converged = (
        predicted_decrease <= STEP_TOLERANCE**2 * norm
        and compute_dot(gradient, gradient) <= GRADIENT_TOLERANCE**2 * norm
    )
    return bool(
        is_converged
        or predicted_decrease <= MIN_RELATIVE_DECREASE * cost * training.total
        or steps >= MAX_STEPS
    )
