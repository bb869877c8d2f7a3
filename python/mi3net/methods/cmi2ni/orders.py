"""Path consistency: orders 1 and up, under either schedule."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count, pairwise

import numpy as np

from ...estimators import gaussian
from ...execution.runner import Arrays, Stage
from . import conditioning, cost, screen
from .graph import Graph
from .marginal import Associations
from .rules import Rules, Run

# A smaller round is over before the screen would be compiled.
SCREEN_FROM_TESTS = 1e8
# Blocks are cut by counts of tests, not by time, so that a checkpoint outlives any tuning. A test takes
# a few nanoseconds, and an edge as long as a hundred tests besides its own.
_SHORTEST_BLOCK, _LONGEST_BLOCK, _TESTS_PER_EDGE = 1e7, 5e8, 100


@dataclass(frozen=True)
class _Round:
    """Edges to judge, in order."""

    graph: Graph
    sources: np.ndarray
    targets: np.ndarray
    screened: np.ndarray = field(metadata={"only_speed": True})
    order: int
    remove_under: float  # the excess under which an edge goes at once; 0 if removals act together


def _judge_block(correlation: np.ndarray, rules: Rules, work: _Round, block: tuple[int, ...]) -> Arrays:
    """The excess of each edge (NaN if it has no usable set), and the set that decided it."""
    span, graph = slice(*block[:2]), work.graph
    sources, targets = work.sources[span], work.targets[span]
    bits = graph.bits.copy() if work.remove_under else graph.bits
    shortlists = screen.shortlist(
        correlation,
        graph.regulators,
        bits,
        sources,
        targets,
        np.flatnonzero(work.screened[span]),
        inclusive=rules.inclusive,
        largest=rules.combine == "max",
        near_copy=rules.near_copy,
    )
    excesses = np.full(len(sources), np.nan)
    deciding = np.full((len(sources), work.order), -1, dtype=np.int32)
    conditioning.judge(
        correlation,
        graph.regulators,
        graph.numbers,
        bits,
        sources,
        targets,
        *shortlists,
        rules.inclusive,
        conditioning.COMBINE[rules.combine],
        rules.near_copy,
        work.remove_under,
        *conditioning.scratch(work.order, len(graph.regulators)),
        excesses,
        deciding,
    )
    return excesses, deciding


_CONDITIONING = Stage("conditioning", 1, "Conditioning", _judge_block)


def _cuts(counts: np.ndarray, order: int, pieces: int) -> list[int]:
    """Boundaries of about so many runs of edges with equal work, within the limits on a block's length."""
    tests = cost.tests(counts, order) + _TESTS_PER_EDGE
    piece = (np.cumsum(tests) - tests) // np.clip(tests.sum() / pieces, _SHORTEST_BLOCK, _LONGEST_BLOCK)
    return [0, *(np.flatnonzero(np.diff(piece)) + 1).tolist(), len(tests)]


