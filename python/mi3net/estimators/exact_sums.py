"""Kernel sums in float64, for chosen tuples of genes. ``float_sums.py`` defines them.

The N by N pairs of samples are taken in *squares* of 16 by 16. The kernels of all genes in one square fit in
the cache, where the tuples share them. As K[i, j] = K[j, i], only squares on and above the diagonal are
visited, and each adds to the sums of its rows and of its columns.

The compiler does not vectorise sums in both directions, so the work on a square is written in LLVM's
intermediate language. It uses only plain vector operations, which LLVM fits to any processor.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .float_sums import Steps, padded
from .jit import jit
from .vectormath import aligned_zeros

_SIDE = 16
# Taylor coefficients of 2**x, which are good to 3e-13 on [-1/2, 1/2].
_POWER = [math.log(2) ** k / math.factorial(k) for k in range(11)]
# Kernels stop falling at 2 to the minus this. A product of five is then never denormal, which is slow.
_LAST_EXPONENT = 200.0
# A number of this size has no bits left for a fraction. Adding it rounds, with the result in the low bits.
_ROUNDER = 1.5 * 2**52


def exact_log_sums(values: np.ndarray, tuples: np.ndarray, steps: Steps) -> np.ndarray:
    """For each row of ``tuples``, which may number any count of genes."""
    genes = padded(values, np.float64, _SIDE)
    kernels = aligned_zeros((len(genes), _SIDE, _SIDE), np.float64)
    # A square on the diagonal has the same samples as rows and columns. Its column sums go to a spare part.
    sums = aligned_zeros((genes.shape[1] // _SIDE + 1, len(tuples), _SIDE), np.float64)
    for start, stop in steps:
        _add_squares(
            genes, np.ascontiguousarray(tuples), -(-start // _SIDE), -(-stop // _SIDE), kernels, sums
        )
    sums = sums[:-1]
    sums[-1, :, (values.shape[1] - 1) % _SIDE + 1 :] = 1  # the padding
    return np.log(sums, out=sums).sum(axis=0).sum(axis=1)


@jit
def _add_squares(
    genes: np.ndarray, tuples: np.ndarray, first: int, end: int, kernels: np.ndarray, sums: np.ndarray
) -> None:
    """Add the rows of squares from ``first`` to ``end``."""
    n_squares = len(sums) - 1
    for down in range(first, end):
        for across in range(down, n_squares):
            for gene in range(len(genes)):
                _fill_square(genes, kernels, gene, down * _SIDE, across * _SIDE)  # type: ignore[call-arg]
            mirror = across if across > down else n_squares
            for entry in range(len(tuples)):
                _add_square(kernels, tuples, sums, entry, down, mirror)  # type: ignore[call-arg]


class _Code:
    """Writes operations on vectors of float64 into one call of an intrinsic."""

    def __init__(self, context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        self._context, self._builder = context, builder
        self._arrays = {
            place: (kind, context.make_array(kind)(context, builder, arguments[place]))
            for place, kind in enumerate(signature.args)
            if isinstance(kind, types.Array)
        }

    def at(self, argument: int, *index: ir.Value, length: int = 0) -> ir.Value:
        """The address of an entry of an array argument or, with ``length``, of a vector that starts there."""
        address = cgutils.get_item_pointer(self._context, self._builder, *self._arrays[argument], index)
        return self._builder.bitcast(address, _vector(length).as_pointer()) if length else address

    def shape(self, argument: int) -> list[ir.Value]:
        return cgutils.unpack_tuple(self._builder, self._arrays[argument][1].shape)

    def pick(self, vector: ir.Value, lanes: list[int]) -> ir.Value:
        return self._builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(lanes))

    def fold(self, vector: ir.Value, width: int) -> ir.Value:
        """In every run of ``width`` lanes, add the second half to the first. The result is half as long."""
        firsts = [lane for lane in range(vector.type.count) if lane % width < width // 2]
        return self._builder.fadd(
            self.pick(vector, firsts), self.pick(vector, [lane + width // 2 for lane in firsts])
        )


def _vector(length: int) -> ir.VectorType:
    return ir.VectorType(ir.DoubleType(), length)


def _half_power(builder: ir.IRBuilder, exponents: ir.Value) -> ir.Value:
    """2**-exponents, as 2**fraction * 2**whole. The whole part is added to the float's exponent."""
    floats, length = exponents.type, exponents.type.count
    integers = ir.VectorType(ir.IntType(64), length)
    last, rounder = floats([_LAST_EXPONENT] * length), floats([_ROUNDER] * length)
    exponents = builder.select(builder.fcmp_ordered("<", exponents, last), exponents, last)
    rounded = builder.fsub(rounder, exponents)
    fraction = builder.fsub(builder.fsub(rounder, rounded), exponents)
    series = floats([_POWER[-1]] * length)
    for coefficient in _POWER[-2::-1]:
        product = builder.fmul(series, fraction, flags=["contract"])
        series = builder.fadd(product, floats([coefficient] * length), flags=["contract"])
    whole = builder.shl(builder.bitcast(rounded, integers), integers([52] * length))
    return builder.bitcast(builder.add(builder.bitcast(series, integers), whole), floats)


