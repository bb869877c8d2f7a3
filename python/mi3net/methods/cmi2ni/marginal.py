"""Order 0: all correlations, the threshold, and the pairs that reach it."""

import math
from dataclasses import dataclass

import numpy as np

from ...common_options import Transform
from ...data.expression import BLOCK_VALUES, Expression, places_in
from ...estimators import gaussian
from ...estimators.discoveries import ALPHA
from ...estimators.transforms import reshape, standardize, transformed
from ...execution.stage import Arrays, Stage, spans
from . import chance
from .graph import Graph
from .rules import PAPER_THRESHOLD, Rules, Run
from .screen import TILE

_GENES_PER_BLOCK = 256
# A gene that keeps under this share of its sum of squares holds only rounding error.
_EXPLAINED = 1e-14


@dataclass(frozen=True)
class Associations:
    """What order 0 leaves. Edges are numbered as in ``graph.py``."""

    correlation: np.ndarray  # genes by regulators
    graph: Graph
    sources: np.ndarray
    targets: np.ndarray
    threshold: float  # in nats
    n_pairs: int
    freedom: int  # samples, less the mean and the rank of the design
    flat: np.ndarray  # genes with no variance left

    def correlations(self, edges: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.correlation[self.targets[edges], self.sources[edges]]


def _rows(expression: Expression, transform: Transform, genes: np.ndarray) -> np.ndarray:
    """What the design leaves of the transformed genes, at length 1, so that products are correlations.

    The samples are in the projection's order. A gene that the design explains in full becomes zeros.
    """
    values, design = expression.grouped_values(genes), expression.design
    if not design.rank:
        return transformed(values, transform) / math.sqrt(expression.n_samples - 1)
    # Ranks have a harmless scale, and the projection centres them.
    rows = standardize(values) if transform == "standardize" else reshape(values, transform)
    before = np.einsum("gs,gs->g", rows, rows)
    design.projection.remove_in_place(rows)
    squares = np.einsum("gs,gs->g", rows, rows)
    rows /= np.where(squares > _EXPLAINED * before, np.sqrt(squares), np.inf)[:, None]
    return rows


def _regulator_block(expression: Expression, transform: Transform, span: slice) -> Arrays:
    return (_rows(expression, transform, expression.regulators[span]),)


def _correlation_block(
    expression: Expression, transform: Transform, regulators: np.ndarray, span: slice
) -> Arrays:
    if len(regulators) == len(expression.genes):  # the matrix is symmetric, so half of it will do
        rows, regulators = regulators[span], regulators[: span.stop]
    else:
        rows = _rows(expression, transform, np.arange(span.start, span.stop))
    unevenness = chance.unevenness(rows, expression.design.strata[expression.design.projection.order])
    return (
        gaussian.correlations(rows, regulators),
        chance.spikiness(rows),
        unevenness,
        np.ptp(rows, axis=1) == 0,
    )


_REGULATORS = Stage("regulator-rows", 1, "Reading regulators", _regulator_block)
_CORRELATIONS = Stage("correlations", 1, "Correlations", _correlation_block)


def _correlate(expression: Expression, transform: Transform, run: Run) -> Arrays:
    """The correlations, genes by regulators; each gene's spikiness and unevenness; and which are flat."""
    n_genes, regulators = len(expression.genes), expression.regulators
    step = min(_GENES_PER_BLOCK, BLOCK_VALUES // expression.n_samples)
    shared = (expression, transform)
    rows = np.empty((len(regulators), expression.n_samples))
    for span, (block,) in run(_REGULATORS, shared, spans(len(regulators), step)):
        rows[span] = block
    correlation = np.empty((n_genes, len(regulators)))
    spikiness, flat = np.empty(n_genes), np.empty(n_genes, dtype=bool)
    unevenness = np.empty((n_genes, expression.design.strata.max() + 1))
    for span, arrays in run(_CORRELATIONS, (*shared, rows), spans(n_genes, step)):
        block, spikiness[span], unevenness[span], flat[span] = arrays
        correlation[span, : block.shape[1]] = block
    # Two regulators have two entries, which must agree to the last bit.
    for span in spans(len(regulators), _GENES_PER_BLOCK):
        lower = correlation[regulators[span], : span.stop]
        square = lower[:, span]
        lower[:, span] = np.tril(square) + np.tril(square, -1).T
        correlation[regulators[: span.stop], span] = lower.T
    return correlation, spikiness, unevenness, flat


def count_pairs(expression: Expression) -> int:
    """Pairs that hold a regulator, and are not two probes of one gene."""

    def pairs(genes: np.ndarray | np.integer, regulators: np.ndarray | np.integer) -> int:
        return int(np.sum(regulators * (genes - regulators) + regulators * (regulators - 1) // 2))

    probes = np.bincount(expression.identity)
    regulating = np.bincount(expression.identity[expression.regulators], minlength=len(probes))
    return pairs(probes.sum(), regulating.sum()) - pairs(probes, regulating)


def _candidate_block(
    expression: Expression,
    correlation: np.ndarray,
    spikiness: np.ndarray,
    unevenness: np.ndarray,
    cuts: tuple[float, float],
    start: int,
) -> Arrays:
    """One tile of sources, each pair once.

    Returns the sources, targets and evidence of the pairs whose squared correlation reaches the first cut,
    and the evidence of all that reach either.
    """
    regulators = expression.regulators
    numbers = places_in(regulators, len(expression.genes))
    genes = np.flatnonzero((numbers < 0) | (numbers > start))
    squares = np.square(correlation[genes, start : start + TILE])
    tile = np.arange(start, start + squares.shape[1])
    later = (numbers[genes, None] < 0) | (numbers[genes, None] > tile)
    passing = (squares >= min(cuts)) & later & expression.different_genes(genes, regulators[tile])
    rows, columns = np.divmod(np.flatnonzero(passing), len(tile))
    sources, targets, squares = tile[columns], genes[rows], squares[rows, columns]
    inflation = 1.0
    if unevenness.shape[1] > 1:
        inflation = np.maximum((unevenness[genes] @ unevenness[regulators[tile]].T)[rows, columns], 1)
    evidence = chance.evidence(squares, spikiness[regulators[sources]] * spikiness[targets], inflation)
    kept = np.flatnonzero(squares >= cuts[0])
    return sources[kept].astype(np.int32), targets[kept].astype(np.int32), evidence[kept], evidence


_ORDER_0 = Stage("order-0", 1, "Order 0", _candidate_block)


def associate(expression: Expression, rules: Rules, run: Run) -> Associations:
    """Correlate all pairs, choose the threshold unless it is given, and keep the pairs that reach it."""
    correlation, spikiness, unevenness, flat = _correlate(expression, rules.transform, run)
    regulators, n_pairs = expression.regulators, count_pairs(expression)
    freedom = expression.design.freedom
    if rules.threshold is not None or rules.transform == "standardize":
        spikiness[:] = 0  # with values as given, extreme samples are the signal, as in a knock-out design
    if rules.threshold is not None:
        unevenness = unevenness[:, :0]  # a threshold that is given applies as it stands
    threshold = PAPER_THRESHOLD if rules.threshold is None else rules.threshold
    # Zero rows have a correlation of exactly 0, and get no edge even at a threshold of 0.
    least = max(gaussian.squared_correlation(threshold), np.finfo(float).tiny)
    nominal = chance.critical_square(ALPHA, freedom) if rules.threshold is None else least
    shared = (expression, correlation, spikiness, unevenness, (least, nominal))
    tiles = [tile for _, tile in run(_ORDER_0, shared, range(0, len(regulators), TILE))]
    critical, most = 0.0, 1.0
    if rules.threshold is None:
        if rules.transform != "standardize":
            # No p-value of ranks is under 2 / (N - 1)!, the chance that two genes order the samples
            # alike or in reverse but for one swap of neighbours.
            most = chance.critical_square(2 * math.exp(-math.lgamma(expression.n_samples)), freedom)
        critical = chance.significant_square([tile[-1] for tile in tiles], most, n_pairs, freedom)
        threshold = max(threshold, float(gaussian.mutual_information(np.sqrt(critical))))
    passing = [(tile[2] >= critical) & (most >= critical) for tile in tiles]
    sources, targets = (
        np.concatenate([tile[end][kept] for tile, kept in zip(tiles, passing, strict=True)]) for end in (0, 1)
    )
    del tiles
    graph = Graph.of(len(expression.genes), regulators, sources, targets)
    return Associations(correlation, graph, sources, targets, threshold, n_pairs, freedom, flat)
