"""What each regulator of a model adds to the other: its direction, a test, and its weight.

Samples are cut into bins of about five that share a stratum and nearly share a value of the other
regulator. If the tested regulator adds nothing, shuffling the target within bins changes nothing. The
statistic is the target's covariance within bins with six terms in the tested regulator: its rank to the
third power, and products with the other's. Its mean and variance under such shuffles are known, as in a
Mantel-Haenszel test, so none are drawn. The first term is also tested alone, which small samples need.

The weight is the information that this statistic implies. The kernel's own I(T; R1 | R2) would not serve: on
genes with many zeros its bias puts it below 0 even for clear effects.
"""

from typing import Any

import numpy as np
from scipy.special import chdtrc

from ...data.expression import BLOCK_VALUES, Expression, dense_genes
from ...estimators.jit import jit, jit_fast
from ...estimators.transforms import transformed
from ...execution.runner import Arrays, Runner, Stage, signed_spans

_BIN_SAMPLES = 5
_TERMS = 6
# Standard errors that a partial rank correlation must reach to have a sign.
_CLEAR = 2.0


def contributions(
    runner: Runner,
    expression: Expression,
    given_copies: np.ndarray,
    models: np.ndarray,
    strata: np.ndarray,
    test: bool,
) -> Arrays:
    """Signs and, if asked, weights in nats and p-values that do not yet allow for the search.

    Each is models by regulators. Gene numbers past the expression's stand for rows of ``given_copies``.
    """
    if not len(models):
        return np.empty((0, 2), dtype=np.int8), np.empty((0, 2)), np.empty((0, 2))
    blocks = signed_spans(models, int(np.clip(BLOCK_VALUES // len(strata), 50, 2500)))
    shared = (expression.matrix, given_copies, models, strata, test)
    return runner.gather(Stage("contributions", 1, "Each regulator's part", _contributions), shared, blocks)


def _contributions(
    matrix: Any,
    copies: np.ndarray,
    models: np.ndarray,
    strata: np.ndarray,
    test: bool,
    block: tuple[slice, int],
) -> Arrays:
    genes, local = np.unique(models[block[0]], return_inverse=True)
    local, is_copy = local.reshape(-1, 3), genes >= matrix.shape[1]
    values = np.vstack([dense_genes(matrix, genes[~is_copy]), copies[genes[is_copy] - matrix.shape[1]]])
    by_stratum = np.argsort(strata, kind="stable")
    strata = strata[by_stratum]
    ranks = np.ascontiguousarray(transformed(values, "rank")[:, by_stratum])
    tested = _tested(ranks, local, strata) if test else np.empty((2, 0, 2))
    sizes = np.bincount(strata)
    centred = ranks - (np.add.reduceat(ranks, np.cumsum(sizes) - sizes, axis=1) / sizes)[:, strata]
    return _signs(np.ascontiguousarray(centred), local, len(strata) - len(sizes) - 2), *tested


def _tested(ranks: np.ndarray, models: np.ndarray, strata: np.ndarray) -> Arrays:
    """Weights and p-values."""
    tests = np.vstack([models, models[:, [0, 2, 1]]])
    outcomes, free_samples = np.empty((len(tests), 2, 3)), np.empty(len(tests))
    for other in np.unique(tests[:, 2]):
        chosen = np.flatnonzero(tests[:, 2] == other)
        order = np.lexsort((ranks[other], strata))
        outcomes[chosen], free_samples[chosen] = _test(ranks, tests[chosen], order, strata)
    linear, full, freedom = outcomes.T
    either = np.minimum(chdtrc(1, linear).max(axis=0), chdtrc(np.maximum(freedom, 1), full).max(axis=0))
    # Less its mean under shuffles, chi-squared per sample is the share of the variance that is explained.
    excess = np.clip(np.maximum(linear[0] - 1, full[0] - freedom[0]), 0, free_samples - 1)
    weights = -np.log1p(-excess / free_samples) / 2
    return weights.reshape(2, -1).T, np.minimum(2 * either, 1).reshape(2, -1).T


@jit_fast
def _dot(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for sample in range(len(x)):
        total += x[sample] * y[sample]
    return total


@jit
def _signs(ranks: np.ndarray, models: np.ndarray, freedom: int) -> np.ndarray:
    signs = np.zeros((len(models), 2), dtype=np.int8)
    for model in range(len(models)):
        for side in range(2):
            t, u, v = ranks[models[model, 0]], ranks[models[model, 1 + side]], ranks[models[model, 2 - side]]
            tv, uv, vv = _dot(t, v), _dot(u, v), _dot(v, v) + 1e-12
            covariance = _dot(t, u) - tv * uv / vv
            unexplained = (_dot(t, t) - tv**2 / vv) * (_dot(u, u) - uv**2 / vv) - covariance**2
            if abs(covariance) > 1e-6 and covariance**2 * freedom > _CLEAR**2 * unexplained:
                signs[model, side] = 1 if covariance > 0 else -1
    return signs


@jit
def _bins(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Where bins start among sorted samples, and lastly their number. Ties stay together."""
    starts = [0]
    for sample in range(1, len(values)):
        full = sample - starts[-1] >= _BIN_SAMPLES and values[sample] != values[sample - 1]
        if full or strata[sample] != strata[sample - 1]:
            starts.append(sample)
    starts.append(len(values))
    return np.array(starts)


@jit_fast
def _bin_means(values: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    for place in range(len(starts) - 1):
        total = 0.0
        for sample in range(starts[place], starts[place + 1]):
            total += values[sample]
        for sample in range(starts[place], starts[place + 1]):
            out[sample] = total / (starts[place + 1] - starts[place])


@jit
def _quadratic_form(sums: np.ndarray, covariance: np.ndarray) -> tuple[float, float, float]:
    """Chi-squared of the first term and of all, and the degrees of freedom of those that are independent."""
    sums, floors = sums.copy(), np.diag(covariance) * 1e-7 + 1e-12
    linear = statistic = freedom = 0.0
    for term in range(_TERMS):
        pivot = covariance[term, term]
        if pivot > floors[term]:
            statistic += sums[term] ** 2 / pivot
            linear = linear if term else statistic
            freedom += 1
            for later in range(term + 1, _TERMS):
                factor = covariance[term, later] / pivot
                sums[later] -= factor * sums[term]
                for column in range(later, _TERMS):
                    covariance[later, column] -= factor * covariance[term, column]
    return linear, statistic, freedom


@jit_fast
def _test(
    ranks: np.ndarray, tests: np.ndarray, order: np.ndarray, strata: np.ndarray
) -> tuple[np.ndarray, int]:
    """Tests (target, tested, other) that share the other regulator, each under two variances.

    The first is that of the shuffles. The second is the observed one, which keeps a few cells where two
    sparse genes meet from counting as many. The number is the samples' degrees of freedom within bins.
    """
    n_samples = len(order)
    trend = ranks[tests[0, 2]][order]
    starts = _bins(trend, strata)
    level, inflation, scratch = np.empty(n_samples), np.empty(n_samples), np.empty(n_samples)
    _bin_means(trend, starts, level)
    trend -= level
    trend /= np.sqrt(_dot(trend, trend)) + 1e-9
    for place in range(len(starts) - 1):
        size = starts[place + 1] - starts[place]
        inflation[starts[place] : starts[place + 1]] = size / max(size - 1, 1)
    # The terms, then the target, then its two variances.
    rows = np.empty((_TERMS + 3, n_samples))
    target, covariance, sums = rows[_TERMS], np.empty((_TERMS, _TERMS)), np.empty(_TERMS)
    outcomes = np.empty((len(tests), 2, 3))
    for entry in range(len(tests)):
        for sample in range(n_samples):
            rank = ranks[tests[entry, 1], order[sample]]
            rows[0, sample], rows[1, sample], rows[2, sample] = rank, rank**2, rank**3
            target[sample] = ranks[tests[entry, 0], order[sample]]
        for row in (rows[0], rows[1], rows[2], target):
            _bin_means(row, starts, scratch)
            slope = _dot(row, trend)  # what is left of the other regulator within bins
            for sample in range(n_samples):
                row[sample] -= scratch[sample] + slope * trend[sample]
        for sample in range(n_samples):
            rows[3, sample] = rows[0, sample] * level[sample]
            rows[4, sample] = rows[0, sample] * level[sample] ** 2
            rows[5, sample] = rows[1, sample] * level[sample]
            rows[_TERMS + 2, sample] = target[sample] ** 2 * inflation[sample]
        _bin_means(rows[_TERMS + 2], starts, rows[_TERMS + 1])
        for kind in range(2):
            variances = rows[_TERMS + 1 + kind]
            for term in range(_TERMS):
                sums[term] = _dot(rows[term], target)
                for sample in range(n_samples):
                    scratch[sample] = rows[term, sample] * variances[sample]
                for later in range(term, _TERMS):
                    covariance[term, later] = _dot(scratch, rows[later])
            outcome = outcomes[entry, kind]
            outcome[0], outcome[1], outcome[2] = _quadratic_form(sums, covariance)
    return outcomes, max(n_samples - len(starts), 1)
