"""Keeping each target's best models while quick float32 scores go by.

A model is a target T with regulators R1 and R2. Its *value* is the quick form of the score that orders it:

    value = weight * H(T, R1, R2) + singles[R1, T] + singles[R2, T] + shift

- The *weight* is the coefficient of the three-gene entropy in the score's formula: -2 for MI3, 0 for MI2.
- The *singles* are a table of regulators by targets. An entry holds the terms of the score that involve
  that regulator but not the other, and half of the target's own term.
- A *shift* belongs to a pair of regulators. Without a null it is the score's term in H(R1, R2), and the value
  is the score. With a null it is minus the mean of the other terms over shuffled targets, and the value is
  the adjusted score, in which H(R1, R2) cancels. Each group of like targets then has shifts of its own.

A *contender* is a model whose value is within a *margin* of its target's ``top`` best, so that rounding might
have kept it out of them. The lowest value that still contends is the target's *bar*.
"""

from typing import NamedTuple

import numpy as np

from ....estimators.jit import jit


class Candidates(NamedTuple):
    """Models, by gene number."""

    target: np.ndarray
    first: np.ndarray
    second: np.ndarray
    value: np.ndarray
    shift: np.ndarray

    @classmethod
    def of(cls, records: np.ndarray) -> Candidates:
        """From an array with a row for each model and a column for each field."""
        return cls(*records[:, :3].T.astype(np.int64), *records[:, 3:].T)

    @classmethod
    def joined(cls, parts: list[Candidates]) -> Candidates:
        return cls(*map(np.concatenate, zip(cls.of(np.empty((0, 5))), *parts, strict=True)))

    def where(self, chosen: np.ndarray) -> Candidates:
        return Candidates(*(column[chosen] for column in self))


class Roles(NamedTuple):
    """What each gene is to a search. Each field has an entry for every gene."""

    identity: np.ndarray  # shared by the probes of one gene, which may not meet in a model
    row: np.ndarray  # in the singles, or -1 if it is no regulator
    column: np.ndarray  # in the singles, or -1 if it is no target
    group: np.ndarray  # of a target: its column in the shifts


class Triples(NamedTuple):
    """The entropies of a tile: each of some pairs of genes with each of some third genes."""

    entropies: np.ndarray
    pairs: np.ndarray
    thirds: np.ndarray
    first_columns: np.ndarray  # for each pair; the triples in earlier columns belong to another pair


def best_of_tile(
    triples: Triples,
    weight: float,
    roles: Roles,
    singles: np.ndarray,
    shifts: np.ndarray,
    pair_starts: np.ndarray,
    given: bool,
    top: int,
    margin: float,
) -> Candidates:
    """The contenders among a tile's models. Each gene of a triple is tried as its target.

    With ``given``, a pair is the given regulator and a partner, and only the third gene is a target.
    The shifts of the regulators in rows i > j of the singles are in row ``pair_starts[i] + j``.
    """
    heaps = np.full((singles.shape[1], top), -np.inf)
    bars = np.where(roles.column >= 0, -np.inf, np.inf)
    # Room for every model. Memory that is never written to costs nothing.
    records = np.empty((triples.entropies.size * (1 if given else 3), 5))
    tables = (weight, singles, shifts, pair_starts, margin, heaps, bars)
    # Unsigned positions spare the innermost loop Python's rule for negative ones, which doubles its time.
    places = np.maximum([triples.thirds, roles.column[triples.thirds], roles.group[triples.thirds]], 0)
    count = _try_thirds(*triples, *roles[:2], *tables, records, given, places.astype(np.uint32))
    if not given and (roles.column[triples.pairs] >= 0).any():
        count += _try_pair_members(*triples, *roles, *tables, records[count:])
    return _above(bars, records[:count])


def _above(bars: np.ndarray, records: np.ndarray) -> Candidates:
    """Bars rise as better models are found, so some that were recorded early no longer contend."""
    return Candidates.of(records[records[:, 3] >= bars[records[:, 0].astype(np.int64)]])


@jit
def admit(heaps: np.ndarray, row: int, value: float) -> float:
    """Offer a value to a min-heap of a target's best values so far. Returns the lowest of them."""
    place, child, size = 0, 1, heaps.shape[1]
    if value > heaps[row, 0]:
        while child < size:
            if child + 1 < size and heaps[row, child + 1] < heaps[row, child]:
                child += 1
            if heaps[row, child] >= value:
                break
            heaps[row, place] = heaps[row, child]
            place, child = child, 2 * child + 1
        heaps[row, place] = value
    return heaps[row, 0]


@jit
def _try_thirds(
    entropies: np.ndarray,
    pairs: np.ndarray,
    thirds: np.ndarray,
    first_columns: np.ndarray,
    identity: np.ndarray,
    row_of: np.ndarray,
    weight: float,
    singles: np.ndarray,
    shifts: np.ndarray,
    pair_starts: np.ndarray,
    margin: float,
    heaps: np.ndarray,
    bars: np.ndarray,
    records: np.ndarray,
    given: bool,
    places: np.ndarray,
) -> int:
    """Record the contenders whose target is the third gene, and return their number."""
    count = 0
    for row in range(len(pairs)):
        first, second = pairs[row, 0], pairs[row, 1]
        one, two = row_of[first], row_of[second]
        if one < 0 or two < 0 or identity[first] == identity[second]:
            continue
        pair = pair_starts[two] if given else pair_starts[max(one, two)] + min(one, two)
        for third in range(np.uint32(first_columns[row]), np.uint32(len(thirds))):
            target, column, shift = places[0, third], places[1, third], shifts[pair, places[2, third]]
            value = weight * entropies[row, third] + singles[one, column] + singles[two, column] + shift
            if value >= bars[target] and identity[first] != identity[target] != identity[second]:
                records[count, 0], records[count, 1], records[count, 2] = target, first, second
                records[count, 3], records[count, 4] = value, shift
                bars[target] = admit(heaps, np.int64(column), value) - margin
                count += 1
    return count


@jit
def _try_pair_members(
    entropies: np.ndarray,
    pairs: np.ndarray,
    thirds: np.ndarray,
    first_columns: np.ndarray,
    identity: np.ndarray,
    row_of: np.ndarray,
    column_of: np.ndarray,
    group_of: np.ndarray,
    weight: float,
    singles: np.ndarray,
    shifts: np.ndarray,
    pair_starts: np.ndarray,
    margin: float,
    heaps: np.ndarray,
    bars: np.ndarray,
    records: np.ndarray,
) -> int:
    """The same where the target is one of the pair, and the regulators are the other and the third gene."""
    count = 0
    for turn in range(2 * len(pairs)):
        row = turn // 2
        target, second = pairs[row, turn % 2], pairs[row, 1 - turn % 2]
        column, two, group = column_of[target], row_of[second], group_of[target]
        if column < 0 or two < 0 or identity[target] == identity[second]:
            continue
        for third in range(np.uint32(first_columns[row]), np.uint32(len(thirds))):
            first = thirds[third]
            one = row_of[first]
            if one < 0:
                continue
            shift = shifts[pair_starts[max(one, two)] + min(one, two), group]
            value = weight * entropies[row, third] + singles[one, column] + singles[two, column] + shift
            if value >= bars[target] and identity[target] != identity[first] != identity[second]:
                records[count, 0], records[count, 1], records[count, 2] = target, first, second
                records[count, 3], records[count, 4] = value, shift
                bars[target] = admit(heaps, column, value) - margin
                count += 1
    return count
