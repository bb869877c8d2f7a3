"""Path consistency: orders 1 and up, under either schedule.

Order L tests each edge given every set of L *common neighbours*, which are regulators linked to both of its
ends. The set whose test gives the edge its strength is the *deciding* set, and an edge that is too weak goes.
A *round* judges a list of edges once. The stable schedule judges a whole round against one graph, so it can
run in parallel. Under the sequential one each removal acts at once, on the tests that follow it.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count, pairwise

import numpy as np

from ...estimators import gaussian
from ...execution.stage import Arrays, Stage
from . import conditioning, cost, screen
from .graph import Graph
from .marginal import Associations
from .rules import Rules, Run

# A round with fewer tests than this is over before the screen would be compiled.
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
    screened: np.ndarray = field(metadata={"only_speed": True})  # whether each gets a shortlist first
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


def _cuts(counts: np.ndarray, order: int, pieces: int) -> tuple[list[int], np.ndarray]:
    """Cut edges into about so many runs of equal work, within the limits on a block's length.

    Returns where each run starts, and lastly the number of edges; and the work in each run.
    """
    work = np.zeros(len(counts) + 1)
    np.cumsum((cost.tests(np.arange(counts.max() + 1), order) + _TESTS_PER_EDGE)[counts], out=work[1:])
    each = np.clip(work[-1] / pieces, _SHORTEST_BLOCK, _LONGEST_BLOCK)
    cuts = [0]
    while cuts[-1] < len(counts):
        end = np.searchsorted(work, (work[cuts[-1]] // each + 1) * each)
        cuts.append(int(np.clip(end, cuts[-1] + 1, len(counts))))
    return cuts, np.diff(work[cuts])


class Pruning:
    """The edges that order 0 left, and what the higher orders make of them."""

    def __init__(self, start: Associations, rules: Rules, source_order: np.ndarray, run: Run) -> None:
        self._start, self._rules, self._source_order, self._run = start, rules, source_order, run
        self._graph = start.graph
        self._limit = gaussian.nats_to_excess(start.threshold)
        # In nats: each edge's value at its last test. ``prune`` ends by filling in those that never had one.
        self.strengths = np.full(len(start.sources), np.nan)
        self.kept = np.ones(len(start.sources), dtype=bool)
        # For each round: the edges that it removed, and the deciding set of each.
        self.removals: list[tuple[np.ndarray, np.ndarray]] = []
        # For each order: its number, its tests, the edges that it removed and those that it left.
        self.history = [(0, start.n_pairs, start.n_pairs - len(self.kept), len(self.kept))]
        self.untaken_tests = 0.0  # of the order that the budget ruled out, if one was

    @property
    def order(self) -> int:
        return self.history[-1][0]

    def prune(self, admit: Callable[[np.ndarray, int], None] | None = None) -> str:
        """Run the orders, and say why they stopped.

        Before an order starts, ``admit`` gets its edges' numbers of common neighbours, and may refuse it.
        """
        stopped = self._run_orders(admit)
        untested = np.flatnonzero(np.isnan(self.strengths))
        self.strengths[untested] = gaussian.mutual_information(self._start.correlations(untested))
        return stopped

    def _run_orders(self, admit: Callable[[np.ndarray, int], None] | None) -> str:
        rules = self._rules
        for order in count(1):
            edges = np.flatnonzero(self.kept)
            counts = self._graph.common(*self._ends(edges))
            testable = counts >= order
            edges, counts = edges[testable], counts[testable]
            planned = rules.visits * cost.total_tests(counts, order)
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
            # Under the minimum, an order that removes nothing is no reason to stop: two shared regulators
            # can explain an edge that neither explains alone.
            if after == before and not rules.sequential and rules.combine != "min":
                return "no_removal"
        return "complete"

    def _ends(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._start.sources[edges], self._start.targets[edges]

    def _stable(self, edges: np.ndarray, counts: np.ndarray, order: int) -> float:
        """Judge all edges against one graph, then again those that the removals may have changed."""
        tests = cost.total_tests(counts, order)
        deciding = self._judge(f"Order {order}", edges, counts, order)
        while True:
            left = np.flatnonzero(self.kept[edges])
            edges, counts, deciding = edges[left], counts[left], deciding[left]
            sources, targets = self._ends(edges)
            # A minimum or maximum holds while its deciding genes are still common neighbours. A mean changes
            # with the loss of any.
            if self._rules.combine == "gmean":
                due = np.arange(len(edges))
            else:
                due = np.flatnonzero(self._graph.stale(sources, targets, deciding))
            earlier, counts[due] = counts[due], self._graph.common(sources[due], targets[due])
            due = due[(counts[due] != earlier) & (counts[due] >= order)]
            if not len(due):
                return tests
            tests += cost.total_tests(counts[due], order)
            deciding[due] = self._judge(f"Order {order}, retesting", edges[due], counts[due], order)

    def _sequential(self, edges: np.ndarray, counts: np.ndarray, order: int) -> float:
        """Visit pairs row by row, with the genes in the order of the user's data, as the authors do.

        The visits are cut into parts only so that they can be checkpointed and stopped.
        """
        sources, targets = self._ends(edges)
        places = self._source_order[self._graph.regulators[sources]], self._source_order[targets]
        row, column = np.minimum(*places), np.maximum(*places)
        if self._rules.visits == 2:
            row, column = np.concatenate([row, column]), np.concatenate([column, row])
        visits = np.lexsort((column, row)) % len(edges)
        cuts, _ = _cuts(counts[visits], order, pieces=1)
        tests = 0.0
        for number, (first, stop) in enumerate(pairwise(cuts), 1):
            part = edges[visits[first:stop]]
            part = part[self.kept[part]]
            counts = self._graph.common(*self._ends(part))
            tests += cost.total_tests(counts, order)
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
        cuts, sizes = ([0, len(edges)], None) if rules.sequential else _cuts(counts, order, pieces=200)
        # Checkpoints of format 1 tell blocks apart by these checksums.
        signature = [zlib.crc32(array.data) for array in (graph.bits, sources, targets)]
        blocks = [(first, stop, *signature) for first, stop in pairwise(cuts)]
        weak, deciding = np.empty(len(edges), dtype=bool), np.empty((len(edges), order), dtype=np.int32)
        shared = (self._start.correlation, rules, work)
        # Each block is entered as it arrives, while the workers go on with the next.
        for block, (excesses, sets) in self._run(_CONDITIONING.titled(title), shared, blocks, sizes):
            span, tested = slice(*block[:2]), ~np.isnan(excesses)
            weak[span], deciding[span] = excesses < self._limit, sets
            self.strengths[edges[span][tested]] = gaussian.excess_to_nats(excesses[tested])
        removed = edges[weak]
        self.kept[removed] = False
        self.removals.append((removed, np.compress(weak, deciding, axis=0)))
        self._graph = graph.toggled(sources[weak], targets[weak])
        return deciding
