"""h5ad files. The matrix stays on disk until its genes are asked for."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anndata
import h5py

from ...data.expression import Dataset
from ...data.sources import labelled, matrix_key
from ...files import PathName
from ...messages import InputError
from .rows import existing, is_compressed, opened


@contextmanager
def _soundly(path: PathName) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{str(path)!r} cannot be read as h5ad: {error}") from error


def _seekable(path: PathName) -> Any:
    if not is_compressed(path):
        return existing(path)
    unpacked = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the HDF5 file that reads it
    with opened(path, "rb") as stream:
        shutil.copyfileobj(stream, unpacked)
    return unpacked


def read_h5ad(path: PathName, layer: str | None, use_raw: bool) -> Dataset:
    with _soundly(path):
        file = h5py.File(_seekable(path), "r")
        if not isinstance(file.get("obs"), h5py.Group):
            raise InputError(
                f"{str(path)!r} is not an AnnData file, or is from before anndata 0.7. If anndata can read "
                "it, write it again."
            )
        key = matrix_key(
            layer, use_raw, file.get("layers", ()), _has_matrix(file, "X"), _has_matrix(file, "raw/X")
        )
        matrix = anndata.io.sparse_dataset(file[key]) if isinstance(file[key], h5py.Group) else file[key]
        genes = anndata.io.read_elem(file["raw/var" if use_raw else "var"])
        return labelled(matrix, genes, anndata.io.read_elem(file["obs"]))


def _has_matrix(file: h5py.File, key: str) -> bool:
    element = file.get(key) if isinstance(file.get(key.partition("/")[0]), h5py.Group) or key == "X" else None
    return isinstance(element, h5py.Group) or getattr(element, "ndim", 0) == 2


def read_whole(path: PathName, backed: bool) -> anndata.AnnData:
    """With its layers, embeddings and all else."""
    with _soundly(path):
        if not is_compressed(path):
            return anndata.read_h5ad(existing(path), backed="r" if backed else None)
        with h5py.File(_seekable(path), "r") as file:
            return anndata.io.read_elem(file)
