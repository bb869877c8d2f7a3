"""Order 1 on a dense graph: a float32 scan that names the few genes that can decide each edge.

An edge between X and Y is decided by its *best* test: that of the common neighbour Z with the smallest
excess, or with the largest under ``combine="max"``. The scan decides nothing itself. It gives each edge a
*shortlist* for float64 to test, which holds every gene whose test is within rounding error of the best, and
every *delicate* gene: one whose test is too ill-conditioned for float32. A full search would give the same.

The scan runs over all regulators, neighbours or not, because that needs no gathering and so vectorises. With
r the correlation of X and Y, and x and y their correlations with Z, the terms of ``gaussian.excess`` are
a = 1 - x^2, b = 1 - y^2 and c = r - x y. The smallest excess is found in two steps. A cheap lower bound is
taken for each *chunk* of regulators, and then only the chunks that could hold the best are tested.
"""

import math

import numpy as np

from ...estimators.gaussian import excess_ratio
from ...estimators.jit import jit_fast
from ...estimators.vectormath import aligned_zeros
from .graph import lowest_bit

# Edges are listed in tiles of this many sources, whose rows stay in the cache as the targets' rows pass by.
TILE = 64
# An edge with more candidates than this gets a full search in float64.
SHORTLIST = 8
# Regulators in a chunk. Smaller chunks are ruled out more often, but each costs a reduction across a vector.
_CHUNK = 128

# With correlations under the first of these and a determinant ab - c^2 over the second, float32 gets the root
# of an excess right to a tenth of the two margins.
_CLOSEST = 0.975
_LEAST_DETERMINANT = np.float32(2e-3)
_RELATIVE_MARGIN = 5e-3
_ABSOLUTE_MARGIN = 2e-4

# A test's *key* is the bits of its excess, flipped where the largest is wanted, so a lower key is better.
# Floats that are not negative order as their bits do, and the compiler vectorises minima only of integers.
# A gene that is no common neighbour has the highest key, and a delicate one the lowest. The *bar* is the
# highest key that is shortlisted.
_ABSENT = np.int32(0x7FFFFFFF)
_DELICATE = np.int32(-1)
# This keeps an excess above 0, whose flipped key would be that of an absent gene.
_TINY = np.float32(1e-20)


@jit_fast
def _load(correlation: np.ndarray, bits: np.ndarray, gene: int, rows: np.ndarray, row: int) -> None:
    """A gene's correlations in float32, with NaN for the regulators that are not its neighbours."""
    for regulator in range(correlation.shape[1]):
        rows[row, regulator] = correlation[gene, regulator]
    for word in range(bits.shape[1]):
        present = bits[gene, word]
        for bit in range(64):
            place = np.uint64(word * 64 + bit)
            value = rows[row, place]
            rows[row, place] = value if (present >> np.uint64(bit)) & np.uint64(1) else np.float32(np.nan)


@jit_fast
def _bound(rows: np.ndarray, row: int, r: float, inclusive: bool, bounds: np.ndarray) -> int:
    """Give each chunk a key that none of its tests is under, and return the chunk with the lowest.

    With q = c^2 / (ab - c^2), the excess is at least q / a + q / b for CMI2, which is at least
    2 c^2 / (ab)^(3/2). For CMI it is at least 2 q, and so 2 c^2 / (ab). As (ab)^-p >= 1 + p (x^2 + y^2),
    it is at least 2 p^2 (c (1 / p + x^2 + y^2))^2, with p = 3/4 or 1/2. That needs no division.
    """
    p = np.float32(0.75 if inclusive else 0.5)
    offset, scale = np.float32(1) / p, np.float32(2) * p * p
    lowest = np.int64(_ABSENT) << 32
    for chunk in range(len(bounds)):
        least = _ABSENT
        for place in range(_CHUNK):
            gene = np.uint64(chunk * _CHUNK + place)
            x, y = rows[row, gene], rows[TILE, gene]
            root = np.float32((r - x * y) * (offset + x * x + y * y))
            least = min(least, np.int32(root.view(np.int32) & _ABSENT))
        root = np.int32(least).view(np.float32)
        bounds[chunk] = np.int32(np.float32(scale * root * root).view(np.int32) & _ABSENT)
        lowest = min(lowest, np.int64(least) << 32 | chunk)
    return int(lowest & 0xFFFFFFFF)


