"""Support: the share of half-samples in which an edge recurs."""

import zlib
from dataclasses import replace

import numpy as np

from ...data.design import centred_basis, half_samples
from ...data.expression import Expression
from ...execution.runner import Arrays
from ...messages import InputError
from .marginal import associate
from .options import LEAST_FREEDOM, Cmi2niSettings
from .orders import Pruning
from .rules import Rules, Run, run_here


def draw_halves(
    expression: Expression, basis: np.ndarray, strata: np.ndarray, settings: Cmi2niSettings
) -> list[np.ndarray]:
    """The job's half-samples, checked before any work is done."""
    rng = np.random.default_rng(settings.rng)
    halves = list(half_samples(expression, settings.subsamples, strata, settings.donor, rng))
    for half in halves:
        if len(half) - 1 - basis.shape[1] < LEAST_FREEDOM:
            needed = LEAST_FREEDOM + 1 + centred_basis(basis[half]).shape[1]
            if len(half) < needed:
                raise InputError(
                    f"A half-sample has only {len(half)} samples, and needs {needed}. Set subsamples to 0."
                )
    return halves


def _recurring(
    expression: Expression,
    basis: np.ndarray,
    rules: Rules,
    halves: list[np.ndarray],
    edges: np.ndarray,
    block: tuple[int, int],
) -> Arrays:
    half = halves[block[0]]
    subsample = expression.subsample(half)
    # A regulator that is constant here keeps its number; its correlations are 0.
    start = associate(
        replace(subsample, regulators=expression.regulators), centred_basis(basis[half]), rules, run_here
    )
    pruning = Pruning(start, rules, expression.source_order, run_here)
    pruning.prune()
    found = np.zeros(start.correlation.shape, dtype=bool)
    found[start.targets[pruning.kept], start.sources[pruning.kept]] = True
    return (found[edges[1], edges[0]],)


def support(
    expression: Expression,
    basis: np.ndarray,
    rules: Rules,
    halves: list[np.ndarray],
    edges: np.ndarray,
    run: Run,
) -> np.ndarray:
    """``edges`` holds a row of sources and a row of targets. Each half-sample is one block."""
    signature = zlib.crc32(edges.tobytes() + expression.source_order.tobytes() * rules.sequential)
    blocks = [(number, signature) for number in range(len(halves))]
    recurrences = np.zeros(edges.shape[1])
    for _, (found,) in run("Half-samples", _recurring, (expression, basis, rules, halves, edges), blocks):
        recurrences += found
    return recurrences / len(halves)
