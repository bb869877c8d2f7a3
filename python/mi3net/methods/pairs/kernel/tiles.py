"""Which triples of genes a search visits, and how they are cut into tiles.

The entropy of three genes does not depend on which is the target, so each triple is visited once and
serves up to three models. Picture a table with a row for each pair of genes and a column for each third
gene. A *tile* is a rectangle of that table, and one block of work: one matrix product per sample.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ....execution.stage import spans

# Small jobs are still cut into this many tiles, so that several cores have work.
_FEWEST_TILES = 4
# Products of bytes take columns in panels of up to this many, and part of a panel costs as much as all.
_PANEL = 64


class Tile(NamedTuple):
    """Each range includes its first number and not its end."""

    first_pair: int
    end_pair: int
    first_column: int
    end_column: int

    @property
    def size(self) -> int:
        return (self.end_pair - self.first_pair) * (self.end_column - self.first_column)


def _column_spans(n_columns: int, most: int) -> list[slice]:
    """Like ``spans``, but in whole panels where ``most`` allows that."""
    if most < _PANEL:
        return spans(n_columns, most)
    panels = spans(math.ceil(n_columns / _PANEL), math.ceil(most / _PANEL))
    return [slice(span.start * _PANEL, min(span.stop * _PANEL, n_columns)) for span in panels]


def grid_tiles(n_rows: int, n_columns: int, side: int) -> list[Tile]:
    """Cut a full rectangle into tiles of at most ``side`` rows and about half as many columns.

    Tiles are taller than wide because a column costs more to prepare than a row. Their number is even, so
    that two cores finish together, unless the rectangle is tiny.
    """
    if not n_rows or not n_columns:
        return []
    down, across = math.ceil(n_rows / side), math.ceil(2 * n_columns / side)
    while across * down < _FEWEST_TILES or across * down % 2:
        if max(n_rows / down, n_columns / across) <= side / 8:
            break
        if n_rows / down >= 2 * n_columns / across:
            down += 1
        else:
            across += 1
    rows = spans(n_rows, math.ceil(n_rows / down))
    columns = _column_spans(n_columns, math.ceil(n_columns / across))
    return [Tile(row.start, row.stop, column.start, column.stop) for row in rows for column in columns]


@dataclass(frozen=True, eq=False)
class TripleLayout:
    """The rows and columns of the table of triples.

    Gene ``seconds[i]`` pairs with each of ``firsts[:n_firsts[i]]``, and pairs are numbered in that order.
    They meet ``thirds[third_starts[i]:]``. Where the lists overlap, the part in use is thus a staircase.
    """

    firsts: np.ndarray
    seconds: np.ndarray
    thirds: np.ndarray
    n_firsts: np.ndarray
    third_starts: np.ndarray

    @classmethod
    def of_pairs(cls, regulators: np.ndarray, given: int | None, thirds: np.ndarray) -> Self:
        """Every pair of regulators, or ``given`` with each, against every third gene."""
        none = np.zeros(len(regulators), dtype=np.int64)
        if given is None:
            return cls(regulators, regulators, thirds, np.arange(len(regulators)), none)
        return cls(np.array([given]), regulators, thirds, none + 1, none)

    @classmethod
    def of_triples(cls, regulators: np.ndarray, targets: np.ndarray) -> Self:
        """Every set of a target and two regulators, once.

        Genes are lined up with those that have both roles in the middle, and the genes of a triple are taken
        in that order. Targets go last and make the columns, unless there are so few of them that the matrix
        products would be thin. Then they go first, and a pair is a target with one regulator.
        """
        both = np.intersect1d(regulators, targets)
        only_regulators, only_targets = np.setdiff1d(regulators, both), np.setdiff1d(targets, both)
        if 4 * len(targets) >= min(len(regulators), 256):
            line = np.concatenate([only_regulators, both, only_targets])
            places, n_leading, n_trailing = np.arange(len(regulators)), len(regulators), len(targets)
        else:
            line = np.concatenate([only_targets, both, only_regulators])
            places = np.arange(len(only_targets), len(line))
            n_leading, n_trailing = len(targets), len(regulators)
        offset = len(line) - n_trailing
        starts = np.maximum(places + 1 - offset, 0)
        return cls(line[:n_leading], line[places], line[offset:], np.minimum(places, n_leading), starts)

    @cached_property
    def pair_starts(self) -> np.ndarray:
        """The number of the first pair of each of ``seconds``, and lastly the number of pairs."""
        return np.concatenate([[0], np.cumsum(self.n_firsts)])

    @property
    def n_pairs(self) -> int:
        return int(self.pair_starts[-1])

    @property
    def n_triples(self) -> float:
        return float(self.n_firsts.astype(float) @ (len(self.thirds) - self.third_starts))

    def pairs(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The genes of a run of pairs, and the first column that counts for each."""
        numbers = np.arange(start, stop)
        places = np.searchsorted(self.pair_starts, numbers, side="right") - 1
        genes = np.column_stack([self.firsts[numbers - self.pair_starts[places]], self.seconds[places]])
        return genes, self.third_starts[places]

    def tiles(self, side: int) -> list[Tile]:
        """The rectangle of pairs that meet every third gene, then the staircase of the others."""
        n_columns = len(self.thirds)
        # Steps that cost less than 2% of the columns are not worth narrower tiles.
        place = int(np.searchsorted(self.third_starts, n_columns // 50, side="right"))
        start = int(self.pair_starts[place])
        tiles = grid_tiles(start, n_columns, side)
        while start < self.n_pairs:
            place = int(np.searchsorted(self.pair_starts, start, side="right")) - 1
            first_column = int(self.third_starts[place])
            remaining = n_columns - first_column
            if not remaining:
                break
            # A tile that spans many steps of the staircase computes triples that belong to other pairs. One
            # that spans few has too few rows to repay preparing its columns. This wastes a sixteenth.
            steps = max(8, remaining // 8)
            stop = min(start + side, int(self.pair_starts[min(place + steps, len(self.seconds))]))
            tiles += [
                Tile(start, stop, first_column + span.start, first_column + span.stop)
                for span in _column_spans(remaining, side)
            ]
            start = stop
        return tiles
