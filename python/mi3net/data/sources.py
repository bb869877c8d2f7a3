"""Whatever the user holds, as a ``Dataset``. Values are not copied, and those on disk stay there."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..messages import InputError, examples
from .expression import Dataset
from .headings import is_gene_fact, may_be_annotation

_GENE_TABLES = ("fData", "fdata", "featureData", "feature_data", "features")
_SAMPLE_TABLES = ("pData", "pdata", "phenoData", "pheno_data", "phenotype_data", "samples")


def as_dataset(data: Any, layer: str | None = None, use_raw: bool = False) -> Dataset:
    """A Python object's values and labels. ``layer`` and ``use_raw`` choose among an AnnData's matrices."""
    if isinstance(data, Dataset):
        return data
    if _is_instance(data, "anndata", "AnnData"):
        return _from_anndata(data, layer, use_raw)
    refuse_matrix_choice(f"a {type(data).__name__}", layer, use_raw)
    if isinstance(data, pd.DataFrame):
        return _from_frame(data)
    if hasattr(data, "exprs"):
        return _from_expression_set(data)
    if hasattr(data, "to_pandas"):  # Polars, Arrow, xarray: as an array they would lose their names
        return as_dataset(data.to_pandas())
    return labelled(data)


def labelled(matrix: Any, genes: Any = None, samples: Any = None) -> Dataset:
    """A samples-by-genes matrix with names or tables for its axes. Without them: G1, G2 and S1, S2."""
    matrix = _numeric(matrix)
    n_samples, n_genes = matrix.shape
    dataset = Dataset(matrix, _axis_table(genes, "G", n_genes), _axis_table(samples, "S", n_samples))
    if (len(dataset.sample_table), len(dataset.gene_table)) != (n_samples, n_genes):
        raise InputError(
            f"The matrix has {n_samples:,} samples and {n_genes:,} genes, but there are names for "
            f"{len(dataset.sample_table):,} samples and {len(dataset.gene_table):,} genes."
        )
    return dataset


def numbered(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{number}" for number in range(1, count + 1)], dtype=object)


def as_text(names: Iterable[Any]) -> pd.Index:
    """Names as text: a missing one is empty, and the Entrez ID that pandas holds as 7157.0 is '7157'."""
    return pd.Index([name if type(name) is str else _text(name) for name in names], dtype=object)


def _text(name: Any) -> str:
    if isinstance(name, tuple):
        return "_".join(map(_text, name))
    if isinstance(name, bytes):
        return name.decode()
    if isinstance(name, float | np.floating) and float(name).is_integer():
        return str(int(name))
    return "" if pd.isna(name) else str(name)


def is_sparse(matrix: Any) -> bool:
    """Whether the matrix is sparse, be it SciPy's in memory or anndata's on disk."""
    return isinstance(getattr(matrix, "format", None), str)


def refuse_matrix_choice(source: str, layer: str | None, use_raw: bool) -> None:
    if use_raw:
        raise InputError(f"use_raw is for AnnData, but the data are {source}.")
    if layer is not None:
        raise InputError(f"layer is set to {layer!r}, but the data are {source}, which has no layers.")


def matrix_key(layer: str | None, use_raw: bool, layers: Iterable[str], has_x: bool, has_raw: bool) -> str:
    """Where the chosen matrix stands in an AnnData. None is ever taken in place of another."""
    layers = [name for name in layers if name is not None]
    present = f"Its layers are {examples(layers, 12)}." if layers else "It has no layers."
    if use_raw:
        if layer is not None:
            raise InputError("Set either layer or use_raw, not both.")
        if not has_raw:
            raise InputError(f"use_raw is set, but the AnnData has no raw matrix. {present}")
        return "raw/X"
    if layer in layers:
        return f"layers/{layer}"
    if layer not in (None, "X"):
        raise InputError(f"The AnnData has no layer {layer!r}. {present}")
    if not has_x:
        raise InputError(f"The AnnData has no X matrix; set layer or use_raw. {present}")
    return "X"


def _is_instance(data: Any, module: str, name: str) -> bool:
    """``isinstance``, without importing the class's module: one that is not loaded has no instances."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _from_anndata(adata: Any, layer: str | None, use_raw: bool) -> Dataset:
    # Reading X copies a view's values, so it is read only where it is wanted, and once.
    matrix = adata.X if layer in (None, "X") and not use_raw else None
    key = matrix_key(layer, use_raw, adata.layers, matrix is not None, use_raw and adata.raw is not None)
    if key == "raw/X":
        return labelled(adata.raw.X, adata.raw.var, adata.obs)
    return labelled(matrix if key == "X" else adata.layers[layer], adata.var, adata.obs)


