"""Two ways in which a slope can differ between conditions although its edge has not changed.

Another regulator may carry the change. Or the target may follow one curve in both conditions, while the
regulator moves to a steeper or flatter part of it. Each gives a test of its own, and an edge keeps the
largest of its p-values: a change counts only if no explanation fits. Matrices are targets by regulators.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from ...estimators.polynomials import rank_functions
from .change import Effects
from .condition import Condition, Profiles

# A target's change is tested given at most this many other regulators, its strongest.
MOST_OTHERS = 5
# Another regulator is taken in at this level, over all regulators; a curve at this level for its own edge.
_OTHERS_LEVEL, _CURVE_LEVEL = 0.05, 0.01
# Shares of variance below this are rounding error, as when one gene is a copy of another.
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Side:
    """A block of targets and all regulators, in one condition."""

    targets: Profiles
    regulators: Profiles
    effects: Effects

    def slopes(
        self, covariance: np.ndarray, x_left: np.ndarray, y_left: np.ndarray, taken: int, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Least-squares slopes on the scale of the values, and their variances, for the targets in ``rows``.

        The arguments are what ``taken`` other regulators leave of the profiles' covariance and variances.
        """
        scale = self.targets.spread[rows, None] / self.regulators.spread
        noise = np.maximum(y_left - covariance**2 / x_left, _NEGLIGIBLE) / (self.effects.freedom - taken)
        return scale * covariance / x_left, scale**2 * noise / x_left * self.effects.inflation[rows]


