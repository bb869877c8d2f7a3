"""What a pair search needs of an estimator.

A search computes a great many entropies quickly with ``crossed``, and the few that decide with ``entropies``.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np

# In nats. Float32 entropies err by under a tenth of this.
FLOAT32_MARGIN = 3e-5


@dataclass(frozen=True, eq=False)
class Estimator(ABC):
    """Joint entropies, in nats, of a set of genes. Every array field has a row for each gene."""

    rows: np.ndarray  # genes by samples, in the estimator's own form

    # Each row of ``crossed`` takes as long to prepare as this many of its columns take to compute.
    row_overhead: ClassVar[int] = 0
    # Whether ``flops`` holds on any processor, because the work is a matrix product. If not, it is timed.
    follows_product_rate: ClassVar[bool] = False

    @property
    def n_samples(self) -> int:
        return self.rows.shape[1]

    @property
    @abstractmethod
    def tile_side(self) -> int:
        """The number of rows and columns that suits one call of ``crossed``."""

    @abstractmethod
    def flops(self, dimensions: int) -> float:
        """The time of one entry of ``crossed``, as flops of a float32 matrix product."""

    @abstractmethod
    def tuple_flops(self, dimensions: int) -> float:
        """The time of one entry of ``entropies``, in the same terms."""

    @abstractmethod
    def entropies(self, tuples: np.ndarray) -> np.ndarray:
        """The float64 entropy of the genes in each row of ``tuples``."""

    @abstractmethod
    def crossed(self, tuples: np.ndarray, others: Self) -> np.ndarray:
        """The float32 entropy of each tuple (one or two genes) together with each gene of ``others``."""

    @property
    def margin(self) -> float:
        """The largest gap between two scores, in nats, that the errors of ``crossed`` could reverse."""
        return FLOAT32_MARGIN

    def screen(self) -> Self:
        """The same genes with a ``crossed`` that is faster and has a wider margin, if there is one."""
        return self

    def _arrays(self) -> dict[str, np.ndarray]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def take(self, genes: np.ndarray) -> Self:
        """Only these genes, in this order."""
        return replace(self, **{name: array[genes] for name, array in self._arrays().items()})

    def shuffled(self, genes: np.ndarray, orders: Iterable[np.ndarray]) -> Self:
        """The chosen genes, each with its samples in an order of its own."""
        copy = self.take(genes)
        for row, order in zip(copy.rows, orders, strict=True):
            row[:] = row[order]
        return copy

    def joined(self, *others: Self) -> Self:
        """These genes, followed by those of ``others``."""
        parts = [part._arrays() for part in (self, *others)]
        return replace(self, **{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def used(self, tuples: np.ndarray) -> tuple[Self, np.ndarray]:
        """Only the genes in ``tuples``, and the tuples renumbered to match."""
        genes, renumbered = np.unique(tuples, return_inverse=True)
        return self.take(genes), renumbered.reshape(tuples.shape)