class Pruning:
    """The edges that order 0 left, and what the higher orders make of them."""

    def __init__(self, start: Associations, rules: Rules, source_order: np.ndarray, run: Run) -> None:
        self._start, self._rules, self._source_order, self._run = start, rules, source_order, run
        self._graph = start.graph
        self._limit = gaussian.nats_to_excess(start.threshold)
        self.strengths = gaussian.mutual_information(start.correlations())
        self.kept = np.ones(len(start.sources), dtype=bool)
        # For each removal: the edges, and for each the regulators that explained it.
        self.removals: list[tuple[np.ndarray, np.ndarray]] = []
        self.history = [(0, start.n_pairs, start.n_pairs - len(self.kept), len(self.kept))]
        self.untaken_tests = 0.0

    @property
    def order(self) -> int:
        return self.history[-1][0]

    def prune(self, admit: Callable[[np.ndarray, int], None] | None = None) -> str:
        """Run the orders, and say why they stopped. ``admit`` sees each one's counts before it starts."""
        rules = self._rules
        for order in count(1):
            edges = np.flatnonzero(self.kept)
            counts = self._graph.common(*self._ends(edges))
            edges, counts = edges[counts >= order], counts[counts >= order]
            planned = rules.visits * cost.tests(counts, order).sum()
            if not len(edges):
                break
            if rules.max_order is not None and order > rules.max_order:
                return "max_order"
            if order > self._start.freedom - 2:
                return "samples"
            if planned > rules.budget(order):
                self.untaken_tests = planned
                return "max_tests"
            if admit:
                admit(counts, order)
            before = int(self.kept.sum())
            tests = (self._sequential if rules.sequential else self._stable)(edges, counts, order)
            after = int(self.kept.sum())
            self.history.append((order, round(tests), before - after, after))
            # The minimum goes on: two shared regulators explain an edge that neither explains alone.
            if after == before and not rules.sequential and rules.combine != "min":
                return "no_removal"
        return "complete"

    def _ends(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._start.sources[edges], self._start.targets[edges]

    def _seconds(self, counts: np.ndarray, order: int) -> np.ndarray:
        return cost.seconds(counts, order, len(self._graph.regulators), self._rules)

    def _stable(self, edges: np.ndarray, counts: np.ndarray, order: int) -> float:
        """Judge all edges against one graph, then again those that the removals may have changed."""
        sources, targets = self._ends(edges)
        tests = cost.tests(counts, order).sum()
        deciding = self._judge(f"Order {order}", edges, counts, order)
        while True:
            # An extreme stands while its set does; a mean changes with any common neighbour.
            due = self.kept[edges]
            if self._rules.combine != "gmean":
                due &= self._graph.stale(sources, targets, deciding)
            due = np.flatnonzero(due)
            earlier, counts[due] = counts[due], self._graph.common(sources[due], targets[due])
            due = due[(counts[due] != earlier) & (counts[due] >= order)]
            if not len(due):
                return tests
            tests += cost.tests(counts[due], order).sum()
            deciding[due] = self._judge(f"Order {order}, retesting", edges[due], counts[due], order)

    def _sequential(self, edges: np.ndarray, counts: np.ndarray, order: int) -> float:
        """Visit pairs row by row in the order of the source. Each part starts from the last one's graph."""
        sources, targets = self._ends(edges)
        places = self._source_order[self._graph.regulators[sources]], self._source_order[targets]
        row, column = np.minimum(*places), np.maximum(*places)
        if self._rules.visits == 2:
            row, column = np.concatenate([row, column]), np.concatenate([column, row])
        visits = np.lexsort((column, row)) % len(edges)
        cuts = _cuts(counts[visits], order, pieces=1)
        tests = 0.0
        for number, (first, stop) in enumerate(pairwise(cuts), 1):
            part = edges[visits[first:stop]]
            part = part[self.kept[part]]
            counts = self._graph.common(*self._ends(part))
            tests += cost.tests(counts, order).sum()
            if len(part):
                self._judge(f"Order {order}, part {number} of {len(cuts) - 1}", part, counts, order)
        return tests

    def _judge(self, title: str, edges: np.ndarray, counts: np.ndarray, order: int) -> np.ndarray:
        """Test edges, store their strengths and remove the weak ones. Returns the deciding sets."""
        rules, graph = self._rules, self._graph
        sources, targets = self._ends(edges)
        screened = cost.screened(counts, order, len(graph.regulators), rules)
        screened &= counts.sum(dtype=float) >= SCREEN_FROM_TESTS
        work = _Round(graph, sources, targets, screened, order, self._limit if rules.sequential else 0.0)
        seconds = self._seconds(counts, order)
        cuts = [0, len(edges)] if rules.sequential else _cuts(counts, order, pieces=200)
        # So that a checkpoint serves a block only for the same edges, in the same order, on the same graph.
        signature = [zlib.crc32(array.data) for array in (graph.bits, sources, targets)]
        blocks = [(first, stop, *signature) for first, stop in pairwise(cuts)]
        excesses, deciding = np.empty(len(edges)), np.empty((len(edges), order), dtype=np.int32)
        shared = (self._start.correlation, rules, work)
        for block, arrays in self._run(
            _CONDITIONING.titled(title), shared, blocks, np.add.reduceat(seconds, cuts[:-1])
        ):
            excesses[block[0] : block[1]], deciding[block[0] : block[1]] = arrays
        tested, weak = ~np.isnan(excesses), excesses < self._limit
        self.strengths[edges[tested]] = gaussian.excess_to_nats(excesses[tested])
        self.kept[edges[weak]] = False
        self.removals.append((edges[weak], deciding[weak]))
        self._graph = graph.toggled(sources[weak], targets[weak])
        return deciding
