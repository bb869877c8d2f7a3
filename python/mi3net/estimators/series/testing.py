"""P-values of models that a search has chosen, and the shapes of their interactions.

Every test asks whether some terms explain more of the target than the terms before them. It is an F test,
with a variance that is the larger of the usual one and the observed (sandwich) one, as real genes vary more
in some samples than in others. The target enters by its normal scores, so no single sample can decide a test.

A hypothesis is tested in several ways, each with a share of the error rate, and each against the number of
genes or pairs that the search could have chosen instead (Bonferroni). No shuffles are needed.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from ...data.design import Design
from ..jit import jit_fast
from ..polynomials import NORMAL
from .algebra import among, covariances, directions
from .terms import SPREAD, VALUES, Pool, Terms, by_role

# The terms that stand for a regulator's own effect when something is tested beyond it. They are more than the
# search uses, since what they missed of a sharp curve would be put down to a correlated partner.
_CURVE = (NORMAL, 2, 3, VALUES, 1, 4, 5)
# Under this many degrees of freedom, only the first four are used.
_FREEDOM_FOR_FULL_CURVE = 100
# A gene has a floor, as counts do, if at least this share of the samples are at its lowest value.
_FLOOR_SHARE = 0.05
# Each gate's effects of the stronger regulator, the weaker one and their product, up to scale and sign.
_GATES = {"xor": (0, 0, 1), "switch": (1, 0, 1), "and": (1, 1, 1)}


class Choices(NamedTuple):
    """Among how many a search chose: each regulator alone, each given the other, and the pair."""

    alone: tuple[int, int]
    given_other: tuple[int, int]
    pairs: int


class _Test(NamedTuple):
    """Do the terms at places ``first`` to ``end`` of an order add to those before them?"""

    first: int
    end: int
    factor: float  # on the p-value: the number of choices, over this test's share of the error rate


class Fits:
    """Some models, ready to be tested. ``models`` holds the rows in ``values`` of T, a and b."""

    def __init__(self, values: np.ndarray, models: np.ndarray, design: Design | None) -> None:
        regulator_values, values, (targets, a, b) = by_role(values, models)
        terms = Terms.of(values, (NORMAL, SPREAD, VALUES), "normal", design)
        pool = Pool(Terms.of(regulator_values, _CURVE, "normal", design), terms, len(models))
        rows = [pool.regulator(genes, name) for genes in (a, b) for name in _CURVE]
        rows += [*pool.products(a, b), *(pool.target(targets, name) for name in terms.names)]
        self._freedom, self._pool = terms.freedom, pool.rows
        self._index = np.array(rows)
        self._table = covariances(self._pool, self._index)
        # The places of these rows in the index and the table.
        length = len(_CURVE) if terms.freedom >= _FREEDOM_FOR_FULL_CURVE else 4
        self._curves = [list(range(start, start + length)) for start in (0, len(_CURVE))]
        self._ranks = [start + _CURVE.index(1) for start in (0, len(_CURVE))]
        self._product, *self._bends, self._level, self._spread, self._values = range(
            2 * len(_CURVE), len(rows)
        )
        self._trust = terms.untied[targets, 0]
        lowest = values.min(axis=1)
        has_floor = (values == lowest[:, None]).sum(axis=1) >= max(2, _FLOOR_SHARE * values.shape[1])
        # The mean's height above the floor, on the scale of the term VALUES; infinite without a floor.
        height = (values.mean(axis=1) - lowest) / np.maximum(values.std(axis=1), 1e-300)
        self._height = np.where(has_floor, height * np.sqrt(terms.untied[:, 0]), np.inf)[targets]

    def dependence(self, choices: Choices) -> np.ndarray:
        """Rows of p-values: for the model; for a and b given the other; and for these two without the spread.

        Each regulator gets half the error rate, as a model makes two such claims.
        """
        a, b = self._curves
        model, level, spread = np.ones(len(self._trust)), [], []
        for side, (own, other) in enumerate(((a, b), (b, a))):
            order = _Order(self, [*other, own[0], self._product, *own[1:3], *self._bends])
            rivals, n = choices.alone[1 - side], len(other)
            model = order.lowest(self._level, [_Test(0, 1, rivals / 0.4), _Test(0, 3, rivals / 0.1)], model)
            rivals = 2 * choices.given_other[side]
            tests = [(n, n + 1, rivals / 0.5), (n + 1, n + 2, rivals / 0.25), (n, n + 6, rivals / 0.15)]
            level.append(order.lowest(self._level, map(_Test._make, tests)))
            spread.append(order.lowest(self._spread, [_Test(n, n + 2, rivals / 0.1)], level[-1]))
        order = _Order(self, [a[0], b[0], self._product, *a[1:3], *b[1:3], *self._bends])
        tests = [(0, 2, choices.pairs / 0.15), (2, 3, choices.pairs / 0.2), (0, 9, choices.pairs / 0.07)]
        model = order.lowest(self._level, map(_Test._make, tests), model)
        # The curves are left out here: samples that are noisy in every gene would give them an effect.
        model = order.lowest(self._spread, [_Test(0, 3, choices.pairs / 0.08)], model)
        return np.array([model, *spread, *level])

    def interaction(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the chosen models: the p-value of the products, the product's sign, and the gate's name.

        Effects that add on one scale interact on another. So the products must count both for the target's
        normal scores and for its values as given. Above a floor, effects that multiply count as adding too,
        because that is how log rates add.
        """
        order = _Order(self, [*self._curves[0], *self._curves[1], self._product, *self._bends], chosen)
        n = 2 * len(self._curves[0])
        # The slopes of the values on each regulator's rank, and on the product beyond both curves.
        ranks = _Order(self, self._ranks, chosen)
        slopes = np.einsum("stm,sm->tm", ranks.steps, ranks.scores(self._values))
        product = order.steps[n, n] * order.scores(self._values)[n]
        # If T = mean (1 + f(a)) (1 + g(b)), the product's slope is that of a times that of b, over the mean.
        multiplying = slopes[0] * slopes[1] / np.maximum(self._height[chosen], 1e-300)
        beyond = np.clip(1 - multiplying / np.where(product, product, np.inf), 0, 1) ** 2
        by_product, by_all = (
            np.maximum(order.lowest(self._level, [test]), order.lowest(self._values, [test], discount=beyond))
            for test in (_Test(n, n + 1, 1 / 0.7), _Test(n, n + 3, 1 / 0.3))
        )
        places = [*self._ranks, self._product]
        effects = np.vstack([slopes, product]) * np.sqrt(self._table[places, places][:, chosen])
        # The product stands for the interaction if it gives at least a third of what all three add.
        gains = order.scores(self._level)[n:] ** 2
        gates = np.where(3 * gains[0] >= gains.sum(axis=0), _nearest_gate(effects), "other")
        return np.minimum(by_product, by_all), np.sign(product), gates


