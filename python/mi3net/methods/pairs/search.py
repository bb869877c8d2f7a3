"""The exhaustive search: float32 tiles find the contenders, and float64 puts them in order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...estimators import formulas
from ...estimators.base import Estimator
from ...execution.runner import Arrays, Runner, spans
from .contenders import MARGIN, Candidates, Roles, best_of_tile, best_sums, centre_nulls
from .null import NullBatch, NullPlan
from .problem import Problem
from .tiles import Layout, Tile, grid_tiles

# Entries in any one table that a search keeps.
TABLE_ENTRIES = 1 << 26
# Scores that agree to this many decimals tie, and go by gene name.
_TIE_DECIMALS = 11


class Found(NamedTuple):
    """The kept models, in nats and by gene number, for each first regulator in ``Problem.anchors``.

    For each shuffled target of the plan: its best centred value, and their mean square over all pairs.
    """

    tables: list[pd.DataFrame]
    null_best: np.ndarray
    null_variance: np.ndarray


def search(runner: Runner, problem: Problem, plan: NullPlan | None, top: int) -> Found:
    n_pairs = _pairs(problem, problem.anchors[0]).n_pairs
    top = max(1, min(top, n_pairs))
    pools = [_Pool(runner, problem, top, centred=plan is not None) for _ in problem.anchors]
    null_best, null_variance = [np.empty(0)], [np.empty(0)]
    if plan is None:
        shifts = [_regulator_terms(runner, problem, anchor) for anchor in problem.anchors]
        _scan(runner, problem, problem.targets, np.zeros_like(problem.targets), shifts, pools)
    else:
        entries_per_group = n_pairs * len(problem.anchors) if problem.weight(0, 1, 2) else len(problem.rows)
        for batch in plan.batches(problem, TABLE_ENTRIES // max(1, entries_per_group)):
            singles = _singles(runner, problem, batch.sources, batch.genes)
            centre = _centre_triples if problem.weight(0, 1, 2) else _centre_sums
            centred = [centre(runner, problem, anchor, batch, singles) for anchor in problem.anchors]
            null_best.append(centred[0][1])
            null_variance.append(centred[0][2])
            _scan(runner, problem, batch.targets, batch.groups, [part[0] for part in centred], pools)
    return Found([pool.table() for pool in pools], np.concatenate(null_best), np.concatenate(null_variance))


def _pairs(problem: Problem, anchor: int | None, thirds: np.ndarray | None = None) -> Layout:
    return Layout.of_pairs(problem.regulators, anchor, np.empty(0, dtype=int) if thirds is None else thirds)


def _cross_pairs(
    genes: Estimator, rows: np.ndarray, others: Estimator, columns: np.ndarray, tile: Tile
) -> Arrays:
    chosen = others.take(columns[tile.first_column : tile.end_column])
    return (genes.crossed(rows[tile.first_pair : tile.end_pair, None], chosen),)


def _singles(
    runner: Runner, problem: Problem, targets: np.ndarray, shuffled: Estimator | None = None
) -> np.ndarray:
    """The terms of the score with at most one regulator, for the targets or their shuffled copies."""
    rows, own = problem.rows, problem.own_entropies
    singles = np.empty((len(rows), len(targets)), dtype=np.float32)
    np.add.outer(problem.weight(1) * own[rows], problem.weight(0) / 2 * own[targets], out=singles)
    if problem.weight(0, 1):
        others = (problem.genes, targets) if shuffled is None else (shuffled, np.arange(len(targets)))
        shared = (problem.genes, rows, *others)
        tiles = grid_tiles(len(rows), len(targets), problem.genes.tile_side)
        for tile, (entropies,) in runner.run("Single regulators", _cross_pairs, shared, tiles):
            singles[tile.first_pair : tile.end_pair, tile.first_column : tile.end_column] += (
                problem.weight(0, 1) * entropies
            )
    return singles


def _regulator_terms(runner: Runner, problem: Problem, anchor: int | None) -> np.ndarray:
    """The shifts where there is no null: the score's term in H(R1, R2), for each pair."""
    if not problem.weight(1, 2):
        return np.zeros((len(problem.rows), 1), dtype=np.float32)
    layout = _pairs(problem, anchor)
    shifts = np.empty((layout.n_pairs, 1), dtype=np.float32)
    # Small tiles, as half of each one on the diagonal is wasted.
    tiles = grid_tiles(len(layout.seconds), len(layout.firsts), problem.genes.tile_side // 2 + 1)
    tiles = [tile for tile in tiles if tile.first_column < layout.n_firsts[tile.end_pair - 1]]
    shared = (problem.genes, layout.seconds, problem.genes, layout.firsts)
    for tile, (entropies,) in runner.run("Regulator pairs", _cross_pairs, shared, tiles):
        seconds, firsts = np.ogrid[tile.first_pair : tile.end_pair, tile.first_column : tile.end_column]
        paired = firsts < layout.n_firsts[seconds]
        shifts[(layout.pair_starts[seconds] + firsts)[paired], 0] = problem.weight(1, 2) * entropies[paired]
    return shifts


def _places(problem: Problem, genes: np.ndarray) -> np.ndarray:
    """For every gene, its place in ``genes``, or -1."""
    places = np.full(len(problem.identity), -1)
    places[genes] = np.arange(len(genes))
    return places


@dataclass(frozen=True, eq=False)
class _NullScan:
    layout: Layout
    weight: float
    identity: np.ndarray
    regulator_places: np.ndarray
    null_identity: np.ndarray
    group_starts: np.ndarray


def _centre_tile(
    genes: Estimator, nulls: Estimator, singles: np.ndarray, scan: _NullScan, tile: Tile
) -> Arrays:
    pairs, _ = scan.layout.pairs(tile.first_pair, tile.end_pair)
    columns = np.arange(len(nulls.rows))
    entropies = np.hstack(
        [
            genes.crossed(pairs, nulls.take(columns[span]))
            for span in spans(len(columns), genes.tile_side // 2)
        ]
    )
    rows = scan.regulator_places[pairs]
    return centre_nulls(
        entropies, scan.weight, rows, scan.identity[pairs], scan.null_identity, singles, scan.group_starts
    )


def _centre_triples(
    runner: Runner, problem: Problem, anchor: int | None, batch: NullBatch, singles: np.ndarray
) -> Arrays:
    """Each pair's shift in each group, and each shuffled target's best and mean squared centred value."""
    layout, n_nulls = _pairs(problem, anchor), len(batch.sources)
    identity = problem.identity
    scan = _NullScan(
        layout,
        problem.weight(0, 1, 2),
        identity,
        _places(problem, problem.rows),
        identity[batch.sources],
        batch.group_starts,
    )
    # A tile has every shuffled target of the batch, so that it can centre them itself.
    side = problem.genes.tile_side
    tiles = grid_tiles(layout.n_pairs, 1, max(4, min(side, 2 * side**2 // n_nulls)))
    shifts = np.empty((layout.n_pairs, len(batch.group_starts) - 1), dtype=np.float32)
    best, squares = np.full(n_nulls, -np.inf), np.zeros(n_nulls)
    for tile, result in runner.run(
        "Shuffled targets", _centre_tile, (problem.genes, batch.genes, singles, scan), tiles
    ):
        shifts[tile.first_pair : tile.end_pair] = result[0]
        best, squares = np.maximum(best, result[1]), squares + result[2]
    return shifts, best, squares / max(1, layout.n_pairs)


def _centre_sums(
    _: Runner, problem: Problem, anchor: int | None, batch: NullBatch, singles: np.ndarray
) -> Arrays:
    """The same for MI2, where each regulator has a shift of its own."""
    sizes = np.diff(batch.group_starts)
    shifts = (-np.add.reduceat(singles, batch.group_starts[:-1], axis=1, dtype=float) / sizes).astype(
        np.float32
    )
    groups = np.repeat(np.arange(len(sizes)), sizes)
    found = _best_sums(problem, anchor, singles, shifts, groups, batch.sources, 1)
    best = np.full(len(groups), -np.inf)
    np.maximum.at(best, found.target, found.value)
    return shifts, best, np.mean((singles + shifts[:, groups]) ** 2, axis=0, dtype=float)


def _best_sums(
    problem: Problem,
    anchor: int | None,
    singles: np.ndarray,
    shifts: np.ndarray,
    groups: np.ndarray,
    targets: np.ndarray,
    top: int,
) -> Candidates:
    """``target`` is left as a column of the singles."""
    rows, identity = problem.rows, problem.identity
    given = -1 if anchor is None else _places(problem, rows)[anchor]
    places, values = best_sums(
        singles, shifts, groups, identity[rows], identity[targets], given, len(problem.regulators), top
    )
    return Candidates(places[:, 0], rows[places[:, 1]], rows[places[:, 2]], *values.T)


@dataclass(frozen=True, eq=False)
class _Scan:
    layout: Layout
    weight: float
    roles: Roles
    pair_starts: np.ndarray
    given: bool
    top: int


def _scan_tile(genes: Estimator, singles: np.ndarray, shifts: np.ndarray, scan: _Scan, tile: Tile) -> Arrays:
    pairs, first_columns = scan.layout.pairs(tile.first_pair, tile.end_pair)
    thirds = scan.layout.thirds[tile.first_column : tile.end_column]
    entropies = genes.crossed(pairs, genes.take(thirds))
    first_columns = first_columns - tile.first_column
    return best_of_tile(
        entropies,
        scan.weight,
        pairs,
        first_columns,
        thirds,
        scan.roles,
        singles,
        shifts,
        scan.pair_starts,
        scan.given,
        scan.top,
    )


def _scan(
    runner: Runner,
    problem: Problem,
    all_targets: np.ndarray,
    all_groups: np.ndarray,
    all_shifts: list[np.ndarray],
    pools: list["_Pool"],
) -> None:
    """Offer every model of the targets to its search's pool."""
    for span in spans(len(all_targets), TABLE_ENTRIES // max(1, len(problem.rows))):
        targets, groups = all_targets[span], all_groups[span]
        singles = _singles(runner, problem, targets)
        columns = _places(problem, targets)
        roles = Roles(problem.identity, _places(problem, problem.rows), columns, groups[columns])
        for anchor, shifts, pool in zip(problem.anchors, all_shifts, pools, strict=True):
            if not problem.weight(0, 1, 2):
                found = _best_sums(problem, anchor, singles, shifts, groups, targets, pool.top)
                pool.add(found._replace(target=targets[found.target]))
                continue
            pairs = _pairs(problem, anchor, targets)
            layout = Layout.of_triples(problem.regulators, targets) if anchor is None else pairs
            scan = _Scan(
                layout, problem.weight(0, 1, 2), roles, pairs.pair_starts, anchor is not None, pool.top
            )
            tiles = layout.tiles(problem.genes.tile_side)
            shared = (problem.genes, singles, shifts, scan)
            for _, (genes, values) in runner.run(
                "Search", _scan_tile, shared, tiles, [tile.size for tile in tiles]
            ):
                pool.add(Candidates(*genes.T, *values.T))


class _Pool:
    """The contenders of one search so far, in memory that does not grow with the number of tiles."""

    def __init__(self, runner: Runner, problem: Problem, top: int, centred: bool) -> None:
        self.top = top
        self._runner, self._problem, self._centred = runner, problem, centred
        self._parts: list[Candidates] = []
        self._held = 0
        self._capacity = max(1 << 18, 8 * top * len(problem.targets))

    def add(self, candidates: Candidates) -> None:
        self._parts.append(candidates)
        self._held += len(candidates.target)
        if self._held > self._capacity:
            kept = Candidates.joined(self._parts).contenders(self.top)
            if len(kept.target) > self._capacity / 2:  # ties in their thousands, which only names can settle
                kept = kept.where(self._ordered(kept).index.to_numpy())
            self._parts, self._held = [kept], len(kept.target)

    def table(self) -> pd.DataFrame:
        return self._ordered(Candidates.joined(self._parts).contenders(self.top)).reset_index(drop=True)

    def _ordered(self, candidates: Candidates) -> pd.DataFrame:
        """Rescore in float64, and keep each target's best. The index is their place among the candidates."""
        problem = self._problem
        regulators = np.column_stack([candidates.first, candidates.second])
        models = np.column_stack(
            [candidates.target, regulators if len(problem.givens) else np.sort(regulators)]
        )
        entropy = problem.entropy_of(self._runner, models)
        table = pd.DataFrame(models, columns=["target", "regulator_1", "regulator_2"])
        table["rank"] = 0
        table["score"] = formulas.SCORES[problem.score](entropy)
        for name, part in formulas.PARTS.items():
            table[name] = part(entropy)
        if self._centred:
            # Copies of a regulator tie exactly in score; their float32 shifts must not tell them apart.
            tied = pd.Series(candidates.shift).groupby([table["target"], table["score"].round(_TIE_DECIMALS)])
            lowest = tied.transform("min")
            shifts = np.where(candidates.shift - lowest < MARGIN / 4, lowest, candidates.shift)
            table["adjusted"] = table["score"] - problem.weight(1, 2) * entropy((1, 2)) + shifts
        merit = table.get("adjusted", table["score"]).round(_TIE_DECIMALS).to_numpy()
        table = table.iloc[np.lexsort((models[:, 2], models[:, 1], -merit, models[:, 0]))]
        table = table.assign(rank=table.groupby("target").cumcount() + 1)
        return table[table["rank"] <= self.top]
