"""Matrix products in 16-bit integers, at twice the rate of float32 and with a known bound on their error.

Each row is scaled to the length 32,767 and rounded. Then no entry overflows 16 bits and, by the
Cauchy-Schwarz inequality, no sum of products overflows 32. Rounding moves a row of N entries by at most
sqrt(N) / 2, which bounds the error of every product.
"""

import math
from typing import NamedTuple

import numpy as np

from ..byte_products import COLUMNS, ROWS, multiply_block
from ..jit import jit_fast

_LENGTH = 32767


def relative_error(n_samples: int) -> float:
    """The most by which a product can be wrong, as a share of the two rows' lengths multiplied."""
    moved = math.sqrt(n_samples) / 2 / _LENGTH
    return 2 * moved + moved**2


class Rounded(NamedTuple):
    """Rows as whole numbers, padded with zeros to whole blocks, and what 1 stands for in each."""

    numbers: np.ndarray
    units: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, block: int) -> "Rounded":
        count, n_samples = rows.shape
        numbers = np.zeros((-(-count // block) * block, n_samples + n_samples % 2), dtype=np.int16)
        units = np.zeros(len(numbers), dtype=np.float32)
        _round(np.ascontiguousarray(rows), numbers, units)
        return cls(numbers, units)

    @classmethod
    def left(cls, rows: np.ndarray) -> "Rounded":
        """The rows of a product's left factor."""
        numbers, units = cls.of(rows, ROWS)
        return cls(numbers.reshape(-1, 1, ROWS, numbers.shape[1]), units)

    @classmethod
    def right(cls, columns: np.ndarray) -> "Rounded":
        """The columns of a product's right factor, each given as a row."""
        numbers, units = cls.of(columns, COLUMNS)
        words = numbers.view(np.int32).reshape(len(numbers) // COLUMNS, COLUMNS, -1).transpose(0, 2, 1)
        return cls(np.ascontiguousarray(words).view(np.int16).reshape(len(words), 1, -1, 2 * COLUMNS), units)


def multiply(left: Rounded, right: Rounded, out: np.ndarray) -> None:
    """Fill ``out`` with the first rows of the product."""
    _multiply(*left, *right, np.empty((ROWS, COLUMNS), dtype=np.float32), out)


@jit_fast
def _round(rows: np.ndarray, numbers: np.ndarray, units: np.ndarray) -> None:
    for row in range(len(rows)):
        squares = np.float32(1e-36)
        for sample in range(rows.shape[1]):
            squares += rows[row, sample] ** 2
        units[row] = np.sqrt(squares) / _LENGTH
        scale = np.float32(1) / units[row]
        for sample in range(rows.shape[1]):
            numbers[row, sample] = np.int32(np.rint(rows[row, sample] * scale))


@jit_fast
def _multiply(
    left: np.ndarray,
    left_units: np.ndarray,
    right: np.ndarray,
    right_units: np.ndarray,
    block: np.ndarray,
    out: np.ndarray,
) -> None:
    for across in range(len(right)):
        columns, first_column = right[across], np.uint32(across * COLUMNS)
        width = np.uint32(min(COLUMNS, out.shape[1] - first_column))
        for down in range((len(out) + ROWS - 1) // ROWS):
            for row in range(ROWS):
                for column in range(np.uint32(COLUMNS)):
                    block[row, column] = left_units[down * ROWS + row] * right_units[first_column + column]
            multiply_block(left, down, columns, 0, width, block)  # type: ignore[call-arg]
            for row in range(min(ROWS, len(out) - down * ROWS)):
                for column in range(width):
                    out[down * ROWS + row, first_column + column] = block[row, column]
