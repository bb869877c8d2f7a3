"""How the series search is cut up.

Regulators are cut into runs. A *square* is all pairs between two runs, or within one. A *tile*, which is one
block of work, is some squares against some targets. It reads its genes from the data and prepares them
itself, so a search of any size holds no more than a few tiles in memory.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....execution.stage import spans

# Regulators in a run. Their own terms meet the targets once for each square, which at 64 adds a twentieth.
_RUN = 64
# A pair is prepared once for each tile, in the time that it takes to meet this many targets; and a target in
# the time that it takes to meet this many pairs. Measured with benchmarks/pairs.py.
PAIR_OVERHEAD, GENE_OVERHEAD = 150, 700
# So in a tile of this size, preparing costs less than a tenth.
_TILE_PAIRS, _TILE_TARGETS = 1 << 14, 1 << 12
# With many samples, a run and a tile's targets are held within this many values.
_RUN_VALUES, _TARGET_VALUES = 1 << 21, 1 << 25
# A smaller job is still cut into up to this many tiles, so that several cores have work. Each cut costs time,
# so 2, 4, 8 and 16 tiles take this many models times samples for each of them squared.
_ENOUGH_TILES, _LEAST_WORK = 16, 1 << 28


class Tile(NamedTuple):
    first_square: int
    end_square: int
    first_target: int
    end_target: int


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every pair of ``regulators`` or, with ``firsts``, each of them with its own first regulator."""

    regulators: np.ndarray
    firsts: np.ndarray | None
    n_samples: int

    @property
    def runs(self) -> list[slice]:
        longest = _RUN if self.firsts is None else 4 * _RUN
        return spans(len(self.regulators), min(longest, max(8, _RUN_VALUES // self.n_samples)))

    def _squares(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two runs of each of these squares: (0, 0), (0, 1), (1, 1), (0, 2) and so on."""
        if self.firsts is not None:
            return numbers, numbers
        later = ((np.sqrt(8 * numbers + 1) - 1) // 2).astype(np.int64)
        return numbers - later * (later + 1) // 2, later

    def square(self, number: int) -> np.ndarray:
        """The genes of each pair. Without ``firsts``, the two are in name order."""
        one, other = (self.runs[run[0]] for run in self._squares(np.array([number])))
        if self.firsts is not None:
            return np.column_stack([self.firsts[one], self.regulators[one]])
        pairs = np.stack(np.meshgrid(self.regulators[one], self.regulators[other], indexing="ij"), axis=-1)
        return pairs[pairs[..., 0] < pairs[..., 1]]

    def sizes(self) -> np.ndarray:
        """The number of pairs in each square."""
        lengths = np.array([run.stop - run.start for run in self.runs])
        if self.firsts is not None:
            return lengths
        one, other = self._squares(np.arange(len(lengths) * (len(lengths) + 1) // 2))
        return np.where(one == other, lengths[one] * (lengths[one] - 1) // 2, lengths[one] * lengths[other])

    def shape(self, n_targets: int) -> tuple[int, int]:
        """Into how many parts the squares and the targets are cut."""
        count = len(self.regulators)
        n_pairs = count * (count - 1) // 2 if self.firsts is None else count
        down = -(-n_pairs // _TILE_PAIRS)
        across = -(-n_targets // min(_TILE_TARGETS, max(16, _TARGET_VALUES // self.n_samples)))
        per_pair = PAIR_OVERHEAD + (0 if self.firsts is None else GENE_OVERHEAD)
        work = n_pairs * (n_targets + per_pair) * self.n_samples
        while 0 < down * across < _ENOUGH_TILES and work > (2 * down * across) ** 2 * _LEAST_WORK:
            # Cutting the targets repeats the work on the pairs, and the reverse.
            if across * n_pairs * per_pair < 2 * down * n_targets * GENE_OVERHEAD:
                across *= 2
            else:
                down *= 2
        return down, min(across, n_targets)

    def tiles(self, n_targets: int) -> tuple[list[Tile], list[float]]:
        """The tiles, those of the same targets together, and the number of models in each."""
        down, across = self.shape(n_targets)
        if not down * across:
            return [], []
        before = np.concatenate([[0], np.cumsum(self.sizes())])
        # Each cut is at the square's edge that is nearest to an equal share of the pairs.
        middles = (before[:-1] + before[1:]) / 2
        inner = np.searchsorted(middles, np.arange(1, down) * before[-1] / down)
        cuts = np.unique([0, *inner, len(middles)]).tolist()
        tiles = [
            Tile(start, stop, targets.start, targets.stop)
            for targets in spans(n_targets, -(-n_targets // across))
            for start, stop in pairwise(cuts)
        ]
        return tiles, [
            float(before[end] - before[first]) * (stop - start) for first, end, start, stop in tiles
        ]