@intrinsic
def _fill_square(_: Any, genes: Any, kernels: Any, gene: Any, row: Any, column: Any) -> Any:
    """Set ``kernels[gene]`` to its kernel in the square whose first samples are ``row`` and ``column``."""
    n_rows = 4  # at a time, so that the processor has several series to work on while it waits for one

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        code, (gene, row, column) = _Code(context, builder, signature, arguments), arguments[2:]
        number, lanes = gene.type, range(n_rows * _SIDE)
        columns = builder.load(code.at(0, gene, column, length=_SIDE), align=8)
        with cgutils.for_range_slice(builder, number(0), number(_SIDE), number(n_rows)) as (first, _):
            rows = builder.load(code.at(0, gene, builder.add(row, first), length=n_rows), align=8)
            differences = builder.fsub(
                code.pick(rows, [lane // _SIDE for lane in lanes]),
                code.pick(columns, [lane % _SIDE for lane in lanes]),
            )
            values = _half_power(builder, builder.fmul(differences, differences))
            builder.store(values, code.at(1, gene, first, number(0), length=len(lanes)), align=8)

    return types.void(genes, kernels, types.intp, types.intp, types.intp), generate


@intrinsic
def _add_square(_: Any, kernels: Any, tuples: Any, sums: Any, entry: Any, down: Any, across: Any) -> Any:
    """Add the sums of the square ``kernels[tuples[entry]].prod(axis=0)``.

    Those of its rows go to ``sums[down, entry]``, and those of its columns to ``sums[across, entry]``.
    """
    n_rows = 8  # at a time, which is as many as the registers hold

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        code, (entry, down, across) = _Code(context, builder, signature, arguments), arguments[3:]
        number = entry.type

        def rows_of(member: ir.Value, first: ir.Value) -> ir.Value:
            gene = builder.load(code.at(1, entry, member))
            return builder.load(code.at(0, gene, first, number(0), length=n_rows * _SIDE), align=8)

        with cgutils.for_range_slice(builder, number(0), number(_SIDE), number(n_rows)) as (first, _):
            product = cgutils.alloca_once_value(builder, rows_of(number(0), first))
            with cgutils.for_range(builder, code.shape(1)[1], start=number(1)) as member:
                builder.store(builder.fmul(builder.load(product), rows_of(member.index, first)), product)
            by_row = by_column = builder.load(product)
            while by_row.type.count > n_rows:
                by_row = code.fold(by_row, by_row.type.count // n_rows)
            while by_column.type.count > _SIDE:
                by_column = code.fold(by_column, by_column.type.count)
            for added, square, start in ((by_row, down, first), (by_column, across, number(0))):
                address = code.at(2, square, entry, start, length=added.type.count)
                builder.store(builder.fadd(builder.load(address, align=8), added), address, align=8)

    return types.void(kernels, tuples, sums, types.intp, types.intp, types.intp), generate
