"""Kernel sums in floating point: float64 for chosen tuples of genes, and float32 for a whole tile.

Values are scaled so that a gene's kernel between samples i and j is K[i, j] = 2**-((x[i] - x[j])**2). A
tuple's *kernel sum* at sample i is the sum over j of the product of its genes' kernels. It lies between 1,
the sample's own kernel, and N. Each function here returns the total over i of its logarithm.

``steps`` are ranges of samples that cover them all. The job can be stopped between two of them.
"""

import math
from collections.abc import Iterable

import numpy as np

from .jit import jit_fast
from .vectormath import half_power_32, half_power_64

Steps = Iterable[tuple[int, int]]

_CACHE_LINE = 64
# Rows are padded to a multiple of this many samples, so that loops take whole vectors.
_VECTOR = 16
# Samples that float64 takes at a time. More would push the kernels out of the cache.
_SAMPLES_AT_ONCE = 2


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array that starts on a cache line. A vector that straddles two lines takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def padded(values: np.ndarray, dtype: type, multiple: int = _VECTOR) -> np.ndarray:
    """Rows whose length is a multiple of this. The added samples lie so far off that their kernels vanish."""
    n_genes, n_samples = values.shape
    rows = aligned_zeros((n_genes, -(-n_samples // multiple) * multiple), dtype)
    rows[:, :n_samples], rows[:, n_samples:] = values, 1e18
    return rows


def exact_log_sums(values: np.ndarray, tuples: np.ndarray, steps: Steps) -> np.ndarray:
    """For each row of ``tuples``, which numbers any count of genes, in float64."""
    genes = padded(values, np.float64)
    # One spare row holds a kernel of 1, which fills short tuples up to three genes. Another is room to work.
    kernels = aligned_zeros((len(genes) + 2, _SAMPLES_AT_ONCE, genes.shape[1]), np.float64)
    kernels[len(genes)] = 1
    tuples = np.hstack([tuples, np.full((len(tuples), max(0, 3 - tuples.shape[1])), len(genes))])
    sums = aligned_zeros((len(tuples), genes.shape[1]), np.float64)
    for start, stop in steps:
        _add_sums(genes, np.ascontiguousarray(tuples), start, stop, kernels, sums)
    sums += 1
    return np.log(sums, out=sums)[:, : values.shape[1]].sum(axis=1)


@jit_fast
def _add_sums(
    genes: np.ndarray, tuples: np.ndarray, start: int, stop: int, kernels: np.ndarray, sums: np.ndarray
) -> None:
    """Add what the samples from ``start`` to ``stop`` share with later samples, to the sums of both.

    That halves the work, as K[i, j] = K[j, i]. Tuples share their genes' kernels.
    """
    spare, end = len(genes) + 1, np.uint64(genes.shape[1])
    for sample in range(start, stop, _SAMPLES_AT_ONCE):
        n_rows, begin = min(_SAMPLES_AT_ONCE, stop - sample), np.uint64(sample // _VECTOR * _VECTOR)
        for gene in range(len(genes)):
            for row in range(n_rows):
                centre = genes[gene, sample + row]
                for other in range(begin, end):
                    difference = genes[gene, other] - centre
                    kernel = half_power_64(difference * difference)
                    kernels[gene, row, other] = kernel if np.int64(other) > sample + row else 0.0
        for entry in range(len(tuples)):
            for row in range(n_rows):
                first, second, third = tuples[entry, 0], tuples[entry, 1], tuples[entry, 2]
                for place in range(3, tuples.shape[1]):
                    for other in range(begin, end):
                        kernels[spare, row, other] = (
                            kernels[first, row, other] * kernels[tuples[entry, place], row, other]
                        )
                    first = spare
                total = 0.0
                for other in range(begin, end):
                    product = (
                        kernels[first, row, other] * kernels[second, row, other] * kernels[third, row, other]
                    )
                    total += product
                    sums[entry, other] += product
                sums[entry, sample + row] += total


def float_log_sums(values: np.ndarray, pairs: np.ndarray, thirds: np.ndarray, steps: Steps) -> np.ndarray:
    """For each pair of rows of ``values`` with each row of ``thirds``, in float32.

    At each sample, the sums are one matrix product: the pairs' kernels times those of the third genes.
    """
    genes, third_genes = padded(values, np.float32), padded(thirds, np.float32)
    kernels, third_kernels = (
        aligned_zeros(genes.shape, np.float32),
        aligned_zeros(third_genes.shape, np.float32),
    )
    pair_kernels = aligned_zeros((len(pairs), genes.shape[1]), np.float32)
    # The sums are multiplied up over the samples, as mantissa and exponent, and need one logarithm in all.
    shape = (len(pairs), len(thirds))
    sums, mantissas = np.empty(shape, dtype=np.float32), np.ones(shape, dtype=np.float32)
    exponents = np.zeros(shape, dtype=np.int32)
    # This many sums can be multiplied into a mantissa before it could overflow.
    safe_run = int(125 / math.log2(values.shape[1] + 1))
    room = (kernels, third_kernels, pair_kernels, sums, sums.ravel())
    for start, stop in steps:
        _multiply_sums(
            genes, pairs, third_genes, start, stop, safe_run, *room, mantissas.ravel(), exponents.ravel()
        )
    totals = np.log(mantissas, out=mantissas)
    totals += np.multiply(exponents, math.log(2), out=sums, dtype=np.float32, casting="unsafe")
    return totals


@jit_fast
def _fill_kernels(genes: np.ndarray, sample: int, kernels: np.ndarray) -> None:
    for gene in range(len(genes)):
        centre = genes[gene, sample]
        for other in range(genes.shape[1]):
            difference = genes[gene, other] - centre
            kernels[gene, other] = half_power_32(difference * difference, False)


@jit_fast
def _multiply_sums(
    genes: np.ndarray,
    pairs: np.ndarray,
    thirds: np.ndarray,
    start: int,
    stop: int,
    safe_run: int,
    kernels: np.ndarray,
    third_kernels: np.ndarray,
    pair_kernels: np.ndarray,
    sums: np.ndarray,
    flat_sums: np.ndarray,
    mantissas: np.ndarray,
    exponents: np.ndarray,
) -> None:
    """Multiply the kernel sums at the samples from ``start`` to ``stop`` into the last two arrays."""
    for sample in range(start, stop):
        _fill_kernels(genes, sample, kernels)
        _fill_kernels(thirds, sample, third_kernels)
        for pair in range(len(pairs)):
            first, second = pairs[pair, 0], pairs[pair, 1]
            for other in range(kernels.shape[1]):
                pair_kernels[pair, other] = kernels[first, other] * kernels[second, other]
        np.dot(pair_kernels, third_kernels.T, sums)
        if (sample + 1) % safe_run:
            for entry in range(len(mantissas)):
                mantissas[entry] *= flat_sums[entry]
        else:  # move each product's power of 2 from its bits into the exponents
            for entry in range(len(mantissas)):
                bits = np.float32(mantissas[entry] * flat_sums[entry]).view(np.int32)
                exponents[entry] += np.int32(bits >> 23) - np.int32(127)
                mantissas[entry] = np.int32(bits & 0x007FFFFF | 0x3F800000).view(np.float32)
