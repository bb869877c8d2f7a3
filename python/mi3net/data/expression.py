"""The two forms that data take: a ``Dataset`` as the user gave it, an ``Expression`` once checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..messages import InputError, Notes, examples
from .design import Design

# Values that are made dense at one time.
BLOCK_VALUES = 1 << 22

# Samples by genes: an array or a sparse matrix, in memory or on disk. These have no common type.
Matrix = Any


@dataclass(frozen=True)
class Dataset:
    """Unchecked data. Both tables are indexed by name, as text; names may repeat."""

    matrix: Matrix
    gene_table: pd.DataFrame
    sample_table: pd.DataFrame
    # What the reader of a file said about it, to be kept in the result.
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Expression:
    """Finite values of the genes that a job uses. Names are unique and sorted, and no gene is constant.

    The sorting is what makes every result independent of the order of genes in the source.
    """

    matrix: Matrix  # samples by genes, in memory: an array or a CSC matrix
    genes: pd.Index
    sample_table: pd.DataFrame
    # Equal for probes of one gene, which never count as each other's regulators.
    identity: np.ndarray
    # Ascending positions in ``genes``.
    regulators: np.ndarray
    targets: np.ndarray
    design: Design
    given: int | None = None
    # The gene symbols of those ``genes`` that are named by probe.
    symbols: dict[str, str] = field(default_factory=dict)
    # The samples that went into the matrix, before any were averaged, and the probes that went into genes.
    samples: list[str] = field(default_factory=list)
    probes: dict[str, list[str]] = field(default_factory=dict)
    # Names left out, by reason.
    dropped: dict[str, list[str]] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    # Each gene's position in the source, for the published methods that do depend on that order.
    source_order: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))

    @property
    def n_samples(self) -> int:
        return self.matrix.shape[0]

    def values(self, genes: np.ndarray) -> np.ndarray:
        """The chosen genes as a new float64 array, genes by samples."""
        return dense_genes(self.matrix, genes)

    def grouped_values(self, genes: np.ndarray) -> np.ndarray:
        """``values``, with the samples in the order of the design's projection."""
        chosen, projection = self.matrix.T[genes], self.design.projection
        if isinstance(chosen, np.ndarray):
            return np.take(chosen, projection.order, axis=1).astype(np.float64, copy=False)
        chosen.indices = projection.places[chosen.indices].astype(chosen.indices.dtype)  # moves no zeros
        return chosen.toarray().astype(np.float64, copy=False)

    def blocks(self, genes: np.ndarray) -> Iterator[np.ndarray]:
        """``values`` in consecutive pieces of bounded size."""
        return gene_blocks(self.matrix, genes)

    def different_genes(self, rows: np.ndarray | slice, columns: np.ndarray) -> np.ndarray:
        """Some genes by others: false for a gene with itself, or with another of its probes."""
        return self.identity[rows, None] != self.identity[columns]

    def column(self, name: str) -> pd.Series:
        """A column of the sample table that has a value for every sample."""
        return complete_column(self.sample_table, name)

    def subsample(self, samples: np.ndarray) -> Expression:
        """The same genes on some samples. Genes that become constant are neither regulators nor targets."""
        matrix = self.matrix[samples]
        blocks = gene_blocks(matrix, np.arange(len(self.genes)))
        varies = np.concatenate([np.ptp(block, axis=1) > 0 for block in blocks])
        return replace(
            self,
            matrix=matrix,
            sample_table=self.sample_table.iloc[samples],
            design=self.design.subsample(samples),
            regulators=self.regulators[varies[self.regulators]],
            targets=self.targets[varies[self.targets]],
        )


def densified(matrix: Matrix) -> np.ndarray:
    """A matrix in memory, as an array. One that is an array already is not copied."""
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def noise_edge(ratio: float) -> float:
    """The largest variance that independent variables of variance 1 give a principal component.

    This is the Marchenko-Pastur edge, (1 + sqrt(ratio))^2, for ``ratio`` variables to each observation.
    """
    return (1 + ratio**0.5) ** 2


def dense_genes(matrix: Matrix, genes: np.ndarray) -> np.ndarray:
    chosen = matrix.T[genes]
    return np.ascontiguousarray(densified(chosen), dtype=np.float64)


def gene_blocks(matrix: Matrix, genes: np.ndarray) -> Iterator[np.ndarray]:
    step = max(1, BLOCK_VALUES // max(1, matrix.shape[0]))
    for start in range(0, len(genes), step):
        yield dense_genes(matrix, genes[start : start + step])


def places_in(listed: np.ndarray, n_genes: int) -> np.ndarray:
    """For every gene, its place in ``listed``, or -1."""
    places = np.full(n_genes, -1)
    places[listed] = np.arange(len(listed))
    return places


def spaced(count: int, most: int) -> np.ndarray:
    """At most ``most`` positions that are spread over ``count``.

    The steps follow the golden ratio, since equal steps could fall in with a repeating order of the samples,
    such as control, treated, control, treated.
    """
    if count <= most:
        return np.arange(count)
    return np.sort(np.argpartition(np.arange(count) * (5**0.5 - 1) / 2 % 1, most)[:most])


def complete_column(table: pd.DataFrame, name: str) -> pd.Series:
    """A column of the sample table, or an error if it lacks a value."""
    column = table_column(table, name, "sample")
    if column.isna().any():
        raise InputError(
            f"The sample table's column {name!r} has no value for {examples(column.index[column.isna()])}. "
            "Fill it, or leave those samples out with the samples option."
        )
    return column


def table_column(table: pd.DataFrame, name: str, kind: str) -> pd.Series:
    """A column of the sample or gene table, or an error that lists those there are."""
    alike = [heading for heading in table.columns if str(heading).casefold() == str(name).casefold()]
    if len(alike) == 1:
        return table[alike[0]]
    if name not in table.columns:
        remedy = "Add them with sample_table." if kind == "sample" else "Add symbols with probe_map."
        present = (
            f"It has {examples(table.columns, 12)}." if len(table.columns) else f"It has no columns. {remedy}"
        )
        raise InputError(f"The {kind} table has no column {name!r}. {present}")
    return table[name]
