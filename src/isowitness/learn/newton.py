"""One term's SVM: a Newton direction, and the best step along it.

The objective is `|w|^2 / 2 + sum(cost * max(0, 1 - label * score)^2)`. The few rows of positive
bags enter exactly. The many background rows enter by their gradient, which the solver gets for all
terms from one matrix product, and by a model of their curvature, which costs no pass over them.
"""

import numpy as np

from isowitness.learn.compiled import compiled
from isowitness.learn.training import TrainingSet

ZERO, ONE = np.float32(0), np.float32(1)
CG_TOLERANCE = 0.03  # relative residual; the curvature model is itself approximate
CG_STEPS, LINE_STEPS = 200, 30  # safeguards; the tolerances normally end both loops


@compiled
def compute_dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = ZERO
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def add_scaled(target: np.ndarray, factor: float | np.floating, vector: np.ndarray) -> None:
    scale = np.float32(factor)
    for i in range(len(target)):
        target[i] += scale * vector[i]


@compiled
def apply_curvature(
    diagonal: np.ndarray,
    vectors: np.ndarray,
    factors: np.ndarray,
    vector: np.ndarray,
    out: np.ndarray,
) -> None:
    """`out = (diag(diagonal) + sum(factor * v v')) @ vector`."""
    for j in range(len(out)):
        out[j] = diagonal[j] * vector[j]
    for i in range(len(factors)):
        if factors[i] != 0:
            add_scaled(out, factors[i] * compute_dot(vectors[i], vector), vectors[i])


@compiled
def update_curvature(
    diagonal: np.ndarray,
    vectors: np.ndarray,
    factors: np.ndarray,
    used_count: int,
    step: np.ndarray,
    change: np.ndarray,
) -> None:
    """The BFGS update: add two vectors, so that the curvature maps `step` to `change`."""
    apply_curvature(diagonal, vectors, factors[:used_count], step, vectors[used_count])
    expected, observed = compute_dot(step, vectors[used_count]), compute_dot(step, change)
    if expected > 1e-20 and 1e-2 * expected < observed < 1e2 * expected:
        factors[used_count] = -1 / expected
        vectors[used_count + 1].fill(0)
        add_scaled(vectors[used_count + 1], 1.0, change)
        factors[used_count + 1] = 1 / observed


@compiled
def solve_direction(
    training: TrainingSet,
    rows: np.ndarray,
    row_costs: np.ndarray,
    diagonal: np.ndarray,
    vectors: np.ndarray,
    factors: np.ndarray,
    gradient: np.ndarray,
    direction: np.ndarray,
) -> None:
    """Conjugate gradients on `(curvature + sum(stiffness * row row')) @ direction = -gradient`."""
    size = len(direction)
    residual, search = np.zeros(size, np.float32), np.zeros(size, np.float32)
    preconditioned, curvature_product = np.empty(size, np.float32), np.empty(size, np.float32)
    share = np.float32(row_costs.sum() / training.total)
    direction.fill(0)
    add_scaled(residual, -1.0, gradient)
    first = last = ONE
    for step in range(CG_STEPS):
        for j in range(size):
            preconditioned[j] = residual[j] / (diagonal[j] + share * training.curvature[j])
        residual_norm = compute_dot(residual, preconditioned)
        if step == 0:
            first = residual_norm
        if residual_norm <= CG_TOLERANCE**2 * first:
            return
        for j in range(size):
            search[j] = preconditioned[j] + residual_norm / last * search[j]
        last = residual_norm
        apply_curvature(diagonal, vectors, factors, search, curvature_product)
        for i in range(len(rows)):
            if row_costs[i] > 0:
                row = training.rows[rows[i]]
                add_scaled(curvature_product, row_costs[i] * compute_dot(row, search), row)
        search_curvature = compute_dot(search, curvature_product)
        if search_curvature <= 0:
            return
        add_scaled(direction, residual_norm / search_curvature, search)
        add_scaled(residual, -residual_norm / search_curvature, curvature_product)


@compiled
def differentiate_hinge_loss(
    scores: np.ndarray, score_changes: np.ndarray, weights: np.ndarray, length: np.float32
) -> tuple[np.float32, np.float32]:
    """First and second derivative of `sum(weights * max(0, 1 + scores + length * moves)^2) / 2`."""
    slope, second_derivative = ZERO, ZERO
    for i in range(len(scores)):
        loss = ONE + scores[i] + length * score_changes[i]
        loss_gradient = weights[i] * score_changes[i]
        loss_gradient = loss_gradient if loss > 0 else ZERO
        slope += loss_gradient * loss
        second_derivative += loss_gradient * score_changes[i]
    return slope, second_derivative


@compiled
def find_step_length(
    coefficients: np.ndarray,
    direction: np.ndarray,
    background: tuple[np.ndarray, np.ndarray, np.ndarray],
    background_cost: float,
    candidates: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> np.float32:
    """Minimise along the direction by Newton's method, kept inside a bracket.

    Both kinds of rows come as (scores, moves, weights), signed so that a high score is a loss.
    """
    norm, initial_slope = compute_dot(direction, direction), compute_dot(direction, coefficients)
    low, high, length = 0.0, 1e30, 1.0
    for _ in range(LINE_STEPS):
        background_terms = differentiate_hinge_loss(
            background[0], background[1], background[2], np.float32(length)
        )
        candidate_terms = differentiate_hinge_loss(
            candidates[0], candidates[1], candidates[2], np.float32(length)
        )
        slope = (
            initial_slope
            + length * norm
            + background_cost * background_terms[0]
            + candidate_terms[0]
        )
        next_length = length - float(
            slope / (norm + background_cost * background_terms[1] + candidate_terms[1] + 1e-30)
        )
        if abs(next_length - length) < 0.1 * length:
            return np.float32(next_length)
        if slope < 0:
            low = length
        else:
            high = length
        length = next_length if low < next_length < high else (low + high) / 2
    return np.float32(low)


@compiled
def take_step(
    scores: np.ndarray, score_changes: np.ndarray, weights: np.ndarray, length: np.float32
) -> np.float32:
    """Update the background's scores and leave their weighted losses in `score_changes`.

    Returns the weight of the rows that have a loss.
    """
    active = ZERO
    for i in range(len(scores)):
        score = scores[i] + length * score_changes[i]
        scores[i] = score
        weight = weights[i]
        weight = weight if score > -1 else ZERO
        active += weight
        score_changes[i] = weight * (ONE + score)
    return active
