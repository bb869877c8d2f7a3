"""The search under MI2, which is a sum over the two regulators and so needs no triples.

Each regulator has shifts of its own here. Regulators are tried from the best down, so few pairs are visited.
``contenders.py`` defines the terms.
"""

import numpy as np

from ....estimators.jit import jit
from ....execution.stage import spans
from .contenders import Candidates, admit
from .problem import Problem

# Entries of the singles that are sorted at a time, to bound the memory of their float64 copies.
_SORTED_ENTRIES = 1 << 22


def best_sums(
    problem: Problem,
    singles: np.ndarray,
    shifts: np.ndarray,
    groups: np.ndarray,
    targets: np.ndarray,
    top: int,
    margin: float,
) -> Candidates:
    """The contenders of ``targets``. Regulators come as genes, but targets as columns of the singles."""
    rows, identity = problem.rows, problem.identity
    given = -1 if problem.given is None else len(rows) - 1
    parts = []
    for span in spans(len(targets), _SORTED_ENTRIES // len(rows)):
        own_shifts = shifts.T[groups[span]].astype(float)
        values = np.ascontiguousarray(singles[:, span].T + own_shifts)
        orders = np.argsort(-values[:, : len(problem.regulators)])
        heaps, bars = np.full((len(values), top), -np.inf), np.full(len(values), -np.inf)
        found = _try_sums(values, orders, identity[rows], identity[targets[span]], given, margin, heaps, bars)
        target, first, second = np.array(found, dtype=np.int64).reshape(-1, 3).T
        value, shift = (table[target, first] + table[target, second] for table in (values, own_shifts))
        models = Candidates(target + span.start, rows[first], rows[second], value, shift)
        parts.append(models.where(value >= bars[target]))
    return Candidates.joined(parts)


@jit
def _try_sums(
    values: np.ndarray,
    orders: np.ndarray,
    regulator_identity: np.ndarray,
    target_identity: np.ndarray,
    given: int,
    margin: float,
    heaps: np.ndarray,
    bars: np.ndarray,
) -> list[int]:
    """The target and the two regulators of each contender, one after another.

    Regulators pair up with each other or, if ``given`` is not -1, with that row.
    """
    found: list[int] = []
    for target in range(len(values)):
        for place in range(orders.shape[1]):
            second = orders[target, place]
            for turn in range(1 if given >= 0 else place):
                first = given if given >= 0 else orders[target, turn]
                value = values[target, first] + values[target, second]
                if value < bars[target]:
                    break
                one, two = regulator_identity[first], regulator_identity[second]
                if one != two and one != target_identity[target] != two:
                    found.extend((target, first, second))
                    bars[target] = admit(heaps, target, value) - margin
    return found
