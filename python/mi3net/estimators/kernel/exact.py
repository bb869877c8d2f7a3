"""The exact Gaussian kernel estimator of Luo, Hankenson and Woolf (2008).

Entropy is minus the mean log of the density at the samples, each sample's own kernel included:

    H = -mean_i log(sum_j exp(-|x_i - x_j|**2 / (2 h**2)) / (N (sqrt(2 pi) h)**d))

for N samples of d genes and a width h. The kernel is the same in all directions, so it is a product of
one-gene kernels. Three modules compute the sums over j: ``float64_sums``, ``float32_sums`` and ``byte_sums``.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ... import interrupt
from ..base import FLOAT32_MARGIN, Estimator
from ..byte_products import HAS_INSTRUCTION
from .byte_sums import MOST_SAMPLES, byte_log_sums, score_error
from .float32_sums import float_log_sums
from .float64_sums import exact_log_sums

Bandwidth = str | float

# Work between two looks at whether the job was stopped.
_FLOPS_PER_STEP = 2e10
# The screen's margin, in standard deviations of a score's error. A model is lost only if it and the last kept
# one err by this much between them, which is five standard deviations of their difference.
_SCREEN_MARGIN = 7
# How many times as fast as float32 the products of bytes run.
_BYTE_SPEED = 3.3
# Tuples that share their genes' kernels in float64. With more, the kernels would not stay in the cache.
_TUPLES_AT_ONCE = 1536


def width(bandwidth: Bandwidth, dimensions: int, n_samples: int) -> float:
    """The kernel's standard deviation h."""
    if bandwidth == "silverman":
        return (4 / ((dimensions + 2) * n_samples)) ** (1 / (dimensions + 4))
    if bandwidth == "scott":
        return n_samples ** (-1 / (dimensions + 4))
    return float(bandwidth)


def log_normaliser(bandwidth: Bandwidth, dimensions: int, n_samples: int) -> float:
    """Entropy is this, less the mean log of the sums of unnormalised kernels."""
    return math.log(n_samples) + dimensions * math.log(
        math.sqrt(2 * math.pi) * width(bandwidth, dimensions, n_samples)
    )


@dataclass(frozen=True, eq=False)
class Kernel(Estimator):
    """``rows`` are standardised values. If ``rough``, this is the screen, which may sum in bytes."""

    bandwidth: Bandwidth
    rough: bool = False

    row_overhead = 30
    follows_product_rate = True

    def screen(self) -> Self:
        return replace(self, rough=True) if self.n_samples <= MOST_SAMPLES else self

    @property
    def margin(self) -> float:
        """It is the same whether or not this processor sums in bytes, so that their blocks can be mixed."""
        return _SCREEN_MARGIN * score_error(self.n_samples) if self.rough else FLOAT32_MARGIN

    @property
    def _in_bytes(self) -> bool:
        return self.rough and HAS_INSTRUCTION

    @property
    def tile_side(self) -> int:
        """BLAS is at full speed from 1,024 on. With many samples, a tile's kernels are held to 32 MB."""
        return int(np.clip(2**23 // self.n_samples, 64, 1024))

    def flops(self, dimensions: int) -> float:
        """N multiplications and N additions at each sample, and the time of about 20 more around them."""
        return 2.0 * self.n_samples * (self.n_samples + 20) / (_BYTE_SPEED if self._in_bytes else 1)

    def tuple_flops(self, dimensions: int) -> float:
        """Measured. Single genes cost more, because no two of them share a kernel."""
        return (36.0 if dimensions == 1 else 17.0) * self.n_samples * (self.n_samples + 50)

    def _scaled(self, dimensions: int) -> np.ndarray:
        """Values whose kernel is 2**-(difference**2)."""
        return self.rows / (width(self.bandwidth, dimensions, self.n_samples) * math.sqrt(2 * math.log(2)))

    def _steps(self, flops: float) -> Iterator[tuple[int, int]]:
        """Runs of samples, between which the job can be stopped."""
        step = math.ceil(self.n_samples * _FLOPS_PER_STEP / flops)
        for start in range(0, self.n_samples, step):
            interrupt.check()
            yield start, min(start + step, self.n_samples)

    def entropies(self, tuples: np.ndarray) -> np.ndarray:
        dimensions, totals = tuples.shape[1], np.empty(len(tuples))
        for start in range(0, len(tuples), _TUPLES_AT_ONCE):
            genes, some = self.used(tuples[start : start + _TUPLES_AT_ONCE])
            steps = self._steps(len(some) * self.tuple_flops(dimensions))
            totals[start : start + len(some)] = exact_log_sums(genes._scaled(dimensions), some, steps)
        return self._entropies_from(totals, dimensions)

    def crossed(self, tuples: np.ndarray, others: Self) -> np.ndarray:
        dimensions = tuples.shape[1] + 1
        genes, pairs = self.used(tuples)
        values = genes._scaled(dimensions)
        if dimensions == 2:  # a single gene is paired with a constant one, whose kernel is 1
            pairs = np.column_stack([pairs, np.full(len(pairs), len(values))])
            values = np.vstack([values, np.zeros(self.n_samples)])
        entries = (len(pairs) + self.row_overhead) * (len(others.rows) + self.row_overhead)
        log_sums = byte_log_sums if self._in_bytes else float_log_sums
        totals = log_sums(
            values, pairs, others._scaled(dimensions), self._steps(entries * self.flops(dimensions))
        )
        return self._entropies_from(totals, dimensions)

    def _entropies_from(self, totals: np.ndarray, dimensions: int) -> np.ndarray:
        """Turn totals of log kernel sums into entropies, in place."""
        totals /= -self.n_samples
        totals += log_normaliser(self.bandwidth, dimensions, self.n_samples)
        return totals
