"""Short names for the inputs of a stage, so that a checkpoint serves a block only for the same inputs."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.expression import Expression
from ..settings import JobSettings

# Arrays of floats count as equal if they differ by less than about this share of their length. Processors
# round differently, and a job must still resume on another one.
_RESOLUTION = 1e-4
# An array is known by this many random projections, and is read this many values at a time.
_PROJECTIONS = 3
_CHUNK = 1 << 16


def fingerprint(value: object) -> str:
    """A digest of all that ``value`` holds. The names of classes and of their fields play no part in it.

    Nor does a dataclass's field that is marked ``only_speed`` in its metadata, as one that changes no result.
    """
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(piece + b"|")
    return digest.hexdigest()[:16]


def _pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, float | np.floating):
        yield f"{value:.6g}".encode()
    elif value is None or isinstance(value, str | bytes | int | slice | range | np.generic):
        yield str(value).encode()
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield str(value.shape).encode()
        yield from _sketch(value) if value.dtype.kind == "f" else [value.astype(np.int64).tobytes()]
    else:
        members = _members(value)
        yield f"({len(members)}".encode()
        for member in members:
            yield from _pieces(member)


def _members(value: object) -> list[object]:
    if isinstance(value, list | tuple | np.ndarray):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, pd.DataFrame):
        return [column for _, column in value.items()]
    if isinstance(value, pd.Series | pd.Index):
        return [value.to_numpy()]
    if isinstance(value, sparse.sparray | sparse.spmatrix):
        columns = value.tocsc()
        return [columns.shape, columns.indptr, columns.indices, columns.data]
    if isinstance(value, Expression):
        # Names, notes and the order of genes in the source change no number.
        return [value.matrix, value.identity, value.regulators, value.targets, value.given, value.design]
    if isinstance(value, JobSettings):
        return [value.params()]
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value) if "only_speed" not in field.metadata]
    if callable(value):
        raise TypeError(f"{value!r} has no fingerprint: a stage can share only data.")
    # What an object has worked out lazily follows from the rest, and may or may not be there yet.
    lazy = {name for name in vars(value) if isinstance(getattr(type(value), name, None), cached_property)}
    return [member for name, member in vars(value).items() if name not in lazy]


def _sketch(array: np.ndarray) -> Iterator[bytes]:
    """Where an array is not finite, its length |x|, and its projections w . x / |x| on a few random w.

    With standard normal w, the projections of two arrays differ by about |x - y| / |x|. They are rounded to
    ``_RESOLUTION``. Noise may still tip one over a step, which costs a stage's time but is never wrong.
    """
    random = np.random.RandomState(0)  # the generator whose stream NumPy promises never to change
    directions = random.standard_normal((_PROJECTIONS, min(_CHUNK, array.size)))
    projections, squares, values = np.zeros(_PROJECTIONS), 0.0, array.reshape(-1)
    for start in range(0, array.size, _CHUNK):
        chunk = values[start : start + _CHUNK].astype(np.float64)
        odd = ~np.isfinite(chunk)
        if odd.any():
            yield (start + np.flatnonzero(odd)).tobytes() + np.isnan(chunk[odd]).tobytes()
            yield (chunk[odd] > 0).tobytes()
            chunk[odd] = 0
        projections += random.standard_normal(_PROJECTIONS) * (directions[:, : len(chunk)] @ chunk)
        squares += float(chunk @ chunk)
    if squares:
        summary = np.append(projections / np.sqrt(squares), np.log(squares) / 2)
        yield np.rint(summary / _RESOLUTION).astype(np.int64).tobytes()
