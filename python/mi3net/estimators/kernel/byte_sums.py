"""Kernel sums in 8-bit integers: over three times as fast as in float32, and good to about 1e-4 nats.

A pair's kernel is held as 0 to 255 and the third gene's as 0 to 127, and the sums are exact sums of those.
Rounding to the nearest level would not do: tied samples share their rounding error, so on counts it adds up
to 30 times the usual error, and unequally between genes. So the kernels are *dithered*: each is rounded down
after adding a fraction that differs from sample to sample. Errors then average out alike on any data.
"""

import math

import numpy as np

from ..byte_products import COLUMNS, ROWS, multiply_block
from ..jit import jit_fast
from ..vectormath import aligned_zeros, half_power_32, log_32
from .float32_sums import SampleRanges, padded

# The instruction multiplies an unsigned byte by a signed one, so these are the largest values of each.
_PAIR_LEVELS, _THIRD_LEVELS = 255, 127
# With more samples a sum could overflow its 32 bits.
MOST_SAMPLES = (2**31 - 1) // (_PAIR_LEVELS * _THIRD_LEVELS)

# The sums of a run of samples are multiplied together, and share one logarithm. A product that starts at the
# smallest normal float32 has room for eight sums of 31 bits.
_LONGEST_RUN, _SMALLEST = 8, 2.0**-126
# Runs are shorter where a gene's kernels for one run would pass this size, to stay in the second-level cache.
_RUN_BYTES = 4096
# After this many runs the totals are carried over to float64. Tied samples add the same logarithm again and
# again, and a large float32 total would round it the same way each time.
_RUNS_IN_FLOAT32 = 64
# One word of four samples for each of a panel's genes. A panel is ``COLUMNS`` third genes.
_PANEL_WIDTH = 4 * COLUMNS


def score_error(n_samples: int) -> float:
    """The standard deviation, in nats, of the error in an MI3 score whose entropies all come from bytes.

    It was fitted to normal genes with 30 and 336 samples. It falls a little faster than the error of a mean,
    because more samples also make each sum larger. Ties, heavy tails and the other scores give less.
    """
    return 0.0135 * n_samples**-0.6


def byte_log_sums(
    values: np.ndarray, pairs: np.ndarray, thirds: np.ndarray, steps: SampleRanges
) -> np.ndarray:
    """What ``float32_sums.float_log_sums`` gives, for up to ``MOST_SAMPLES`` samples."""
    genes, thirds = padded(values, np.float32, 4), padded(thirds, np.float32, 4)
    length = genes.shape[1]
    n_groups, n_panels = -(-len(pairs) // ROWS), -(-len(thirds) // COLUMNS)
    run = int(np.clip(_RUN_BYTES // length, 1, _LONGEST_RUN))

    # The third genes go in panels, in the order of bytes that ``multiply_block`` reads.
    panels = aligned_zeros((n_panels, length // 4, _PANEL_WIDTH), np.float32)
    filled = np.resize(thirds, (n_panels, COLUMNS, length // 4, 4))
    panels.reshape(n_panels, -1, COLUMNS, 4)[:] = filled.transpose(0, 2, 1, 3)
    pair_bytes = aligned_zeros((n_groups, run, ROWS, length), np.uint8)
    panel_bytes = aligned_zeros((run, length // 4, _PANEL_WIDTH), np.uint8)
    kernels = aligned_zeros(genes.shape, np.float32)
    centres = aligned_zeros((_PANEL_WIDTH,), np.float32)
    products = aligned_zeros((ROWS * COLUMNS,), np.float32)
    room = centres, panel_bytes, products, products.reshape(ROWS, COLUMNS)
    totals = aligned_zeros((n_panels, n_groups, ROWS * COLUMNS), np.float32)
    # Multiples of an irrational number spread evenly over 0 to 1, in any stretch and at any stride. These
    # two are unrelated, so the two sides round independently. None may be so near 1 that 255 becomes 256.
    multiples = np.outer([(math.sqrt(5) - 1) / 2, math.sqrt(2)], np.arange(2 * length + _PANEL_WIDTH))
    pair_dither, third_dither = (multiples % 1 * 0.9999).astype(np.float32)

    runs = ((start, min(start + run, end)) for first, end in steps for start in range(first, end, run))
    carried: np.ndarray | None = None
    for number, (start, stop) in enumerate(runs, 1):
        _fill_pairs(genes, pairs, start, stop, pair_dither, kernels, pair_bytes)
        _add_logs(pair_bytes, panels, len(thirds), start, stop, third_dither, *room, totals)
        if number % _RUNS_IN_FLOAT32 == 0:
            carried = totals.astype(np.float64) if carried is None else carried + totals
            totals[:] = 0
    if carried is not None:
        totals += carried

    by_pair = totals.reshape(n_panels, -1, COLUMNS)[:, : len(pairs)]
    return np.hstack([*by_pair[:-1], by_pair[-1, :, : len(thirds) - (n_panels - 1) * COLUMNS]])


@jit_fast
def _fill_pairs(
    genes: np.ndarray,
    pairs: np.ndarray,
    start: int,
    stop: int,
    dither: np.ndarray,
    kernels: np.ndarray,
    pair_bytes: np.ndarray,
) -> None:
    """Each pair's kernel between each sample from ``start`` to ``stop`` and every other."""
    n_genes, length = genes.shape
    for sample in range(start, stop):
        for gene in range(n_genes):
            centre = genes[gene, sample]
            for other in range(length):
                difference = genes[gene, other] - centre
                kernels[gene, other] = half_power_32(difference * difference, True)
        fractions = dither[sample:]
        for pair in range(len(pairs)):
            first, second = pairs[pair, 0], pairs[pair, 1]
            for other in range(length):
                level = kernels[first, other] * kernels[second, other] * np.float32(_PAIR_LEVELS)
                pair_bytes[pair // ROWS, sample - start, pair % ROWS, other] = np.int32(
                    level + fractions[other]
                )


@jit_fast
def _add_logs(
    pair_bytes: np.ndarray,
    panels: np.ndarray,
    n_thirds: int,
    start: int,
    stop: int,
    dither: np.ndarray,
    centres: np.ndarray,
    panel_bytes: np.ndarray,
    products: np.ndarray,
    block: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add to ``totals`` the logarithms of the kernel sums at the samples from ``start`` to ``stop``.

    ``block`` is a view of ``products``, whose flat form gives the compiler one long loop to vectorise.
    """
    log_of_ones = np.float32(math.log(_SMALLEST) + (stop - start) * math.log(_PAIR_LEVELS * _THIRD_LEVELS))
    for panel in range(len(panels)):
        for sample in range(start, stop):
            for byte in range(_PANEL_WIDTH):
                centres[byte] = panels[panel, sample // 4, byte // 4 * 4 + sample % 4]
            for word in range(panels.shape[1]):
                fractions = dither[sample + 4 * word :]
                for byte in range(_PANEL_WIDTH):
                    difference = panels[panel, word, byte] - centres[byte]
                    level = half_power_32(difference * difference, True) * np.float32(_THIRD_LEVELS)
                    panel_bytes[sample - start, word, byte] = np.int32(level + fractions[byte])
        n_columns = min(COLUMNS, n_thirds - panel * COLUMNS)
        for group in range(len(pair_bytes)):
            for entry in range(ROWS * COLUMNS):
                products[entry] = _SMALLEST
            for layer in range(stop - start):
                multiply_block(pair_bytes, group, panel_bytes, layer, n_columns, block)  # type: ignore[call-arg]
            for entry in range(ROWS * COLUMNS):
                totals[panel, group, entry] += log_32(products[entry]) - log_of_ones
