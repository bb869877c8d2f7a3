"""The tests and the time that an order takes. ``counts`` holds each edge's number of common neighbours."""

import numpy as np
from scipy.special import comb

from .rules import Rules

# Nanoseconds on one core, measured on an AMD EPYC (Zen 5). They serve estimates and the choice to screen, and
# change no result.
_PER_EDGE = 200
_PER_NEIGHBOUR = 3.0  # to list one, and gather its correlations
_PER_SCREENED_EDGE = 60
_PER_SCREENED_REGULATOR = {"min": 0.08, "max": 0.17}  # the minimum has a bound that spares most tests
_PER_LOADED_REGULATOR = 0.35
_PER_TEST = 1.2  # from order 2 on
_PER_PARTIAL_SET = 35  # a set that lacks only its last gene
_PER_LOGARITHM = 10  # the geometric mean takes two for each test


def tests(counts: np.ndarray, order: int) -> np.ndarray:
    """Each edge's number of sets of ``order`` common neighbours. The cap keeps sums of them finite."""
    return np.minimum(comb(np.arange(counts.max(initial=0) + 1), order), 1e200)[counts]


def total_tests(counts: np.ndarray, order: int) -> float:
    edges = np.bincount(counts)
    return float(np.sum(edges * tests(np.arange(len(edges)), order)))


def _scan(order: int, n_regulators: int, rules: Rules) -> float:
    """The screen's nanoseconds for one edge, or infinity where there is no screen."""
    if order > 1 or rules.combine not in _PER_SCREENED_REGULATOR:
        return np.inf
    # The sequential schedule does not visit edges tile by tile, so it loads a row for nearly every edge.
    each = _PER_SCREENED_REGULATOR[rules.combine] + rules.sequential * _PER_LOADED_REGULATOR
    return _PER_SCREENED_EDGE + n_regulators * each


def screened(counts: np.ndarray, order: int, n_regulators: int, rules: Rules) -> np.ndarray:
    """The edges for which a float32 scan of all regulators beats a list of their common neighbours."""
    return counts > int(min(_scan(order, n_regulators, rules) / _PER_NEIGHBOUR, n_regulators))


def seconds(counts: np.ndarray, order: int, n_regulators: int, rules: Rules) -> np.ndarray:
    """Each edge's time on one core."""
    total = _PER_EDGE + np.minimum(_scan(order, n_regulators, rules), counts * _PER_NEIGHBOUR)
    if order > 1:
        total += tests(counts, order) * _PER_TEST + tests(counts, order - 1) * _PER_PARTIAL_SET
    if rules.combine == "gmean":
        total += tests(counts, order) * _PER_LOGARITHM
    return total * 1e-9
