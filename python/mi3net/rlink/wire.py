"""The one encoding in which values cross to R and back. Its other half is r-wrapper/R/wire.R.

A *node* is a list: the name of its kind, then its parts, which are bytes or other nodes. Nothing else
crosses, because reticulate and rpy2 each convert arrays, NA and text in ways of their own.

Numbers cross as little-endian bytes. Text crosses as a factor does: the distinct words in UTF-8, each ended
by a zero byte, and a code for each value that counts from 1.
"""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.expression import Dataset
from ..messages import InputError
from ..results.restore import restored
from .matrices import dataset_for_r, dataset_from_r, from_table
from .wording import in_r_words

Node = list[Any]
# Calls the R function with this handle, and returns its decoded value.
Caller = Callable[[int, tuple[Any, ...]], Any]

# R's NA among integers and logicals.
_NA = -(2**31)
# A longer dictionary of words, such as the symbols of all probes, crosses as two vectors. Events stay lists,
# so that the R package of any version can read the error about its version.
_MOST_SINGLE_WORDS = 8


def _node(kind: str, *parts: Any) -> Node:
    return [bytearray(kind, "ascii"), *parts]  # reticulate makes raw vectors of bytearrays only


def _bytes(values: Any, dtype: str) -> bytearray:
    return bytearray(np.ascontiguousarray(values, dtype=dtype).data)


def encode(value: Any) -> Node:
    """Python's value, as R should see it."""
    if value is None:
        return _node("null")
    if np.isscalar(value):
        return _encode_vector([value])
    if isinstance(value, pd.DataFrame):
        return _encode_frame(value)
    if isinstance(value, pd.Series):
        return _node("named", _encode_vector(value.index), _encode_vector(value.infer_objects()))
    if isinstance(value, pd.Index | np.ndarray):
        return _encode_vector(value) if value.ndim == 1 else _encode_array(value)
    if sparse.issparse(value):
        value = sparse.csc_matrix(value)
        parts = (value.shape, value.data.astype(float), value.indices, value.indptr)
        return _node("sparse", *map(_encode_vector, parts))
    if isinstance(value, Dataset) or hasattr(value, "obs"):
        return _node("dataset", *map(encode, dataset_for_r(value)))
    if is_dataclass(value):
        return _encode_result(value)
    if isinstance(value, Mapping):
        names, items = _encode_vector(list(map(str, value))), list(value.values())
        if len(items) > _MOST_SINGLE_WORDS and set(map(type, items)) == {str}:
            return _node("map", names, _encode_vector(items))
        return _node("list", names, *map(encode, items))
    if isinstance(value, list) and len(set(map(type, value))) <= 1 and all(map(np.isscalar, value)):
        # R has no scalars, so a list of one is marked, to come back as a list.
        return _node("single", _encode_vector(value)) if len(value) == 1 else _encode_vector(value)
    return _node("list", encode(None), *map(encode, value))


def _encode_result(result: Any) -> Node:
    """The names of its class and base classes, the text that R prints above its table, and its fields."""
    values = {field.name: getattr(result, field.name) for field in fields(result)}
    if hasattr(result, "main_table"):  # R takes the first table among the fields for the main one
        values = {result.main_table: None} | values
    family = [kind.__name__ for kind in type(result).__mro__]
    lines = [*result._summary(), *values.get("notes", [])] if hasattr(result, "_summary") else [str(result)]
    return _node("result", *map(encode, (family, in_r_words("\n".join(lines)), values)))


def _encode_vector(values: Any) -> Node:
    """As R's logical, integer, double or character. R's integers have 32 bits; larger ones are doubles."""
    if isinstance(values, list | tuple):  # NumPy would cut text at a NUL, and pad it all to one length
        values = np.array(values, dtype=object if not values or isinstance(values[0], str) else None)
    kind = values.dtype.kind
    if kind in "biuf" and not isinstance(values.dtype, np.dtype):  # pandas' types that allow NA
        values = values.to_numpy(float, na_value=np.nan)
    if kind == "b" or (kind in "iu" and not ((values <= _NA) | (values >= -_NA)).any()):
        return _node("logical" if kind == "b" else "integer", _bytes(np.nan_to_num(values, nan=_NA), "<i4"))
    if kind in "iuf":
        return _node("double", _bytes(values, "<f8"))
    codes, words = pd.factorize(values)
    text = "".join(f"{word}\0" for word in words)
    if text.count("\0") != len(words):
        raise InputError("A name holds a NUL character, which R cannot represent.")
    codes = np.where(codes < 0, _NA, codes + 1)
    return _node("character", bytearray(text, "utf-8", "surrogateescape"), _bytes(codes, "<i4"))


