"""The tests and the time that an order takes, from each edge's number of common neighbours."""

import numpy as np
from scipy.special import comb

from .rules import Rules

# Nanoseconds on one core, measured on an AMD EPYC (Zen 5).
_PER_EDGE = 250
_PER_NEIGHBOUR = 3.0
_PER_SCREENED_REGULATOR = 0.18
_PER_LOADED_REGULATOR = 0.5
_PER_TEST = 1.2
_PER_PARTIAL_SET = 35
_PER_LOGARITHM = 10


def _choose(counts: np.ndarray, size: int) -> np.ndarray:
    return np.minimum(comb(np.arange(counts.max(initial=0) + 1), size), 1e200)[counts]


def tests(counts: np.ndarray, order: int) -> np.ndarray:
    return _choose(counts, order)


def _scan(n_regulators: int, rules: Rules) -> float:
    """The sequential schedule leaves the order of tiles, so it loads a row for every edge."""
    return n_regulators * (_PER_SCREENED_REGULATOR + rules.sequential * _PER_LOADED_REGULATOR)


def screened(counts: np.ndarray, order: int, n_regulators: int, rules: Rules) -> np.ndarray:
    """The edges for which a float32 scan of all regulators beats a list of their common neighbours."""
    if order > 1 or rules.combine == "gmean":
        return np.zeros(len(counts), dtype=bool)
    return counts * _PER_NEIGHBOUR > _scan(n_regulators, rules) + 100


def seconds(counts: np.ndarray, order: int, n_regulators: int, rules: Rules) -> np.ndarray:
    """Each edge's time on one core."""
    scan = _scan(n_regulators, rules)
    total = _PER_EDGE + np.where(screened(counts, order, n_regulators, rules), scan, counts * _PER_NEIGHBOUR)
    if order > 1:
        total += tests(counts, order) * _PER_TEST + _choose(counts, order - 1) * _PER_PARTIAL_SET
    if rules.combine == "gmean":
        total += tests(counts, order) * _PER_LOGARITHM
    return total * 1e-9
