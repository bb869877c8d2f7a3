"""Expression data on their way between R (genes by samples) and Python (samples by genes)."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.expression import Dataset
from ..data.sources import as_dataset, labelled

# During a call from R: its reader of R's files. That R cannot be started a second time through rpy2.
callers_reader: ContextVar[Callable[[str, str | None], Dataset]] = ContextVar("callers_reader")


@dataclass(frozen=True)
class MatrixInR:
    """Values that stay in R until they are indexed, so that only the genes in use are copied or realised.

    ``matrix[samples]`` narrows it, and ``matrix[samples, genes]`` fetches.
    """

    fetch: Callable[[np.ndarray, np.ndarray], Any]
    samples: range
    n_genes: int
    format: str | None  # "csr" if sparse: R stores sample after sample
    dtype: np.dtype = np.dtype(np.float64)  # noqa: RUF009

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.samples), self.n_genes

    def __getitem__(self, key: slice | tuple[Any, Any]) -> Any:
        if isinstance(key, slice):
            return replace(self, samples=self.samples[key])
        samples, genes = np.asarray(self.samples)[key[0]], np.arange(self.n_genes)[key[1]]
        return self.fetch(genes + 1, samples + 1).T.astype(self.dtype, copy=False)


def dataset_from_r(
    fetch: Callable[..., Any], is_sparse: bool, genes: pd.DataFrame, samples: pd.DataFrame
) -> Dataset:
    """The data that R describes by a function for blocks of values, and a table for each axis."""
    matrix = MatrixInR(fetch, range(len(samples)), len(genes), "csr" if is_sparse else None)
    # Without names in R, the axes are named as those of a bare array are.
    names = labelled(matrix)
    return labelled(matrix, _named(genes, names.gene_table.index), _named(samples, names.sample_table.index))


def _named(table: pd.DataFrame, default: pd.Index) -> pd.DataFrame:
    return table.set_axis(default) if isinstance(table.index, pd.RangeIndex) else table


def dataset_for_r(data: Any) -> list[Any]:
    """Values, then the names and the table of each axis: R's data frames allow no repeated row names."""
    dataset = as_dataset(data)
    tables = (dataset.gene_table, dataset.sample_table)
    return [
        dataset.matrix.T,
        *(table.index for table in tables),
        *(table.reset_index(drop=True) for table in tables),
    ]


def from_table(frame: pd.DataFrame) -> Dataset:
    """A data frame of genes by samples, which may also hold IDs and annotations."""
    from ..io.reading.plain import dataset_from_frame

    return dataset_from_frame(frame)
