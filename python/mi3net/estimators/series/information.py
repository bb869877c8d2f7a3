"""Information as the best of a few least-squares fits.

A fit that explains the share R^2 of a target's variance shows at least -log(1 - R^2) / 2 nats of information.
Each regulator's level is always fitted. Four further steps may be taken:

    a's curve: a2, a3      b's curve: b2, b3      the product: a1 b1      its bends: a2 b1, a1 b2

The product is tried with neither curve and with both, and its bends only after all else. The same fits,
without the bends, are made of the target's spread, which counts as one more step. Each step is *charged*:
it multiplies 1 - R^2 by a little more than a step of noise would take off. The best charged fit gives the
information. So noise rarely gets past the levels, while any clear shape is measured almost in full.

R^2 is a share of the variance that the target would have with its ties broken at random. A gene that is
mostly zero can therefore share only a little information, as is true of it.
"""

import math
from typing import NamedTuple

import numpy as np

from ...common_options import Transform
from ...data.design import Design
from .. import formulas
from ..jit import jit_inline
from .algebra import among, covariances, directions
from .terms import LEVEL, SPREAD, Pool, Terms, by_role, variances

# The chi-squared that a step must gain to pay for itself. The product of one pair in 120 does so by chance.
CHARGE = 7.0
# Added to each term's variance. It makes fits on copies of one gene well defined, and limits how far float32
# rounding can be magnified. It costs a thousandth of R^2, so no information is above about 5 bits.
RIDGE = 1e-3
# The terms of a model are a, b, a2, a3, b2, b3 and the three products, in that order.
N_TERMS = 9
# A regulator's level, its curve, and its rank for the products; a target's two responses.
REGULATOR_TERMS, TARGET_TERMS = (LEVEL, 2, 3, 1), (LEVEL, SPREAD)
# Standard errors that a partial rank correlation must reach to have a sign.
_CLEAR = 2.0
# The entropy of a gene whose variance is 1 and whose distribution is normal.
_GENE_ENTROPY = math.log(2 * math.pi * math.e) / 2


def charge(freedom: int) -> float:
    """The share by which a step raises 1 - R^2."""
    return math.expm1(CHARGE / max(freedom - N_TERMS, 1))


