"""Every pair of some regulators against many targets, in float32, with bounds on the rounding.

Only the products need a matrix product for each pair: three with the targets' level and one with their
spread, 8 N flops a model, in 16-bit integers where that pays. All else belongs to one regulator and a
target, or to the pair alone.

The scan takes no logarithms. It gives each model a *merit*, exp(2 x) - 1, where x is the information in nats
by which models are to be ordered.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..byte_products import HAS_INSTRUCTION
from ..jit import jit_fast
from .algebra import covariances
from .information import (
    N_TERMS,
    best_fit,
    charge,
    pair_fits,
    pair_steps,
    single_fit,
    target_scales,
    term_index,
)
from .integers import Rounded, multiply
from .terms import N_PRODUCTS, Pool, Terms, variances

# Pairs and targets in one matrix product. Its result then stays in the processor's cache.
_PAIRS, TARGETS = 256, 256
# With many samples, fewer pairs are taken, to hold their products within this many values.
_PRODUCT_VALUES = 1 << 24
# Integers are worth compiling for this many models times samples. Above this many samples they are too rough.
_INTEGERS_FROM, _MOST_INTEGER_SAMPLES = 1 << 27, 3072
# Float32 rounding moves a covariance by less than this share of its two standard deviations multiplied.
_FLOAT32_ERROR = 1e-6
# A target has nothing to explain if ties and the nuisance leave it less than this variance.
_CONSTANT = 1e-10


class Merit(IntEnum):
    MI3 = 0
    JOINT = 1  # I(T; a, b), which orders models as BN does
    SECOND = 2  # I(T; b)
    PRODUCT = 3  # what the product adds to both curves


@dataclass(frozen=True)
class Targets:
    """At most ``TARGETS`` genes, scaled so that a product with a term is their covariance."""

    rows: np.ndarray  # level and spread, by samples by targets
    sizes: np.ndarray  # their standard deviations, or 0 if there is nothing to explain

    @classmethod
    def of(cls, pieces: Iterable[Terms], count: int) -> Targets:
        """The ``count`` genes come in pieces, so that only their float32 form is held whole."""
        rows, sizes = np.empty(0), np.empty(0, dtype=np.float32)
        for terms in pieces:
            n_samples, scales = terms.rows.shape[2], target_scales(terms)
            if not len(sizes):
                rows = np.empty((2, n_samples, count), dtype=np.float32)
            place = rows[:, :, len(sizes) : len(sizes) + len(scales)].transpose(2, 0, 1)
            place[:] = terms.rows / (scales[:, :, None] * n_samples)
            left = variances(terms.rows)
            size = (np.sqrt(left) / scales).max(axis=1) * (left[:, 0] > _CONSTANT)
            sizes = np.append(sizes, size.astype(np.float32))
        return cls(rows, sizes)

    @cached_property
    def rounded(self) -> list[Rounded]:
        return [Rounded.right(response.T) for response in self.rows]


class Bounds(NamedTuple):
    """The true merit of each of some pairs for each of some targets lies within ``slack`` of ``merits``."""

    first_pair: int
    targets: int  # which of the ``Targets``
    merit: int  # which of the merits asked for
    merits: np.ndarray
    slack: np.ndarray


def scan(
    regulators: Terms, pairs: np.ndarray, all_targets: Sequence[Targets], merits: Sequence[Merit]
) -> Iterator[Bounds]:
    """``pairs`` holds rows of ``regulators``. The arrays of one ``Bounds`` are used again for the next."""
    n_regulators, _, n_samples = regulators.rows.shape
    step = min(_PAIRS, len(pairs), max(16, _PRODUCT_VALUES // (3 * n_samples)))
    pool, cost = Pool(regulators, None, step, np.float32), np.float32(charge(regulators.freedom))
    own_index = np.array([pool.regulator(np.arange(n_regulators), name) for name in regulators.names[:3]])
    own_table, own_rows = covariances(pool.rows, own_index), pool.rows[own_index.T.ravel()]
    singles = []
    for targets in all_targets:
        with_target = np.empty((n_regulators, 3, 2, len(targets.sizes)), dtype=np.float32)
        for response, rows in enumerate(targets.rows):
            np.matmul(own_rows, rows, out=with_target.reshape(len(own_rows), 2, -1)[:, response])
        singles.append((with_target, single_fit(own_table, with_target, float(cost))))
    work = len(pairs) * sum(len(targets.sizes) for targets in all_targets) * n_samples
    in_integers = HAS_INSTRUCTION and work >= _INTEGERS_FROM and n_samples <= _MOST_INTEGER_SAMPLES
    room = np.empty(6 * step * TARGETS, dtype=np.float32)
    for start in range(0, len(pairs), step):
        some = np.ascontiguousarray(pairs[start : start + step])
        index = term_index(pool, *some.T)
        table = covariances(pool.rows, index)
        steps = pair_steps(table)
        of_all, of_products = (_magnification(table, steps, first) for first in (0, N_TERMS - N_PRODUCTS))
        steps = steps.transpose(2, 0, 1).astype(np.float32, order="C")
        products = pool.rows[index[-N_PRODUCTS, 0] : index[-1, -1] + 1]
        rounded = Rounded.left(products) if in_integers else None
        for number, (targets, (with_target, alone)) in enumerate(zip(all_targets, singles, strict=True)):
            out = room[: 6 * len(some) * len(targets.sizes)].reshape(6, len(some), -1)
            # All three products meet the level, and the first meets the spread.
            error = 0.0
            for response, part in enumerate([out[:3].reshape(len(products), -1), out[3]]):
                if rounded is None:
                    np.matmul(products[: len(part)], targets.rows[response], out=part)
                else:
                    error = max(error, multiply(rounded, targets.rounded[response], part))
            errors = np.array([of_all * _FLOAT32_ERROR, of_products * error], dtype=np.float32)
            known = (steps, errors, some, with_target, alone, out[:4], targets.sizes, cost)
            for place, merit in enumerate(merits):
                _merits(*known, int(merit), out[4], out[5])
                yield Bounds(start, number, place, out[4], out[5])


def _magnification(table: np.ndarray, steps: np.ndarray, first: int) -> np.ndarray:
    """How far each pair's steps move, as a vector, if its terms from ``first`` on all have an error of 1."""
    spreads = np.sqrt(np.einsum("ttp->tp", table)[first:])
    return np.linalg.norm(np.einsum("stp,tp->sp", np.abs(steps[first:N_TERMS, first:]), spreads), axis=0)