def _encode_frame(frame: pd.DataFrame) -> Node:
    """A frame of numbers with labelled rows, such as ``strengths``, becomes a matrix in R."""
    if not pd.api.types.is_integer_dtype(frame.index):
        if all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
            labels = [axis.astype(str) for axis in frame.axes]
            named = {axis.name: axis for axis in labels if axis.name}
            return _encode_array(frame.to_numpy(), named if len(named) == 2 else labels)
        frame = frame.reset_index()
    columns = (_encode_vector(column) for _, column in frame.items())
    return _node("frame", encode(len(frame)), _encode_vector(frame.columns.astype(str)), *columns)


def _encode_array(array: np.ndarray, labels: Any = None) -> Node:
    return _node("array", _encode_vector(array.shape), _encode_vector(array.ravel("F")), encode(labels))


def decode(node: Node, caller: Caller) -> Any:
    """R's value, as Python should see it."""
    kind, *parts = node
    name = kind.decode()
    if name in _VECTORS:
        return _VECTORS[name](*parts)
    values = [decode(part, caller) for part in parts]
    if name == "function":
        return lambda *arguments: caller(int(values[0][0]), arguments)
    return _COMPOUNDS[name](*values)


def _integers(data: bytes, dtype: type = np.int32, nullable: str = "Int64") -> Any:
    values = np.frombuffer(data, "<i4")
    missing = values == _NA
    if missing.any():
        return pd.arrays.IntegerArray(np.where(missing, 0, values), missing).astype(nullable)
    return values.astype(dtype, copy=False)


def _words(data: bytes) -> list[str]:
    return data.decode("utf-8", "surrogateescape").split("\0")[:-1]


def _text(words: bytes, codes: bytes) -> np.ndarray:
    return np.array([np.nan, *_words(words)], dtype=object)[np.frombuffer(codes, "<i4").clip(0)]


def _plain(vector: Any) -> list[Any]:
    """A list of Python's own numbers and text, with None for NA."""
    return np.where(pd.isna(vector), np.array(None), np.asarray(vector, dtype=object)).tolist()


def _list(names: Any, *items: Any) -> Any:
    return list(items) if names is None else dict(zip(names, items, strict=True))


def _frame(rows: Any, index: Any, names: Any, *columns: Any) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(rows[0]) if index is None else index)
    frame.columns = pd.Index(names)
    return frame.astype({name: np.int64 for name, dtype in frame.dtypes.items() if dtype == np.int32})


def _array(shape: Any, values: Any, axis_names: Any, *labels: Any) -> Any:
    if not isinstance(values, np.ndarray):
        values = values.to_numpy(float, na_value=np.nan)
    array = values.reshape(shape, order="F")
    if len(labels) != 2 or all(axis is None for axis in labels):
        return array
    frame = pd.DataFrame(array, index=labels[0], columns=labels[1], copy=False)
    if axis_names is not None:
        frame.index.name, frame.columns.name = axis_names
    return frame


_VECTORS: dict[str, Callable[..., Any]] = {
    "logical": lambda data: _integers(data, bool, "boolean"),
    "integer": _integers,
    "double": lambda data: np.frombuffer(data, "<f8"),
    # Two levels may be spelled alike here, as R's level NA and the text "NA" are. Pandas needs them merged.
    "factor": lambda words, codes: pd.Categorical(_text(words, codes), list(dict.fromkeys(_words(words)))),
    "character": _text,
}
_COMPOUNDS: dict[str, Callable[..., Any]] = {
    "null": lambda: None,
    "scalar": lambda vector: np.nan if (value := _plain(vector)[0]) is None else value,
    "vector": _plain,
    "list": _list,
    "map": lambda names, words: _list(names, *words),
    "frame": _frame,
    "array": _array,
    "sparse": lambda shape, *parts: sparse.csc_matrix(parts, shape=tuple(shape)),
    "dataset": dataset_from_r,
    "table": from_table,
    # In the C locale, the Python inside R takes file names to be ASCII, and needs other bytes escaped.
    "path": lambda text: os.fsdecode(text.encode()) if sys.getfilesystemencoding() == "ascii" else text,
    "result": lambda kind, values: restored(kind[0], values),
}
