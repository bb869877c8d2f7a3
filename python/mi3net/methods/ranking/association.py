"""A test of association that neither unequal noise nor a few samples can deceive."""

import numpy as np
from scipy.special import gammaln, stdtr, stdtrit

from ...estimators.jit import jit_fast

# A predictor of which less than this share is left, after the others are taken out, is not tested.
_LEAST_LEFT = 1e-4
# Keeps the jackknife finite where one sample is the whole of a gene.
_LEAST_SLACK = 1e-3


def p_values(
    predictors: np.ndarray,
    chosen: np.ndarray,
    targets: np.ndarray,
    freedom: int,
    credit: float = 1.0,
    *,
    own_part: np.ndarray | None = None,
    in_turn: bool = True,
) -> np.ndarray:
    """Two-sided p-values of each target against the predictors that its row of ``chosen`` numbers.

    Predictors and targets are centred float32 rows with ``freedom`` degrees of freedom. With ``in_turn``,
    each predictor is tested given those before it that passed Bonferroni's bound for all predictors. A
    negative number in ``chosen`` is skipped, and gets 1. ``own_part`` says how many times the target itself
    is contained in each chosen predictor, and is subtracted first.

    With x and y of length 1, the statistic is t = r / sqrt(v), where r = x'y and v is the largest of three
    variances: the usual (1 - r^2) / df, and the jackknife's (HC3) for the slopes of y on x and of x on y.
    The usual one counts only the share ``credit`` of the samples, which sets the weakest r that can pass.
    If k = r^2 / sum((x y)^2), then r rests on about k samples. A shuffle puts the same k of n samples
    together once in C(n, k) times, so no p-value is smaller than that.
    """
    own_part = np.zeros(chosen.shape, np.float32) if own_part is None else own_part
    passing = stdtrit(freedom - 1, 0.025 / max(len(predictors), 1)) ** 2 if in_turn else np.inf
    squares, carrying, left = _statistics(predictors, chosen, own_part, targets, freedom, credit, passing)
    n = freedom + 1
    carrying = np.minimum(carrying, n / 2)
    coincidence = np.exp(gammaln(carrying + 1) + gammaln(n - carrying + 1) - gammaln(n + 1))
    return np.maximum(2 * stdtr(left, -np.sqrt(squares)), coincidence)


@jit_fast
def _statistics(
    predictors: np.ndarray,
    chosen: np.ndarray,
    own_part: np.ndarray,
    targets: np.ndarray,
    freedom: int,
    credit: float,
    passing: float,
) -> np.ndarray:
    """Three arrays shaped like ``chosen``: t^2, k and df."""
    n_samples = targets.shape[1]
    found = np.zeros((3, chosen.shape[0], chosen.shape[1]))
    # The predictors that passed, made orthonormal, and after them the one under test.
    basis = np.empty((chosen.shape[1], n_samples), dtype=np.float32)
    y = np.empty(n_samples, dtype=np.float32)
    one, slack = np.float32(1), np.float32(_LEAST_SLACK)
    for target in range(len(chosen)):
        for sample in range(n_samples):
            y[sample] = targets[target, sample]
        least_y, passed = _LEAST_LEFT * _dot(y, y), 0
        for place in range(chosen.shape[1]):
            df = max(freedom - 1 - passed, 1)
            found[2, target, place] = df
            if chosen[target, place] < 0:
                continue
            x, predictor = basis[passed], predictors[chosen[target, place]]
            for sample in range(n_samples):
                x[sample] = predictor[sample]
            _subtract(x, own_part[target, place], targets[target])
            for before in range(passed):
                _subtract(x, _dot(x, basis[before]), basis[before])
            xx, yy = _dot(x, x), _dot(y, y)
            if xx <= _LEAST_LEFT * _dot(predictor, predictor) or yy <= least_y:
                continue
            x_scale, y_scale = one / np.sqrt(xx), one / np.sqrt(yy)
            r = _dot(x, y) * x_scale * y_scale
            y_on_x = x_on_y = parts = np.float32(1e-30)
            for sample in range(n_samples):
                u, v = x[sample] * x_scale, y[sample] * y_scale
                x[sample] = u
                y_on_x += (u * (v - r * u) / max(one - u * u, slack)) ** 2
                x_on_y += (v * (u - r * v) / max(one - v * v, slack)) ** 2
                parts += (u * v) ** 2
            # Residuals are smaller than the errors behind them, by the degrees of freedom that were fitted.
            variance = max((1 - r * r) / credit, max(y_on_x, x_on_y) * n_samples) / df
            found[0, target, place], found[1, target, place] = r * r / variance, r * r / parts
            if r * r > passing * variance:
                _subtract(y, r / y_scale, x)
                passed += 1
    return found


@jit_fast
def _dot(x: np.ndarray, y: np.ndarray) -> np.float32:
    total = np.float32(0)
    for sample in range(len(x)):
        total += x[sample] * y[sample]
    return total


@jit_fast
def _subtract(x: np.ndarray, times: np.float32, y: np.ndarray) -> None:
    for sample in range(len(x)):
        x[sample] -= times * y[sample]
