"""A look at all genes of the data, whichever a job uses: what the values are, and how deep each sample is.

The survey also picks the *panel*: at most a thousand genes, on a log scale, by which samples are compared.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..expression import Matrix, densified, spaced
from ..scale import LARGEST_LOG
from ..selection import Selection, rounded
from .depth_weights import depth_weights
from .states import CELLS_FITTED, FEWEST_CELLS, count_states, embedded

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# The kind of the values is judged from this many samples, which are called the glimpse.
SAMPLES_GLIMPSED = 200
PANEL_GENES = 1000
# Fewer genes say nothing about a sample as a whole: what they have in common may well be their regulator.
FEWEST_GENES = 20
# Under this many genes the data may be a targeted panel, and depth is taken from them only if nearly all
# of them rise and fall together.
MANY_GENES, RISING_SHARE = 200, 0.9
# The gene behind a typical non-zero value is detected in under 80% of single cells, and in about 90% of bulk
# samples. That value is a count of up to about 8 in cells, and of dozens in bulk. Either sign will do.
CELL_DETECTION, CELL_COUNT = 0.8, 8
# Zeros without any such trace of counts, as in TPM, are taken for cells only among this many genes.
GENES_OF_A_GENOME = 500


@dataclass(frozen=True)
class Survey:
    """What the values of a source are. The arrays have an entry for every gene of the source."""

    source: Selection
    glimpse: np.ndarray  # samples by genes; a gene with a missing value here is all zeros
    # What a gene reads where it was not detected: 0, or its lowest value if the data were centred.
    floor: np.ndarray
    # The genes that vary in the glimpse, by rising mean, so that nothing depends on the source's order.
    ordered: np.ndarray
    is_counts: bool
    is_linear: bool  # counts included
    is_cells: bool

    @classmethod
    def of(cls, source: Selection) -> Survey:
        glimpse = source.samples(spaced(len(source.rows), SAMPLES_GLIMPSED)).dense()
        glimpse[:, ~np.isfinite(glimpse).all(axis=0)] = 0
        lowest, highest = glimpse.min(axis=0), glimpse.max(axis=0)
        ordered = _in_order(glimpse.mean(axis=0), source.names, highest > lowest)
        is_centred = lowest.min() < 0
        floor = lowest if is_centred else np.zeros(len(lowest))

        some = ordered[spaced(len(ordered), PANEL_GENES)]
        values = glimpse[:, some] - floor[some]
        detected = values > 0
        if not detected.any():
            return cls(source, glimpse, floor, ordered, False, False, False)
        # Salmon and RSEM share out some reads, but leave many counts whole. Discretised levels end by 5.
        is_counts = not is_centred and highest.max() > 5 and _whole_share(values[detected]) > 0.3
        is_linear = is_counts or (not is_centred and highest.max() > LARGEST_LOG)
        seen = detected.sum(axis=0)
        has_zeros = seen @ seen < CELL_DETECTION * (len(values) - 1) * seen.sum()
        middle_count = np.inf if is_centred or detected.mean() > 0.99 else _middle_count(values)
        has_trace = is_counts or is_centred or middle_count < np.inf or len(ordered) >= GENES_OF_A_GENOME
        is_cells = len(ordered) >= FEWEST_GENES and (middle_count <= CELL_COUNT or (has_zeros and has_trace))
        return cls(source, glimpse, floor, ordered, bool(is_counts), bool(is_linear), bool(is_cells))

    def holds_logged_counts(self) -> bool:
        """Whether the values are log(count + 1), in any usual base, with no allowance for depth."""
        values = self.glimpse[:, self.ordered[spaced(len(self.ordered), 100)]]
        # Rounding blurs the logs of large counts, and whole values are the logs of whole numbers anyway.
        values = values[(values > 0) & (values < LARGEST_LOG) & (values % 1 != 0)]
        if self.is_linear or self.floor.any():
            return False
        counts = (base ** values[base**values < 200] for base in (2, np.e, 10))
        return any(len(small) >= 20 and _whole_share(small, 0.02) > 0.99 for small in counts)

    @cached_property
    def shows_depth(self) -> bool:
        """Whether what the genes have in common can be taken for depth."""
        if not FEWEST_GENES <= len(self.ordered) < MANY_GENES:
            return len(self.ordered) >= MANY_GENES
        values = (self.glimpse - self.floor)[:, self.ordered]
        values = np.log1p(values) if self.is_counts else values > 0 if self.is_cells else values
        values = values - values.mean(axis=0)
        values = values[:, values.std(axis=0) > 0.25]  # one that is seldom or always seen says little
        others = values.sum(axis=1, keepdims=True) - values
        rising = (values * others).sum(axis=0) > 0
        if len(rising) >= FEWEST_GENES / 2 and rising.mean() >= RISING_SHARE:
            return True
        # Markers of different types do not rise together. But one switch makes only two states, so more than
        # that are cell types, and real cells always differ in depth.
        return (
            self.is_cells
            and len(self.glimpse) >= FEWEST_CELLS
            and count_states(embedded(self.panel(None))) > 2
        )

    def size_factors(self) -> np.ndarray:
        """Each sample's depth, up to a constant: the sum of its counts, each times its gene's weight."""
        weights = depth_weights(self.glimpse[:, self.ordered])
        all_weights = np.zeros(len(self.floor))
        # On a grid of powers of 2, sums of whole counts are exact in any order.
        all_weights[self.ordered] = np.ceil(weights * 2**28) / 2**28
        return self._sums(all_weights)

    def means(self) -> np.ndarray:
        """Each sample's mean over all genes."""
        return self._sums(np.ones(len(self.floor))) / len(self.floor)

    def _sums(self, weights: np.ndarray) -> np.ndarray:
        sums = np.zeros(len(self.source.rows))
        for rows, columns, piece in self.source.finite_pieces():
            sums[rows] += piece @ weights[columns]
        return rounded(sums)

    def detected(self) -> np.ndarray:
        """For each sample, the number of genes that are above their floor."""
        detected = np.zeros(len(self.source.rows))
        for rows, columns, piece in self.source.finite_pieces():
            detected[rows] += np.ravel((self._less_floor(piece, columns) > 0).sum(axis=1))
        return detected

    def _less_floor(self, piece: Matrix, genes: np.ndarray | slice) -> Matrix:
        if not self.floor.any():
            return piece
        return np.maximum(densified(piece) - self.floor[genes], 0)

    def panel(self, size_factors: np.ndarray | None) -> np.ndarray | csr_matrix:
        """Samples by genes, in float32: the most variable genes of cells, or else well-measured ones."""
        source = replace(self.source, log=self.is_linear, size_factors=size_factors)
        if self.is_cells:
            return self._above_floor(source, self._variable_genes(source))
        detection = (self.glimpse > self.floor).mean(axis=0)[self.ordered]
        genes = self.ordered[detection >= min(CELL_DETECTION, np.median(detection))]
        genes = self.ordered if len(self.ordered) < MANY_GENES else genes[spaced(len(genes), PANEL_GENES)]
        values = source.genes(genes).dense()
        values = values[:, np.isfinite(values).all(axis=0)]
        return np.ascontiguousarray(values / np.abs(values).max(initial=1e-300), dtype=np.float32)

    def _above_floor(self, source: Selection, genes: np.ndarray) -> csr_matrix:
        from scipy import sparse

        parts, by_gene = [], False
        for _, columns, piece in source.genes(genes).finite_pieces():
            parts.append(sparse.csr_matrix(self._less_floor(piece, genes[columns]), dtype=np.float32))
            by_gene = columns != slice(None)
        values = (sparse.hstack if by_gene else sparse.vstack)(parts, format="csr")
        values.eliminate_zeros()
        values.sort_indices()
        return values

    def _variable_genes(self, source: Selection) -> np.ndarray:
        """The genes whose variance over mean stands highest above that of genes with a like mean."""
        cells = source.samples(spaced(len(source.rows), CELLS_FITTED))
        values = self._above_floor(cells, np.arange(len(self.floor)))
        seen, sums, squares = (
            np.bincount(values.indices, weights, len(self.floor))
            for weights in (None, values.data, np.square(values.data))
        )
        genes = _in_order(sums, source.names, seen >= min(5, int(seen.max())))
        dispersion = pd.Series(squares[genes] / sums[genes] - sums[genes] / values.shape[0])
        excess = dispersion / dispersion.rolling(101, center=True, min_periods=1).median()
        return genes[np.argsort(-excess.to_numpy(), kind="stable")[:PANEL_GENES]]


def _middle_count(values: np.ndarray) -> float:
    """The median of a sample's non-zero counts, even if they were normalised; infinite if they are no counts.

    Normalising keeps equal counts equal, so the count is the number of distinct values up to the median.
    """
    values = np.sort(values)
    non_zero = np.count_nonzero(values, axis=1)
    is_lower = (values > 0) & (np.arange(values.shape[1]) < (values.shape[1] - non_zero // 2)[:, None])
    levels = (is_lower & (np.diff(values, prepend=0) > 0)).sum(axis=1)
    return float(np.median(levels)) if 2 * levels.sum() < is_lower.sum() else np.inf


def _in_order(statistic: np.ndarray, names: pd.Index, wanted: np.ndarray) -> np.ndarray:
    """The positions of the wanted genes, by a statistic of theirs and then by name."""
    genes = np.flatnonzero(wanted)
    return genes[np.lexsort((names[genes].to_numpy(str), rounded(statistic[genes])))]


def _whole_share(values: np.ndarray, tolerance: float = 0) -> float:
    return float(np.mean(np.abs(values - np.round(values)) <= tolerance))