def term_index(pool: Pool, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Add the pairs' products to the pool, and say where each pair's nine terms are."""
    own = ((a, LEVEL), (b, LEVEL), (a, 2), (a, 3), (b, 2), (b, 3))
    return np.vstack([*(pool.regulator(genes, name) for genes, name in own), pool.products(a, b)])


def pair_steps(table: np.ndarray) -> np.ndarray:
    """The ``directions`` that ``pair_fits`` needs: 12 steps by 9 terms by pairs.

    Nine take the terms in order. Then come b's curve, and the product, each straight after the two levels.
    """
    table = table[:N_TERMS, :N_TERMS] + RIDGE * np.eye(N_TERMS)[:, :, None]
    steps = np.zeros((12, *table.shape[1:]))
    steps[:N_TERMS] = directions(table)
    steps[9:11, [0, 1, 4, 5]] = directions(among(table, [0, 1, 4, 5]))[2:]
    steps[11, [0, 1, 6]] = directions(among(table, [0, 1, 6]))[2]
    return steps


@jit_inline
def charged(explained: float, cost: float) -> float:
    """R^2 after one charge: 1 - (1 - R^2)(1 + cost), in a form that keeps a small R^2 exact."""
    return explained + explained * cost - cost


@jit_inline
def pair_fits(w: np.ndarray, c: tuple[float, ...], cost: float) -> tuple[float, ...]:
    """Some R^2, from a pair's steps ``w`` and a response's covariances ``c`` with its nine terms.

    First is that of the best charged fit short of the bends. Then come, uncharged, those of both curves, of
    these with the product, and of all terms; and last what the product adds to the levels alone. This runs on
    numbers in the compiled scan, and on arrays in ``measure``.
    """
    a, b, a2, a3, b2, b3, ab, a2b, ab2 = c
    levels = (w[0, 0] * a) ** 2 + (w[1, 0] * a + w[1, 1] * b) ** 2
    product = (w[11, 0] * a + w[11, 1] * b + w[11, 6] * ab) ** 2
    a_curve = levels + (w[2, 0] * a + w[2, 1] * b + w[2, 2] * a2) ** 2
    a_curve += (w[3, 0] * a + w[3, 1] * b + w[3, 2] * a2 + w[3, 3] * a3) ** 2
    b_curve = levels + (w[9, 0] * a + w[9, 1] * b + w[9, 4] * b2) ** 2
    b_curve += (w[10, 0] * a + w[10, 1] * b + w[10, 4] * b2 + w[10, 5] * b3) ** 2
    z4 = w[4, 0] * a + w[4, 1] * b + w[4, 2] * a2 + w[4, 3] * a3 + w[4, 4] * b2
    z5 = w[5, 0] * a + w[5, 1] * b + w[5, 2] * a2 + w[5, 3] * a3 + w[5, 4] * b2 + w[5, 5] * b3
    z6 = w[6, 0] * a + w[6, 1] * b + w[6, 2] * a2 + w[6, 3] * a3 + w[6, 4] * b2 + w[6, 5] * b3 + w[6, 6] * ab
    z7 = w[7, 0] * a + w[7, 1] * b + w[7, 2] * a2 + w[7, 3] * a3 + w[7, 4] * b2 + w[7, 5] * b3 + w[7, 6] * ab
    z8 = w[8, 0] * a + w[8, 1] * b + w[8, 2] * a2 + w[8, 3] * a3 + w[8, 4] * b2 + w[8, 5] * b3 + w[8, 6] * ab
    curves = a_curve + z4**2 + z5**2
    both = curves + z6**2
    everything = both + (z7 + w[7, 7] * a2b) ** 2 + (z8 + w[8, 7] * a2b + w[8, 8] * ab2) ** 2
    two_steps_or_more = charged(np.maximum(curves, charged(both, cost)), cost)
    one_step_or_more = np.maximum(
        np.maximum(levels + product, two_steps_or_more), np.maximum(a_curve, b_curve)
    )
    return np.maximum(levels, charged(one_step_or_more, cost)), curves, both, everything, product


@jit_inline
def best_fit(level: float, everything: float, spread: float, cost: float) -> float:
    """The R^2 that counts, from the level's ``pair_fits`` and the first of the spread's."""
    with_bends = charged(charged(charged(everything, cost), cost), cost)
    return np.maximum(level, charged(np.maximum(with_bends, spread), cost))


def single_fit(own: np.ndarray, with_target: np.ndarray, cost: float) -> np.ndarray:
    """The R^2 that counts for one regulator.

    ``own`` holds the covariances of its level and curve (3 by 3 by regulators), and ``with_target`` theirs
    with the targets' level and spread (regulators by 3 by 2 by targets).
    """
    steps = directions(own + RIDGE * np.eye(3)[:, :, None]).transpose(2, 0, 1).astype(with_target.dtype)
    gains = np.square(steps @ with_target.reshape(len(steps), 3, -1)).reshape(with_target.shape)
    fits = np.maximum(gains[:, 0], charged(gains[:, 0] + gains[:, 1] + gains[:, 2], cost))
    return np.maximum(fits[:, 0], charged(fits[:, 1], cost))


def target_scales(terms: Terms) -> np.ndarray:
    """Genes by 2: the standard deviation that the first two terms, level and spread, would have untied."""
    lost_to_ties = np.maximum(1 - terms.untied[:, :2], 0) * (terms.freedom + 1) / terms.rows.shape[2]
    return np.sqrt(variances(terms.rows[:, :2]) + lost_to_ties + 1e-12)


class Measured(NamedTuple):
    """Each field has an entry for every model. Informations are in nats."""

    joint: np.ndarray  # I(T; a, b)
    first: np.ndarray  # I(T; a)
    second: np.ndarray  # I(T; b)
    product: np.ndarray  # what the product adds to both curves, uncharged
    sign_1: np.ndarray  # of the rank correlation of T and a, given b; 0 if unclear
    sign_2: np.ndarray

    def entropy(self, genes: formulas.Genes) -> np.ndarray | float:
        """For the formulas of the scores: the entropy of ``genes``, less that of the regulators among them.

        The regulators' own entropies cancel in every score.
        """
        known = {(0,): np.zeros(1), (0, 1): self.first, (0, 2): self.second, (0, 1, 2): self.joint}
        return _GENE_ENTROPY - known[genes] if genes in known else 0.0


def measure(
    values: np.ndarray, models: np.ndarray, transform: Transform, design: Design | None = None
) -> Measured:
    """Measure each row of ``models``, which holds the rows in ``values`` of T, a and b."""
    regulator_values, target_values, (t, a, b) = by_role(values, models)
    targets = Terms.of(target_values, (*TARGET_TERMS, 1), transform, design)
    pool = Pool(Terms.of(regulator_values, REGULATOR_TERMS, transform, design), targets, len(models))
    responses = [pool.target(t, name) for name in TARGET_TERMS]
    table = covariances(pool.rows, np.vstack([term_index(pool, a, b), *responses]))
    with_target, cost = table[:N_TERMS, N_TERMS:] / target_scales(targets)[t].T, charge(targets.freedom)
    steps = pair_steps(table)
    level, curves, both, everything, _ = pair_fits(steps, tuple(with_target[:, 0]), cost)
    spread = pair_fits(steps, tuple(with_target[:, 1]), cost)[0]
    singles = (
        single_fit(among(table, own), with_target[own].transpose(2, 0, 1)[..., None], cost)[:, 0]
        for own in ([0, 2, 3], [1, 4, 5])
    )
    shares = (best_fit(level, everything, spread, cost), *singles, (both - curves) / (1 - curves))
    ranks = covariances(pool.rows, np.array([pool.target(t, 1), pool.regulator(a, 1), pool.regulator(b, 1)]))
    return Measured(*(-np.log1p(-share) / 2 for share in shares), *_signs(ranks, targets.freedom - 2))


def _signs(ranks: np.ndarray, freedom: int) -> list[np.ndarray]:
    signs = []
    for own, other in ((1, 2), (2, 1)):
        given = ranks - ranks[:, other, None] * ranks[None, other] / (ranks[other, other] + 1e-15)
        covariance = given[0, own]
        unexplained = given[0, 0] * given[own, own] - covariance**2
        clear = (np.abs(covariance) > 1e-9) & (covariance**2 * freedom > _CLEAR**2 * unexplained)
        signs.append((np.sign(covariance) * clear).astype(np.int8))
    return signs
