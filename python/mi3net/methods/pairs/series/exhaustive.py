"""The exhaustive search: float32 tiles find the contenders, and float64 puts them in order."""

from typing import NamedTuple

import numpy as np

from .... import interrupt
from ....data.expression import BLOCK_VALUES, dense_genes
from ....estimators.series.information import REGULATOR_TERMS, TARGET_TERMS, Measured
from ....estimators.series.scan import TARGETS, Merit, Targets, scan
from ....estimators.series.terms import Terms
from ....execution.runner import Runner
from ....execution.stage import Arrays, Stage, spans
from ..examination import SeriesData
from .contenders import Contenders
from .tiles import Pairs, Tile


class Best(NamedTuple):
    """Models as rows of a target and two regulators, in order of target and falling merit."""

    models: np.ndarray
    measures: Measured


def best_models(
    runner: Runner, genes: SeriesData, pairs: Pairs, targets: np.ndarray, tops: dict[Merit, int]
) -> dict[Merit, Best]:
    """For each merit, each target's best models, up to the number given. One scan serves all merits."""
    tiles, costs = pairs.tiles(len(targets))
    tops = {merit: int(min(top, pairs.sizes().sum())) for merit, top in tops.items()}
    pools = [Contenders(genes, targets, merit, top) for merit, top in tops.items()]
    for tile, all_records in runner.run(_SEARCH, (genes, pairs, targets, tops), tiles, costs):
        for pool, records in zip(pools, all_records, strict=True):
            pool.merge(records, tile.first_target)
    return {merit: Best(*pool.decided(runner)[::2]) for merit, pool in zip(tops, pools, strict=True)}


def _search_tile(
    genes: SeriesData, pairs: Pairs, targets: np.ndarray, tops: dict[Merit, int], tile: Tile
) -> Arrays:
    def terms(chosen: np.ndarray, names: tuple[int, ...]) -> Terms:
        interrupt.check()
        return Terms.of(dense_genes(genes.matrix, chosen), names, genes.transform, genes.design)

    targets = targets[tile.first_target : tile.end_target]
    starts = range(0, len(targets), TARGETS)
    groups = []
    for group in (targets[start : start + TARGETS] for start in starts):
        pieces = spans(len(group), BLOCK_VALUES // 4 // pairs.n_samples)
        groups.append(Targets.of((terms(group[piece], TARGET_TERMS) for piece in pieces), len(group)))
    pools = [Contenders(genes, targets, merit, top) for merit, top in tops.items()]
    for pool in pools:
        pool.exclude(np.concatenate([group.sizes for group in groups]) == 0)

    for square in map(pairs.square, range(tile.first_square, tile.end_square)):
        # Two probes of one gene are no pair. A gene with itself stands for that gene alone.
        apart = genes.identity[square[:, 0]] != genes.identity[square[:, 1]]
        square = square[apart | (square[:, 0] == square[:, 1])]
        if not len(square):
            continue
        regulators, rows = np.unique(square, return_inverse=True)
        for bounds in scan(terms(regulators, REGULATOR_TERMS), rows.reshape(-1, 2), groups, list(tops)):
            interrupt.check()
            some = square[bounds.first_pair : bounds.first_pair + len(bounds.merits)]
            pools[bounds.merit].offer(some, starts[bounds.targets], bounds.merits, bounds.slack)
    return tuple(pool.records() for pool in pools)


_SEARCH = Stage("series-search", 1, "Search", _search_tile)
