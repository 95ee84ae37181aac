"""Which isoforms of a positive gene count as carrying its function."""

import numpy as np

from isowitness.learn.compiled import compiled, compiled_once

# The three mi-SVM thresholds, MI-SVM, and labels that stay as given.
QUARTILE, MODE, MAXIMUM, BEST_ONLY, FIXED = range(5)
# The placeholder in the background scores for a row of a positive bag. It has no loss.
ABSENT = np.float32(-1e30)
MODE_BINS = 32  # a fifth of a standard deviation each


@compiled
def _flip_sort_bits(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer that sorts as the float does, and back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@compiled
def partition_scores(
    scores: np.ndarray, weights: np.ndarray, cut: np.float32
) -> tuple[np.float32, np.float32, np.float32]:
    """The weight above the cut, and the nearest scores at or below it and above it."""
    # The compiler vectorises a running maximum of integers, but not one of floats.
    bits = scores.view(np.int32)
    min_key = _flip_sort_bits(np.float32(ABSENT).view(np.int32))
    max_key = _flip_sort_bits(np.float32(-ABSENT).view(np.int32))
    above, lower, upper = np.float32(0), min_key, max_key
    for i in range(len(scores)):
        key, weight, is_above = _flip_sort_bits(bits[i]), weights[i], scores[i] > cut
        above += weight if is_above else np.float32(0)
        lower = max(lower, min_key if is_above else key)
        upper = min(upper, key if is_above else max_key)
    ends = np.array([_flip_sort_bits(lower), _flip_sort_bits(upper)]).view(np.float32)
    return above, ends[0], ends[1]


@compiled
def compute_moments(scores: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """Total weight, mean and standard deviation of the scores that are present."""
    total, first, second = np.float32(0), np.float32(0), np.float32(0)
    for i in range(len(scores)):
        score, weight = scores[i], weights[i]
        weight = weight if score > ABSENT / np.float32(2) else np.float32(0)
        total += weight
        first += weight * score
        second += weight * score * score
    mean = float(first / total)
    return float(total), mean, max(float(second / total) - mean * mean, 0.0) ** 0.5


@compiled
def find_upper_quartile(scores: np.ndarray, weights: np.ndarray) -> float:
    """`numpy.percentile(numpy.repeat(scores, weights), 75)`, by search rather than sorting."""
    total, mean, deviation = compute_moments(scores, weights)
    position = 0.75 * (total - 1)
    target_weight = (
        total - 1 - np.floor(position)
    )  # the weight above the lower of its two neighbours
    # Both neighbours lie between the scores low and high; each has the weight above it.
    low, low_weight, high, high_weight = float(ABSENT), total, -float(ABSENT), 0.0
    cut, stride = mean + 0.674 * deviation, 3.2 * (deviation + 1e-6 * abs(mean) + 1e-20) / total
    for attempt in range(1000):
        above, lower, upper = partition_scores(scores, weights, np.float32(cut))
        if above == target_weight:
            return float(lower + (position % 1) * (upper - lower) if target_weight > 0 else lower)
        if above > target_weight:
            low, low_weight = float(upper), float(above)
        else:
            high, high_weight = float(lower), float(above)
        if low == high:
            break
        if low == ABSENT or high == -ABSENT:
            cut = (low if above > target_weight else high) + (above - target_weight) * stride
            stride *= 2
        else:
            # Tied scores can stall interpolation, so later attempts halve the bracket in turn.
            part = (
                0.5
                if attempt > 5 and attempt % 2
                else (low_weight - target_weight) / (low_weight - high_weight)
            )
            cut = low + part * (high - low)
        if np.float32(cut) >= high:
            cut = np.nextafter(np.float32(high), ABSENT)
    return low


@compiled
def find_mode(scores: np.ndarray, weights: np.ndarray) -> float:
    """The peak of a smoothed histogram over the mean plus and minus three standard deviations."""
    _, mean, deviation = compute_moments(scores, weights)
    width = 6 * deviation / MODE_BINS + 1e-20
    start = mean - 3 * deviation
    counts = np.zeros(MODE_BINS + 2)
    for i in range(len(scores)):
        position = (scores[i] - start) / width
        if 0 <= position < MODE_BINS:
            counts[int(position) + 1] += weights[i]
    peak, height = 0, -1.0
    for k in range(MODE_BINS):
        smoothed = counts[k] + 2 * counts[k + 1] + counts[k + 2]
        if smoothed > height:
            peak, height = k, smoothed
    return start + (peak + 0.5) * width


@compiled_once
def compute_witness_threshold(rule: int, scores: np.ndarray, weights: np.ndarray) -> float:
    """The score that an isoform must pass, given the scores of the negative genes' isoforms."""
    if rule == QUARTILE:
        return find_upper_quartile(scores, weights)
    if rule == MODE:
        return find_mode(scores, weights)
    if rule == MAXIMUM:
        return float(partition_scores(scores, weights, -ABSENT)[1])
    return -float(ABSENT)


@compiled
def relabel_candidates(
    rule: int, cut: float, scores: np.ndarray, bags: np.ndarray, labels: np.ndarray
) -> None:
    """Make witnesses of the rows above the cut and of each bag's best. Bags are contiguous."""
    best = 0
    for i in range(len(scores)):
        labels[i] = 1 if scores[i] > cut else (0 if rule == BEST_ONLY else -1)
        if bags[i] != bags[best] or scores[i] > scores[best]:
            best = i
        if i + 1 == len(scores) or bags[i + 1] != bags[i]:
            labels[best] = 1


@compiled
def hash_labels(labels: np.ndarray) -> np.uint64:
    """A 64-bit FNV hash, to detect an assignment that repeats."""
    state = np.uint64(0xCBF29CE484222325)
    for label in labels:
        state = (state ^ np.uint64(label + 2)) * np.uint64(0x100000001B3)
    return state
