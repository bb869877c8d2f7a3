"""What a job will cost: before it starts, from a sample of its genes, and again before each order."""

from dataclasses import replace

import numpy as np

from ...data.expression import Expression
from ...execution.budget import LONG_SECONDS, Estimate, admit, product_rate, resident_bytes
from . import cost
from .marginal import associate, count_pairs
from .options import Cmi2niSettings
from .rules import Rules, run_here

# The pilot is a run of order 0 on this many regulators and as many other genes, to see the graph's density.
_PILOT_GENES = 200
# A job with fewer triples of genes than this is short whatever its graph.
_PILOT_FROM_TRIPLES = 1e9

# Measured costs on one core: of transforming a value, of a pair at order 0, and of an edge that passes it.
_SECONDS_PER_VALUE = 3e-8
_SECONDS_PER_PAIR = 4e-8
_SECONDS_PER_EDGE = 3e-7
_BYTES_PER_PAIR = 18
_BYTES_PER_EDGE = 130

SHRINK = "Name fewer regulators, keep fewer genes with most_variable, or raise threshold."


class Planner:
    """Estimates a job, and refuses one that is too large."""

    def __init__(self, expression: Expression, rules: Rules, settings: Cmi2niSettings, cores: int) -> None:
        self._expression, self._rules, self._settings, self._cores = expression, rules, settings, cores

    def estimate(self) -> Estimate:
        """The cost of orders 0 and 1, which take most of the time under the minimum.

        The other rules remove few edges, so for them a dry run adds the higher orders on the same graph.
        """
        expression, rules, settings = self._expression, self._rules, self._settings
        n_genes, n_regulators = len(expression.genes), len(expression.regulators)
        pairs = count_pairs(expression)
        serial = pairs * _SECONDS_PER_PAIR
        parallel = (n_genes + n_regulators) * expression.n_samples * _SECONDS_PER_VALUE
        edges, tests, last = float(pairs), 0.0, 0
        if settings.dry_run or pairs * n_regulators * (1 + settings.subsamples) > _PILOT_FROM_TRIPLES:
            counts, weights = self._pilot()
            edges = weights.sum()
            far = settings.dry_run and rules.combine != "min"
            tests, seconds, last = self._ahead(counts, weights, 1, n_regulators if far else 1)
            serial += edges * _SECONDS_PER_EDGE + seconds * rules.sequential
            parallel += 4 * pairs * expression.n_samples / product_rate() + seconds * (not rules.sequential)
        memory = (
            n_regulators * (n_genes * _BYTES_PER_PAIR + 8 * expression.n_samples) + edges * _BYTES_PER_EDGE
        )
        work = f"{pairs:,} pairs" + (f" and some {tests:.1e} tests up to order {last}" if tests else "")
        estimate = self._sized(work, serial, parallel, memory)
        return replace(estimate, memory_bytes=estimate.memory_bytes + resident_bytes(expression))

    def admit_order(self, counts: np.ndarray, order: int) -> None:
        """Refuse an order that is too long, and announce a long one."""
        rules, weights = self._rules, np.ones(len(counts))
        tests, seconds, last = self._ahead(counts, weights, order, order)
        if seconds > LONG_SECONDS and rules.combine != "min" and rules.max_order is not None:
            # These rules prune little, so there is no point in waiting for a later order to be refused.
            tests, seconds, last = self._ahead(counts, weights, order, rules.max_order)
        orders = (
            f"order {order}" if last == order else f"orders {order} to {last}, if the graph stays as it is"
        )
        times = (seconds, 0.0) if rules.sequential else (0.0, seconds)
        estimate = self._sized(f"{tests:.1e} tests at {orders}", *times, len(counts) * (60 + 8 * order))
        remedy = f"Set max_order to {order - 1}, or leave it out. " + SHRINK
        announced = order == 1 and last == 1
        admit(estimate, replace(self._settings, progress=False) if announced else self._settings, remedy)

    def _sized(self, work: str, serial: float, parallel: float, memory: float) -> Estimate:
        """The estimate for so many seconds that cannot, and can, be shared among cores, with half-samples."""
        halves, cores = self._settings.subsamples, self._cores
        # Each half-sample is a job on one core, and is taken to cost as much as the whole.
        seconds = serial + parallel / cores + (serial + parallel) * -(-halves // cores)
        if halves:
            work += f", and the same on {halves:,} half-samples"
            memory *= 1 + min(halves, cores) * (self._settings.client is None)
        return Estimate(work, float(seconds), int(memory), cores)

    def _ahead(
        self, counts: np.ndarray, weights: np.ndarray, first: int, last: int
    ) -> tuple[float, float, int]:
        """Tests, seconds on one core and the last order, if these orders all ran on this graph."""
        rules, n_regulators = self._rules, len(self._expression.regulators)
        weights = np.bincount(counts, weights) * rules.visits
        counts = np.arange(len(weights))
        last = min(last, len(counts) - 1, last if rules.max_order is None else rules.max_order)
        tests, seconds, reached = 0.0, 0.0, 0
        for order in range(first, last + 1):
            planned = cost.tests(counts, order) @ weights
            if planned > rules.budget(order):
                break
            tests, reached = tests + planned, order
            seconds += cost.seconds(counts, order, n_regulators, rules) @ weights
            if tests > 1e18:  # past any cluster
                break
        return tests, seconds, reached

    def _pilot(self) -> tuple[np.ndarray, np.ndarray]:
        """Common neighbours of the edges among some genes, and how many edges of the job each stands for."""
        expression = self._expression
        regulators = expression.regulators
        others = np.setdiff1d(np.arange(len(expression.genes)), regulators)
        rng = np.random.default_rng(0)
        some, rest = (rng.permutation(genes)[:_PILOT_GENES] for genes in (regulators, others))
        genes = np.union1d(some, rest)
        sample = replace(
            expression,
            matrix=expression.matrix[:, genes],
            genes=expression.genes[genes],
            identity=expression.identity[genes],
            regulators=np.flatnonzero(np.isin(genes, some)),
        )
        if not count_pairs(sample):
            return np.zeros(0, dtype=np.int64), np.zeros(0)
        start = associate(sample, self._rules, run_here)
        scale, target_scale = len(regulators) / len(some), len(others) / max(1, len(rest))
        counts = np.rint(start.graph.common(start.sources, start.targets) * scale).astype(np.int64)
        return counts, scale * np.where(start.graph.numbers[start.targets] < 0, target_scale, scale)
