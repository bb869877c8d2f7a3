"""Entropies from counts in equal-width bins, for dMI3.

A *cell* is a combination of one bin of each gene. With a share p of the samples in each, H = -sum(p log p).
The compiled loops get all their arrays from NumPy, as making arrays in Numba takes seconds to compile.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..messages import InputError
from .base import Estimator
from .jit import jit, jit_fast
from .vectormath import aligned_zeros, log_32

# Each tuple of genes is counted in a table with an entry for every cell.
_MOST_CELLS = 1 << 24
# A *lane* is one bin of one gene. This many are counted together: few enough for the first-level cache.
_LANES = 512


@dataclass(frozen=True, eq=False)
class Binned(Estimator):
    """``rows`` are bin numbers."""

    bins: int

    @classmethod
    def of(cls, values: np.ndarray, bins: int) -> Self:
        """Bins span each gene's range and are closed on the left."""
        spread = np.ptp(values, axis=1, keepdims=True)
        # Multiplying first keeps whole numbers and ranks that lie on a boundary exactly on it.
        positions = (values - values.min(axis=1, keepdims=True)) * bins / np.where(spread > 0, spread, 1)
        return cls(np.minimum(positions, bins - 1).astype(np.uint8), bins)

    @property
    def tile_side(self) -> int:
        """A tile takes about a fifth of a second."""
        return int(np.clip(math.sqrt(4e10 / self.flops(3)), 32, 1024))

    def flops(self, dimensions: int) -> float:
        """Measured: a term for counting the samples, and one for the logarithms of the cells."""
        return 10.0 * self.n_samples * self.bins + 40.0 * self.bins**dimensions

    def tuple_flops(self, dimensions: int) -> float:
        return 300.0 * self.n_samples + 400.0 * self.bins**dimensions

    def entropies(self, tuples: np.ndarray) -> np.ndarray:
        if self.bins ** tuples.shape[1] > _MOST_CELLS:
            raise InputError(
                f"{tuples.shape[1]} genes in {self.bins} bins each make over {_MOST_CELLS:,} cells."
            )
        shares = np.arange(1, self.n_samples + 1) / self.n_samples
        terms = np.append(0, shares * -np.log(shares))  # -p log p for each possible count
        cells, counts = np.empty(self.n_samples, np.uint32), np.zeros(self.bins ** tuples.shape[1], np.int64)
        entropies = np.empty(len(tuples))
        _entropies(self.rows, np.ascontiguousarray(tuples), self.bins, terms, cells, counts, entropies)
        return entropies

    def crossed(self, tuples: np.ndarray, others: Self) -> np.ndarray:
        cells = np.zeros((len(tuples), self.n_samples), dtype=np.uint16)
        for genes in tuples.T:
            cells = cells * np.uint16(self.bins) + self.rows[genes]
        # For each tuple: its samples sorted by cell, and where each cell ends among them.
        n_cells = self.bins ** tuples.shape[1]
        members = np.argsort(cells, kind="stable").astype(np.uint32)
        numbered = cells + n_cells * np.arange(len(tuples))[:, None]
        ends = (
            np.bincount(numbered.ravel(), minlength=len(tuples) * n_cells).reshape(-1, n_cells).cumsum(axis=1)
        )

        entropies = np.empty((len(tuples), len(others.rows)), dtype=np.float32)
        counts, terms = aligned_zeros((_LANES,), np.int32), aligned_zeros((_LANES,), np.float32)
        step = _LANES // self.bins
        for first in range(0, len(others.rows), step):
            codes = others.rows[first : first + step]
            # A sample has a 1 in the lane of its bin of each gene. A last, empty row serves as padding.
            indicators = aligned_zeros((self.n_samples + 1, _LANES), np.uint8)
            _crossed(members, ends, codes, self.bins, indicators, counts, terms, first, entropies)
        return entropies


@jit
def _entropies(
    codes: np.ndarray,
    tuples: np.ndarray,
    bins: int,
    terms: np.ndarray,
    cells: np.ndarray,
    counts: np.ndarray,
    entropies: np.ndarray,
) -> None:
    for entry in range(len(tuples)):
        for place in range(tuples.shape[1]):
            gene, carried = tuples[entry, place], bins if place else 0
            for sample in range(len(cells)):
                cells[sample] = cells[sample] * carried + codes[gene, sample]
        for sample in range(len(cells)):
            counts[cells[sample]] += 1
        total = 0.0
        for cell in range(len(counts)):
            total += terms[counts[cell]]
            counts[cell] = 0
        entropies[entry] = total


@jit_fast
def _crossed(
    members: np.ndarray,
    ends: np.ndarray,
    codes: np.ndarray,
    bins: int,
    indicators: np.ndarray,
    counts: np.ndarray,
    terms: np.ndarray,
    first: int,
    entropies: np.ndarray,
) -> None:
    """Fill the columns of ``entropies`` from ``first`` on, which are those of the genes in ``codes``.

    Adding up the indicators of a cell's samples counts that cell against every bin of these genes at once.
    """
    n_genes, n_samples = codes.shape
    for gene in range(n_genes):
        for sample in range(n_samples):
            indicators[sample, gene * bins + codes[gene, sample]] = 1
    lanes, scale = -(-n_genes * bins // 64) * 64, np.float32(1 / n_samples)
    for row in range(len(members)):
        for lane in range(lanes):
            terms[lane] = 0
        start = 0
        for stop in ends[row]:
            if stop == start:
                continue
            # Four samples are added as bytes before they are widened, which is the slow part.
            for place in range(start, stop, 4):
                a = members[row, place]
                b = members[row, place + 1] if place + 1 < stop else n_samples
                c = members[row, place + 2] if place + 2 < stop else n_samples
                d = members[row, place + 3] if place + 3 < stop else n_samples
                for lane in range(lanes):
                    counts[lane] += np.uint8(
                        indicators[a, lane] + indicators[b, lane] + indicators[c, lane] + indicators[d, lane]
                    )
            for lane in range(lanes):
                share = np.float32(counts[lane]) * scale
                terms[lane] -= share * log_32(share)
                counts[lane] = 0
            start = stop
        for gene in range(n_genes):
            total = np.float32(0)
            for level in range(bins):
                total += terms[gene * bins + level]
            entropies[row, first + gene] = total