def _from_frame(frame: pd.DataFrame) -> Dataset:
    values = frame_values(frame)
    doubtful = [(row, name) for row, name in enumerate(as_text(frame.index)) if may_be_annotation(name)]
    if facts := [name for row, name in doubtful if is_gene_fact(name, frame.iloc[row].to_numpy(float))]:
        raise InputError(
            f"These rows of the data frame look like annotations of genes, not samples: {examples(facts)}. "
            "Drop them, or rename them if they are samples."
        )
    return labelled(values, frame.columns, frame.index)


def _attribute(data: Any, names: Iterable[str]) -> Any:
    """The first of these attributes that the object has. If that is a method, what it returns."""
    found = next((value for name in names if (value := getattr(data, name, None)) is not None), None)
    return found() if callable(found) else found


def _from_expression_set(data: Any) -> Dataset:
    values = _attribute(data, ["exprs"])
    genes, samples = _attribute(data, _GENE_TABLES), _attribute(data, _SAMPLE_TABLES)
    if isinstance(values, pd.DataFrame):
        genes, samples = _aligned(genes, values.index, "gene"), _aligned(samples, values.columns, "sample")
        return labelled(frame_values(values).T, genes, samples)
    if genes is None:
        genes = _attribute(data, ["featureNames", "feature_names"])
    if samples is None:
        samples = _attribute(data, ["sampleNames", "sample_names"])
    return labelled(_numeric(values).T, genes, samples)


def _aligned(table: Any, names: pd.Index, kind: str) -> Any:
    """The table's rows in the order of the matrix."""
    if not isinstance(table, pd.DataFrame):
        return names
    if table.index.equals(names) or (isinstance(table.index, pd.RangeIndex) and len(table) == len(names)):
        return table.set_axis(names)
    if not table.index.is_unique or not names.isin(table.index).all():
        raise InputError(
            f"The {kind} table must have one row for each {kind} of exprs. It has {examples(table.index)}; "
            f"exprs has {examples(names)}."
        )
    return table.loc[names]


def _axis_table(labels: Any, prefix: str, count: int) -> pd.DataFrame:
    if hasattr(labels, "to_memory"):  # a table of anndata's read_lazy
        labels = labels.to_memory()
    if isinstance(labels, dict | pd.DataFrame) and "_index" in labels:
        # SeuratDisk does not mark raw.var as a table, so anndata leaves the names in a column.
        labels = pd.DataFrame({key: labels[key] for key in labels if key != "__categories"}).set_index(
            "_index"
        )
    if not isinstance(labels, pd.DataFrame):
        return pd.DataFrame(index=numbered(prefix, count) if labels is None else as_text(labels))
    table = pd.DataFrame(labels).set_axis(as_text(labels.index))
    return table.set_axis(as_text(table.columns), axis=1)


def frame_values(frame: pd.DataFrame) -> Any:
    """A data frame's numbers as a matrix. Sparse columns stay sparse."""
    kinds = set(frame.dtypes)
    if any(kind.kind == "O" for kind in kinds):
        frame = frame.infer_objects()
        kinds = set(frame.dtypes)
    if any(kind.kind not in "biuf" for kind in kinds):
        others = [name for name, kind in frame.dtypes.items() if kind.kind not in "biuf"]
        raise InputError(
            f"These columns of the data are not numeric: {examples(others)}. A data frame must hold samples "
            "in rows and genes in columns. Move names to its index, and annotations to sample_table."
        )
    if kinds and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
        return frame.sparse.to_coo()
    if len(kinds) == 1 and isinstance(frame.dtypes.iloc[0], np.dtype):
        return frame.to_numpy()
    return frame.to_numpy(dtype=np.float64, na_value=np.nan)


def _numeric(matrix: Any) -> Any:
    """The matrix in a form that can be sliced, once it is known to have two axes of real numbers."""
    kind = type(matrix).__name__
    if isinstance(matrix, np.ma.MaskedArray):
        matrix = np.ma.filled(matrix.astype(np.float64), np.nan)
    elif isinstance(matrix, np.ndarray):
        matrix = np.asarray(matrix)
    if isinstance(matrix, list | tuple) or getattr(matrix, "dtype", None) == np.dtype(object):
        try:
            matrix = np.asarray(matrix, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"The data are not a table of numbers: {error}") from error
    if not hasattr(matrix, "shape") or not isinstance(getattr(matrix, "dtype", None), np.dtype):
        raise InputError(
            "The data must be an array, a sparse matrix, a data frame, an AnnData, an ExpressionSet or a "
            f"file's path, not {kind}."
        )
    if len(matrix.shape) != 2:
        raise InputError(f"The data must have two axes, samples by genes, but their shape is {matrix.shape}.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"The data must be real numbers, but their type is {matrix.dtype}.")
    return matrix.tocsc() if is_sparse(matrix) and matrix.format not in ("csr", "csc") else matrix
