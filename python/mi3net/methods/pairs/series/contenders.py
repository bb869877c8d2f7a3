"""Keeping each target's best models while float32 merits go by.

The scan gives a lower and an upper bound on each model's merit. A target's *bar* is the lowest of its ``top``
best lower bounds so far. A model whose upper bound is under the bar cannot be among the best. The others are
*contenders*, and float64 decides among them.
"""

import numpy as np

from ....estimators.jit import jit, jit_inline
from ....estimators.series.information import Measured
from ....estimators.series.scan import Merit
from ....execution.runner import Runner
from ..base import ranked
from ..examination import SeriesData, measured

# Contenders that may always be held before the beaten ones are cleared out.
_LEAST_CAPACITY = 1 << 18


class Contenders:
    """The contenders of some targets under one merit, in memory that does not grow with the search.

    A *record* is a row of five float32: the target's place in ``targets``, both regulators, and both bounds.
    """

    def __init__(self, genes: SeriesData, targets: np.ndarray, merit: Merit, top: int) -> None:
        self._genes, self._targets, self._merit = genes, targets, merit
        self._identity = genes.identity[targets]
        # Each target's best lower bounds, in rising order. Their first column is the bars.
        self._best = np.full((len(targets), top), -np.inf, dtype=np.float32)
        self._bars = self._best[:, 0].copy()
        self._capacity = max(_LEAST_CAPACITY, 4 * self._best.size)
        self._records, self._count = np.empty((0, 5), dtype=np.float32), 0

    def exclude(self, places: np.ndarray) -> None:
        """These targets get no model."""
        self._bars[places] = np.inf

    def offer(self, pairs: np.ndarray, first_target: int, merits: np.ndarray, slack: np.ndarray) -> None:
        """Take the merits of some pairs for consecutive targets."""
        span = slice(first_target, first_target + merits.shape[1])
        self._make_room(merits.size)
        identities = (self._genes.identity[pairs], self._identity[span])
        state = (self._best[span], self._bars[span], self._records[self._count :])
        self._count += _offer(merits, slack, pairs, first_target, *identities, *state)

    def merge(self, records: np.ndarray, first_target: int) -> None:
        """Take the records of a tile whose targets begin at this place."""
        self._make_room(len(records))
        self._count += _merge(records, first_target, self._best, self._bars, self._records[self._count :])

    def records(self) -> np.ndarray:
        held = self._records[: self._count]
        return held[held[:, 4] >= self._bars[held[:, 0].astype(np.intp)]]

    def decided(self, runner: Runner | None) -> tuple[np.ndarray, np.ndarray, Measured]:
        """Each target's best models in order, with their records and their float64 measures."""
        records = self.records()
        records = records[np.argsort(_key(records))]  # the same blocks, however the tiles fell
        models = records[:, :3].astype(np.int64)
        models[:, 0] = self._targets[models[:, 0]]
        measures = measured(runner, self._genes, models)
        order, rank = ranked(models, exact_merit(self._merit, measures))
        kept = order[rank <= self._best.shape[1]]
        return models[kept], records[kept], Measured(*(column[kept] for column in measures))

    def _make_room(self, more: int) -> None:
        if self._count + more <= len(self._records):
            return
        kept = self.records()
        if len(kept) > self._capacity / 2:  # ties in their thousands, which only names can settle
            kept = self.decided(None)[1]
        self._records, self._count = np.empty((self._capacity + more, 5), dtype=np.float32), len(kept)
        self._records[: len(kept)] = kept


def _key(records: np.ndarray) -> np.ndarray:
    columns = records[:, :3].astype(np.int64).T
    return np.ravel_multi_index(tuple(columns), tuple(columns.max(axis=1, initial=0) + 1))


def exact_merit(merit: Merit, measures: Measured) -> np.ndarray:
    """The information in nats that a merit stands for."""
    return {
        Merit.MI3: 2 * measures.joint - measures.first - measures.second,
        Merit.JOINT: measures.joint,
        Merit.SECOND: measures.second,
        Merit.PRODUCT: measures.product,
    }[merit]


@jit_inline
def _raise_bar(best: np.ndarray, bars: np.ndarray, target: int, lower: float) -> None:
    if lower > bars[target]:
        place = 1
        while place < best.shape[1] and best[target, place] < lower:
            best[target, place - 1] = best[target, place]
            place += 1
        best[target, place - 1] = lower
        bars[target] = best[target, 0]


@jit
def _offer(
    merits: np.ndarray,
    slack: np.ndarray,
    pairs: np.ndarray,
    first_target: int,
    pair_identity: np.ndarray,
    identity: np.ndarray,
    best: np.ndarray,
    bars: np.ndarray,
    records: np.ndarray,
) -> int:
    count = 0
    for pair in range(len(pairs)):
        # Most pairs contend for no target, and this first look runs on whole vectors.
        contending = np.int32(0)
        for target in range(len(bars)):
            contending = np.int32(contending + (merits[pair, target] + slack[pair, target] >= bars[target]))
        for target in range(len(bars) if contending else 0):
            upper = merits[pair, target] + slack[pair, target]
            if upper >= bars[target] and pair_identity[pair, 0] != identity[target] != pair_identity[pair, 1]:
                lower = merits[pair, target] - slack[pair, target]
                records[count, 0], records[count, 3], records[count, 4] = first_target + target, lower, upper
                records[count, 1], records[count, 2] = pairs[pair, 0], pairs[pair, 1]
                count += 1
                _raise_bar(best, bars, target, lower)
    return count


@jit
def _merge(
    more: np.ndarray, first_target: int, best: np.ndarray, bars: np.ndarray, records: np.ndarray
) -> int:
    count = 0
    for record in range(len(more)):
        target = first_target + int(more[record, 0])
        if more[record, 4] >= bars[target]:
            for column in range(1, 5):
                records[count, column] = more[record, column]
            records[count, 0] = target
            count += 1
            _raise_bar(best, bars, target, more[record, 3])
    return count
