"""Matrix products in 16-bit integers, at twice the rate of float32 and with a known bound on their error.

Each row is scaled to the length 32,767 and rounded. Then no entry overflows 16 bits and, by the
Cauchy-Schwarz inequality, no sum of products overflows 32. By the same inequality, how far the rounding moves
two rows bounds the error of their product.
"""

from typing import NamedTuple

import numpy as np

from ..byte_products import COLUMNS, ROWS, multiply_block
from ..jit import jit_fast

_LENGTH = 32767


class Rounded(NamedTuple):
    """Rows as whole numbers, padded with zeros to whole blocks, and what 1 stands for in each."""

    numbers: np.ndarray
    units: np.ndarray
    moved: float  # the farthest that any row was moved, as a share of its length

    @classmethod
    def of(cls, rows: np.ndarray, block: int) -> Rounded:
        count, n_samples = rows.shape
        numbers = np.zeros((-(-count // block) * block, n_samples + n_samples % 2), dtype=np.int16)
        units = np.zeros(len(numbers), dtype=np.float32)
        return cls(numbers, units, _round(np.ascontiguousarray(rows), numbers, units))

    @classmethod
    def left(cls, rows: np.ndarray) -> Rounded:
        """The rows of a product's left factor."""
        numbers, units, moved = cls.of(rows, ROWS)
        return cls(numbers.reshape(-1, 1, ROWS, numbers.shape[1]), units, moved)

    @classmethod
    def right(cls, columns: np.ndarray) -> Rounded:
        """The columns of a product's right factor, each given as a row."""
        numbers, units, moved = cls.of(columns, COLUMNS)
        words = numbers.view(np.int32).reshape(len(numbers) // COLUMNS, COLUMNS, -1).transpose(0, 2, 1)
        return cls(
            np.ascontiguousarray(words).view(np.int16).reshape(len(words), 1, -1, 2 * COLUMNS), units, moved
        )


def multiply(left: Rounded, right: Rounded, out: np.ndarray) -> float:
    """Fill ``out`` with the product's first rows. Returns the most error, over the two lengths multiplied."""
    _multiply(*left[:2], *right[:2], np.empty((ROWS, COLUMNS), dtype=np.float32), out)
    return left.moved + right.moved + left.moved * right.moved


@jit_fast
def _round(rows: np.ndarray, numbers: np.ndarray, units: np.ndarray) -> float:
    farthest = 0.0
    for row in range(len(rows)):
        squares = np.float32(1e-36)
        for sample in range(rows.shape[1]):
            squares += rows[row, sample] ** 2
        units[row] = np.sqrt(squares) / _LENGTH
        scale, moved = np.float32(1) / units[row], np.float32(0)
        for sample in range(rows.shape[1]):
            scaled = rows[row, sample] * scale
            numbers[row, sample] = np.int32(np.rint(scaled))
            moved += (scaled - np.rint(scaled)) ** 2
        farthest = max(farthest, np.sqrt(moved) / _LENGTH)
    return farthest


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
