"""HDF5 files and Zarr stores. An AnnData's matrix stays on disk until its genes are asked for."""

import shutil
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, cast

import anndata
import h5py

from ...data.expression import Dataset
from ...data.sources import as_dataset, labelled, matrix_key, refuse_matrix_choice
from ...messages import InputError
from .loom import read_loom
from .paths import ending, existing, is_compressed, open_bytes
from .tenx import read_tenx_h5

# Opens a store, and gives its top group of h5py or Zarr.
Opener = Callable[[], AbstractContextManager[Any]]


class StoredMatrix:
    """A matrix whose file is open only while a piece is read, so that no error can leave it open."""

    chunks = None  # as with HDF5's and Zarr's own arrays, this tells ``Selection`` to read it by rows

    def __init__(self, opener: Opener, key: str) -> None:
        self._opener, self._key = opener, key
        with opener() as store:
            matrix = self._within(store)
            self.shape, self.dtype, self.format = matrix.shape, matrix.dtype, getattr(matrix, "format", None)

    def __getitem__(self, index: slice | tuple[slice, Any]) -> Any:
        with self._opener() as store:
            return self._within(store)[index]

    def _within(self, store: Any) -> Any:
        element = store[self._key]
        return element if hasattr(element, "shape") else anndata.io.sparse_dataset(element)


def read_store(path: Path, layer: str | None, use_raw: bool, listed: Collection[str]) -> Dataset:
    """An AnnData, a loom file or a 10x matrix. Its parts tell which, since .h5 is the ending of any."""
    opener = _opener(path)
    with opener() as store:
        if "row_attrs" in store:
            refuse_matrix_choice("a loom file", None, use_raw)
            return read_loom(store, path, layer)
        if "mod" in store:
            raise InputError(f"{str(path)!r} holds several modalities. Save the RNA alone as h5ad.")
        if "obs" not in store and ending(path) == ".h5":
            refuse_matrix_choice("a 10x matrix", layer, use_raw)
            return read_tenx_h5(store, path, listed)
        if "obs" not in store:
            raise InputError(f"{str(path)!r} is not an AnnData: it has no table of samples, obs.")
        if hasattr(store["obs"], "shape"):  # before anndata 0.7, tables were arrays that only it can decode
            return as_dataset(read_whole(path), layer, use_raw)
        has_x, has_raw = _has_matrix(store, "X"), _has_matrix(store, "raw/X")
        key = matrix_key(layer, use_raw, store.get("layers", ()), has_x, has_raw)
        genes, samples = (
            anndata.io.read_elem(store[name]) for name in ("raw/var" if use_raw else "var", "obs")
        )
    return labelled(StoredMatrix(opener, key), genes, samples)


def read_whole(path: Path, backed: bool = False) -> anndata.AnnData:
    """An h5ad file or a Zarr store, with its layers, embeddings and all else."""
    with _opener(path)() as store:
        if path.is_dir():
            return anndata.read_zarr(path)
        if is_compressed(path):
            return cast(anndata.AnnData, anndata.io.read_elem(store))
        return anndata.read_h5ad(path, backed="r" if backed else None)


def _has_matrix(store: Any, key: str) -> bool:
    """An absent X or raw may be stored as an empty array."""
    element = store
    for name in key.split("/"):
        element = None if element is None or hasattr(element, "shape") else element.get(name)
    return element is not None and getattr(element, "ndim", 2) == 2


def _opener(path: Path) -> Opener:
    source: Any = path if path.is_dir() else existing(path)
    if is_compressed(path):
        source = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the opener
        with open_bytes(path) as stream:
            shutil.copyfileobj(stream, source)

    @contextmanager
    def opener() -> Iterator[Any]:
        try:
            # That another program wrote the file in an older form is no concern of the user's.
            with warnings.catch_warnings(action="ignore", category=anndata.OldFormatWarning):
                if path.is_dir():
                    import zarr

                    yield zarr.open_group(str(path), mode="r")
                else:
                    with h5py.File(source, "r") as file:
                        yield file
        except InputError:
            raise
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{str(path)!r} cannot be read as {ending(path)[1:] or 'zarr'}: {error}"
            ) from error

    return opener
