"""The time and memory that a search will take."""

import time

import numpy as np

from ....estimators import formulas
from ....estimators.base import Estimator
from ....execution.budget import LONG_SECONDS, product_rate
from ..base import Cost, Search
from .exhaustive import TABLE_ENTRIES
from .tiles import TripleLayout

# To rank and encode one value, measured in benchmarks.
_SECONDS_TO_ENCODE = 1e-7


def search_cost(search: Search, genes: Estimator, null_sizes: list[int]) -> Cost:
    """``genes`` may be a sample of the genes. ``null_sizes`` has the number of shuffles in each group."""
    expression, settings, n_pairs = search.expression, search.settings, search.n_pairs
    n_regulators, n_targets, n_nulls = len(search.regulators), len(search.targets), sum(null_sizes)
    free = expression.given is None
    n_triples = (
        TripleLayout.of_triples(search.regulators, search.targets).n_triples if free else n_pairs * n_targets
    )
    needs_triples = bool(formulas.weight(settings.score, (0, 1, 2)))
    # A product with few columns spends its time on preparing its rows.
    thinness = 1 + genes.row_overhead / max(1, n_targets, n_regulators * free)
    screen = genes.screen()  # for real targets only
    # The terms are: triples, singles, pairs of regulators, the finalists in float64, and single genes.
    flops = (
        needs_triples * (n_triples * thinness * screen.flops(3) + n_pairs * n_nulls * genes.flops(3))
        + n_regulators * thinness * (n_targets * screen.flops(2) + n_nulls * genes.flops(2))
        + n_pairs * (not n_nulls) * screen.flops(2)
        + n_targets * min(settings.top, n_pairs) * (genes.tuple_flops(3) + 2 * genes.tuple_flops(2))
        + len(expression.genes) * genes.tuple_flops(1)
    )
    seconds = flops / product_rate()
    if not genes.follows_product_rate and (settings.dry_run or seconds > LONG_SECONDS / 10):
        seconds = flops / _measured_rate(genes)
    values = expression.n_samples * (len(expression.genes) + n_nulls)

    # Memory: the encoded genes twice over, float32 tables of shifts and singles, and a tile for each core.
    pair_table = n_pairs * needs_triples
    tables = max(pair_table, min(pair_table * len(null_sizes), TABLE_ENTRIES))
    tables += min(n_regulators * n_targets, TABLE_ENTRIES) + n_regulators * n_nulls
    tile = 30 * genes.tile_side**2 + 12 * genes.tile_side * expression.n_samples * genes.rows.itemsize
    shared = 2 * values * genes.rows.itemsize + 4 * tables
    return Cost(float(seconds + _SECONDS_TO_ENCODE * values), shared, tile, n_nulls)


def _measured_rate(genes: Estimator) -> float:
    """The binned and grid estimators do not run at the rate of a matrix product, so a little is timed."""
    rng = np.random.default_rng(0)
    side = max(8, genes.tile_side // 4)
    pairs = rng.integers(len(genes.rows), size=(side, 2))
    others = genes.take(rng.integers(len(genes.rows), size=side))
    genes.crossed(pairs[:1], others)  # compiles
    start = time.thread_time()
    genes.crossed(pairs, others)
    return genes.flops(3) * side**2 / max(time.thread_time() - start, 1e-3)
