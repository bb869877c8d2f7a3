"""Kernel sums in float64, for chosen tuples of genes. ``float32_sums.py`` defines them.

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

from ..intrinsics import length, load, store, unpacked
from ..jit import jit
from ..vectormath import aligned_zeros
from .float32_sums import SampleRanges, padded

_SIDE = 16
# Taylor coefficients of 2**x, which are good to 3e-13 on [-1/2, 1/2].
_POWER = [math.log(2) ** k / math.factorial(k) for k in range(11)]
# Kernels stop falling at 2 to the minus this. A product of five is then never denormal, which is slow.
_LAST_EXPONENT = 200.0
# A number of this size has no bits left for a fraction. Adding it rounds, with the result in the low bits.
_ROUNDER = 1.5 * 2**52


def exact_log_sums(values: np.ndarray, tuples: np.ndarray, steps: SampleRanges) -> np.ndarray:
    """For each row of ``tuples``, which may number any count of genes."""
    genes = padded(values, np.float64, _SIDE)
    kernels = aligned_zeros((len(genes), _SIDE, _SIDE), np.float64)
    # A square on the diagonal has the same samples as rows and columns. Its column sums go to a spare part.
    sums = aligned_zeros((genes.shape[1] // _SIDE + 1, len(tuples), _SIDE), np.float64)
    tuples = np.ascontiguousarray(tuples, dtype=np.intp)
    for start, stop in steps:
        _add_squares(genes, tuples, -(-start // _SIDE), -(-stop // _SIDE), kernels, sums)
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


def _pick(builder: ir.IRBuilder, vector: ir.Value, lanes: list[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def _fold(builder: ir.IRBuilder, vector: ir.Value, width: int) -> ir.Value:
    """In every run of ``width`` lanes, add the second half to the first. The result is half as long."""
    firsts = [lane for lane in range(vector.type.count) if lane % width < width // 2]
    seconds = [lane + width // 2 for lane in firsts]
    return builder.fadd(_pick(builder, vector, firsts), _pick(builder, vector, seconds))


def _vector(count: int) -> ir.VectorType:
    return ir.VectorType(ir.DoubleType(), count)


def _half_power(builder: ir.IRBuilder, exponents: ir.Value) -> ir.Value:
    """2**-exponents, as 2**fraction * 2**whole. The whole part is added to the float's exponent."""
    floats, count = exponents.type, exponents.type.count
    integers = ir.VectorType(ir.IntType(64), count)
    last, rounder = floats([_LAST_EXPONENT] * count), floats([_ROUNDER] * count)
    exponents = builder.select(builder.fcmp_ordered("<", exponents, last), exponents, last)
    rounded = builder.fsub(rounder, exponents)
    fraction = builder.fsub(builder.fsub(rounder, rounded), exponents)
    series = floats([_POWER[-1]] * count)
    for coefficient in _POWER[-2::-1]:
        product = builder.fmul(series, fraction, flags=["contract"])
        series = builder.fadd(product, floats([coefficient] * count), flags=["contract"])
    whole = builder.shl(builder.bitcast(rounded, integers), integers([52] * count))
    return builder.bitcast(builder.add(builder.bitcast(series, integers), whole), floats)


@intrinsic
def _fill_square(_: Any, genes: Any, kernels: Any, gene: Any, row: Any, column: Any) -> Any:
    """Set ``kernels[gene]`` to its kernel in the square whose first samples are ``row`` and ``column``."""
    n_rows = 4  # at a time, so that the processor has several series to work on while it waits for one

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        genes, kernels, gene, row, column = unpacked(context, builder, signature, arguments)
        number, lanes = gene.type, range(n_rows * _SIDE)
        columns = load(genes, _vector(_SIDE), gene, column)
        with cgutils.for_range_slice(builder, number(0), number(_SIDE), number(n_rows)) as (first, _):
            rows = load(genes, _vector(n_rows), gene, builder.add(row, first))
            differences = builder.fsub(
                _pick(builder, rows, [lane // _SIDE for lane in lanes]),
                _pick(builder, columns, [lane % _SIDE for lane in lanes]),
            )
            values = _half_power(builder, builder.fmul(differences, differences))
            store(kernels, values, gene, first, 0)

    return types.void(genes, kernels, types.intp, types.intp, types.intp), generate


@intrinsic
def _add_square(_: Any, kernels: Any, tuples: Any, sums: Any, entry: Any, down: Any, across: Any) -> Any:
    """Add the sums of the square ``kernels[tuples[entry]].prod(axis=0)``.

    Those of its rows go to ``sums[down, entry]``, and those of its columns to ``sums[across, entry]``.
    """
    n_rows = 8  # at a time, which is as many as the registers hold

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        kernels, tuples, sums, entry, down, across = unpacked(context, builder, signature, arguments)
        number = entry.type

        def rows_of(member: ir.Value, first: ir.Value) -> ir.Value:
            gene = load(tuples, number, entry, member)
            return load(kernels, _vector(n_rows * _SIDE), gene, first, 0)

        with cgutils.for_range_slice(builder, number(0), number(_SIDE), number(n_rows)) as (first, _):
            product = cgutils.alloca_once_value(builder, rows_of(number(0), first))
            with cgutils.for_range(builder, length(tuples, 1), start=number(1)) as member:
                builder.store(builder.fmul(builder.load(product), rows_of(member.index, first)), product)
            by_row = by_column = builder.load(product)
            while by_row.type.count > n_rows:
                by_row = _fold(builder, by_row, by_row.type.count // n_rows)
            while by_column.type.count > _SIDE:
                by_column = _fold(builder, by_column, by_column.type.count)
            for added, square, start in ((by_row, down, first), (by_column, across, number(0))):
                before = load(sums, added.type, square, entry, start)
                store(sums, builder.fadd(before, added), square, entry, start)

    return types.void(kernels, tuples, sums, types.intp, types.intp, types.intp), generate
