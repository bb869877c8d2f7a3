"""The stored form of a result. The same parts serve files and an AnnData's ``uns``."""

import io
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data.memory import check_memory
from ..files import PathName, written_whole
from ..messages import InputError

if TYPE_CHECKING:
    import h5py
    from anndata import AnnData

FORMAT_VERSION = 2
ENDINGS = (".mi3net", ".h5")

# What reading damaged parts can raise.
DAMAGE = (AttributeError, IndexError, KeyError, OSError, RuntimeError, TypeError, ValueError)


def to_parts(result: Any) -> dict[str, Any]:
    """A result as a format version, a kind, JSON text, tables and numeric arrays.

    Text columns become categorical. A frame labelled by genes becomes an array, with its labels in
    ``layout``: HDF5 would take the names of its columns for paths.
    """
    plain, frames, arrays, text, axes = {}, {}, {}, {}, {}
    for field in fields(result):
        name, value = field.name, getattr(result, field.name)
        if isinstance(value, np.ndarray):
            arrays[name] = value
        elif not isinstance(value, pd.DataFrame):
            plain[name] = value
        elif pd.api.types.is_integer_dtype(value.index):
            frames[name] = storable(value)
            text[name] = [column for column in value if frames[name][column].dtype != value[column].dtype]
        else:
            arrays[name] = value.to_numpy()
            axes[name] = [{"name": axis.name, "labels": axis.tolist()} for axis in value.axes]
    return {
        "format_version": FORMAT_VERSION,
        "kind": type(result).__name__,
        "fields": json.dumps(plain, default=lambda value: value.tolist()),
        "layout": json.dumps({"text": text, "axes": axes}),
        "frames": frames,
        "arrays": arrays,
    }


def storable(table: pd.DataFrame) -> pd.DataFrame:
    """The table with categorical text, in the form that every version of anndata writes."""
    table = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        column = pd.Categorical(table[name])
        table[name] = pd.Categorical.from_codes(column.codes, pd.Index(column.categories, dtype=object))
    return table


def stored_fields(parts: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of the result that ``to_parts`` took apart."""
    if not isinstance(parts, Mapping) or not {"format_version", "kind"} <= parts.keys():
        raise InputError("This is not a mi3net result.")
    _check_version(parts["format_version"])
    try:
        layout = json.loads(parts["layout"])
        values = json.loads(parts["fields"]) | dict(parts.get("arrays") or {})
        text_type = pd.Index([""]).dtype
        for name, columns in layout["text"].items():
            values[name] = parts["frames"][name].astype(dict.fromkeys(columns, text_type))
        for name, axes in layout["axes"].items():
            rows, columns = (pd.Index(axis["labels"], name=axis["name"], dtype=text_type) for axis in axes)
            values[name] = pd.DataFrame(values[name], rows, columns, copy=False)
        return values
    except DAMAGE as error:
        raise InputError(f"The stored result is damaged ({error!r}).") from error


def _check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"The result is stored in format {version}, and this mi3net reads formats up to "
            f"{FORMAT_VERSION}. Upgrade mi3net."
        )


def is_result_file(path: PathName) -> bool:
    return Path(path).suffix.lower() in ENDINGS


@contextmanager
def _hdf5_written_whole(path: PathName, size: int, **options: Any) -> Iterator[h5py.File]:
    """An HDF5 file of about ``size`` bytes, which is built in memory and then written.

    HDF5 must never meet a full disk itself. It writes while it frees its objects, where an error is lost or
    crashes the process.
    """
    import h5py

    check_memory(size, f"Writing {str(path)!r}", "Free some memory, or write a table instead.")
    with written_whole(path) as stream:
        image = io.BytesIO()
        with h5py.File(image, "w", **options) as file:
            yield file
        stream.write(image.getbuffer())


def save_h5ad(adata: AnnData, path: PathName) -> None:
    from anndata.io import write_elem

    adata.strings_to_categoricals()
    with _hdf5_written_whole(path, sys.getsizeof(adata)) as file:
        write_elem(file, "/", adata)


def save(results: Any, path: PathName) -> None:
    """Write a result, or those of ``by_group``, to one HDF5 file with checksums."""
    if not is_result_file(path):
        raise InputError(
            f"A whole result's file must end in .mi3net or .h5, not {str(path)!r}. For tables, use export."
        )
    grouped = isinstance(results, Mapping)
    entries = [to_parts(result) for result in (results.values() if grouped else [results])]
    size = sum(array.nbytes for parts in entries for array in parts["arrays"].values())
    size += sum(frame.memory_usage().sum() for parts in entries for frame in parts["frames"].values())
    # From format 1.10 on, HDF5 also checksums its own structures.
    with _hdf5_written_whole(path, size, libver=("v110", "v110")) as file:

        def put(name: str, values: Any, compression: str | None = None) -> str:
            file.create_dataset(name, data=values, fletcher32=True, chunks=True, compression=compression)
            return name

        def put_column(name: str, column: pd.Series) -> dict[str, Any]:
            if isinstance(column.dtype, pd.CategoricalDtype):
                return {"data": put(name, column.cat.codes), "labels": column.cat.categories.tolist()}
            return {"data": put(name, column)}

        for number, parts in enumerate(entries):
            for name, array in parts["arrays"].items():
                parts["arrays"][name] = put(f"{number}/{name}", array)
            for name, frame in parts["frames"].items():
                folder, numbered = f"{number}/{name}", frame.index.equals(pd.RangeIndex(len(frame)))
                parts["frames"][name] = {
                    "index": None if numbered else put(f"{folder}/_index", frame.index),
                    "columns": {column: put_column(f"{folder}/{column}", frame[column]) for column in frame},
                }
        manifest = {"groups": list(results) if grouped else None, "results": entries}
        put("manifest", np.frombuffer(json.dumps(manifest).encode(), dtype=np.uint8), "gzip")
        file.attrs["mi3net_format"] = FORMAT_VERSION


def saved_parts(path: PathName) -> tuple[list[str] | None, list[dict[str, Any]]]:
    """From a file that ``save`` wrote: the groups' names, if there are groups, and each result's parts."""
    import h5py

    source = Path(path).expanduser()
    if not source.is_file():
        raise InputError(f"There is no file {str(path)!r}.")
    foreign = f"{str(path)!r} is not a saved mi3net result, as an output that ends in .mi3net is."
    try:
        if not h5py.is_hdf5(source):
            raise InputError(foreign)
        with h5py.File(source, "r", locking=False) as file:
            if "mi3net_format" not in file.attrs:
                raise InputError(f"{foreign} For results inside an h5ad file, use tl.result.")
            _check_version(file.attrs["mi3net_format"])
            manifest = json.loads(file["manifest"][()].tobytes())
            return manifest["groups"], [_filled(parts, file) for parts in manifest["results"]]
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{str(path)!r} is damaged or cannot be read ({error}).") from error


def _filled(parts: dict[str, Any], file: Any) -> dict[str, Any]:
    """The manifest's parts, with data in place of the names of datasets."""

    def column(data: str, labels: list[str] | None = None) -> Any:
        return file[data][()] if labels is None else pd.Categorical.from_codes(file[data][()], labels)

    frames = {
        name: pd.DataFrame(
            {heading: column(**stored) for heading, stored in frame["columns"].items()},
            index=frame["index"] and column(frame["index"]),
            copy=False,
        )
        for name, frame in parts["frames"].items()
    }
    return parts | {"frames": frames, "arrays": {name: column(at) for name, at in parts["arrays"].items()}}
