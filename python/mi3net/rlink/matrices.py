"""Expression data on their way between R (genes by samples) and Python (samples by genes)."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.expression import Dataset, Matrix
from ..data.sources import as_dataset, labelled
from ..messages import tell

# During a call from R, this holds that session's function for reading rds and rda files. Otherwise rpy2 would
# start a second R in the same process, which cannot work.
callers_reader: ContextVar[Callable[[str, str | None], Dataset]] = ContextVar("callers_reader")


@dataclass(frozen=True)
class MatrixInR:
    """Values that stay in R, and cross block by block as ``matrix[samples, genes]`` asks for them."""

    fetch: Callable[..., Matrix]
    shape: tuple[int, int]
    format: str | None  # "csr" if sparse, as R stores one sample after another
    dtype: np.dtype = np.dtype(np.float64)  # noqa: RUF009

    def __getitem__(self, key: Any) -> Matrix:
        samples, genes = key if isinstance(key, tuple) else (key, slice(None))
        positions = np.arange(self.shape[1])[genes] + 1, np.arange(self.shape[0])[samples] + 1
        return self.fetch(*positions).T.astype(self.dtype, copy=False)


def dataset_from_r(
    fetch: Callable[..., Matrix], storage: str, genes: pd.DataFrame, samples: pd.DataFrame, note: str | None
) -> Dataset:
    """The data that R describes: a function that gives the values, and a table for each axis.

    ``storage`` is "whole" if all values should cross at once, and otherwise "dense" or "sparse". The note
    says which of an object's matrices R took, if it had a choice.
    """
    if note:
        tell(note)
    lazy = MatrixInR(fetch, (len(samples), len(genes)), "csr" if storage == "sparse" else None)
    matrix = fetch().T if storage == "whole" else lazy
    return replace(labelled(matrix, genes, samples), notes=[note] if note else [])


def dataset_for_r(data: Any) -> list[Any]:
    """The values, the names of both axes, and both tables. Names go apart, as R's row names cannot repeat."""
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
