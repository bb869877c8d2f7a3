"""Centring each pair of regulators on its mean score over shuffled targets.

That mean is part of the result, in ``adjusted`` and the p-values, and is not computed again in float64. So
this step never uses an estimator's screen. ``contenders.py`` defines values, singles and shifts.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....data.expression import places_in
from ....estimators.base import Estimator
from ....estimators.jit import jit
from ....execution.runner import Runner
from ....execution.stage import Arrays, Stage, spans
from .null import NullBatch
from .problem import Problem
from .singles import pair_layout, singles_of
from .sums import best_sums
from .tiles import Tile, TripleLayout, grid_tiles


class Centred(NamedTuple):
    """The null in one batch of groups."""

    shifts: np.ndarray  # pairs by groups; under MI2, regulators by groups
    best: np.ndarray  # each shuffled target's best value, after the shifts
    variance: np.ndarray  # and the mean square of its values


def centre(runner: Runner, problem: Problem, batch: NullBatch) -> Centred:
    singles = singles_of(runner, problem, problem.genes, batch.sources, batch.genes)
    if problem.weight(0, 1, 2):
        return _centre_triples(runner, problem, batch, singles)
    return _centre_sums(problem, batch, singles)


def _centre_sums(problem: Problem, batch: NullBatch, singles: np.ndarray) -> Centred:
    """MI2 is a sum over the two regulators, so each is centred alone."""
    sizes = np.diff(batch.group_starts)
    means = np.add.reduceat(singles, batch.group_starts[:-1], axis=1, dtype=float) / sizes
    shifts, groups = -means.astype(np.float32), np.repeat(np.arange(len(sizes)), sizes)
    found = best_sums(problem, singles, shifts, groups, batch.sources, top=1, margin=0.0)
    best = np.full(len(groups), -np.inf)
    np.maximum.at(best, found.target, found.value)
    return Centred(shifts, best, np.mean((singles + shifts[:, groups]) ** 2, axis=0, dtype=float))


@dataclass(frozen=True, eq=False)
class _NullScan:
    """What every tile of shuffled targets needs, besides the large arrays."""

    layout: TripleLayout
    weight: float
    identity: np.ndarray
    row_of: np.ndarray  # each gene's row in the singles
    null_identity: np.ndarray  # that of the gene which each shuffled target was made from
    group_starts: np.ndarray


def _centre_triples(runner: Runner, problem: Problem, batch: NullBatch, singles: np.ndarray) -> Centred:
    layout, n_nulls, identity = pair_layout(problem), len(batch.sources), problem.identity
    row_of = places_in(problem.rows, len(identity))
    scan = _NullScan(
        layout, problem.weight(0, 1, 2), identity, row_of, identity[batch.sources], batch.group_starts
    )
    # A tile has every shuffled target of the batch, so that it can centre them itself.
    side = problem.genes.tile_side
    tiles = grid_tiles(layout.n_pairs, 1, max(4, min(side, 2 * side**2 // n_nulls)))
    shifts = np.empty((layout.n_pairs, len(batch.group_starts) - 1), dtype=np.float32)
    best, squares = np.full(n_nulls, -np.inf), np.zeros(n_nulls)
    shared = (problem.genes, batch.genes, singles, scan)
    for tile, result in runner.run(_NULLS, shared, tiles):
        shifts[tile.first_pair : tile.end_pair] = result[0]
        best, squares = np.maximum(best, result[1]), squares + result[2]
    return Centred(shifts, best, squares / max(1, layout.n_pairs))


def _centre_tile(
    genes: Estimator, nulls: Estimator, singles: np.ndarray, scan: _NullScan, tile: Tile
) -> Arrays:
    """The tile's shifts, and each shuffled target's best and summed squared values over its pairs."""
    pairs, _ = scan.layout.pairs(tile.first_pair, tile.end_pair)
    columns = np.arange(len(nulls.rows))
    pieces = spans(len(columns), genes.tile_side // 2)
    entropies = np.hstack([genes.crossed(pairs, nulls.take(columns[span])) for span in pieces])
    shifts = np.empty((len(pairs), len(scan.group_starts) - 1), dtype=np.float32)
    best, squares, values = np.full(len(columns), -np.inf), np.zeros(len(columns)), np.empty(len(columns))
    roles = (scan.row_of[pairs], scan.identity[pairs], scan.null_identity)
    _centre_pairs(entropies, scan.weight, singles, *roles, scan.group_starts, values, shifts, best, squares)
    return shifts, best, squares


@jit
def _centre_pairs(
    entropies: np.ndarray,
    weight: float,
    singles: np.ndarray,
    rows: np.ndarray,
    pair_identity: np.ndarray,
    null_identity: np.ndarray,
    group_starts: np.ndarray,
    values: np.ndarray,
    shifts: np.ndarray,
    best: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Fill the last three arrays. ``values`` is room for one pair's values."""
    for pair in range(len(rows)):
        one, two = rows[pair, 0], rows[pair, 1]
        for null in range(len(values)):
            values[null] = weight * entropies[pair, null] + singles[one, null] + singles[two, null]
        for group in range(shifts.shape[1]):
            members, total = values[group_starts[group] : group_starts[group + 1]], 0.0
            for null in range(len(members)):
                total += members[null]
            shift = shifts[pair, group] = np.float32(-total / len(members))
            for null in range(len(members)):
                members[null] += shift
        first, second = pair_identity[pair, 0], pair_identity[pair, 1]
        for null in range(len(values)):
            squares[null] += values[null] * values[null]
            # A shuffled target may not use the gene that it was made from, as the real one may not.
            allowed = (first != second) & (null_identity[null] != first) & (null_identity[null] != second)
            best[null] = values[null] if allowed & (values[null] > best[null]) else best[null]


_NULLS = Stage("shuffled-targets", 1, "Shuffled targets", _centre_tile)
