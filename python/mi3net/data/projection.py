"""Least squares on a design with many groups, in time that does not grow with their number.

Each group of samples has its own mean and its own curve in depth. Groups share no samples, so each is
fitted alone. Only the few effects that all groups share need columns as long as the data.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# A group affords one term of the depth curve for every so many samples, rounded to the nearest.
SAMPLES_PER_TERM = 10
# Up to this many columns, one matrix product with all of them is quicker than sorting samples into groups.
_FEW_COLUMNS = 24
# A direction this short, among columns of length 1, is rounding error.
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Projection:
    """Orthonormal columns that span a design, the overall mean included."""

    # The samples, sorted by group.
    order: np.ndarray
    # For each group: its stretch of ``order``, and its own columns, on its samples only.
    blocks: list[tuple[slice, np.ndarray]]
    # Samples by columns: the shared effects, less what the blocks explain of them.
    shared: np.ndarray

    @classmethod
    def of(cls, groups: np.ndarray, depth: np.ndarray, additive: np.ndarray) -> "Projection":
        """``depth`` holds the terms of the depth curve, the most important first.

        A group that is too small for a term of its own shares that term with the other small groups.
        """
        order = np.argsort(groups, kind="stable")
        ends = np.cumsum(np.unique(groups, return_counts=True)[1]).tolist()
        blocks = []
        for span in map(slice, [0, *ends], ends):
            terms = depth[order[span], : _affordable_terms(span.stop - span.start)]
            blocks.append((span, _orthonormal(np.column_stack([np.ones(len(terms)), terms]))))
        within = cls(order, blocks, np.empty((len(groups), 0)))

        shared = np.column_stack([depth[:, : _affordable_terms(len(groups))], additive])
        shared = _orthonormal(within.remove(_orthonormal(shared).T).T, rescale=False)
        projection = cls(order, blocks, shared)
        if projection.size > _FEW_COLUMNS:
            return projection
        return cls(order, [], np.column_stack([*map(within._on_all_samples, blocks), shared]))

    @property
    def size(self) -> int:
        """The number of columns."""
        return sum(basis.shape[1] for _, basis in self.blocks) + self.shared.shape[1]

    @cached_property
    def stretches(self) -> tuple[np.ndarray, np.ndarray]:
        """For compiled loops: each column's start and stop in ``order``, and its entries there, joined."""
        parts = [*self.blocks, (slice(0, len(self.order)), self.shared[self.order])]
        ends = [(span.start, span.stop) for span, basis in parts for _ in basis.T]
        return np.array(ends), np.concatenate([basis.T.ravel() for _, basis in parts])

    def remove(self, rows: np.ndarray) -> np.ndarray:
        """The residuals X - X Q Q' of rows X, for all columns Q, as a new array of the rows' type."""
        if self.blocks:
            rows = np.take(rows, self.order, axis=-1)
            for span, basis in self.blocks:
                rows[..., span] -= _fitted(rows[..., span], basis)
            places = np.empty_like(self.order)
            places[self.order] = np.arange(len(places))
            rows = np.take(rows, places, axis=-1)
            if not self.shared.shape[1]:
                return rows
        fitted = _fitted(rows, self.shared)
        return np.subtract(rows, fitted, out=fitted)

    def _on_all_samples(self, block: tuple[slice, np.ndarray]) -> np.ndarray:
        span, basis = block
        columns = np.zeros((len(self.order), basis.shape[1]))
        columns[self.order[span]] = basis
        return columns


def _affordable_terms(n_samples: int) -> int:
    return (n_samples + SAMPLES_PER_TERM // 2 - 1) // SAMPLES_PER_TERM


def _fitted(rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    basis = basis.astype(rows.dtype, copy=False)
    return (rows @ basis) @ basis.T


def _orthonormal(columns: np.ndarray, *, rescale: bool = True) -> np.ndarray:
    """Orthonormal columns with the same span. Without ``rescale``, tiny columns count as none."""
    if not columns.size:
        return columns
    if rescale:
        lengths = np.linalg.norm(columns, axis=0)
        columns = columns / np.where(lengths > 0, lengths, 1)
    basis, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, singular > _NEGLIGIBLE]