@jit_fast
def _merits(
    steps: np.ndarray,
    errors: np.ndarray,
    pairs: np.ndarray,
    with_target: np.ndarray,
    alone: np.ndarray,
    products: np.ndarray,
    sizes: np.ndarray,
    cost: float,
    merit: int,
    merits: np.ndarray,
    slack: np.ndarray,
) -> None:
    """Fill the last two arrays, pairs by targets. ``merit`` is the number of a ``Merit``."""
    zero, one = np.float32(0), np.float32(1)
    # Products count in a fit only if they explain this share of what is left.
    least_share = zero if merit == 3 else cost / (one + cost)
    for pair in range(len(pairs)):
        w, a, b = steps[pair], with_target[pairs[pair, 0]], with_target[pairs[pair, 1]]
        a_alone, b_alone = alone[pairs[pair, 0]], alone[pairs[pair, 1]]
        for t in range(len(sizes)):
            own = (a[0, 0, t], b[0, 0, t], a[1, 0, t], a[2, 0, t], b[1, 0, t], b[2, 0, t])
            crossed = (products[0, pair, t], products[1, pair, t], products[2, pair, t])
            level, curves, both, everything, product = pair_fits(w, own + crossed, cost)
            own = (a[0, 1, t], b[0, 1, t], a[1, 1, t], a[2, 1, t], b[1, 1, t], b[2, 1, t])
            of_spread = pair_fits(w, (*own, products[3, pair, t], zero, zero), cost)
            joint, first, second = best_fit(level, everything, of_spread[0], cost), a_alone[t], b_alone[t]
            # Each merit is a ratio less 1. For MI3, the ratio is (1 - first)(1 - second) / (1 - joint)^2.
            if merit == 0:
                gain = (joint - first) * (one - second) + (joint - second) * (one - joint)
                left = (one - joint) * (one - joint)
            elif merit == 1:
                gain, left = joint, one - joint
            elif merit == 2:
                gain, left = second, one - second
            else:
                gain, left = both - curves, one - both
            merits[pair, t] = gain / left

            # An error e in some steps changes what they explain, g, by at most 2 e (sqrt(g) + e), and that
            # counts twice in MI3. Float32 blurs all steps, by an e far below sqrt(g), and the two single fits
            # too. Integers blur only the products', for which sqrt(g) + e is under the root of ``reach``.
            largest = max(everything, of_spread[2])
            explained = max(everything - curves, product, of_spread[2] - of_spread[1], of_spread[4])
            floats, integers = errors[0, pair] * sizes[t], errors[1, pair] * sizes[t]
            reach = np.float32(1.1) * explained + np.float32(11) * integers**2
            reach = reach if reach >= least_share * (one - largest) else zero
            error = np.float32(8) * floats * np.sqrt(largest) + np.float32(4) * integers * np.sqrt(reach)
            slack[pair, t] = (one + gain / left) * error / (one - largest)