def p_given_others(sides: Sequence[Side], allowed: np.ndarray) -> np.ndarray:
    """The p-value of equal slopes given each target's other regulators; 0 for a target that has none.

    These are chosen one at a time, by what they add in the two conditions together. Each has a slope of its
    own in each condition, so it explains both a change in its own edge and a change that it passes on.
    """
    p_values = np.zeros(allowed.shape)
    fewest = min(side.effects.freedom for side in sides)
    # Twice the log likelihood ratio of two slopes follows a chi-square whose tail is exp(-x / 2).
    threshold = -2 * np.log(_OTHERS_LEVEL / allowed.shape[1])
    rows, chosen = np.arange(len(allowed)), np.empty((len(allowed), 0), dtype=np.intp)
    while len(rows):
        partials = [_partial(side, rows, chosen) for side in sides]
        gains = sum(
            -np.log(np.maximum(1 - covariance**2 / (x_left * y_left), _NEGLIGIBLE))
            * (side.effects.freedom - chosen.shape[1])
            / side.effects.inflation[rows]
            for side, (covariance, x_left, y_left) in zip(sides, partials, strict=True)
        )
        gains = np.where(allowed[rows], gains, 0)
        np.put_along_axis(gains, chosen, 0, axis=1)
        goes_on = (gains.max(axis=1) > threshold) & (chosen.shape[1] < min(MOST_OTHERS, fewest // 3))
        if chosen.shape[1]:
            done = rows[~goes_on]
            first, second = (
                side.slopes(covariance[~goes_on], x_left[~goes_on], y_left[~goes_on], chosen.shape[1], done)
                for side, (covariance, x_left, y_left) in zip(sides, partials, strict=True)
            )
            p_values[done] = _p_value(second[0] - first[0], first[1] + second[1], fewest - chosen.shape[1])
        rows, chosen = rows[goes_on], np.column_stack([chosen, gains.argmax(axis=1)])[goes_on]
    return p_values


def _partial(side: Side, rows: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What a target's chosen regulators leave of its covariance with each regulator, and of both variances.

    With G the chosen ones' correlations, u theirs with a regulator and v theirs with the target, these are
    r - u' G^-1 v, 1 - u' G^-1 u and 1 - v' G^-1 v. A chosen regulator is taken given the other chosen ones.
    """
    r, x = side.effects.correlation[rows], side.regulators.rows
    distinct, places = np.unique(chosen, return_inverse=True)
    u = (x[distinct] @ x.T)[places.reshape(chosen.shape)]
    v = np.take_along_axis(r, chosen, axis=1)
    gram = np.take_along_axis(u, chosen[:, None, :], axis=2)
    inverse = np.linalg.inv(gram + _NEGLIGIBLE * np.eye(chosen.shape[1]))
    coefficients = np.einsum("tij,tj->ti", inverse, v)
    covariance = r - np.einsum("ti,tir->tr", coefficients, u)
    x_left = 1 - np.einsum("tir,tir->tr", u, inverse @ u)
    y_all = 1 - np.einsum("ti,ti->t", coefficients, v)[:, None]
    y_left = np.repeat(y_all, r.shape[1], axis=1)

    own = 1 / np.einsum("tii->ti", inverse)
    np.put_along_axis(x_left, chosen, own, axis=1)
    np.put_along_axis(covariance, chosen, coefficients * own, axis=1)
    np.put_along_axis(y_left, chosen, y_all + coefficients**2 * own, axis=1)
    return covariance, np.maximum(x_left, _NEGLIGIBLE), np.maximum(y_left, _NEGLIGIBLE)


@dataclass(frozen=True)
class Curves:
    """Each regulator's quadratic and cubic in its ranks over both conditions: the series estimator's terms.

    They are made orthonormal, and orthogonal to the regulator's straight line in each condition.
    """

    # For each condition: terms by regulators by samples.
    terms: list[np.ndarray]
    # Terms by regulators: the difference between the conditions' slopes that one unit of the term brings.
    tilt: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, conditions: Sequence[Condition], lines: Sequence[Profiles]) -> Curves:
        polynomials = rank_functions(values, [2, 3]).transpose(1, 0, 2)
        terms, tilts = [], []
        for condition, line in zip(conditions, lines, strict=True):
            curved = np.array([condition.residuals(term[:, condition.samples]) for term in polynomials])
            along = np.einsum("krn,rn->kr", curved, line.rows)
            terms.append(curved - along[:, :, None] * line.rows)
            tilts.append(along / (line.spread * np.sqrt(condition.freedom + 1)))
        # Gram-Schmidt over the samples of both conditions. The tilt rides along as a last column.
        joined = np.concatenate([*terms, (tilts[1] - tilts[0])[:, :, None]], axis=2)
        for place, term in enumerate(joined):
            for earlier in joined[:place]:
                term -= np.einsum("rn,rn->r", term[:, :-1], earlier[:, :-1])[:, None] * earlier
            length = np.linalg.norm(term[:, :-1], axis=1)
            term /= np.where(length**2 > _NEGLIGIBLE * values.shape[1], length, np.inf)[:, None]
        return cls(np.split(joined[:, :, :-1], [terms[0].shape[2]], axis=2), joined[:, :, -1])


def p_given_curve(sides: Sequence[Side], curves: Curves) -> np.ndarray:
    """The p-value of equal slopes given one curve for both conditions; 0 where no curve shows within them."""
    rows, whole = np.arange(len(sides[0].targets.rows)), np.ones((1, 1))
    coefficients, left, freedom = np.zeros(1), np.zeros(1), -len(curves.tilt)
    for side, terms in zip(sides, curves.terms, strict=True):
        length = side.targets.spread[:, None] * np.sqrt(side.effects.freedom + 1)
        coefficients = coefficients + (length * side.targets.rows) @ terms.transpose(0, 2, 1)
        left = left + length**2 * (1 - side.effects.correlation**2)
        freedom += side.effects.freedom
    explained = (coefficients**2).sum(axis=0)
    noise = np.maximum(left - explained, _NEGLIGIBLE * left) / freedom
    is_curved = explained > -2 * np.log(_CURVE_LEVEL) * noise

    first, second = (side.slopes(side.effects.correlation, whole, whole, 0, rows) for side in sides)
    difference = second[0] - first[0] - np.einsum("ktr,kr->tr", coefficients, curves.tilt)
    variance = first[1] + second[1] + noise * (curves.tilt**2).sum(axis=0)
    p_values = np.zeros(difference.shape)
    p_values[is_curved] = _p_value(difference[is_curved], variance[is_curved], freedom)
    return p_values


def _p_value(difference: np.ndarray, variance: np.ndarray, freedom: int) -> np.ndarray:
    return 2 * stdtr(freedom, -np.abs(difference) / np.sqrt(variance))
