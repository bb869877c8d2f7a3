"""The graph as bits: a row for each gene, and in it a bit for each regulator that is its neighbour.

An edge is a pair (``source``, ``target``): a regulator's number among the regulators, and a gene's among
the genes. So ``correlation[target, source]`` is its correlation, and memory is genes by regulators.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...data.expression import places_in
from ...estimators.jit import jit


@jit
def has_bit(bits: np.ndarray, gene: int, regulator: int) -> bool:
    return (bits[gene, regulator >> 6] >> np.uint64(regulator & 63)) & np.uint64(1) != 0


@jit
def toggle(bits: np.ndarray, source: int, source_gene: int, target: int, target_number: int) -> None:
    """Add an absent edge, or remove a present one. ``target_number`` is -1 if the target is no regulator.

    Then the second line changes no bit. A branch in its place would make Numba count references to ``bits``.
    """
    bits[target, source >> 6] ^= np.uint64(1) << np.uint64(source & 63)
    bits[source_gene, target_number >> 6] ^= np.uint64(target_number >= 0) << np.uint64(target_number & 63)


@jit
def _toggle_all(
    bits: np.ndarray, regulators: np.ndarray, numbers: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> None:
    for edge in range(len(sources)):
        source, target = sources[edge], targets[edge]
        toggle(bits, source, regulators[source], target, numbers[target])


@jit
def _ones(word: np.uint64) -> np.uint64:
    """The number of bits that are set. The compiler knows this idiom, and makes it one instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@jit
def lowest_bit(word: np.uint64) -> np.int64:
    """The place of the lowest bit that is set, which is the number of clear bits below it."""
    return np.int64(_ones((word - np.uint64(1)) & ~word))


@jit
def _count_common(
    bits: np.ndarray, regulators: np.ndarray, sources: np.ndarray, targets: np.ndarray, counts: np.ndarray
) -> None:
    for edge in range(len(sources)):
        x, y = regulators[sources[edge]], targets[edge]
        count = np.uint64(0)
        for word in range(bits.shape[1]):
            count += _ones(bits[x, word] & bits[y, word])
        counts[edge] = count


@jit
def list_common(bits: np.ndarray, x: int, y: int, found: np.ndarray) -> int:
    """Write the common neighbours of two genes to ``found`` in ascending order, and return their number."""
    count = np.uint64(0)
    for word in range(bits.shape[1]):
        both = bits[x, word] & bits[y, word]
        while both:
            found[count] = word * 64 + lowest_bit(both)
            count += np.uint64(1)
            both &= both - np.uint64(1)
    return int(np.int64(count))


@jit
def _find_stale(
    bits: np.ndarray,
    regulators: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    deciding: np.ndarray,
    stale: np.ndarray,
) -> None:
    for edge in range(len(sources)):
        x, y = regulators[sources[edge]], targets[edge]
        stale[edge] = False
        for place in range(deciding.shape[1]):
            gene = deciding[edge, place]
            if gene >= 0 and not (has_bit(bits, x, gene) and has_bit(bits, y, gene)):
                stale[edge] = True


@dataclass(frozen=True)
class Graph:
    """An undirected graph. It is never changed in place, so that workers can share it."""

    bits: np.ndarray  # genes by words of 64 regulators
    regulators: np.ndarray  # each regulator's number among the genes
    numbers: np.ndarray  # each gene's number among the regulators, or -1

    @classmethod
    def of(cls, n_genes: int, regulators: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> Self:
        bits = np.zeros((n_genes, -(-len(regulators) // 64)), dtype=np.uint64)
        return cls(bits, regulators, places_in(regulators, n_genes)).toggled(sources, targets)

    def toggled(self, sources: np.ndarray, targets: np.ndarray) -> Self:
        """A copy without those of these edges that it has, and with the others."""
        bits = self.bits.copy()
        _toggle_all(bits, self.regulators, self.numbers, sources, targets)
        return replace(self, bits=bits)

    def common(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Each edge's number of common neighbours."""
        counts = np.empty(len(sources), dtype=np.int32)
        _count_common(self.bits, self.regulators, sources, targets, counts)
        return counts

    def stale(self, sources: np.ndarray, targets: np.ndarray, deciding: np.ndarray) -> np.ndarray:
        """Whether each edge has a deciding gene that is no longer a common neighbour."""
        stale = np.empty(len(sources), dtype=bool)
        _find_stale(self.bits, self.regulators, sources, targets, deciding, stale)
        return stale