def _nearest_gate(effects: np.ndarray) -> np.ndarray:
    """``effects`` has rows for a, b and their product. An AND raises one corner; an OR lowers one."""
    sizes = np.abs(effects)
    sizes[:2] = -np.sort(-sizes[:2], axis=0)
    shapes = np.array(list(_GATES.values()))
    names = np.array(list(_GATES))[(shapes @ sizes / np.linalg.norm(shapes, axis=1)[:, None]).argmax(axis=0)]
    return np.where((names == "and") & (effects.prod(axis=0) < 0), "or", names)


class _Order:
    """Some terms of some models, made uncorrelated in the order given."""

    def __init__(self, fits: Fits, terms: list[int], chosen: np.ndarray | slice = slice(None)) -> None:
        self._terms, self._pool, self._freedom = terms, fits._pool, fits._freedom
        self._table, self._index = fits._table[:, :, chosen], fits._index[:, chosen]
        self._trust = fits._trust[chosen]
        self.steps = directions(among(self._table, terms))
        self._counts = np.einsum("ssm->sm", self.steps) != 0

    def scores(self, response: int) -> np.ndarray:
        """The response's covariance with each step, whose square is the variance that the step explains."""
        return np.einsum("stm,tm->sm", self.steps, self._table[self._terms, response])

    def lowest(
        self,
        response: int,
        tests: Iterable[_Test],
        so_far: np.ndarray | None = None,
        discount: np.ndarray | float = 1.0,
    ) -> np.ndarray:
        """The lowest p-value of these tests and those ``so_far``. Only ``discount`` of each gain counts."""
        scores, total = self.scores(response), self._table[response, response]
        best = np.ones(len(total)) if so_far is None else so_far.copy()
        for first, end, factor in tests:
            gain = np.square(scores[first:end]).sum(axis=0) * discount
            tested = self._counts[first:end].sum(axis=0)
            free = self._freedom - self._counts[:end].sum(axis=0)
            left = np.maximum(total - np.square(scores[:end]).sum(axis=0), 1e-10 * total + 1e-20)
            usual = left / np.maximum(free, 1)
            # The observed variance can only raise a p-value, so it is needed only where the usual one wins.
            some = np.flatnonzero((gain / usual > chdtri(1, 1 / factor)) & (free > 1) & (tested > 0))
            some = some[_f_tail((gain / usual)[some], tested[some], free[some]) * factor < best[some]]
            observed, samples = self._observed(response, scores, first, end, some)
            observed *= self._pool.shape[1] / free[some]
            variance = np.maximum(usual[some], observed)
            # Only the excess of the observed variance is uncertain, in proportion to the trust in the fit.
            doubt = (self._trust[some] * (1 - usual[some] / variance)) ** 2 / samples
            p_values = _f_tail(gain[some] / variance, tested[some], 1 / np.maximum(doubt, 1 / free[some]))
            best[some] = np.minimum(best[some], p_values * factor)
        return best

    def _observed(
        self, response: int, scores: np.ndarray, first: int, end: int, some: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The variance of the score along the fitted direction, and the degrees of freedom behind that.

        Residuals that a fit has made small say too little when a few cells hold the whole effect, as where
        rare genes meet. So the more ties a target has, the less the tested fit is *trusted*: the less of it
        is taken off the residuals.
        """
        steps, scores = self.steps[:end, :end, some], scores[:end, some]
        before = np.einsum("stm,sm->mt", steps[:first], scores[:first], order="C")
        added = np.einsum("stm,sm->mt", steps[first:], scores[first:], order="C")
        index = np.ascontiguousarray(self._index[[*self._terms[:end], response]][:, some].T)
        sums = np.empty((2, len(some)))
        _sandwich(self._pool, index, before, added, self._trust[some], sums)
        return sums[0] / self._pool.shape[1], 2 * sums[0] ** 2 / (sums[1] + 1e-300) + 1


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
    trust: np.ndarray,
    sums: np.ndarray,
) -> None:
    """The sums of w and of w^2 over the samples, for w = h (e / (1 - trust h))^2.

    Here u is the fit of the added terms, h = u^2 / sum(u^2) a sample's leverage on it, and e the response
    less its fit on the terms before and less trust times u.
    """
    n_samples = pool.shape[1]
    fitted, fit = np.empty(n_samples), np.empty(n_samples)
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
        response, size, total, squares = pool[index[model, -1]], 1e-300, 0.0, 0.0
        for sample in range(n_samples):
            size += fit[sample] ** 2
        for sample in range(n_samples):
            leverage = fit[sample] ** 2 / size
            residual = response[sample] - fitted[sample] - trust[model] * fit[sample]
            weight = leverage * (residual / (1.000001 - trust[model] * leverage)) ** 2
            total, squares = total + weight, squares + weight**2
        sums[0, model], sums[1, model] = total, squares
