"""Smooth functions of a gene's ranks: normal scores and polynomials.

Each function is first laid out over the N places of a sorted gene, with mean 0 and variance 1. Samples that
are tied then get the function's mean over the places that they share. That is what breaking the ties at
random would give on average, and it is not scaled up again. So a gene that is detected in one cell of a
hundred has a normal score of 2.7 there, not 10, and no few cells can pass for a strong effect. The variance
that is left, at most 1, is the share of a continuous gene's that the ties allow.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import eval_legendre, ndtri

from .jit import jit

# The functions that are not polynomials: the normal score, and its distance from 0.
NORMAL, DISTANCE = 0, -1


def rank_functions(values: np.ndarray, functions: Sequence[int]) -> np.ndarray:
    """Some functions of the ranks of each row of ``values``, as an array of genes by functions by samples.

    A function is ``NORMAL``, ``DISTANCE``, or the degree of a Legendre polynomial. Without ties, the
    polynomials are uncorrelated.
    """
    sums = _running_sums(values.shape[1], tuple(functions))
    scores = np.empty((len(values), len(functions), values.shape[1]))
    _average_over_ties(np.ascontiguousarray(values, dtype=float), np.argsort(values, axis=1), sums, scores)
    return scores


@lru_cache(maxsize=8)
def _running_sums(n_samples: int, functions: tuple[int, ...]) -> np.ndarray:
    """For each function, its sum over the first 0, 1, ..., N places."""
    quantiles = (np.arange(n_samples) + 0.5) / n_samples
    special = {NORMAL: ndtri(quantiles), DISTANCE: np.abs(ndtri(quantiles))}
    table = np.array([special[k] if k in special else eval_legendre(k, 2 * quantiles - 1) for k in functions])
    table -= table.mean(axis=1, keepdims=True)
    table /= np.maximum(table.std(axis=1, keepdims=True), 1e-6)  # three samples have no cubic
    return np.hstack([np.zeros((len(table), 1)), table.cumsum(axis=1)])


@jit
def _average_over_ties(values: np.ndarray, order: np.ndarray, sums: np.ndarray, scores: np.ndarray) -> None:
    n_samples = values.shape[1]
    # For each sample, the first place of its tie and the place after the last.
    first, end = np.empty(n_samples, dtype=np.uint32), np.empty(n_samples, dtype=np.uint32)
    for gene in range(len(values)):
        row, sorting, start = values[gene], order[gene], 0
        for stop in range(1, n_samples + 1):
            if stop == n_samples or row[sorting[stop]] != row[sorting[start]]:
                for place in range(start, stop):
                    first[sorting[place]], end[sorting[place]] = start, stop
                start = stop
        for function in range(len(sums)):
            for sample in range(n_samples):
                total = sums[function, end[sample]] - sums[function, first[sample]]
                scores[gene, function, sample] = total / (end[sample] - first[sample])
