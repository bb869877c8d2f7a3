"""The kernel estimator on a grid, at a cost linear in the number of samples.

Each gene has a few dozen *nodes*, about half a kernel width apart, and three genes make a grid. Then:

1. *Spread* every sample over the eight nodes around it by linear interpolation, which gives each a weight.
2. *Sharpen* the weights. Interpolation blurs the samples by a known variance, and this takes it out again.
3. *Smooth* them with the kernel along each axis in turn, which gives the kernel sum at every node.
4. Average the logarithms of those sums with the same weights.

Nodes lie on observed values, so the zeros of a sparse gene lose nothing, and an outlier costs one node.
``grid_nodes.py`` places them.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ... import interrupt
from ..base import Estimator
from ..jit import jit_fast
from ..vectormath import log_32
from .exact import Bandwidth, log_normaliser, width
from .grid_nodes import BITS, MOST_NODES, STEPS, place_nodes

# Distance between nodes, in kernel widths. A very wide kernel counts as this many standard deviations wide.
SPACING, _WIDEST = 0.5, 0.4
# Kernels stop falling at e to the minus this, so that no product of three is denormal, which is slow.
_LAST_EXPONENT = 21.0
# Unsigned, like the positions that it is added to: a signed 1 would make their sum a float.
_ONE = np.uint64(1)
# Sharpening can push a sum below zero where there are no samples; at a sample it is at least 1.
_SMALLEST_SUM = 0.25


@dataclass(frozen=True, eq=False)
class Grid(Estimator):
    """``rows`` are positions among each gene's nodes. The other arrays have a row for each gene too."""

    n_nodes: np.ndarray
    nodes: np.ndarray
    # What sharpening adds to each node from the weight below it, its own, and the one above.
    stencils: np.ndarray
    commonest: np.ndarray  # the node of the commonest value, or of the median
    counted: np.ndarray  # the number of samples with any other value
    bandwidth: Bandwidth

    @classmethod
    def of(cls, values: np.ndarray, bandwidth: Bandwidth) -> Self:
        spacing = SPACING * min(width(bandwidth, 3, values.shape[1]), _WIDEST)
        genes = (place_nodes(row, spacing) for row in values)
        rows, n_nodes, nodes, stencils, commonest, counted = map(np.array, zip(*genes, strict=True))
        return cls(rows, n_nodes, nodes, stencils, commonest, counted, bandwidth)

    @property
    def tile_side(self) -> int:
        return int(np.clip(math.sqrt(1e11 / self.flops(3)), 16, 256))

    def flops(self, dimensions: int) -> float:
        """Measured: a term for spreading, one for the steps over the grid, and a fixed one."""
        nodes = self.n_nodes.mean()
        return (
            250 * dimensions * self.counted.mean() + (200 + 2 * dimensions * nodes) * nodes**dimensions + 3e5
        )

    def tuple_flops(self, dimensions: int) -> float:
        return 3 * self.flops(dimensions) + 1000 * self.n_samples

    def _axes(self, dimensions: int, dtype: type) -> tuple[np.ndarray, ...]:
        """What the compiled loops need. A constant gene is added last, for axes that are not used."""
        constant = self.of(np.zeros((1, self.n_samples)), self.bandwidth)
        genes = self.joined(constant)
        scaled = genes.nodes / width(self.bandwidth, dimensions, self.n_samples)
        kernels = _kernels(scaled, genes.n_nodes, dtype)
        return genes.rows, genes.n_nodes, kernels, genes.stencils.astype(dtype), genes.commonest

    def entropies(self, tuples: np.ndarray) -> np.ndarray:
        dimensions = tuples.shape[1]
        mean_logs = np.empty(len(tuples))
        for start in range(0, len(tuples), self.tile_side):
            genes, local = self.used(tuples[start : start + self.tile_side])
            axes = genes._axes(dimensions, np.float64)
            for entry, triple in enumerate(_filled(local, 3), start):
                interrupt.check()
                pair = triple[None, :2]
                mean_logs[entry] = _mean_log_sums(axes, pair, _pair_weights(axes[0], pair), triple[2])[0]
        return log_normaliser(self.bandwidth, dimensions, self.n_samples) - mean_logs

    def crossed(self, tuples: np.ndarray, others: Self) -> np.ndarray:
        dimensions = tuples.shape[1] + 1
        genes, tuples = self.used(tuples)
        axes = genes.joined(others)._axes(dimensions, np.float32)
        pairs = _filled(tuples, 2)
        pair_weights = _pair_weights(axes[0], pairs)
        mean_logs = np.empty((len(pairs), len(others.rows)))
        for other in range(len(others.rows)):
            interrupt.check()
            mean_logs[:, other] = _mean_log_sums(axes, pairs, pair_weights, len(genes.rows) + other)
        return (log_normaliser(self.bandwidth, dimensions, self.n_samples) - mean_logs).astype(np.float32)


