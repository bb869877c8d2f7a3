"""The exhaustive search: quick scores of every model find the contenders, and float64 puts them in order.

``contenders.py`` defines the terms.

The quick scores come from the estimator's screen, where it has one. Targets for which the screen proves too
rough are searched again without it. Both steps are the same on every processor, which only decides how the
screen does its sums, so their blocks can be mixed in a checkpoint or on a cluster.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ....data.expression import places_in
from ....estimators.base import Estimator
from ....execution.runner import Runner
from ....execution.stage import Arrays, Stage, spans
from .centring import centre
from .contenders import Candidates, Roles, Triples, best_of_tile
from .finalists import Finalists
from .null import NullPlan
from .problem import Problem
from .singles import pair_layout, plain_shifts, singles_of
from .sums import best_sums
from .tiles import Tile, TripleLayout

# The most entries in a table of singles or shifts. Larger jobs take their targets in several batches.
TABLE_ENTRIES = 1 << 26


class Found(NamedTuple):
    """The kept models, in nats and by gene number.

    For each shuffled target of the plan: its best centred value, and their mean square over all pairs.
    """

    table: pd.DataFrame
    null_best: np.ndarray
    null_variance: np.ndarray


def search(runner: Runner, problem: Problem, plan: NullPlan | None, top: int) -> Found:
    """Each target's ``top`` models. With a ``plan``, each batch's null is searched before its targets."""
    n_pairs = pair_layout(problem).n_pairs
    top, screen = max(1, min(top, n_pairs)), problem.genes.screen()
    tables = []

    def keep_best(genes: Estimator, targets: np.ndarray, groups: np.ndarray, null: np.ndarray | None) -> None:
        """``null`` holds the shifts from shuffled targets, if there are any."""
        pool = Finalists(runner, problem, genes, n_pairs, top, plan is not None)
        shifts = plain_shifts(runner, problem, genes) if null is None else null
        _scan(runner, problem, genes, targets, groups, shifts, pool)
        tables.append(pool.table())
        again = pool.doubtful[targets]
        if again.any():
            keep_best(problem.genes, targets[again], groups[again], null)

    null_best, null_variance = [np.empty(0)], [np.empty(0)]
    if plan is None or not len(problem.targets):
        keep_best(screen, problem.targets, np.zeros_like(problem.targets), None)
    else:
        shifts_per_group = n_pairs if problem.weight(0, 1, 2) else len(problem.rows)
        for batch in plan.batches(problem, TABLE_ENTRIES // max(1, shifts_per_group)):
            centred = centre(runner, problem, batch)
            null_best.append(centred.best)
            null_variance.append(centred.variance)
            keep_best(screen, batch.targets, batch.groups, centred.shifts)
    table = pd.concat(tables).sort_values(["target", "rank"], ignore_index=True)
    return Found(table, np.concatenate(null_best), np.concatenate(null_variance))


@dataclass(frozen=True, eq=False)
class _Scan:
    """What every tile of a search needs, besides the large arrays. ``best_of_tile`` explains the fields."""

    layout: TripleLayout
    weight: float
    roles: Roles
    pair_starts: np.ndarray
    given: bool
    top: int


def _scan(
    runner: Runner,
    problem: Problem,
    genes: Estimator,
    all_targets: np.ndarray,
    all_groups: np.ndarray,
    shifts: np.ndarray,
    pool: Finalists,
) -> None:
    """Offer every model of the targets to the pool."""
    weight, given = problem.weight(0, 1, 2), problem.given is not None
    for span in spans(len(all_targets), TABLE_ENTRIES // max(1, len(problem.rows))):
        targets, groups = all_targets[span], all_groups[span]
        singles = singles_of(runner, problem, genes, targets)
        columns = places_in(targets, len(problem.identity))
        roles = Roles(
            problem.identity, places_in(problem.rows, len(problem.identity)), columns, groups[columns]
        )
        if not weight:
            found = best_sums(problem, singles, shifts, groups, targets, pool.top, genes.margin)
            pool.add(found._replace(target=targets[found.target]))
            continue
        pairs = pair_layout(problem, targets)
        layout = pairs if given else TripleLayout.of_triples(problem.regulators, targets)
        shared = (genes, singles, shifts, _Scan(layout, weight, roles, pairs.pair_starts, given, pool.top))
        tiles = layout.tiles(genes.tile_side)
        for _, found_arrays in runner.run(_SEARCH, shared, tiles, [tile.size for tile in tiles]):
            pool.add(Candidates(*found_arrays))


def _search_tile(
    genes: Estimator, singles: np.ndarray, shifts: np.ndarray, scan: _Scan, tile: Tile
) -> Arrays:
    pairs, first_columns = scan.layout.pairs(tile.first_pair, tile.end_pair)
    thirds = scan.layout.thirds[tile.first_column : tile.end_column]
    entropies = genes.crossed(pairs, genes.take(thirds))
    triples = Triples(entropies, pairs, thirds, np.maximum(first_columns - tile.first_column, 0))
    tables = (scan.roles, singles, shifts, scan.pair_starts)
    return tuple(best_of_tile(triples, scan.weight, *tables, scan.given, scan.top, genes.margin))


_SEARCH = Stage("kernel-search", 2, "Search", _search_tile)
