"""Stages and blocks: the pieces that a job is cut into."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

Arrays = tuple[np.ndarray, ...]


@dataclass(frozen=True)
class Stage:
    """One step of a method, computed in independent blocks as ``function(*shared, block)``.

    ``function`` stands at module level, so that it can travel to a Dask worker, and returns NumPy arrays.
    ``shared`` is everything that it reads: arrays, sparse matrices, plain values, and tuples, lists or
    objects of these. A block is a small value with a stable ``repr``, such as a slice or a tuple of numbers.
    How a stage is cut into blocks must not depend on the number of workers or on a measured speed.

    A checkpoint files a block under ``key``, ``version`` and a fingerprint of ``shared``. So ``key`` never
    changes, and ``version`` goes up whenever the same arguments give another result, whether through the
    function, what it calls, or a constant.
    """

    key: str
    version: int
    title: str  # what the progress bar shows
    function: Callable[..., Arrays]

    def titled(self, title: str) -> Self:
        return replace(self, title=title)


def spans(length: int, most: int) -> list[slice]:
    """``range(length)`` as few equal slices of at most ``most`` items."""
    count = -(-length // max(1, most))
    return [slice(length * piece // count, length * (piece + 1) // count) for piece in range(count)]
