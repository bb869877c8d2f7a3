"""The time and memory that a search will take."""

import time

import numpy as np

from ...data.expression import Expression
from ...estimators import formulas
from ...estimators.base import Estimator
from ...execution.budget import LONG_SECONDS, Estimate, product_rate, resident_bytes
from .options import PairSettings
from .search import TABLE_ENTRIES
from .tiles import Layout

# Seconds on one core, measured in benchmarks: to rank and encode a value, and to test a model on a sample.
_ENCODE, _TEST = 6e-8, 6e-8
_MODEL_BYTES = 1000


def estimate(
    expression: Expression,
    genes: Estimator,
    regulators: np.ndarray,
    targets: np.ndarray,
    null_sizes: np.ndarray,
    settings: PairSettings,
    cores: int,
) -> Estimate:
    """``genes`` may be a sample of the genes. ``null_sizes`` has the number of shuffles in each group."""
    n_regulators, n_targets, n_nulls = len(regulators), len(targets), int(null_sizes.sum())
    if expression.given is None:
        n_pairs, searches = n_regulators * (n_regulators - 1) // 2, 1
        n_triples = Layout.of_triples(regulators, targets).n_triples
    else:
        n_pairs, searches = n_regulators, 1 + settings.given_shuffles
        n_triples = float(n_pairs * n_targets)
    n_models = n_targets * min(settings.top, n_pairs)
    needs_triples = bool(formulas.weight(settings.score, (0, 1, 2)))
    # A product with few columns spends its time on preparing its rows.
    thinness = 1 + genes.row_overhead / max(1, n_targets, n_regulators * (expression.given is None))
    screen = genes.screen()  # for real targets only
    flops = (
        needs_triples
        * searches
        * (n_triples * thinness * screen.flops(3) + n_pairs * n_nulls * genes.flops(3))
        + n_regulators * thinness * (n_targets * screen.flops(2) + n_nulls * genes.flops(2))
        + n_pairs * (not n_nulls) * screen.flops(2)
        + searches * n_models * (genes.tuple_flops(3) + 2 * genes.tuple_flops(2))
        + len(expression.genes) * genes.tuple_flops(1)
    )
    seconds = flops / product_rate()
    if not genes.follows_product_rate and (settings.dry_run or seconds > LONG_SECONDS / 10):
        seconds = flops / _measured_rate(genes)
    values = expression.n_samples * (len(expression.genes) + n_nulls)
    seconds = (seconds + _TEST * n_models * expression.n_samples * bool(n_nulls)) / cores + _ENCODE * values
    # A half-sample has half the samples, and a little work that does not shrink with them.
    seconds *= 1 + settings.subsamples / searches * 0.6**genes.sample_power

    pair_table = n_pairs * searches * needs_triples
    tables = max(pair_table, min(pair_table * len(null_sizes), TABLE_ENTRIES))
    tables += min(n_regulators * n_targets, TABLE_ENTRIES) + n_regulators * n_nulls
    tile = 30 * genes.tile_side**2 + 12 * genes.tile_side * expression.n_samples * genes.rows.itemsize
    memory = (
        resident_bytes(expression)
        + 2 * values * genes.rows.itemsize
        + 4 * tables
        + _MODEL_BYTES * n_models * searches
        + tile * (cores if settings.client is None else 1)
    )
    work = f"{n_pairs:,} pairs for {n_targets:,} targets" + (
        f" and {n_nulls:,} shuffled ones" if n_nulls else ""
    )
    return Estimate(f"{work}, on {expression.n_samples:,} samples", float(seconds), int(memory), cores)


def _measured_rate(genes: Estimator) -> float:
    """The binned and grid estimators do not run at the rate of a matrix product, so a little is timed."""
    rng = np.random.default_rng(0)
    side = max(8, genes.tile_side // 4)
    pairs, others = (
        rng.integers(len(genes.rows), size=(side, 2)),
        genes.take(rng.integers(len(genes.rows), size=side)),
    )
    genes.crossed(pairs[:1], others)  # compiles
    start = time.thread_time()
    genes.crossed(pairs, others)
    return genes.flops(3) * side**2 / max(time.thread_time() - start, 1e-3)
