"""The rows that the series estimator fits: functions of single genes, and products of two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..jit import jit_fast
from ..polynomials import DISTANCE, NORMAL, rank_functions
from ..transforms import Transform, extreme_part, standardize

# A term of one gene is a polynomial's degree (a1, a2, ... for regulator a), NORMAL, or one of these.
LEVEL = -2  # the gene under the chosen transform
VALUES = -3  # its values as given
SPREAD = DISTANCE  # how far it is from its median, which shows effects on a target's variance

# The products are a1 * b1, a2 * b1 and a1 * b2.
N_PRODUCTS = 3


class Nuisance(Protocol):
    """What the samples share that is not regulation, such as batch, depth and cell type."""

    @property
    def rank(self) -> int: ...

    def remove(self, rows: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Terms:
    """Some terms of some genes, with mean 0 and the nuisance projected out."""

    names: tuple[int, ...]
    rows: np.ndarray  # genes by terms by samples
    # Genes by terms: the variance that ties leave, out of 1, before the nuisance was removed.
    untied: np.ndarray
    nuisance: Nuisance | None

    @classmethod
    def of(
        cls, values: np.ndarray, names: Sequence[int], transform: Transform, nuisance: Nuisance | None
    ) -> "Terms":
        """``values`` is genes by samples. The first of ``names`` is ``LEVEL`` or ``NORMAL``."""
        stand_ins = {LEVEL: 1 if transform == "rank" else NORMAL, VALUES: NORMAL}
        rows = rank_functions(values, [stand_ins.get(name, name) for name in names])
        untied = np.einsum("gtn,gtn->gt", rows, rows) / values.shape[1]
        scale = np.sqrt(untied[:, :1])
        for place, name in enumerate(names):
            if name == VALUES or (name == LEVEL and transform == "standardize"):
                rows[:, place] = standardize(values) * scale
            elif name == LEVEL and transform == "extremes":
                # On this scale a rare gene's few counts are not extreme, although they lie far from its mean.
                level = rows[:, place] + extreme_part(standardize(values) * scale)
                level -= level.mean(axis=1, keepdims=True)
                size = np.sqrt(np.einsum("gn,gn->g", level, level) / values.shape[1])
                rows[:, place] = level * (scale / np.maximum(size[:, None], 1e-12))
            elif name == SPREAD:
                # In a gene that is mostly zero, the spread only repeats the level, and must not outweigh it.
                rows[:, place] *= scale
                untied[:, place] *= untied[:, 0]
        if nuisance is None or not nuisance.rank:
            return cls(tuple(names), rows, untied, None)
        rows = nuisance.remove(rows.reshape(-1, values.shape[1])).reshape(rows.shape)
        return cls(tuple(names), np.ascontiguousarray(rows), untied, nuisance)

    @property
    def freedom(self) -> int:
        """The samples' degrees of freedom, once the mean and the nuisance are fitted."""
        return self.rows.shape[2] - 1 - (0 if self.nuisance is None else self.nuisance.rank)

    def number(self, genes: np.ndarray, name: int) -> np.ndarray:
        """Where one term of these genes is in a pool."""
        return genes * len(self.names) + self.names.index(name)

    def pool(self, most_pairs: int, dtype: type = np.float64) -> np.ndarray:
        """All rows in one matrix, with room after them for the products of some pairs."""
        n_rows, n_samples = self.rows.shape[0] * self.rows.shape[1], self.rows.shape[2]
        pool: np.ndarray = np.empty((n_rows + N_PRODUCTS * most_pairs, n_samples), dtype=dtype)
        pool[:n_rows] = self.rows.reshape(n_rows, n_samples)
        return pool

    def add_products(self, pool: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Write the products of the pairs into the pool. Returns where they are, as products by pairs.

        Their factors are already free of the nuisance. Otherwise a marker of one cell type would seem to
        interact with every regulator that acts in that type alone.
        """
        first = len(self.rows) * len(self.names)
        products = pool[first : first + N_PRODUCTS * len(a)]
        left = np.concatenate([self.number(a, degree) for degree in (1, 2, 1)])
        right = np.concatenate([self.number(b, degree) for degree in (1, 1, 2)])
        _centred_products(pool, left, right, products)
        if self.nuisance is not None:
            products[:] = self.nuisance.remove(products)
        return np.arange(first, first + len(products)).reshape(N_PRODUCTS, -1)


@jit_fast
def _centred_products(pool: np.ndarray, left: np.ndarray, right: np.ndarray, products: np.ndarray) -> None:
    for place in range(len(products)):
        one, other, product = pool[left[place]], pool[right[place]], products[place]
        total = 0.0
        for sample in range(len(product)):
            total += one[sample] * other[sample]
        mean = pool.dtype.type(total / len(product))
        for sample in range(len(product)):
            product[sample] = one[sample] * other[sample] - mean
