"""Kernel sums in float32, for a whole tile of triples.

Values are scaled so that a gene's kernel between samples i and j is K[i, j] = 2**-((x[i] - x[j])**2). A
tuple's *kernel sum* at sample i is the sum over j of the product of its genes' kernels. It lies between 1,
the sample's own kernel, and N. An entropy needs the total over i of its logarithm, which is what this
module, ``byte_sums.py`` and ``float64_sums.py`` each return.

``steps`` are ranges of samples that cover them all. The job can be stopped between two of them.
"""

import math
from collections.abc import Iterable

import numpy as np

from ..jit import jit_fast
from ..vectormath import aligned_zeros, half_power_32

SampleRanges = Iterable[tuple[int, int]]

# Rows are padded to a multiple of this many samples, so that loops take whole vectors.
_VECTOR = 16


def padded(values: np.ndarray, dtype: type, multiple: int = _VECTOR) -> np.ndarray:
    """Rows whose length is a multiple of this. The added samples lie so far off that their kernels vanish."""
    n_genes, n_samples = values.shape
    rows = aligned_zeros((n_genes, -(-n_samples // multiple) * multiple), dtype)
    rows[:, :n_samples], rows[:, n_samples:] = values, 1e18
    return rows


def float_log_sums(
    values: np.ndarray, pairs: np.ndarray, thirds: np.ndarray, steps: SampleRanges
) -> np.ndarray:
    """For each pair of rows of ``values`` with each row of ``thirds``, in float32.

    At each sample, the sums are one matrix product: the pairs' kernels times those of the third genes.
    """
    genes, third_genes = padded(values, np.float32), padded(thirds, np.float32)
    kernels = aligned_zeros(genes.shape, np.float32)
    third_kernels = aligned_zeros(third_genes.shape, np.float32)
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
