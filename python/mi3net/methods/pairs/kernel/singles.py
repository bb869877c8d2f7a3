"""The terms of a score that involve at most two genes. ``contenders.py`` defines singles and shifts.

``genes`` is always the problem's estimator or its screen.
"""

import numpy as np

from ....estimators.base import Estimator
from ....execution.runner import Runner
from ....execution.stage import Arrays, Stage
from .problem import Problem
from .tiles import Tile, TripleLayout, grid_tiles


def pair_layout(problem: Problem, thirds: np.ndarray | None = None) -> TripleLayout:
    """The pairs of the search: ``given`` with each regulator or, if that is None, all pairs of them."""
    return TripleLayout.of_pairs(
        problem.regulators, problem.given, np.empty(0, dtype=int) if thirds is None else thirds
    )


def _cross_pairs(
    genes: Estimator, rows: np.ndarray, others: Estimator, columns: np.ndarray, tile: Tile
) -> Arrays:
    chosen = others.take(columns[tile.first_column : tile.end_column])
    return (genes.crossed(rows[tile.first_pair : tile.end_pair, None], chosen),)


_SINGLES = Stage("single-regulators", 1, "Single regulators", _cross_pairs)
_REGULATOR_PAIRS = Stage("regulator-pairs", 1, "Regulator pairs", _cross_pairs)


def singles_of(
    runner: Runner, problem: Problem, genes: Estimator, targets: np.ndarray, shuffled: Estimator | None = None
) -> np.ndarray:
    """The singles of ``targets``, or of the ``shuffled`` copies of them."""
    rows, own = problem.rows, problem.own_entropies
    singles = np.empty((len(rows), len(targets)), dtype=np.float32)
    np.add.outer(problem.weight(1) * own[rows], problem.weight(0) / 2 * own[targets], out=singles)
    if problem.weight(0, 1):
        others = (genes, targets) if shuffled is None else (shuffled, np.arange(len(targets)))
        tiles = grid_tiles(len(rows), len(targets), genes.tile_side)
        for tile, (entropies,) in runner.run(_SINGLES, (genes, rows, *others), tiles):
            singles[tile.first_pair : tile.end_pair, tile.first_column : tile.end_column] += (
                problem.weight(0, 1) * entropies
            )
    return singles


def plain_shifts(runner: Runner, problem: Problem, genes: Estimator) -> np.ndarray:
    """The shifts where there is no null: the score's term in H(R1, R2), for each pair."""
    if not problem.weight(1, 2):
        return np.zeros((len(problem.rows), 1), dtype=np.float32)
    layout = pair_layout(problem)
    shifts = np.empty((layout.n_pairs, 1), dtype=np.float32)
    # Each pair is needed in one order only, so tiles above the diagonal are left out. Half of a tile on the
    # diagonal is wasted, so tiles are small.
    tiles = grid_tiles(len(layout.seconds), len(layout.firsts), genes.tile_side // 2 + 1)
    tiles = [tile for tile in tiles if tile.first_column < layout.n_firsts[tile.end_pair - 1]]
    shared = (genes, layout.seconds, genes, layout.firsts)
    for tile, (entropies,) in runner.run(_REGULATOR_PAIRS, shared, tiles):
        seconds, firsts = np.ogrid[tile.first_pair : tile.end_pair, tile.first_column : tile.end_column]
        paired = firsts < layout.n_firsts[seconds]
        shifts[(layout.pair_starts[seconds] + firsts)[paired], 0] = problem.weight(1, 2) * entropies[paired]
    return shifts
