"""Scoring the contenders of a search again in float64, which alone decides their order.

The contenders that are left when all tiles have been seen are the *finalists*. Their errors show whether the
margin was wide enough. ``contenders.py`` defines the other terms.
"""

import numpy as np
import pandas as pd

from ....data.edge_table import MODEL_GENES
from ....estimators import formulas
from ....estimators.base import Estimator
from ....execution.runner import Runner
from ..base import TIE_DECIMALS, ranked
from .contenders import Candidates
from .problem import Problem

# A screen is trusted with a target if no model below its bar could be among its best without erring by this
# many times the finalists' root mean square error, and by more than any of the target's own finalists did.
# With errors of the expected size, about one target in a thousand is searched again.
_SAFE_ERRORS = 4
# Rescoring one model takes about as long as searching this many without the screen.
_RESCORING_COST = 30
# Candidates that a pool may always hold.
_LEAST_CAPACITY = 1 << 18


class Finalists:
    """The contenders of one search so far, in memory that does not grow with the number of tiles.

    ``genes`` gave their values. If it is a screen, the pool gives up on the targets that it served badly, and
    marks them in ``doubtful`` for a search without it.
    """

    def __init__(
        self, runner: Runner, problem: Problem, genes: Estimator, n_pairs: int, top: int, centred: bool
    ) -> None:
        self.top = top
        self.doubtful = np.zeros(len(problem.identity), dtype=bool)
        self._runner, self._problem, self._centred = runner, problem, centred
        self._margin, self._screened = genes.margin, genes is not problem.genes
        self._most_finalists = 4 * (top + 10) + n_pairs // _RESCORING_COST
        self._parts: list[Candidates] = []
        self._held = 0
        self._capacity = max(_LEAST_CAPACITY, 8 * top * len(problem.targets))

    def add(self, candidates: Candidates) -> None:
        self._parts.append(candidates)
        self._held += len(candidates.target)
        if self._held > self._capacity:
            kept, bars = self._contenders()
            if len(kept.target) > self._capacity / 2:  # ties in their thousands, which only names can settle
                kept = kept.where(self._ordered(kept, bars).index.to_numpy())
            self._parts, self._held = [kept], len(kept.target)

    def table(self) -> pd.DataFrame:
        """The best models of every target that is not doubtful."""
        return self._ordered(*self._contenders())

    def _contenders(self) -> tuple[Candidates, np.ndarray]:
        """The candidates that reach their target's bar, ordered by target, and that bar for each."""
        held = Candidates.joined(self._parts)
        # By target, then by falling value. One key sorts several times as fast as two.
        width = 2 * np.abs(held.value).max(initial=0) + 1
        held = held.where(np.argsort(held.target * width - held.value))
        counts = np.bincount(held.target, minlength=len(self.doubtful))
        last_kept = np.cumsum(counts) - counts + np.minimum(counts, self.top) - 1
        bars = held.value[last_kept[held.target]] - self._margin
        contends = held.value >= bars
        if self._screened:
            self.doubtful |= np.bincount(held.target[contends], minlength=len(counts)) > self._most_finalists
        contends &= ~self.doubtful[held.target]
        return held.where(contends), bars[contends]

    def _ordered(self, candidates: Candidates, bars: np.ndarray) -> pd.DataFrame:
        """Rescore in float64, and keep each target's best. The index is their place among the candidates."""
        problem, targets = self._problem, candidates.target
        regulators = np.column_stack([candidates.first, candidates.second])
        models = np.column_stack([targets, np.sort(regulators) if problem.given is None else regulators])
        entropy = problem.entropy_of(self._runner, models)
        merit = score = formulas.SCORES[problem.score](entropy)
        columns = {"score": score} | {name: part(entropy) for name, part in formulas.PARTS.items()}
        if self._centred:
            shifts = _level_ties(candidates, score, problem.genes.margin / 4)
            merit = columns["adjusted"] = score - problem.weight(1, 2) * entropy((1, 2)) + shifts

        order, ranks_in_order = ranked(models, merit)
        rank = np.empty_like(order)
        rank[order] = ranks_in_order
        if self._screened and len(targets):
            # A model that was left out lies below the bar. To be among the best, it must err by the gap.
            errors, gaps = np.abs(candidates.value - merit), np.full(len(self.doubtful), np.inf)
            gaps[targets[rank == self.top]] = (merit - bars)[rank == self.top]
            credible = np.maximum(_SAFE_ERRORS * np.sqrt(np.mean(errors**2)), errors)
            self.doubtful[targets[gaps[targets] < credible]] = True

        names = dict(zip(MODEL_GENES, models.T, strict=True))
        kept = (rank <= self.top) & ~self.doubtful[targets]
        return pd.DataFrame(names | {"rank": rank} | columns).iloc[order[kept[order]]]


def _level_ties(candidates: Candidates, score: np.ndarray, rounding: float) -> np.ndarray:
    """The shifts, made equal among models of a target that tie in score and differ in shift by ``rounding``.

    Copies of a regulator tie exactly, and must go by name, not by the rounding of their float32 shifts.
    """
    keys = np.array([candidates.shift, score.round(TIE_DECIMALS), candidates.target])
    order = np.lexsort(keys)
    steps = np.diff(keys[:, order], prepend=np.inf)
    starts_tie = (np.abs(steps[0]) >= rounding) | steps[1:].any(axis=0)
    shifts = np.empty_like(candidates.shift)
    shifts[order] = candidates.shift[order][starts_tie][np.cumsum(starts_tie) - 1]
    return shifts
