"""Support: the share of half-samples in which an edge recurs."""

import zlib
from dataclasses import replace

import numpy as np

from ...data.design import Design
from ...data.expression import Expression
from ...execution.stage import Arrays, Stage
from ...messages import InputError
from .marginal import associate
from .options import LEAST_FREEDOM, Cmi2niSettings
from .orders import Pruning
from .rules import Rules, Run, run_here


def draw_halves(design: Design, settings: Cmi2niSettings) -> list[np.ndarray]:
    """The job's half-samples, checked before any work is done."""
    halves = list(design.halves(settings.subsamples, np.random.default_rng(settings.rng)))
    for half in halves:
        # A half-sample's design takes no more degrees of freedom than the whole one's, and often fewer.
        if len(half) - 1 - design.rank < LEAST_FREEDOM:
            needed = LEAST_FREEDOM + 1 + design.subsample(half).rank
            if len(half) < needed:
                raise InputError(
                    f"A half-sample has only {len(half)} samples, and needs {needed}. Set subsamples to 0."
                )
    return halves


def _recurring(
    expression: Expression,
    rules: Rules,
    halves: list[np.ndarray],
    edges: np.ndarray,
    block: tuple[int, int],
) -> Arrays:
    """Run the whole method on one half-sample, and say which of the edges it keeps too."""
    half = halves[block[0]]
    subsample = expression.subsample(half)
    # A regulator that is constant here keeps its number; its correlations are 0.
    start = associate(replace(subsample, regulators=expression.regulators), rules, run_here)
    pruning = Pruning(start, rules, expression.source_order, run_here)
    pruning.prune()
    found = np.zeros(start.correlation.shape, dtype=bool)
    found[start.targets[pruning.kept], start.sources[pruning.kept]] = True
    return (found[edges[1], edges[0]],)


_HALVES = Stage("half-samples", 2, "Half-samples", _recurring)


def support(
    expression: Expression,
    rules: Rules,
    halves: list[np.ndarray],
    edges: np.ndarray,
    run: Run,
) -> np.ndarray:
    """The share of half-samples that have each edge. ``edges`` is a row of sources and a row of targets."""
    # A checkpoint's fingerprint leaves out the source's order of genes, on which the sequential schedule
    # depends. So a checksum of it goes into the blocks' names.
    signature = zlib.crc32(edges.tobytes() + expression.source_order.tobytes() * rules.sequential)
    blocks = [(number, signature) for number in range(len(halves))]
    recurrences = np.zeros(edges.shape[1])
    for _, (found,) in run(_HALVES, (expression, rules, halves, edges), blocks):
        recurrences += found
    return recurrences / len(halves)
