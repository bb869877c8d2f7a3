"""An edge ranking from start to end."""

from typing import Any

import numpy as np
import pandas as pd

from ...data.design import covariate_basis
from ...data.expression import BLOCK_VALUES, Expression
from ...data.prepare import prepare
from ...execution.budget import Estimate, admit, product_rate, resident_bytes
from ...execution.runner import Runner, spans
from ...messages import InputError, examples
from ...options import Settings
from ...results.base import provenance
from ...results.network import Network
from .edges import edge_table
from .evidence import Plan, different_genes, measure
from .nonlinear import anchor_count
from .profiles import detection, panel_size
from .stepwise import PARTS, subsample_count
from .weights import edge_weights

# Three in each subsample.
MIN_SAMPLES = 3 * PARTS
_REMEDY = "Name fewer regulators or targets, or keep fewer genes with most_variable."


def run(data: Any, settings: Settings) -> Network | Estimate:
    expression = prepare(data, settings, min_samples=MIN_SAMPLES)
    covariates = covariate_basis(expression, settings.covariates)
    _check(expression, covariates)
    n_pairs = len(expression.regulators) * len(expression.targets)
    settings = settings.replace(
        unit="share", rounds=settings.rounds or min(max(80_000_000 // n_pairs, 256), 4096)
    )
    blocks = spans(len(expression.targets), _block_size(expression))
    with Runner("rank_edges", expression, settings) as runner:
        estimate = _estimate(expression, settings.rounds, len(blocks), runner.cores)
        if settings.dry_run:
            return estimate
        admit(estimate, settings, _REMEDY)
        plan = Plan.of(expression, covariates, settings.rounds, settings.rng)
        credit, specific, signs, blank = runner.gather("Ranking edges", measure, (expression, plan), blocks)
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
        **provenance("rank_edges", expression, settings),
    )


def _check(expression: Expression, covariates: np.ndarray) -> None:
    if expression.n_samples - covariates.shape[1] < MIN_SAMPLES:
        raise InputError(
            f"The covariates take up {covariates.shape[1]} of {expression.n_samples} samples, and "
            f"{MIN_SAMPLES} must be left. Name fewer or coarser columns."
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