def _filled(tuples: np.ndarray, length: int) -> np.ndarray:
    """Short tuples, led by the constant gene until they have this length."""
    return np.hstack([np.full((len(tuples), length - tuples.shape[1]), -1), tuples])


def _kernels(scaled: np.ndarray, n_nodes: np.ndarray, dtype: type) -> np.ndarray:
    """Each gene's kernel between its nodes, as a flat square. ``scaled`` has the nodes in kernel widths."""
    kernels = np.zeros((len(scaled), n_nodes.max() ** 2), dtype=dtype)
    for count in np.unique(n_nodes):
        nodes = scaled[n_nodes == count, :count]
        exponents = np.minimum((nodes[:, :, None] - nodes[:, None, :]) ** 2 / 2, _LAST_EXPONENT)
        kernels[n_nodes == count, : count**2] = np.exp(-exponents).reshape(len(nodes), -1)
    return kernels


@jit_fast
def _split(position: np.uint16) -> tuple[np.uint64, np.float32]:
    """The node below a position, and the share of the way to the next."""
    return np.uint64(position >> BITS), np.float32(position & (STEPS - 1)) * np.float32(1 / STEPS)


def _pair_weights(positions: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The samples spread over the nodes of each pair alone, which all third genes share."""
    weights = np.zeros((len(pairs), MOST_NODES + 1, MOST_NODES + 1))
    _spread_pairs(positions, pairs, weights)
    return weights


@jit_fast
def _spread_pairs(positions: np.ndarray, pairs: np.ndarray, weights: np.ndarray) -> None:
    for pair in range(len(pairs)):
        first, second, table = positions[pairs[pair, 0]], positions[pairs[pair, 1]], weights[pair]
        for sample in range(len(first)):
            (row, down), (column, right) = _split(first[sample]), _split(second[sample])
            table[row, column] += (1 - down) * (1 - right)
            table[row, column + _ONE] += (1 - down) * right
            table[row + _ONE, column] += down * (1 - right)
            table[row + _ONE, column + _ONE] += down * right


@jit_fast
def _spread(
    first: np.ndarray,
    second: np.ndarray,
    third: np.ndarray,
    samples: np.ndarray,
    size: np.uint64,
    n_columns: np.uint64,
    weights: np.ndarray,
) -> None:
    """Add the samples to the flat grid. A sample on a last node adds zeros past it."""
    for sample in samples:
        (row, down), (column, right), (plane, back) = (
            _split(first[sample]),
            _split(second[sample]),
            _split(third[sample]),
        )
        cell = plane * size + row * n_columns + column
        front, both = np.float32(1) - back, down * right
        corners = (np.float32(1) - down - right + both, right - both, down - both, both)
        for at, share in ((cell, front), (cell + size, back)):
            weights[at] += share * corners[0]
            weights[at + _ONE] += share * corners[1]
            weights[at + n_columns] += share * corners[2]
            weights[at + n_columns + _ONE] += share * corners[3]


@jit_fast
def _sharpen(
    counts: np.ndarray,
    planes: np.ndarray,
    rows: np.ndarray,
    stencil: np.ndarray,
    within: np.ndarray,
    out: np.ndarray,
    n_planes: int,
    n_rows: int,
    n_columns: int,
) -> None:
    """Apply the three stencils to flat ``counts``, which have an empty plane before and after them.

    ``within`` is room for the stencils of the rows and columns, laid out over a plane.
    """
    size = n_rows * n_columns
    for row in range(n_rows):
        for column in range(n_columns):
            cell = row * n_columns + column
            within[0, cell], within[1, cell] = rows[0, row], rows[2, row]
            within[2, cell], within[3, cell] = stencil[0, column], stencil[2, column]
            within[4, cell] = 1 + rows[1, row] + stencil[1, column]
    for plane in range(n_planes):
        at = (plane + 1) * size
        here, result = counts[at:], out[plane * size :]
        before, after = counts[at - size :], counts[at + size :]
        above, below = counts[at - n_columns :], counts[at + n_columns :]
        left, right = counts[at - 1 :], counts[at + 1 :]
        low, middle, high = planes[0, plane], planes[1, plane], planes[2, plane]
        for cell in range(size):
            result[cell] = (
                (within[4, cell] + middle) * here[cell]
                + (low * before[cell] + high * after[cell])
                + (within[0, cell] * above[cell] + within[1, cell] * below[cell])
                + (within[2, cell] * left[cell] + within[3, cell] * right[cell])
            )


@jit_fast
def _weighted_logs(weights: np.ndarray, sums: np.ndarray) -> float:
    total = 0.0
    if sums.itemsize == 4:
        for cell in range(len(sums)):
            total += weights[cell] * log_32(max(np.float32(sums[cell]), np.float32(_SMALLEST_SUM)))
    else:
        for cell in range(len(sums)):
            if weights[cell]:
                total += weights[cell] * math.log(max(sums[cell], _SMALLEST_SUM))
    return total


def _mean_log_sums(
    axes: tuple[np.ndarray, ...], pairs: np.ndarray, pair_weights: np.ndarray, third: int
) -> np.ndarray:
    """The mean log kernel sum of each pair with one third gene."""
    positions, n_nodes, kernels, stencils, commonest = axes
    # The commonest value, such as zero, is never spread: it is what the others leave of the pair's weights.
    counted = np.flatnonzero(positions[third] != commonest[third] << BITS).astype(np.uint32)
    plane = n_nodes.max() ** 2
    buffers = np.empty((3, (n_nodes[third] + 3) * plane + 1), dtype=kernels.dtype)
    within, means = np.empty((5, plane), dtype=kernels.dtype), np.empty(len(pairs))
    genes = (positions, n_nodes, kernels, stencils)
    _fill_means(*genes, pairs, pair_weights, third, commonest[third], counted, buffers, within, means)
    return means


@jit_fast
def _fill_means(
    positions: np.ndarray,
    n_nodes: np.ndarray,
    kernels: np.ndarray,
    stencils: np.ndarray,
    pairs: np.ndarray,
    pair_weights: np.ndarray,
    third: int,
    commonest: int,
    counted: np.ndarray,
    buffers: np.ndarray,
    within: np.ndarray,
    means: np.ndarray,
) -> None:
    """Grids are flat. Their planes belong to the third gene, rows to the first and columns to the second.

    The arrays come singly: in one tuple, Numba 0.60 sometimes takes float32 ones for float64.
    """
    n_planes = n_nodes[third]
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        n_rows, n_columns = n_nodes[first], n_nodes[second]
        size = n_rows * n_columns
        total = n_planes * size
        padded = buffers[0, : total + 2 * size]
        for cell in range(len(padded)):
            padded[cell] = 0
        counts = buffers[0, size:]
        _spread(
            positions[first],
            positions[second],
            positions[third],
            counted,
            np.uint64(size),
            np.uint64(n_columns),
            counts,
        )
        rest = counts[commonest * size :]
        for row in range(n_rows):
            for column in range(n_columns):
                rest[row * n_columns + column] = pair_weights[pair, row, column]
        for plane in range(n_planes):
            if plane != commonest:
                taken = counts[plane * size :]
                for cell in range(size):
                    rest[cell] -= taken[cell]
        weights = buffers[1, :total]
        _sharpen(
            padded,
            stencils[third],
            stencils[first],
            stencils[second],
            within,
            weights,
            n_planes,
            n_rows,
            n_columns,
        )
        sums = weights
        # Each product smooths the leading axis and moves it to the back.
        for gene, buffer in ((third, 0), (first, 2), (second, 0)):
            count = n_nodes[gene]
            smoothed = buffers[buffer, :total]
            kernel = kernels[gene, : count * count].reshape(count, count)
            np.dot(sums.reshape(count, total // count).T, kernel, smoothed.reshape(total // count, count))
            sums = smoothed
        means[pair] = _weighted_logs(weights, sums) / positions.shape[1]
