"""5-mer enrichment between two classes of exons: three chi-square tests, and mutual information."""

import numpy as np
from scipy.special import chdtrc, xlogy

from isowitness.splicing.kmers import KMER_COLUMN_COUNT, KMERS

MIN_EXPECTED_COUNT = 5  # below this, the chi-square approximation is unreliable


def run_chi_square_tests(
    kmers: np.ndarray, positive: np.ndarray, skipped: np.ndarray
) -> dict[str, np.ndarray]:
    """For each count column, p-values against its region's other 5-mers, corrected over all tests.

    count: its occurrences differ between the classes. conserved_count: its conserved ones do.
    conservation_rate: in `skipped` exons, more of its occurrences are conserved than of others'.
    """
    positive_totals, negative_totals = sum_counts(kmers, positive), sum_counts(kmers, ~positive)
    tests = {
        "count": _test_against_other_kmers(
            positive_totals[:KMER_COLUMN_COUNT], negative_totals[:KMER_COLUMN_COUNT]
        )
    }
    if kmers.shape[1] > KMER_COLUMN_COUNT:
        tests["conserved_count"] = _test_against_other_kmers(
            positive_totals[KMER_COLUMN_COUNT:], negative_totals[KMER_COLUMN_COUNT:]
        )
        occurrences, conserved = np.split(sum_counts(kmers, skipped), 2)
        higher = compute_log2_ratios(conserved, occurrences - conserved) > 0
        tests["conservation_rate"] = np.where(
            higher, _test_against_other_kmers(conserved, occurrences - conserved), 1
        )
    return {name: np.minimum(p * KMER_COLUMN_COUNT * len(tests), 1) for name, p in tests.items()}


def sum_counts(kmers: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return kmers[rows].sum(axis=0, dtype=float)


def compute_log2_ratios(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How much more of its region's total each 5-mer makes up in `first` than in `second`."""
    padded = np.reshape([first, second], (2, -1, len(KMERS))) + 0.5
    shares = padded / padded.sum(axis=-1, keepdims=True)
    return np.log2(shares[0] / shares[1]).ravel()


def compute_mutual_information(
    kmers: np.ndarray, positive: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the information in bits of a count of 0, 1 or more, and a corrected p.

    The p-value is the G-test's. Here exons are the unit, so one long repeat cannot decide it.
    """
    classes = [kmers[rows] for rows in (positive, ~positive)]
    observed = np.array([[(c == 0).sum(0), (c == 1).sum(0), (c > 1).sum(0)] for c in classes])
    nats = (
        _compute_entropy(observed.sum(axis=0))
        + _compute_entropy(observed.sum(axis=1))
        - _compute_entropy(observed.reshape(6, -1))
    ).clip(min=0)
    return nats / np.log(2), np.minimum(chdtrc(2, 2 * len(kmers) * nats) * kmers.shape[1], 1)


def select_significant_columns(
    kmers: np.ndarray, positive: np.ndarray, skipped: np.ndarray, method: str, alpha: float
) -> np.ndarray:
    """The columns to use. A 5-mer with a high conservation rate gives both of its columns."""
    if method == "mutual_information":
        return np.flatnonzero(compute_mutual_information(kmers, positive)[1] < alpha)
    passed = [p < alpha for p in run_chi_square_tests(kmers, positive, skipped).values()]
    if len(passed) == 1:
        return np.flatnonzero(passed[0])
    count, conserved_count, conservation_rate = passed
    return np.flatnonzero([count | conservation_rate, conserved_count | conservation_rate])


def _test_against_other_kmers(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """P-values of the tables (this 5-mer, the others) by (first, second), corrected after Yates."""
    first, second = first.reshape(-1, len(KMERS)), second.reshape(-1, len(KMERS))
    firsts, seconds = first.sum(axis=1, keepdims=True), second.sum(axis=1, keepdims=True)
    kmer_total, total = first + second, firsts + seconds
    excess = first * seconds - second * firsts
    testable = np.minimum(kmer_total, total - kmer_total) * np.minimum(firsts, seconds) > 0
    testable &= kmer_total * np.minimum(firsts, seconds) >= MIN_EXPECTED_COUNT * total
    margins = np.where(testable, kmer_total * (total - kmer_total) * firsts * seconds, np.inf)
    statistic = total * (np.abs(excess) - total / 2).clip(min=0) ** 2 / margins
    return chdtrc(1, statistic).ravel()


def _compute_entropy(counts: np.ndarray) -> np.ndarray:
    shares = counts / counts.sum(axis=0)
    return -xlogy(shares, shares).sum(axis=0)