@jit_fast
def _test(
    rows: np.ndarray,
    row: int,
    r: float,
    chunk: int,
    inclusive: bool,
    flip: int,
    least: float,
    keys: np.ndarray,
) -> np.int32:
    """Give each regulator of a chunk its key, and return the lowest. ``least`` is the limit on a and b."""
    one, lowest = np.float32(1), _ABSENT
    for place in range(_CHUNK):
        gene = np.uint64(chunk * _CHUNK + place)
        x, y = rows[row, gene], rows[TILE, gene]
        a, b, c = one - x * x, one - y * y, r - x * y
        squared = c * c + _TINY
        determinant = a * b - squared
        value = excess_ratio(squared, determinant, a if inclusive else one, b if inclusive else one)
        sound = (determinant > _LEAST_DETERMINANT) & (min(a, b) > least)
        otherwise = _DELICATE if c == c else _ABSENT
        key = np.int32(np.float32(value).view(np.int32) ^ flip) if sound else otherwise
        keys[gene] = key
        lowest = min(lowest, key)
    return lowest


@jit_fast
def _bar(best: np.int32, flip: int) -> np.int32:
    """The highest key that rounding could have put behind the best."""
    root = math.sqrt(np.int32(np.int32(best) ^ flip).view(np.float32))
    margin = root * _RELATIVE_MARGIN + _ABSOLUTE_MARGIN
    root = max(root - margin, 0.0) if flip else root + margin
    return np.int32(np.float32(root * root).view(np.int32) ^ flip)


@jit_fast
def _reaching(keys: np.ndarray, start: int, bar: np.int32) -> np.uint64:
    """A bit for each of the 64 keys from ``start`` on that is at most ``bar``."""
    word = np.uint64(0)
    for bit in range(64):
        word |= np.uint64(keys[np.uint64(start + bit)] <= bar) << np.uint64(bit)
    return word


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
    least: float,
    rows: np.ndarray,
    loaded: np.ndarray,
    keys: np.ndarray,
    bounds: np.ndarray,
    shortlists: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """``rows`` has a row for each source of a tile and a last one for the target; ``loaded`` says whose."""
    for edge in chosen:
        source, target = sources[edge], targets[edge]
        row = source % TILE
        for slot, gene in ((row, np.int64(regulators[source])), (TILE, np.int64(target))):
            if loaded[slot] != gene:
                _load(correlation, bits, gene, rows, slot)
                loaded[slot] = gene
        r = np.float32(correlation[target, source])

        # The most promising chunk goes first, as it lowers the bar most. The largest excess has no bound.
        first = 0 if flip else _bound(rows, row, r, inclusive, bounds)
        bar = np.int32(_ABSENT - 1)
        for turn in range(-1, len(bounds)):
            chunk = first if turn < 0 else turn
            if turn != first and (flip or bounds[chunk] <= bar):
                lowest = bounds[chunk] = _test(rows, row, r, chunk, inclusive, flip, least, keys)
                if _DELICATE < lowest < bar:
                    bar = min(bar, _bar(lowest, flip))

        # Genes are listed in ascending order, so that a tie goes to the first, as in a full search.
        count = 0
        for chunk in range(len(bounds)):
            if bounds[chunk] > bar:
                continue
            for start in range(chunk * _CHUNK, (chunk + 1) * _CHUNK, 64):
                word = _reaching(keys, start, bar)
                while word:
                    shortlists[edge, min(count, SHORTLIST - 1)] = start + lowest_bit(word)
                    word &= word - np.uint64(1)
                    count += 1
        lengths[edge] = count if count <= SHORTLIST else -1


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
    shortlists = np.empty((len(sources), SHORTLIST), dtype=np.int32)
    lengths = np.full(len(sources), -1, dtype=np.int32)
    if len(chosen):
        n_chunks = -(-len(regulators) // _CHUNK)
        rows = aligned_zeros((TILE + 1, n_chunks * _CHUNK), np.float32)
        rows[:, bits.shape[1] * 64 :] = np.nan
        keys, bounds = aligned_zeros((n_chunks * _CHUNK,), np.int32), np.zeros(n_chunks, dtype=np.int32)
        room = rows, np.full(TILE + 1, -1), keys, bounds
        # Near copies have rules of their own, so they count as delicate, with room for rounding.
        least = np.float32(1 - min(_CLOSEST, near_copy) ** 2 + 1e-6)
        flip = _ABSENT if largest else np.int32(0)
        graph = correlation, regulators, bits, sources, targets
        _screen(*graph, chosen, inclusive, flip, least, *room, shortlists, lengths)
    return shortlists, lengths
