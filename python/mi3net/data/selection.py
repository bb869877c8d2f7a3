"""Some samples and genes of a matrix, read in pieces of bounded size, wherever and however it is stored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from ..messages import InputError
from .expression import BLOCK_VALUES, Matrix, densified
from .memory import check_memory
from .sources import is_sparse

# A sparse piece covers this many times as much of the matrix as a dense one, since zeros take no memory.
SPARSE_SPAN = 8
# Fetching one row from a sparse file takes about as long as reading this many in a run.
_ROWS_PER_READ = 10


@dataclass(frozen=True)
class Selection:
    """Chosen rows (samples) and columns (genes) of a matrix.

    Choosing reads no values: they are read, and logged if need be, only by ``pieces`` and what calls it. The
    tables, ``symbols``, ``origins`` and ``size_factors`` describe only what is chosen.
    """

    matrix: Matrix
    rows: np.ndarray  # ascending
    columns: np.ndarray
    sample_table: pd.DataFrame
    gene_table: pd.DataFrame
    symbols: pd.Index  # the gene that each column measures; empty text if unknown
    origins: np.ndarray  # each column's position in the source
    log: bool = False
    # What each sample's values are divided by before the log is taken.
    size_factors: np.ndarray | None = None

    @property
    def names(self) -> pd.Index:
        return self.gene_table.index

    def genes(self, keep: np.ndarray) -> Selection:
        return replace(
            self,
            columns=self.columns[keep],
            gene_table=self.gene_table.iloc[keep],
            symbols=self.symbols[keep],
            origins=self.origins[keep],
        )

    def samples(self, keep: np.ndarray) -> Selection:
        factors = None if self.size_factors is None else self.size_factors[keep]
        return replace(
            self, rows=self.rows[keep], sample_table=self.sample_table.iloc[keep], size_factors=factors
        )

    def holding(self, matrix: Matrix) -> Selection:
        """The same labels on a matrix of just the selected values."""
        rows, columns = map(np.arange, matrix.shape)
        return replace(self, matrix=matrix, rows=rows, columns=columns, log=False, size_factors=None)

    def loaded(self) -> Selection:
        """The selection in memory, as an array or a CSC matrix. A source in that form is not copied."""
        if self._is_loaded():
            return self
        pieces = self.pieces()
        first = next(pieces)  # a lazy matrix shows only now whether it is sparse
        pieces = chain([first], pieces)
        if is_sparse(first[2]):
            return self.holding(self._stacked(piece for _, _, piece in pieces))
        dtype = self._dtype()
        self._check_memory(len(self.rows) * len(self.columns) * np.dtype(dtype).itemsize)
        values = np.empty((len(self.rows), len(self.columns)), dtype=dtype, order="F")
        for rows, columns, piece in pieces:
            values[rows, columns] = piece
        return self.holding(values)

    def pieces(self) -> Iterator[tuple[slice, slice, Matrix]]:
        """Samples, genes and their values, in the order of storage. A sparse piece is CSR or CSC."""
        factors = np.ones(len(self.rows)) if self.size_factors is None else self.size_factors
        for rows, columns, piece in self._gene_pieces() if self._by_gene() else self._sample_pieces():
            if is_sparse(piece):
                if self.log and piece.format == "csr":
                    piece.data = _logged(piece.data, np.repeat(factors[rows], np.diff(piece.indptr)))
                elif self.log:
                    piece.data = _logged(piece.data, factors[rows][piece.indices])
                piece.data = piece.data.astype(self._dtype(), copy=False)
            elif self.log:
                piece = _logged(piece, factors[rows, None]).astype(self._dtype(), copy=False)
            yield rows, columns, piece

    def finite_pieces(self) -> Iterator[tuple[slice, slice, Matrix]]:
        """``pieces``, with 0 for missing values. Those matter only in the genes that a job uses."""
        for rows, columns, piece in self.pieces():
            if is_sparse(piece) and not np.isfinite(piece.data).all():
                piece.data = np.nan_to_num(piece.data, posinf=0, neginf=0)
            elif not is_sparse(piece) and not np.isfinite(piece).all():
                piece = np.nan_to_num(piece, posinf=0, neginf=0)
            yield rows, columns, piece

    def dense(self) -> np.ndarray:
        """The values as a new float64 array."""
        self._check_memory(8 * len(self.rows) * len(self.columns))
        values = np.empty((len(self.rows), len(self.columns)))
        for rows, columns, piece in self.pieces():
            values[rows, columns] = densified(piece)
        return values

    def gaps(self) -> tuple[np.ndarray, np.ndarray]:
        """How many values are missing or infinite in each sample, and in each gene."""
        by_sample, by_gene = np.zeros(len(self.rows), np.int64), np.zeros(len(self.columns), np.int64)
        for rows, columns, piece in self.pieces() if self.matrix.dtype.kind == "f" else ():
            if is_sparse(piece):
                piece.data = bad = ~np.isfinite(piece.data)
            else:
                piece = bad = ~np.isfinite(piece)
            if bad.any():
                by_sample[rows] += np.ravel(piece.sum(axis=1))
                by_gene[columns] += np.ravel(piece.sum(axis=0))
        return by_sample, by_gene

    def varies(self) -> np.ndarray:
        """Whether each gene has more than one value."""
        low, high = np.full(len(self.columns), np.inf), np.full(len(self.columns), -np.inf)
        for _, columns, piece in self.pieces():
            low[columns] = np.minimum(low[columns], _flat(piece.min(axis=0)))
            high[columns] = np.maximum(high[columns], _flat(piece.max(axis=0)))
        return high > low

    def statistics(self) -> pd.DataFrame:
        """Each gene's mean, variance and share of non-zero values.

        Means and variances are rounded, so that ties are ties however the matrix was cut into pieces.
        """
        seen, mean, squares, detected = np.zeros((4, len(self.columns)))
        with np.errstate(invalid="ignore", over="ignore"):
            for _, columns, piece in self.pieces():
                count = piece.shape[0]
                piece_mean, piece_squares, piece_detected = _moments(piece)
                shift, share = piece_mean - mean[columns], count / (seen[columns] + count)
                squares[columns] += piece_squares + shift**2 * seen[columns] * share
                mean[columns] += shift * share
                detected[columns] += piece_detected
                seen[columns] += count
        variance = squares / max(1, len(self.rows) - 1)
        return pd.DataFrame(
            {"mean": rounded(mean), "variance": rounded(variance), "detected": detected / seen}
        )

    def _is_loaded(self) -> bool:
        if self.log or self.matrix.dtype != self._dtype():
            return False
        in_memory = isinstance(self.matrix, np.ndarray) or (
            type(self.matrix).__name__ == "csc_matrix" and self.matrix.has_canonical_format
        )
        n_rows, n_columns = self.matrix.shape
        return in_memory and len(self.rows) == n_rows and np.array_equal(self.columns, np.arange(n_columns))

    def _dtype(self) -> np.dtype:
        """The type in which values are held: the source's, unless SciPy or Numba cannot compute with it."""
        if self.log:
            # Normalised counts have few significant digits, and single cells have many of them.
            return np.dtype(np.float64 if self.size_factors is None else np.float32)
        dtype = self.matrix.dtype
        if dtype.kind == "b" or dtype == np.float16:
            return np.dtype(np.float32)
        return dtype.newbyteorder("=") if dtype.itemsize <= 8 else np.dtype(np.float64)

    def _by_gene(self) -> bool:
        """Whether the matrix is stored gene by gene, and so is quicker to read that way than by sample."""
        if isinstance(self.matrix, np.ndarray):
            return self.matrix.strides[0] <= self.matrix.strides[1]
        if is_sparse(self.matrix):
            return self.matrix.format == "csc"
        return not hasattr(self.matrix, "chunks")  # HDF5, Zarr and Dask arrays are read by rows

    def _step(self, width: int) -> int:
        """How many rows or columns of this length make one piece."""
        return max(1, BLOCK_VALUES * (SPARSE_SPAN if is_sparse(self.matrix) else 1) // max(1, width))

    def _gene_pieces(self) -> Iterator[tuple[slice, slice, Matrix]]:
        step = self._step(self.matrix.shape[0])
        for start in range(0, len(self.columns), step):
            columns = slice(start, start + step)
            if isinstance(self.matrix, np.ndarray):
                yield slice(None), columns, self.matrix.T[np.ix_(self.columns[columns], self.rows)].T
                continue
            ascending, order = np.unique(self.columns[columns], return_inverse=True)
            piece = _summed(self.matrix[:, ascending])
            piece = piece if np.array_equal(order, np.arange(len(order))) else piece[:, order]
            yield slice(None), columns, piece if len(self.rows) == piece.shape[0] else piece[self.rows]

    def _sample_pieces(self) -> Iterator[tuple[slice, slice, Matrix]]:
        step, start = self._step(self.matrix.shape[1]), 0
        takes_all_genes = np.array_equal(self.columns, np.arange(self.matrix.shape[1]))
        # anndata reads chosen rows of a sparse file one by one, which pays only if few are wanted.
        is_in_memory = isinstance(self.matrix, np.ndarray) or hasattr(self.matrix, "tocsr")
        are_few = len(self.rows) * _ROWS_PER_READ < self.matrix.shape[0]
        picks_rows = is_in_memory or (is_sparse(self.matrix) and are_few)
        while start < len(self.rows):
            if picks_rows:
                rows = slice(start, start + step)
                piece = self.matrix[self.rows[rows]]
            else:
                first = int(self.rows[start])
                rows = slice(start, int(np.searchsorted(self.rows, first + step)))
                piece = self.matrix[first : int(self.rows[rows][-1]) + 1]
                piece = (piece.compute() if hasattr(piece, "compute") else piece)[self.rows[rows] - first]
            piece = _summed(piece)  # now, while its indices are still in order and this costs nothing
            yield rows, slice(None), piece if takes_all_genes else piece[:, self.columns]
            start = rows.stop

    def _check_memory(self, memory_bytes: int) -> None:
        check_memory(
            memory_bytes,
            f"Holding {len(self.columns):,} genes of {len(self.rows):,} samples",
            "List both regulators and targets, or set most_variable or samples.",
        )

    def _stacked(self, pieces: Iterable[Matrix]) -> Matrix:
        from scipy import sparse

        kept, size, by_gene = [], 0, self._by_gene()
        for piece in pieces:
            kept.append(piece.tocsc() if by_gene else piece.tocsr())  # so that stacking only concatenates
            size += piece.data.nbytes + piece.indices.nbytes
            self._check_memory(size)
        stacked = sparse.hstack(kept, format="csc") if by_gene else sparse.vstack(kept, format="csr")
        kept.clear()
        return stacked.tocsc()


def _summed(piece: Matrix) -> Matrix:
    """A piece that is sparse as a CSR or CSC matrix in which no entry repeats."""
    if not is_sparse(piece):
        return piece
    from scipy import sparse

    piece = sparse.csr_matrix(piece) if piece.format == "csr" else sparse.csc_matrix(piece)
    piece.sum_duplicates()
    return piece


def _logged(values: np.ndarray, size_factors: np.ndarray) -> np.ndarray:
    """log2(value / size factor + 1)."""
    values = np.divide(values, size_factors, dtype=np.float64)
    impossible = values[:0] if values.min(initial=0) > -1 else values[values <= -1]
    if np.isfinite(impossible).any():
        raise InputError(
            "log needs values above -1, but the data hold "
            f"{impossible[np.isfinite(impossible)].min():.4g}. They may be on a log scale or centred "
            "already; if so, leave log off."
        )
    with np.errstate(invalid="ignore"):
        return np.log2(np.add(values, 1, out=values), out=values)


def _flat(values: Matrix) -> np.ndarray:
    return np.ravel(densified(values))


def _moments(piece: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each column: the mean, the sum of squares about it, and the number of non-zero values."""
    n_samples, n_genes = piece.shape
    if not is_sparse(piece):
        mean = piece.mean(axis=0, dtype=np.float64)
        centred = piece - mean
        return mean, np.einsum("ij,ij->j", centred, centred), np.count_nonzero(piece, axis=0)
    gene = piece.indices if piece.format == "csr" else np.repeat(np.arange(n_genes), np.diff(piece.indptr))
    stored = np.bincount(gene, minlength=n_genes)
    mean = np.bincount(gene, piece.data, n_genes) / n_samples
    squares = np.bincount(gene, (piece.data - mean[gene]) ** 2, n_genes) + (n_samples - stored) * mean**2
    return mean, squares, stored - np.bincount(gene[piece.data == 0], minlength=n_genes)


def rounded(values: np.ndarray) -> np.ndarray:
    """The values to about nine digits, so that sums are equal in whatever order they were added."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**30), exponent - 30)
