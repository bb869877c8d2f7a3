"""Least squares on a design with many groups, in time that does not grow with their number.

Each group of samples has its own mean and its own curve in depth. Groups share no samples, so each is
fitted alone. Only the few effects that all groups share need columns as long as the data.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# A group affords one term of the depth curve for every so many samples, rounded to the nearest.
SAMPLES_PER_TERM = 10
# A direction this short, among columns of length 1, is rounding error.
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Projection:
    """Orthonormal columns that span a design, the overall mean included."""

    # The samples, sorted by group, the smallest groups first.
    order: np.ndarray
    # Each block is a stretch of ``order`` and some columns, which are zero outside it.
    blocks: list[tuple[slice, np.ndarray]]

    @classmethod
    def of(cls, groups: np.ndarray, depth: np.ndarray, additive: np.ndarray) -> Projection:
        """``depth`` holds the terms of the depth curve, the most important first.

        A group that is too small for a term of its own shares that term with the other small groups.
        """
        sizes = np.bincount(groups)
        order = np.lexsort((groups, sizes[groups]))
        projection, sizes, depth = cls(order, []), np.sort(sizes), depth[order]
        ends = np.cumsum(sizes).tolist()
        for span in map(slice, [0, *ends], ends, strict=False):
            terms = depth[span, : _affordable_terms(span.stop - span.start)]
            projection.blocks.append((span, _orthonormal(np.column_stack([np.ones(len(terms)), terms]))))

        n_small = sum(size for size in sizes.tolist() if _affordable_terms(size) < depth.shape[1])
        for stop, columns in (
            (n_small, depth[:, : _affordable_terms(len(groups))]),
            (ends[-1], additive[order]),
        ):
            # Shared columns count only for what the earlier blocks leave of them.
            left = projection.remove_in_place(_orthonormal(columns).T.copy()).T[:stop]
            if (basis := _orthonormal(left, rescale=False)).size:
                projection.blocks.append((slice(0, stop), basis))
        return projection

    @property
    def size(self) -> int:
        """The number of columns."""
        return sum(basis.shape[1] for _, basis in self.blocks)

    @cached_property
    def places(self) -> np.ndarray:
        """Each sample's place in ``order``."""
        return np.argsort(self.order)

    @cached_property
    def stretches(self) -> tuple[np.ndarray, np.ndarray]:
        """For compiled loops: each column's start and stop in ``order``, and its entries there, joined."""
        ends = [(span.start, span.stop) for span, basis in self.blocks for _ in basis.T]
        return np.array(ends), np.concatenate([basis.T.ravel() for _, basis in self.blocks])

    def remove(self, rows: np.ndarray) -> np.ndarray:
        """The residuals X - X Q Q' of rows X, for all columns Q, as a new array of the rows' type."""
        if len(self.blocks) == 1:  # the samples are in order already
            return self.remove_in_place(rows.copy())
        return np.take(self.remove_in_place(np.take(rows, self.order, axis=-1)), self.places, axis=-1)

    def remove_in_place(self, rows: np.ndarray) -> np.ndarray:
        """``remove``, for rows whose samples are in ``order``. The residuals overwrite them."""
        for span, basis in self.blocks:
            basis = basis.astype(rows.dtype, copy=False)
            rows[..., span] -= (rows[..., span] @ basis) @ basis.T
        return rows


def _affordable_terms(n_samples: int) -> int:
    return (n_samples + SAMPLES_PER_TERM // 2 - 1) // SAMPLES_PER_TERM


def _orthonormal(columns: np.ndarray, *, rescale: bool = True) -> np.ndarray:
    """Orthonormal columns with the same span. Without ``rescale``, tiny columns count as none."""
    if not columns.size:
        return columns
    if rescale:
        lengths = np.linalg.norm(columns, axis=0)
        columns = columns / np.where(lengths > 0, lengths, 1)
    basis, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, singular > _NEGLIGIBLE]
