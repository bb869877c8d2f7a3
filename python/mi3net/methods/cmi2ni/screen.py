"""Order 1 on a dense graph: a float32 scan that names the few genes that can decide each edge.

It decides nothing itself. The shortlist holds every gene whose test is within rounding error of the best,
and every gene whose test is too ill-conditioned for float32, so the float64 result is that of a full search.
"""

import math

import numpy as np

from ...estimators.gaussian import excess_ratio
from ...estimators.jit import jit_fast

# Sources whose rows stay in cache while the targets' rows pass by. Edges are listed tile by tile.
TILE = 64
SHORTLIST = 8

# With correlations under the first of these and a determinant over the second,
# float32 gets the root of an excess right to a tenth of these margins.
_CLOSEST = 0.975
_LEAST_DETERMINANT = np.float32(2e-3)
_RELATIVE_MARGIN = 5e-3
_ABSOLUTE_MARGIN = 2e-4

# Non-negative floats order as their bits do, and integer minima vectorise.
_ABSENT = np.int32(0x7FFFFFFF)
_DELICATE = np.int32(-1)


@jit_fast
def _load(
    correlation: np.ndarray, bits: np.ndarray, gene: int, close: float, rows: np.ndarray, row: int
) -> None:
    """A gene's correlations in float32, with NaN for regulators that are not its neighbours.

    Those of at least ``close`` become 1, which leaves no determinant and so marks their tests as delicate.
    """
    for regulator in range(correlation.shape[1]):
        r = correlation[gene, regulator]
        rows[row, regulator] = r if abs(r) < close else 1.0
    for word in range(bits.shape[1]):
        present = bits[gene, word]
        for bit in range(64):
            place = np.uint64(word * 64 + bit)
            value = rows[row, place]
            rows[row, place] = value if (present >> np.uint64(bit)) & np.uint64(1) else np.float32(np.nan)


@jit_fast
def _scan(rows: np.ndarray, row: int, r: float, inclusive: bool, flip: int, keys: np.ndarray) -> np.uint32:
    """Give each regulator a key that is smaller for a better test, and return the best."""
    one = np.float32(1)
    best = np.uint32(_ABSENT)
    for gene in range(len(keys)):
        with_x, with_y = rows[row, gene], rows[TILE, gene]
        a, b, c = one - with_x * with_x, one - with_y * with_y, r - with_x * with_y
        determinant = a * b - c * c
        value = excess_ratio(c * c, determinant, a if inclusive else one, b if inclusive else one)
        other = _DELICATE if c == c else _ABSENT
        key = np.int32(np.float32(value).view(np.int32) ^ flip) if determinant > _LEAST_DETERMINANT else other
        keys[gene] = key
        best = min(best, np.uint32(key))
    return best


@jit_fast
def _worst_key(best: np.uint32, flip: int) -> np.int32:
    """The largest key that rounding could have put behind the best."""
    if best == _ABSENT:
        return np.int32(_ABSENT - 1)
    root = math.sqrt(np.int32(np.int32(best) ^ flip).view(np.float32))
    margin = root * _RELATIVE_MARGIN + _ABSOLUTE_MARGIN
    root = max(root - margin, 0.0) if flip else root + margin
    return np.int32(np.float32(root * root).view(np.int32) ^ flip)


@jit_fast
def _collect(keys: np.ndarray, worst: np.int32, shortlists: np.ndarray, edge: int) -> int:
    """List the genes with a key up to ``worst``. Returns their number, or -1 if they do not fit."""
    count, start, stop = 0, np.uint64(0), np.uint64(len(keys))
    while start < stop:  # each pass vectorises, and finds the first and the last of those that are left
        first, last = _ABSENT, np.int32(-1)
        for gene in range(start, stop):
            listed = keys[gene] <= worst
            first = min(first, np.int32(gene) if listed else _ABSENT)
            last = max(last, np.int32(gene) if listed else np.int32(-1))
        if last < 0:
            break
        if count + 2 > SHORTLIST:
            return -1
        shortlists[edge, count] = first
        shortlists[edge, count + 1] = _ABSENT if first == last else last
        count += 1 if first == last else 2
        start, stop = np.uint64(first + 1), np.uint64(last)
    return count


@jit_fast
def _screen(
    correlation: np.ndarray,
    regulators: np.ndarray,
    bits: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    chosen: np.ndarray,
    inclusive: bool,
    flip: int,
    close: float,
    rows: np.ndarray,
    keys: np.ndarray,
    loaded: np.ndarray,
    shortlists: np.ndarray,
    lengths: np.ndarray,
) -> None:
    for edge in chosen:
        source, target = sources[edge], targets[edge]
        for row, gene in ((source % TILE, np.int64(regulators[source])), (TILE, np.int64(target))):
            if loaded[row] != gene:
                _load(correlation, bits, gene, close, rows, row)
                loaded[row] = gene
        r = np.float32(correlation[target, source])
        best = _scan(rows, source % TILE, r, inclusive, flip, keys)
        lengths[edge] = _collect(keys, _worst_key(best, flip), shortlists, edge)


def shortlist(
    correlation: np.ndarray,
    regulators: np.ndarray,
    bits: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    chosen: np.ndarray,
    *,
    inclusive: bool,
    largest: bool,
    near_copy: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each edge's candidates, and their number: -1 if it is not among ``chosen`` or needs a full search."""
    shortlists = np.full((len(sources), SHORTLIST), _ABSENT)
    lengths = np.full(len(sources), -1, dtype=np.int32)
    if len(chosen):
        width = bits.shape[1] * 64
        # Copies have rules of their own, so they count as delicate.
        close = min(_CLOSEST, near_copy)
        flip = _ABSENT if largest else np.int32(0)
        scratch = np.zeros((TILE + 1, width), np.float32), np.empty(width, np.int32), np.full(TILE + 1, -1)
        graph = correlation, regulators, bits, sources, targets
        _screen(*graph, chosen, inclusive, flip, close, *scratch, shortlists, lengths)
        shortlists.sort(axis=1)  # ties go to the first gene, as in a full search
    return shortlists, lengths
