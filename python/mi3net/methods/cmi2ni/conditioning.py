"""The conditional tests of one order, in float64.

A test of the edge between X and Y given a set Z needs a = var(X | Z), b = var(Y | Z) and c = cov(X, Y | Z),
from which ``gaussian.excess`` follows. Adding one gene G to the set changes every covariance in the same way:

    cov(U, V | Z, G) = cov(U, V | Z) - cov(U, G | Z) cov(V, G | Z) / var(G | Z)

That is one *step* of Cholesky's method. The *candidates* are the edge's common neighbours, and their sets are
visited as a tree in which a node at *depth* d has chosen d of them. Each step down is applied to all later
candidates at once, so the last gene of a set costs a few vectorised operations at any order.
"""

import math

import numpy as np

from ...estimators.gaussian import SINGULAR, excess
from ...estimators.jit import jit, jit_fast
from .graph import has_bit, list_common, toggle

MIN, MAX, GMEAN = 0, 1, 2
COMBINE = {"min": MIN, "max": MAX, "gmean": GMEAN}

# Correlations closer than this are equal, as those of exact duplicates are but for rounding.
_TIE = 1e-9

# The work array is depths by these five rows by candidates. Given the genes chosen so far, the rows hold a
# candidate's covariances with X and with Y, and its variance; 1 if its set is judged by CMI2 and 0 if by CMI;
# and its *loading*, which is its covariance with the gene G chosen at this depth over G's standard deviation.
_WITH_X, _WITH_Y, _VARIANCE, _INCLUSIVE, _LOADING = range(5)
# The columns of ``ends``, which has a row for each depth.
_A, _B, _C = range(3)

# One over G's standard deviation, the loadings of X and Y, and G's entry in the row ``_INCLUSIVE``.
Step = tuple[float, float, float, float]
_NO_STEP = (0.0, 0.0, 0.0, 1.0)

# The innermost loop runs on to a multiple of this, since a scalar remainder costs more than the padding.
_LANES = 8


@jit
def _may_explain(with_x: float, with_y: float, r: float, near_copy: float) -> bool:
    """Whether a gene with these correlations to X and Y may be conditioned on. ``r`` is that of X with Y.

    Two near copies would each explain the other's edges, and both lose them. So a copy of one end may stand
    in for it only if it is the closer of the two to the other end.
    """
    copies_x, copies_y, limit = abs(with_x) >= near_copy, abs(with_y) >= near_copy, abs(r) + _TIE
    return not ((copies_x & (abs(with_y) <= limit)) | (copies_y & (abs(with_x) <= limit)))


@jit
def _by_cmi2(with_x: float, with_y: float, inclusive: bool, near_copy: float) -> bool:
    """CMI2 grows without bound as a set comes to determine an end, so a set with a copy is judged by CMI."""
    return inclusive & (max(abs(with_x), abs(with_y)) < near_copy)


@jit_fast
def _covariance_given_one(with_x: float, with_y: float, r: float) -> float:
    """Compiled apart, so that this difference of near equals is rounded only once, as in ``_finish``."""
    return r - with_x * with_y


@jit
def _start(
    correlation: np.ndarray,
    x: int,
    y: int,
    r: float,
    genes: np.ndarray,
    count: int,
    inclusive: bool,
    near_copy: float,
    work: np.ndarray,
) -> int:
    """Fill depth 0 from the first ``count`` genes, and return how many of them may explain the edge."""
    kept = np.uint64(0)
    for place in range(count):
        gene = genes[place]
        with_x, with_y = correlation[x, np.uint64(gene)], correlation[y, np.uint64(gene)]
        if _may_explain(with_x, with_y, r, near_copy):
            genes[kept] = gene
            work[0, _WITH_X, kept], work[0, _WITH_Y, kept], work[0, _VARIANCE, kept] = with_x, with_y, 1.0
            work[0, _INCLUSIVE, kept] = _by_cmi2(with_x, with_y, inclusive, near_copy)
            kept += np.uint64(1)
    return int(np.int64(kept))


@jit
def _inverse(variance: float) -> float:
    """One over a variance, or 0 for a gene that those before it determine, which adds nothing to a set."""
    return 1 / variance if variance > SINGULAR else 0.0


@jit
def _gather(
    correlation: np.ndarray,
    row: int,
    genes: np.ndarray,
    count: int,
    depth: int,
    chosen: int,
    work: np.ndarray,
) -> None:
    """Covariances of the candidate ``chosen``, whose correlations are in ``row``, with the later ones."""
    first, stop = np.uint64(chosen + 1), np.uint64(count)
    for place in range(first, stop):
        work[depth, _LOADING, place] = correlation[row, np.uint64(genes[place])]
    for earlier in range(depth):
        factor = work[earlier, _LOADING, chosen]
        for place in range(first, stop):
            work[depth, _LOADING, place] -= factor * work[earlier, _LOADING, place]


@jit
def _step(work: np.ndarray, ends: np.ndarray, depth: int, chosen: int) -> Step:
    """Condition the edge's ends on one more candidate, and return the step for the later candidates."""
    scale = math.sqrt(_inverse(work[depth, _VARIANCE, chosen]))
    x, y = work[depth, _WITH_X, chosen] * scale, work[depth, _WITH_Y, chosen] * scale
    ends[depth + 1, _A] = ends[depth, _A] - x * x
    ends[depth + 1, _B] = ends[depth, _B] - y * y
    ends[depth + 1, _C] = ends[depth, _C] - x * y
    return scale, x, y, work[depth, _INCLUSIVE, chosen]


