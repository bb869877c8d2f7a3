"""An edge ranking from start to end."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.expression import BLOCK_VALUES, Expression
from ...execution.budget import Estimate, product_rate, resident_bytes
from ...execution.runner import Runner, Stage, spans
from ...messages import InputError, examples
from ...results.network import Network
from ..driver import Job
from .edges import edge_table
from .evidence import Plan, different_genes, measure
from .nonlinear import anchor_count
from .options import FEWEST_SAMPLES, RankingSettings
from .profiles import detection, panel_size
from .stepwise import PARTS, subsample_count
from .weights import edge_weights

_RANKING = Stage("edge-ranking", 1, "Ranking edges", measure)


class RankingJob(Job[RankingSettings, Network]):
    name = "rank_edges"
    remedy = "Name fewer regulators or targets, or keep fewer genes with most_variable."

    def __init__(self, expression: Expression, settings: RankingSettings) -> None:
        _check(expression)
        n_pairs = len(expression.regulators) * len(expression.targets)
        self._rounds = settings.rounds or min(max(80_000_000 // n_pairs, 256), 4096)
        self._blocks = spans(len(expression.targets), _block_size(expression))
        super().__init__(expression, replace(settings, rounds=self._rounds))

    def estimate(self, runner: Runner) -> Estimate:
        return _estimate(self.expression, self._rounds, len(self._blocks), runner.cores)

    def run(self, runner: Runner) -> Network:
        expression = self.expression
        plan = Plan.of(expression, self._rounds, self.settings.rng)
        credit, specific, signs, blank = runner.gather(_RANKING, (expression, plan), self._blocks)
        _report_blank(expression, plan, blank)
        shares = detection(expression)
        detected = shares[expression.targets], shares[expression.regulators]
        weights = edge_weights(credit, specific, detected, plan.factors.share, expression.n_samples).T
        del credit, specific, plan
        sources, targets = expression.genes[expression.regulators], expression.genes[expression.targets]
        return Network(
            edges=edge_table(
                weights, signs.T, different_genes(expression, expression.targets).T, sources, targets
            ),
            strengths=pd.DataFrame(weights, sources, targets, copy=False),
            directed=True,
        )


def _check(expression: Expression) -> None:
    if expression.n_samples - expression.design.rank < FEWEST_SAMPLES:
        raise InputError(
            f"The covariates take up {expression.design.rank} of {expression.n_samples} samples, and "
            f"{FEWEST_SAMPLES} must be left. Name fewer or coarser columns."
        )
    if np.ptp(expression.identity[np.union1d(expression.regulators, expression.targets)]) == 0:
        raise InputError(
            f"There is no edge to rank: {expression.genes[expression.targets[0]]!r} is the only gene "
            "among the regulators and targets. Name others."
        )


def _report_blank(expression: Expression, plan: Plan, blank_targets: np.ndarray) -> None:
    blank = np.union1d(
        expression.targets[blank_targets], expression.regulators[~plan.terms.linear.any(axis=1)]
    )
    if len(blank):
        expression.notes.warn(
            f"The covariates explain {examples(expression.genes[blank])} in full: their edges weigh 0."
        )


def _block_size(expression: Expression) -> int:
    """Each block computes the regulators' covariances anew, so it holds more targets where they are many."""
    n_regulators = len(expression.regulators)
    most = max(16, 2 * BLOCK_VALUES // max(expression.n_samples, n_regulators // 2))
    return min(max(256, n_regulators // 2), most)


def _estimate(expression: Expression, rounds: int, n_blocks: int, cores: int) -> Estimate:
    n_samples, n_genes = expression.matrix.shape
    n_regulators, n_targets = len(expression.regulators), len(expression.targets)
    n_pairs, panel = n_regulators * n_targets, panel_size(n_genes, n_samples)
    subsamples, anchors = subsample_count(rounds, n_samples), anchor_count(n_regulators, n_samples)
    small, large = sorted((panel, n_samples))
    cores = min(cores, n_blocks)

    # Steps other than matrix products count as the flops that would take as long.
    before = small**2 * (large + 12 * small) + n_samples * (n_regulators**2 + 4000 * (panel + n_regulators))
    searched = subsamples * (n_samples / PARTS + 30) * (2 * n_pairs + n_blocks * n_regulators**2)
    searched += rounds * n_targets * (n_regulators + 40) * 400
    searched += (
        n_targets * n_samples * (2 * n_regulators * (anchors + 4) + 14_000 + 60 * (subsamples + anchors))
    )
    seconds = (before + searched / cores + 15_000 * n_pairs) / product_rate()

    block = -(-n_targets // n_blocks)
    shared = 4 * (n_regulators * (8 * n_samples + n_regulators + 3 * rounds) + 3 * panel * n_samples)
    shared += 8 * subsamples * n_samples // PARTS
    working = 4 * cores * (n_regulators**2 + block * (20 * n_samples + 12 * n_regulators))
    memory = resident_bytes(expression) + shared + max(working + 18 * n_pairs, 48 * n_pairs)
    return Estimate(f"Ranking {n_pairs:,} edges on {n_samples:,} samples", seconds, memory, cores)
