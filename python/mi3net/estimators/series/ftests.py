"""F tests with observed variances, on many models at once.

A test asks whether some terms explain more of a response than the terms before them. Real genes vary more in
some samples than in others, so its variance is the larger of the usual one and the *observed* (sandwich) one:

    sum(u^2 e^2) / sum(u^2), less 2.5 times the mean of u^2

Here u is what the tested terms add to the fit, and e is the residual without them. Residuals with them would
be too small where a few samples hold the whole effect, as where two rare genes meet. A true effect is part of
e, and adds u's kurtosis times the mean of u^2, which is why that much is taken off again.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from ..jit import jit_fast
from .algebra import among, directions

# That of 20 normal scores. It rises to 3 with more samples; the lower value errs on the safe side.
_KURTOSIS = 2.5


class Models(NamedTuple):
    """The rows of some models, and their ``covariances``."""

    pool: np.ndarray
    rows: np.ndarray  # in the pool, by models
    table: np.ndarray
    freedom: int
    # The share of each term's gain that counts as evidence.
    credit: float

    def some(self, chosen: np.ndarray) -> Models:
        return self._replace(rows=self.rows[:, chosen], table=self.table[..., chosen])


class Order:
    """Some terms of the models, made uncorrelated in the order given. Terms are places among their rows."""

    def __init__(self, models: Models, terms: list[int]) -> None:
        self._models, self._terms = models, terms
        self.steps = directions(among(models.table, terms))
        self._counts = np.einsum("ssm->sm", self.steps) != 0

    def scores(self, response: int) -> np.ndarray:
        """The response's covariance with each step, whose square is the variance that the step explains."""
        return np.einsum("stm,tm->sm", self.steps, self._models.table[self._terms, response])

    def lowest(
        self,
        response: int,
        tests: Iterable[tuple[int, int, float]],
        so_far: np.ndarray | None = None,
        credit: np.ndarray | float = 1.0,
    ) -> np.ndarray:
        """The lowest p-value of these tests and of those ``so_far``, at most 1.

        A test is the places in the order where the tested terms begin and end, and a factor on its p-value.
        """
        models = self._models
        scores, total = self.scores(response), models.table[response, response]
        best = np.ones(len(total)) if so_far is None else so_far.copy()
        for first, end, factor in tests:
            explained = np.square(scores[first:end]).sum(axis=0)
            gain = explained * credit * models.credit
            tested = self._counts[first:end].sum(axis=0)
            free = models.freedom - self._counts[:end].sum(axis=0)
            left = np.maximum(total - np.square(scores[:end]).sum(axis=0), 1e-10 * total + 1e-20)
            usual = gain * free / left
            # The observed variance can only raise a p-value, so it is needed only where the usual one wins.
            some = np.flatnonzero((usual > chdtri(1, 1 / factor)) & (free > 1) & (tested > 0))
            some = some[_f_tail(usual[some], tested[some], free[some]) * factor < best[some]]
            observed = self._observed(response, scores, first, end, some) - _KURTOSIS * explained[some]
            p_values = _f_tail(
                gain[some] * free[some] / np.maximum(left[some], observed), tested[some], free[some]
            )
            best[some] = np.minimum(best[some], p_values * factor)
        return best

    def _observed(
        self, response: int, scores: np.ndarray, first: int, end: int, some: np.ndarray
    ) -> np.ndarray:
        """The sandwich along the one direction that was fitted. For several terms that is conservative."""
        steps, scores, models = self.steps[:end, :end, some], scores[:end, some], self._models
        before = np.einsum("stm,sm->mt", steps[:first], scores[:first], order="C")
        added = np.einsum("stm,sm->mt", steps[first:], scores[first:], order="C")
        index = np.ascontiguousarray(models.rows[[*self._terms[:end], response]][:, some].T)
        sums, room = np.empty(len(some)), np.empty((2, models.pool.shape[1]))
        _sandwich(models.pool, index, before, added, room, sums)
        return sums


def _f_tail(statistic: np.ndarray, tested: np.ndarray, free: np.ndarray) -> np.ndarray:
    """The chance that ``tested`` times an F variable exceeds this, by Bartlett's form of the chi-squared."""
    chi_squared = (free + tested / 2 - 1) * np.log1p(statistic / free)
    return np.maximum(chdtrc(tested, chi_squared), np.finfo(float).tiny)


@jit_fast
def _sandwich(
    pool: np.ndarray,
    index: np.ndarray,
    before: np.ndarray,
    added: np.ndarray,
    room: np.ndarray,
    sums: np.ndarray,
) -> None:
    """sum(u^2 e^2) / sum(u^2), from the coefficients of the fit ``before`` and of the ``added`` fit u."""
    n_samples = pool.shape[1]
    fitted, fit = room[0], room[1]
    for model in range(len(index)):
        for sample in range(n_samples):
            fitted[sample], fit[sample] = 0.0, 0.0
        for term in range(0, before.shape[1], 2):  # two at a time, as storing takes longer than adding
            other = min(term + 1, before.shape[1] - 1)
            row, old, new = pool[index[model, term]], before[model, term], added[model, term]
            row_2 = pool[index[model, other]]
            old_2, new_2 = before[model, other] * (other > term), added[model, other] * (other > term)
            for sample in range(n_samples):
                one, two = row[sample], row_2[sample]
                fitted[sample] += old * one + old_2 * two
                fit[sample] += new * one + new_2 * two
        response, size, total = pool[index[model, -1]], 1e-300, 0.0
        for sample in range(n_samples):
            size += fit[sample] ** 2
            total += (fit[sample] * (response[sample] - fitted[sample])) ** 2
        sums[model] = total / size
