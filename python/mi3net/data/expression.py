"""The two forms that data take: a ``Dataset`` as the user gave it, an ``Expression`` once checked."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..messages import InputError, Notes, examples

# Values that are made dense at one time.
BLOCK_VALUES = 1 << 22


@dataclass(frozen=True)
class Dataset:
    """Unchecked data. Both tables are indexed by name, as text; names may repeat."""

    matrix: Any  # samples by genes: an array, a sparse matrix, or either on disk
    gene_table: pd.DataFrame
    sample_table: pd.DataFrame


@dataclass(frozen=True)
class Design:
    """What is known about the samples that is not regulation."""

    # Samples by degrees of freedom: orthonormal, centred columns that span the covariates.
    basis: np.ndarray
    # A code for each sample. Shuffles and half-samples stay within one code.
    strata: np.ndarray
    # A code for each sample. Samples with different codes are independent.
    units: np.ndarray

    @property
    def rank(self) -> int:
        """The degrees of freedom that ``remove`` takes, besides the mean."""
        return self.basis.shape[1]

    def remove(self, rows: np.ndarray) -> np.ndarray:
        """Rows of genes by samples, less what the covariates explain."""
        return rows - (rows @ self.basis) @ self.basis.T


@dataclass(frozen=True)
class Expression:
    """Finite values of the genes that a job uses. Names are unique and sorted, and no gene is constant.

    The sorting is what makes every result independent of the order of genes in the source.
    """

    matrix: Any  # samples by genes, in memory: an array or a CSC matrix
    genes: pd.Index
    sample_table: pd.DataFrame
    # Equal for probes of one gene, which never count as each other's regulators.
    identity: np.ndarray
    # Ascending positions in ``genes``.
    regulators: np.ndarray
    targets: np.ndarray
    given: int | None = None
    # The driver fills this in before a method sees the data.
    design: Design = field(default_factory=lambda: Design(np.empty((0, 0)), np.empty(0), np.empty(0)))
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

    def blocks(self, genes: np.ndarray) -> Iterator[np.ndarray]:
        """``values`` in consecutive pieces of bounded size."""
        return gene_blocks(self.matrix, genes)

    def column(self, name: str) -> pd.Series:
        """A complete column of the sample table."""
        column = table_column(self.sample_table, name, "sample")
        if column.isna().any():
            raise InputError(
                f"The sample table's column {name!r} has no value for "
                f"{examples(column.index[column.isna()])}. Fill it, or leave those samples out with the "
                "samples option."
            )
        return column

    def subsample(self, samples: np.ndarray) -> "Expression":
        """The same genes on some samples. Genes that become constant are neither regulators nor targets."""
        matrix = self.matrix[samples]
        blocks = gene_blocks(matrix, np.arange(len(self.genes)))
        varies = np.concatenate([np.ptp(block, axis=1) > 0 for block in blocks])
        return replace(
            self,
            matrix=matrix,
            sample_table=self.sample_table.iloc[samples],
            regulators=self.regulators[varies[self.regulators]],
            targets=self.targets[varies[self.targets]],
        )


def dense_genes(matrix: Any, genes: np.ndarray) -> np.ndarray:
    chosen = matrix.T[genes]
    return np.ascontiguousarray(
        chosen if isinstance(chosen, np.ndarray) else chosen.toarray(), dtype=np.float64
    )


def gene_blocks(matrix: Any, genes: np.ndarray) -> Iterator[np.ndarray]:
    step = max(1, BLOCK_VALUES // max(1, matrix.shape[0]))
    for start in range(0, len(genes), step):
        yield dense_genes(matrix, genes[start : start + step])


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
