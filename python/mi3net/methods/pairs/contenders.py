"""Keeping each target's best models while float32 scores go by.

A model's value is ``weight * H(T, R1, R2) + singles[R1, T] + singles[R2, T] + shift``. The singles hold
every term of the score that has at most one regulator. The shift is the term in H(R1, R2) or, with a
null, minus the pair's mean value on shuffled targets, in which that term would cancel.
"""

from typing import NamedTuple

import numpy as np

from ...estimators.jit import jit

# In nats. Float32 entropies err by under a tenth of this, so whatever rounding could promote is rescored.
MARGIN = 3e-5


class Candidates(NamedTuple):
    """Models, by gene number."""

    target: np.ndarray
    first: np.ndarray
    second: np.ndarray
    value: np.ndarray
    shift: np.ndarray

    @classmethod
    def joined(cls, parts: list["Candidates"]) -> "Candidates":
        nothing = cls(*np.empty((3, 0), dtype=np.int64), *np.empty((2, 0)))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def where(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(*(column[chosen] for column in self))

    def contenders(self, top: int) -> "Candidates":
        """Those within the margin of their target's ``top`` best."""
        ordered = self.where(np.lexsort((-self.value, self.target)))
        first, end = (np.searchsorted(ordered.target, ordered.target, side) for side in ("left", "right"))
        return ordered.where(ordered.value >= ordered.value[np.minimum(first + top, end) - 1] - MARGIN)


class Roles(NamedTuple):
    """For each gene: its identity, its row and column in the singles (or -1), and its null group."""

    identity: np.ndarray
    regulator: np.ndarray
    target: np.ndarray
    group: np.ndarray


@jit
def _admit(heap: np.ndarray, value: float) -> float:
    """Offer a value to a min-heap of the best so far, and give the bar for the next."""
    if value > heap[0]:
        place, child = 0, 1
        while child < len(heap):
            if child + 1 < len(heap) and heap[child + 1] < heap[child]:
                child += 1
            if heap[child] >= value:
                break
            heap[place] = heap[child]
            place, child = child, 2 * child + 1
        heap[place] = value
    return heap[0] - MARGIN


@jit
def _survivors(
    found: list[tuple[int, int, int, float, float]], bars: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    genes, values = np.empty((len(found), 3), dtype=np.int64), np.empty((len(found), 2))
    count = 0
    for target, first, second, value, shift in found:
        if value >= bars[target]:
            genes[count, 0], genes[count, 1], genes[count, 2] = target, first, second
            values[count, 0], values[count, 1] = value, shift
            count += 1
    return genes[:count], values[:count]


@jit
def best_of_tile(
    entropies: np.ndarray,
    weight: float,
    pairs: np.ndarray,
    first_columns: np.ndarray,
    thirds: np.ndarray,
    roles: Roles,
    singles: np.ndarray,
    shifts: np.ndarray,
    pair_starts: np.ndarray,
    given: bool,
    top: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Try each gene of each triple as the target. With ``given`` only the third is one."""
    identity, regulator, column_of, group = roles
    heaps = np.full((singles.shape[1], top), -np.inf)
    bars = np.full(len(identity), -np.inf)
    found = [(0, 0, 0, 0.0, 0.0) for _ in range(0)]
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        if identity[a] == identity[b]:
            continue
        for turn in range(1 if given else 3):
            lead, other = (b, a) if turn == 2 else (a, b)
            if regulator[other] < 0 or (column_of[lead] if turn else regulator[lead]) < 0:
                continue
            for column in range(max(first_columns[row], 0), len(thirds)):
                third = thirds[column]
                target, first = (lead, third) if turn else (third, lead)
                one, two, place = regulator[first], regulator[other], column_of[target]
                if one < 0 or place < 0:
                    continue
                pair = pair_starts[two] if given else pair_starts[max(one, two)] + min(one, two)
                shift = np.float64(shifts[pair, group[target]])
                value = weight * entropies[row, column] + singles[one, place] + singles[two, place] + shift
                if (
                    value >= bars[target]
                    and identity[third] != identity[a]
                    and identity[third] != identity[b]
                ):
                    found.append((target, first, other, value, shift))
                    bars[target] = _admit(heaps[place], value)
    return _survivors(found, bars)


@jit
def best_sums(
    singles: np.ndarray,
    shifts: np.ndarray,
    groups: np.ndarray,
    regulator_identity: np.ndarray,
    target_identity: np.ndarray,
    given: int,
    n_partners: int,
    top: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The best pairs under a score that is a sum over the regulators, as rows and columns of the singles.

    Only the first ``n_partners`` rows pair up: with each other, or with row ``given`` if that is not -1.
    """
    bars = np.full(singles.shape[1], -np.inf)
    found = [(0, 0, 0, 0.0, 0.0) for _ in range(0)]
    for target in range(singles.shape[1]):
        shift = shifts[:, groups[target]].astype(np.float64)
        values = singles[:, target] + shift
        order = np.argsort(-values[:n_partners])
        order = order[regulator_identity[order] != target_identity[target]]
        heap = np.full(top, -np.inf)
        for place, second in enumerate(order):
            for turn in range(1 if given >= 0 else place):
                first = given if given >= 0 else order[turn]
                value = values[first] + values[second]
                if value < bars[target]:
                    break
                if regulator_identity[first] != regulator_identity[second]:
                    found.append((target, first, second, value, shift[first] + shift[second]))
                    bars[target] = _admit(heap, value)
    return _survivors(found, bars)


@jit
def centre_nulls(
    entropies: np.ndarray,
    weight: float,
    rows: np.ndarray,
    pair_identity: np.ndarray,
    null_identity: np.ndarray,
    singles: np.ndarray,
    group_starts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair's shift in each group; and each shuffled target's best and summed squared centred values."""
    n_nulls = entropies.shape[1]
    shifts = np.empty((len(rows), len(group_starts) - 1), dtype=np.float32)
    best, squares, values = np.full(n_nulls, -np.inf), np.zeros(n_nulls), np.empty(n_nulls)
    for pair in range(len(rows)):
        one, two = singles[rows[pair, 0]], singles[rows[pair, 1]]
        for null in range(n_nulls):
            values[null] = weight * entropies[pair, null] + one[null] + two[null]
        for group in range(shifts.shape[1]):
            members = values[group_starts[group] : group_starts[group + 1]]
            shifts[pair, group] = -members.mean()
            members += shifts[pair, group]
        a, b = pair_identity[pair, 0], pair_identity[pair, 1]
        for null in range(n_nulls):
            squares[null] += values[null] ** 2
            if a != b and null_identity[null] != a and null_identity[null] != b:
                best[null] = max(best[null], values[null])
    return shifts, best, squares
