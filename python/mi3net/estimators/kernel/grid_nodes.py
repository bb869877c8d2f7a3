"""Where a gene's nodes lie, and how its weights are sharpened. ``grid.py`` explains both."""

import numpy as np

from ..jit import jit

# With this many nodes and the bits below, a position fits in 16 bits.
MOST_NODES = 64
# A sample's *position* is the number of the node below it, then this many bits for the way to the next.
BITS = 10
STEPS = 1 << BITS


def place_nodes(
    values: np.ndarray, spacing: float
) -> tuple[np.ndarray, int, np.ndarray, np.ndarray, int, int]:
    """One gene's entries in the fields of ``Grid``."""
    distinct, counts = np.unique(values, return_counts=True)
    # Without a common value, the median gets the node: outliers can squeeze all else into one interval.
    middle = np.searchsorted(np.cumsum(counts), len(values) / 2)
    centre = int(counts.argmax() if counts.max() > len(values) / 10 else middle)
    commonest = distinct[centre]
    # Where nodes run out, they thin out in the tails first.
    thinning = 0.0
    while len(nodes := _nodes(distinct, centre, spacing, thinning)) > MOST_NODES:
        thinning += 0.25
        spacing *= 1.02
    positions = np.rint(np.interp(values, nodes, np.arange(len(nodes))) * STEPS).astype(np.uint16)
    padded = np.zeros(MOST_NODES)
    padded[: len(nodes)] = nodes
    stencil = _stencil(positions, nodes)
    return (
        positions,
        len(nodes),
        padded,
        stencil,
        int(np.searchsorted(nodes, commonest)),
        len(values) - counts[centre],
    )


def _nodes(distinct: np.ndarray, centre: int, spacing: float, thinning: float) -> np.ndarray:
    below = _nodes_upward(-distinct[centre::-1], spacing, thinning)
    return np.concatenate([-below[:0:-1], _nodes_upward(distinct[centre:], spacing, thinning)])


def _nodes_upward(distinct: np.ndarray, spacing: float, thinning: float) -> np.ndarray:
    nodes = np.empty(len(distinct))
    return nodes[: _choose_nodes(np.ascontiguousarray(distinct), spacing, thinning, nodes)]


@jit
def _choose_nodes(distinct: np.ndarray, spacing: float, thinning: float, nodes: np.ndarray) -> int:
    """Each node is the last value within reach of the one before, or else the next. Returns their number.

    Beyond two standard deviations, the reach grows as the distance from the mean to the power ``thinning``.
    """
    count, reach = 0, -np.inf
    for place in range(len(distinct)):
        if place + 1 == len(distinct) or distinct[place + 1] > reach:
            nodes[count] = here = distinct[place]
            reach = here + spacing * max(1.0, abs(here) / 2) ** thinning
            count += 1
    return count


def _stencil(positions: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """What sharpening adds to each node from the weight below it, its own, and the one above.

    Linear interpolation overstates a function by half its second derivative times the variance that it
    adds. Each interval's variance is charged to the second differences at its ends, where those are sound.
    """
    count, gaps = len(nodes), np.diff(nodes)
    below, way = positions >> BITS, (positions & (STEPS - 1)) / STEPS
    weights = np.bincount(below, 1 - way, count + 1) + np.bincount(below + 1, way, count + 1)
    variances = np.bincount(below, way * (1 - way), count)[:-1] * gaps**2
    stencil = np.zeros((3, MOST_NODES))
    if count < 3:
        return stencil
    # An inner node's second difference is sound for one of its two intervals if the other is of like length.
    lower, upper = gaps[:-1], gaps[1:]
    for_upper = (lower / upper > 1 / 2) & (lower / upper < 3)
    for_lower = (upper / lower > 1 / 2) & (upper / lower < 3)
    each_end = variances / np.maximum(np.append(0, for_upper) + np.append(for_lower, 0), 1)
    charges = for_lower * each_end[:-1] + for_upper * each_end[1:]
    # The limit keeps the stencil small beside a very short interval.
    shares = np.minimum(charges / weights[1 : count - 1] / (lower + upper), np.minimum(lower, upper) / 4)
    down, up = shares / lower, shares / upper
    stencil[2, : count - 2], stencil[1, 1 : count - 1], stencil[0, 2:count] = -down, down + up, -up
    return stencil