@jit_fast
def _after(work: np.ndarray, depth: int, place: np.uint64, step: Step) -> tuple[float, ...]:
    """A candidate's five entries after a step."""
    scale, x, y, flag = step
    loading = work[depth, _LOADING, place] * scale
    return (
        work[depth, _WITH_X, place] - x * loading,
        work[depth, _WITH_Y, place] - y * loading,
        work[depth, _VARIANCE, place] - loading * loading,
        work[depth, _INCLUSIVE, place] * flag,
        loading,
    )


@jit
def _descend(work: np.ndarray, depth: int, step: Step, first: int, count: int) -> None:
    """Fill the next depth, for the candidates from ``first`` on."""
    below = depth + 1
    for place in range(np.uint64(first), np.uint64(count)):
        (
            work[below, _WITH_X, place],
            work[below, _WITH_Y, place],
            work[below, _VARIANCE, place],
            work[below, _INCLUSIVE, place],
            work[depth, _LOADING, place],
        ) = _after(work, depth, place, step)


@jit_fast
def _finish(
    work: np.ndarray,
    depth: int,
    step: Step,
    given: tuple[float, float, float],
    first: int,
    count: int,
    sign: float,
    best: float,
    values: np.ndarray,
) -> bool:
    """Take the last step, and complete the set with each candidate in turn.

    ``values`` gets each excess times ``sign``, so that lower is better. Returns whether any beats ``best``.
    """
    a, b, c = given
    better = False
    for place in range(np.uint64(first), np.uint64(count + (first - count) % _LANES)):
        x, y, variance, flag, _ = _after(work, depth, place, step)
        weight = _inverse(variance)
        value = sign * excess(a - x * x * weight, b - y * y * weight, c - x * y * weight, flag > 0)
        values[place] = value
        better |= (value < best) & (place < np.uint64(count))
    return better


@jit
def judge(
    correlation: np.ndarray,
    regulators: np.ndarray,
    numbers: np.ndarray,
    bits: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    shortlists: np.ndarray,
    lengths: np.ndarray,
    inclusive: bool,
    combine: int,
    near_copy: float,
    remove_under: float,
    genes: np.ndarray,
    path: np.ndarray,
    work: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
    excesses: np.ndarray,
    deciding: np.ndarray,
) -> None:
    """Fill ``excesses`` and ``deciding`` for each edge that has a usable set of ``len(path)`` genes.

    An edge whose excess is under ``remove_under`` leaves ``bits`` at once. ``shortlists`` and ``lengths``
    are those of ``screen.shortlist``. ``path`` holds the candidate that is chosen at each depth.
    """
    last = len(path) - 1
    sign = -1.0 if combine == MAX else 1.0
    for edge in range(len(sources)):
        source, y = sources[edge], np.int64(targets[edge])
        x = regulators[source]
        if not has_bit(bits, y, source):
            continue
        count = np.int64(lengths[edge])
        for listed in range(count):
            gene = genes[listed] = shortlists[edge, listed]
            if not (has_bit(bits, x, gene) & has_bit(bits, y, gene)):
                count = np.int64(-1)  # a removal since the screen has spoilt its list
        if count < 0:
            count = list_common(bits, x, y, genes)
        r = correlation[y, source]
        best, logarithms, tests = math.inf, 0.0, 0
        depth, place, step = np.int64(0), np.int64(0), _NO_STEP
        if last == 0 and combine != GMEAN:
            # Sets of one gene need no tree. Setting one up would take longer than the tests of a shortlist.
            for listed in range(count):
                gene = genes[listed]
                u, v = correlation[x, np.uint64(gene)], correlation[y, np.uint64(gene)]
                a, b, c = 1 - u * u, 1 - v * v, _covariance_given_one(u, v, r)
                value = sign * excess(a, b, c, _by_cmi2(u, v, inclusive, near_copy))
                if value < best and _may_explain(u, v, r, near_copy):
                    best, deciding[edge, 0] = value, gene
            depth = np.int64(-1)
        else:
            count = _start(correlation, x, y, r, genes, count, inclusive, near_copy, work)
            ends[0, _A], ends[0, _B], ends[0, _C] = 1.0, 1.0, r
        while depth >= 0:
            # Go down if enough candidates are left to complete a set, else finish any sets here and go up.
            if depth < last and place < count - (last - depth):
                path[depth] = place
                step = _step(work, ends, depth, place)
                _gather(correlation, regulators[genes[place]], genes, count, depth, place, work)
                if depth + 1 < last:
                    _descend(work, depth, step, place + 1, count)
                depth, place = depth + 1, place + 1
                continue
            if depth == last:
                given = ends[last, _A], ends[last, _B], ends[last, _C]
                better = _finish(work, max(last - 1, 0), step, given, place, count, sign, best, values)
                for final in range(place, count if better or combine == GMEAN else place):
                    if values[final] < best:
                        best, path[last] = values[final], final
                        for member in range(last + 1):
                            deciding[edge, member] = genes[path[member]]
                    if combine == GMEAN and not math.isnan(values[final]):
                        logarithms += math.log(math.log1p(values[final]))
                        tests += 1
            depth -= 1
            place = path[depth] + 1
        if best < math.inf:
            excesses[edge] = math.expm1(math.exp(logarithms / tests)) if combine == GMEAN else sign * best
            if excesses[edge] < remove_under:
                toggle(bits, source, x, y, numbers[y])


def scratch(order: int, n_regulators: int) -> tuple[np.ndarray, ...]:
    """The arrays from ``genes`` to ``values`` that ``judge`` works in."""
    return (
        np.empty(n_regulators, dtype=np.int32),
        np.zeros(order, dtype=np.int64),
        np.zeros((order, _LOADING + 1, n_regulators + _LANES)),
        np.empty((order, 3)),
        np.empty(n_regulators + _LANES),
    )
