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

from .jit import jit_fast
from .transforms import sorting

# The functions that are not polynomials: the normal score, and its distance from 0.
NORMAL, DISTANCE = 0, -1


def rank_functions(values: np.ndarray, functions: Sequence[int]) -> np.ndarray:
    """Some functions of the ranks of each row of ``values``, as an array of genes by functions by samples.

    A function is ``NORMAL``, ``DISTANCE``, or the degree of a Legendre polynomial. Without ties, the
    polynomials are uncorrelated.
    """
    table = _table(values.shape[1], tuple(functions))
    scores = np.empty((len(values), len(functions), values.shape[1]))
    _average_over_ties(np.ascontiguousarray(values, dtype=float), sorting(values), table, scores)
    return scores


@lru_cache(maxsize=8)
def _table(n_samples: int, functions: tuple[int, ...]) -> np.ndarray:
    """Each function at the N places of a sorted gene."""
    quantiles = (np.arange(n_samples) + 0.5) / n_samples
    special = {NORMAL: ndtri(quantiles), DISTANCE: np.abs(ndtri(quantiles))}
    table = np.array([special[k] if k in special else eval_legendre(k, 2 * quantiles - 1) for k in functions])
    table -= table.mean(axis=1, keepdims=True)
    return table / np.maximum(table.std(axis=1, keepdims=True), 1e-6)  # three samples have no cubic


@jit_fast
def _average_over_ties(values: np.ndarray, order: np.ndarray, table: np.ndarray, scores: np.ndarray) -> None:
    n_samples = values.shape[1]
    # Each sample's tie is known by its first place. ``ties`` lists where the true ties start and end.
    first, ties = np.empty(n_samples, dtype=np.uint32), np.empty(n_samples, dtype=np.uint32)
    means = np.empty(n_samples)
    for gene in range(len(values)):
        row, places, start, count = values[gene], order[gene], 0, 0
        for place in range(n_samples):
            first[places[place]] = start
            if place + 1 == n_samples or row[places[place + 1]] != row[places[place]]:
                if place > start:
                    ties[count], ties[count + 1] = start, place + 1
                    count += 2
                start = place + 1
        for function in range(len(table)):
            for place in range(n_samples):
                means[place] = table[function, place]
            for tie in range(0, count, 2):
                total = 0.0
                for place in range(ties[tie], ties[tie + 1]):
                    total += table[function, place]
                means[ties[tie]] = total / (ties[tie + 1] - ties[tie])
            for sample in range(n_samples):
                scores[gene, function, sample] = means[first[sample]]
