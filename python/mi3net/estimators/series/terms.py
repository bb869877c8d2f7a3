"""The rows that the series estimator fits: functions of single genes, and products of two."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...common_options import Transform
from ...data.design import Design
from ..jit import jit_fast
from ..polynomials import DISTANCE, NORMAL, rank_functions
from ..transforms import EXTREME_FROM, EXTREME_TO
from ..vectormath import aligned_zeros

# A term of one gene is a polynomial's degree (a1, a2, ... for regulator a), NORMAL, or one of these.
LEVEL = -2  # the gene under the chosen transform
VALUES = -3  # its values as given
SPREAD = DISTANCE  # how far it is from its median, which shows effects on a target's variance

# The products are a1 * b1, a2 * b1 and a1 * b2.
N_PRODUCTS = 3


@dataclass(frozen=True)
class Terms:
    """Some terms of some genes, with mean 0 and the design projected out.

    The samples are sorted by the design's groups, which makes that quick and changes no fit.
    """

    names: tuple[int, ...]
    rows: np.ndarray  # genes by terms by samples
    # Genes by terms: the variance that ties leave, out of 1, before the design was removed.
    untied: np.ndarray
    design: Design | None

    @classmethod
    def of(
        cls, values: np.ndarray, names: Sequence[int], transform: Transform, design: Design | None
    ) -> Terms:
        """``values`` is genes by samples. The first of ``names`` is ``LEVEL`` or ``NORMAL``."""
        design = design if design is not None and design.rank else None
        values = values if design is None else np.take(values, design.projection.order, axis=1)
        values = np.ascontiguousarray(values, dtype=float)
        stand_ins = {LEVEL: 1 if transform == "rank" else NORMAL, VALUES: NORMAL}
        rows = rank_functions(values, [stand_ins.get(name, name) for name in names])
        untied = variances(rows)
        for place, name in enumerate(names):
            if name == VALUES or (name == LEVEL and transform in ("standardize", "extremes")):
                _from_values(
                    values, untied[:, 0].copy(), name == LEVEL and transform == "extremes", rows, place
                )
            elif name == SPREAD:
                # In a gene that is mostly zero, the spread only repeats the level, and must not outweigh it.
                rows[:, place] *= np.sqrt(untied[:, :1])
                untied[:, place] *= untied[:, 0]
        if design is not None:
            _project_out(*design.projection.stretches, rows.reshape(-1, values.shape[1]))
        return cls(tuple(names), rows, untied, design)

    @property
    def freedom(self) -> int:
        """The samples' degrees of freedom, once the mean and the design are fitted."""
        return self.rows.shape[2] - 1 - (0 if self.design is None else self.design.rank)


def by_role(values: np.ndarray, models: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values of the models' regulators and of their targets, and the rows there of T, a and b."""
    targets, target_rows = np.unique(models[:, 0], return_inverse=True)
    regulators, rows = np.unique(models[:, 1:], return_inverse=True)
    return values[regulators], values[targets], np.vstack([target_rows, rows.reshape(-1, 2).T])


def variances(rows: np.ndarray) -> np.ndarray:
    """Of rows with mean 0, along the last axis."""
    return (rows[..., None, :] @ rows[..., :, None])[..., 0, 0] / rows.shape[-1]


class Pool:
    """The terms of regulators and targets in one matrix, with room after them for some pairs' products."""

    def __init__(
        self, regulators: Terms, targets: Terms | None, most_pairs: int, dtype: type = float
    ) -> None:
        n_samples = regulators.rows.shape[2]
        parts = [terms.rows.reshape(-1, n_samples) for terms in (regulators, targets) if terms is not None]
        self._names, self._target_names = regulators.names, () if targets is None else targets.names
        self._design = regulators.design
        self._first_target, self._first_product = len(parts[0]), sum(map(len, parts))
        self.rows = aligned_zeros((self._first_product + N_PRODUCTS * most_pairs, n_samples), dtype)
        np.concatenate(parts, out=self.rows[: self._first_product])

    def regulator(self, genes: np.ndarray, name: int) -> np.ndarray:
        """The rows of one term of these regulators."""
        return genes * len(self._names) + self._names.index(name)

    def target(self, genes: np.ndarray, name: int) -> np.ndarray:
        return self._first_target + genes * len(self._target_names) + self._target_names.index(name)

    def products(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Write the products of these pairs over any earlier ones, and give their rows: products by pairs.

        Their factors are already free of the design. Otherwise a marker of one cell type would seem to
        interact with every regulator that acts in that type alone.
        """
        products = self.rows[self._first_product :][: N_PRODUCTS * len(a)]
        left = np.concatenate([self.regulator(a, degree) for degree in (1, 2, 1)])
        right = np.concatenate([self.regulator(b, degree) for degree in (1, 1, 2)])
        _centred_products(self.rows, left, right, products)
        if self._design is not None:
            _project_out(*self._design.projection.stretches, products)
        return self._first_product + np.arange(len(products)).reshape(N_PRODUCTS, -1)


@jit_fast
def _from_values(
    values: np.ndarray, untied: np.ndarray, extremes: bool, rows: np.ndarray, place: int
) -> None:
    """Replace a term by the gene's values or, with ``extremes``, add their extreme part to it.

    Values and result are scaled to the variance ``untied``. On that scale a rare gene's few counts are not
    extreme, although they lie many standard deviations from its mean.
    """
    n_samples = values.shape[1]
    for gene in range(len(values)):
        row, term = values[gene], rows[gene, place]
        mean = size = squares = 0.0
        for sample in range(n_samples):
            mean += row[sample] / n_samples
        for sample in range(n_samples):
            size += abs(row[sample] - mean)
        size = max(size, 1e-300)  # dividing by it keeps the squares from overflowing or vanishing
        for sample in range(n_samples):
            squares += ((row[sample] - mean) / size) ** 2
        scale, total = np.sqrt(untied[gene] * n_samples / max(squares, 1e-300)), 0.0
        for sample in range(n_samples):
            value = (row[sample] - mean) / size * scale
            extreme = min(max(value, -EXTREME_TO), EXTREME_TO) - min(max(value, -EXTREME_FROM), EXTREME_FROM)
            term[sample] = term[sample] + extreme if extremes else value
            total += term[sample]
        squares = 1e-300
        for sample in range(n_samples):
            term[sample] -= total / n_samples
            squares += term[sample] ** 2
        for sample in range(n_samples):
            term[sample] *= np.sqrt(untied[gene] * n_samples / squares)


@jit_fast
def _project_out(ends: np.ndarray, entries: np.ndarray, rows: np.ndarray) -> None:
    """``Design.remove`` in place, for the millions of products that a search forms."""
    for row in range(len(rows)):
        done = 0
        for start, stop in ends:
            part, column, overlap = rows[row, start:stop], entries[done : done + stop - start], 0.0
            for sample in range(len(part)):
                overlap += part[sample] * column[sample]
            for sample in range(len(part)):
                part[sample] -= overlap * column[sample]
            done += stop - start


@jit_fast
def _centred_products(pool: np.ndarray, left: np.ndarray, right: np.ndarray, products: np.ndarray) -> None:
    for place in range(len(products)):
        one, other, product = pool[left[place]], pool[right[place]], products[place]
        total = pool.dtype.type(0)
        for sample in range(len(product)):
            total += one[sample] * other[sample]
        mean = pool.dtype.type(total / len(product))
        for sample in range(len(product)):
            product[sample] = one[sample] * other[sample] - mean
