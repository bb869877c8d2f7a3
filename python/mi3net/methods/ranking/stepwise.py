"""Greedy choice of a target's regulators, repeated on subsamples and with random handicaps.

A *search* chooses regulators one after another. Each gets as *credit* its Gaussian conditional mutual
information with the target, given those before it: log(variance left before / variance left after) / 2.
Conditioning removes indirect edges, and the randomness lets close rivals share the credit.
"""

import math
from dataclasses import dataclass

import numpy as np

from ... import interrupt
from ...estimators.jit import jit_fast
from .profiles import inner

# The regulators that one search chooses.
STEPS = 5
# Variance added to every gene. It bounds the information, so copies and constants need no special case.
NOISE = 0.05
# A search sees one of this many parts of the samples.
PARTS = 3
# A *handicap*, between this and 1, multiplies a regulator's partial correlation while a search chooses.
LEAST_HANDICAP = 0.3


@jit_fast
def select(
    gram: np.ndarray,
    cross: np.ndarray,
    own: np.ndarray,
    allowed: np.ndarray,
    handicaps: np.ndarray,
    credit: np.ndarray,
    signed: np.ndarray,
) -> None:
    """For each target and each row of ``handicaps``, choose regulators and add to their credit, in nats.

    ``gram``, ``cross`` and ``own`` are the covariances of regulators, of targets with regulators, and of each
    target with itself. ``signed`` gets the same credit with the sign of the effect.
    """
    count = len(gram)
    noise = np.float32(NOISE)
    start, covariance, variance, handicap, merit = np.empty((5, count), dtype=np.float32)
    cholesky = np.empty((STEPS, count), dtype=np.float32)
    # Floats that are not negative have the order of their bits, and the largest integer is found with SIMD.
    bits = merit.view(np.int32)
    for gene in range(count):
        start[gene] = gram[gene, gene] + noise
    for target in range(len(cross)):
        for search in range(len(handicaps)):
            for gene in range(count):
                covariance[gene] = cross[target, gene]
            for gene in range(count):
                variance[gene] = start[gene]
            for gene in range(count):
                handicap[gene] = handicaps[search, gene] * np.float32(allowed[target, gene])
            left = own[target] + noise
            for step in range(STEPS):
                # Choose the regulator that explains most of what is left: covariance^2 / variance.
                for gene in range(count):
                    merit[gene] = (
                        covariance[gene] * covariance[gene] * handicap[gene] / max(variance[gene], noise)
                    )
                top = np.int64(0)
                for gene in range(count):
                    top = max(top, (np.int64(bits[gene]) << 32) | (count - gene))
                if top >> 32 == 0:
                    break
                best = count - (top & 0xFFFFFFFF)
                scale = np.float32(1) / np.sqrt(max(variance[best], noise))
                effect = covariance[best] * scale
                after = max(left - effect * effect, noise)
                information = max(math.log(left / after), 0.0) / 2
                credit[target, best] += information
                signed[target, best] += math.copysign(information, effect)
                if step == STEPS - 1:
                    break
                # Condition all covariances on the chosen regulator, by one more row of a Cholesky factor.
                left, handicap[best] = after, 0
                for gene in range(count):
                    cholesky[step, gene] = gram[best, gene] * scale
                for before in range(step):
                    loading = cholesky[before, best] * scale
                    for gene in range(count):
                        cholesky[step, gene] -= loading * cholesky[before, gene]
                for gene in range(count):
                    covariance[gene] -= effect * cholesky[step, gene]
                for gene in range(count):
                    variance[gene] -= cholesky[step, gene] * cholesky[step, gene]


def heaviest(weights: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's largest weights, in falling order."""
    count = min(count, weights.shape[1])
    columns = np.argpartition(weights, -count, axis=1)[:, -count:]
    order = np.argsort(-np.take_along_axis(weights, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


def subsample_count(rounds: int, n_samples: int) -> int:
    """Subsamples of many samples are much alike, so there several searches share one."""
    return min(rounds, PARTS * max(4, 6_000 // n_samples))


@dataclass(frozen=True)
class Searches:
    """The random part of a job, the same for every target."""

    subsamples: list[np.ndarray]
    handicaps: list[np.ndarray]  # for each subsample, searches by regulators

    @classmethod
    def draw(cls, rounds: int, n_samples: int, n_regulators: int, rng: np.random.Generator) -> Searches:
        """Samples are used equally often, and every regulator gets the same handicaps in its own order."""
        count = subsample_count(rounds, n_samples)
        orders = (rng.permutation(n_samples) for _ in range(0, count, PARTS))
        subsamples = [np.sort(part) for order in orders for part in np.array_split(order, PARTS)]
        levels = np.linspace(1, LEAST_HANDICAP, rounds, dtype=np.float32) ** 2
        handicaps = rng.permuted(np.tile(levels[:, None], n_regulators), axis=0)
        return cls(subsamples[:count], np.array_split(np.ascontiguousarray(handicaps), count))

    def credit(
        self, regulators: np.ndarray, targets: np.ndarray, allowed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Mean credit over all searches, and the same with signs: targets by regulators."""
        totals = np.zeros((2, *allowed.shape), dtype=np.float32)
        for samples, handicaps in zip(self.subsamples, self.handicaps, strict=True):
            interrupt.check()
            x, y = _centred(regulators, samples), _centred(targets, samples)
            select(x @ x.T, y @ x.T, inner(y, y), allowed, handicaps, *totals)
        totals /= sum(map(len, self.handicaps))
        return totals[0], totals[1]


def _centred(rows: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Some columns, scaled so that products of rows are covariances."""
    part = rows.take(samples, axis=1)
    part -= part.mean(axis=1, keepdims=True)
    part /= math.sqrt(len(samples))
    return part
