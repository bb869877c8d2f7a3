"""P-values of models that a search has chosen, and the shapes of their interactions.

The target enters by its normal scores, so no single sample can decide a test. A hypothesis is tested in
several ways, each with a share of the error rate, and each against the number of genes or pairs that the
search could have chosen instead (Bonferroni). No shuffles are needed.
"""

from typing import NamedTuple

import numpy as np

from ...data.design import Design
from ..polynomials import NORMAL
from .algebra import covariances
from .ftests import Models, Order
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


# The places of a model's rows in its index. Both regulators' curves come first.
_RANKS = [_CURVE.index(1), len(_CURVE) + _CURVE.index(1)]
_PRODUCT, *_BENDS, _LEVEL, _SPREAD, _VALUES = range(2 * len(_CURVE), 2 * len(_CURVE) + 6)


class Fits:
    """Some models, ready to be tested. ``models`` holds the rows in ``values`` of T, a and b."""

    def __init__(self, values: np.ndarray, models: np.ndarray, design: Design | None) -> None:
        regulator_values, values, (targets, a, b) = by_role(values, models)
        terms = Terms.of(values, (NORMAL, SPREAD, VALUES), "normal", design)
        pool = Pool(Terms.of(regulator_values, _CURVE, "normal", design), terms, len(models))
        rows = [pool.regulator(genes, name) for genes in (a, b) for name in _CURVE]
        rows += [*pool.products(a, b), *(pool.target(targets, name) for name in terms.names)]
        index = np.array(rows)
        credit = 1.0 if terms.design is None else terms.design.credit
        self._models = Models(pool.rows, index, covariances(pool.rows, index), terms.freedom, credit)
        length = len(_CURVE) if terms.freedom >= _FREEDOM_FOR_FULL_CURVE else 4
        self._curves = [list(range(start, start + length)) for start in (0, len(_CURVE))]
        lowest = values.min(axis=1)
        has_floor = (values == lowest[:, None]).sum(axis=1) >= max(2, _FLOOR_SHARE * values.shape[1])
        # The mean's height above the floor, on the scale of the term VALUES; infinite without a floor.
        height = (values.mean(axis=1) - lowest) / np.maximum(values.std(axis=1), 1e-300)
        self._height = np.where(has_floor, height * np.sqrt(terms.untied[:, 0]), np.inf)[targets]

    def dependence(self, choices: Choices) -> np.ndarray:
        """Rows of p-values: for the model; for a and b given the other; and for these two without the spread.

        The divisors are the tests' shares of the error rate: the simpler an effect, the larger. Each
        regulator has half of that rate, as a model makes two such claims.
        """
        a, b = self._curves
        order = Order(self._models, [a[0], b[0], _PRODUCT, *a[1:3], *b[1:3], *_BENDS])
        pairs = choices.pairs
        model = order.lowest(_LEVEL, [(0, 2, pairs / 0.15), (2, 3, pairs / 0.2), (0, 9, pairs / 0.07)])
        # The spread is not tested on the curves: samples that are noisy in every gene would pass.
        model = order.lowest(_SPREAD, [(0, 3, pairs / 0.08)], model)
        level, either = [], []
        for side, (own, other) in enumerate(((a, b), (b, a))):
            order, n = Order(self._models, [*other, own[0], _PRODUCT, *own[1:3], *_BENDS]), len(other)
            rivals = choices.alone[1 - side]
            model = order.lowest(_LEVEL, [(0, 1, rivals / 0.4), (0, 3, rivals / 0.1)], model)
            rivals = 2 * choices.given_other[side]
            tests = [(n, n + 1, rivals / 0.5), (n + 1, n + 2, rivals / 0.25), (n, n + 6, rivals / 0.15)]
            level.append(order.lowest(_LEVEL, tests))
            either.append(order.lowest(_SPREAD, [(n, n + 2, rivals / 0.1)], level[-1]))
        return np.array([model, *either, *level])

    def interaction(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the chosen models: the p-value of the products, the product's sign, and the gate's name.

        Effects that add on one scale interact on another. So the products must count both for the target's
        normal scores and for its values as given. Above a floor, effects that multiply count as adding too,
        because that is how log rates add.
        """
        models = self._models.some(chosen)
        order = Order(models, [*self._curves[0], *self._curves[1], _PRODUCT, *_BENDS])
        n = 2 * len(self._curves[0])
        # The slopes of the values on each regulator's rank, and on the product beyond both curves.
        ranks = Order(models, _RANKS)
        slopes = np.einsum("stm,sm->tm", ranks.steps, ranks.scores(_VALUES))
        product = order.steps[n, n] * order.scores(_VALUES)[n]
        # If T = mean (1 + f(a)) (1 + g(b)), the product's slope is that of a times that of b, over the mean.
        multiplying = slopes[0] * slopes[1] / np.maximum(self._height[chosen], 1e-300)
        beyond = np.clip(1 - multiplying / np.where(product, product, np.inf), 0, 1) ** 2
        by_product, by_all = (
            np.maximum(order.lowest(_LEVEL, [test]), order.lowest(_VALUES, [test], credit=beyond))
            for test in ((n, n + 1, 1 / 0.7), (n, n + 3, 1 / 0.3))
        )
        places = [*_RANKS, _PRODUCT]
        effects = np.vstack([slopes, product]) * np.sqrt(models.table[places, places])
        # The product stands for the interaction if it gives at least a third of what all three add.
        gains = order.scores(_LEVEL)[n:] ** 2
        gates = np.where(3 * gains[0] >= gains.sum(axis=0), _nearest_gate(effects), "other")
        return np.minimum(by_product, by_all), np.sign(product), gates


def _nearest_gate(effects: np.ndarray) -> np.ndarray:
    """``effects`` has rows for a, b and their product. An AND raises one corner; an OR lowers one."""
    sizes = np.abs(effects)
    sizes[:2] = -np.sort(-sizes[:2], axis=0)
    shapes = np.array(list(_GATES.values()))
    names = np.array(list(_GATES))[(shapes @ sizes / np.linalg.norm(shapes, axis=1)[:, None]).argmax(axis=0)]
    return np.where((names == "and") & (effects.prod(axis=0) < 0), "or", names)
