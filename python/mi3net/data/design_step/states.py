"""Cell states: the groups that single cells fall into, found without labels.

A regulator with many targets spreads cells along an axis, as two cell types do. The difference is that cell
types leave a valley between them, where few cells lie. So the cells are cut into many small clusters, and
clusters are joined again unless a valley parts them. Cells that form one cloud end as one state, and lose
nothing.
"""

import numpy as np

from ..expression import Matrix, noise_edge, spaced

# States are found among at most this many cells. Every cell then joins the nearest.
CELLS_FITTED = 4000
# With fewer cells, no valley could be told from chance.
FEWEST_CELLS = 50
# Cells are compared on at most this many principal components.
MOST_COMPONENTS = 50
# The small clusters that the search starts from.
MOST_CLUSTERS, CELLS_PER_CLUSTER = 100, 20
# Cells fall into states at all only if some valley is this many standard errors deep, which five cells beyond
# a clear gap reach. If they do, shallower valleys count too: joining two types would invent edges, while
# splitting one only costs a little power.
CLEAR_VALLEY, SHALLOW_VALLEY = 3, 1.5
# Small clusters have no reliable shape. So the scatter of this many typical cells is added along every axis.
_ROUND_CELLS = 20
# A cluster that valleys part from this many of its nearest neighbours is not compared with those further off.
_NEIGHBOURS_TRIED = 4
# Values are capped at this many standard deviations, so that no component describes a single cell.
_LARGEST_SCORE = 8


def embedded(panel: Matrix) -> np.ndarray:
    """Cells by principal components of the standardised genes: those above noise, and at least two."""
    from scipy.sparse import csr_matrix

    panel = csr_matrix(panel)
    fitted = panel[spaced(panel.shape[0], CELLS_FITTED)].toarray()
    mean, variance = fitted.mean(axis=0), fitted.var(axis=0)
    # The addition keeps genes that are seen in a few cells from counting as much as the others.
    scale = np.sqrt(variance + variance.mean() / 20)
    cap = mean + _LARGEST_SCORE * scale
    fitted = np.minimum(fitted, cap) / scale
    fitted -= fitted.mean(axis=0)

    # Power iteration from random axes. The ten to spare make the leading ones converge sooner.
    axes = np.random.default_rng(0).standard_normal((len(mean), MOST_COMPONENTS + 10), dtype=np.float32)
    for _ in range(4):
        axes = np.linalg.qr(fitted.T @ (fitted @ axes))[0]
    _, singular, rotation = np.linalg.svd(fitted @ axes, full_matrices=False)
    noise = fitted.var(axis=0).mean() * noise_edge(len(mean) / len(fitted))
    count = np.clip(np.count_nonzero(singular**2 / len(fitted) > noise), 2, MOST_COMPONENTS)

    capped = panel.copy()
    np.minimum(capped.data, cap[capped.indices], out=capped.data)
    return np.asarray(capped @ (axes @ rotation[:count].T / scale[:, None]), dtype=np.float64)


def find_states(cells: np.ndarray, count: int | None) -> np.ndarray:
    """Each embedded cell's state, from 0: ``count`` clusters, or else as many as valleys part."""
    fitted = cells[spaced(len(cells), CELLS_FITTED)]
    clusters = _clusters(fitted, count)
    if count is None:
        if np.ptp(_joined(fitted, clusters, CLEAR_VALLEY)) == 0:
            return np.zeros(len(cells), dtype=np.int64)
        clusters = _joined(fitted, clusters, SHALLOW_VALLEY)
    clusters = _nearest(fitted, _centres(fitted, clusters))  # stray cells move to where they belong
    return np.unique(_nearest(cells, _centres(fitted, clusters)), return_inverse=True)[1]


def count_states(cells: np.ndarray) -> int:
    """The number of states that clear valleys part."""
    fitted = cells[spaced(len(cells), CELLS_FITTED)]
    return len(np.unique(_joined(fitted, _clusters(fitted, None), CLEAR_VALLEY)))


def matched_states(cells: np.ndarray, states: np.ndarray, conditions: np.ndarray) -> np.ndarray:
    """Codes under which a cell type is one state in both of two conditions.

    A treatment can move every cell type, so that each is found twice. A state that occurs in only one
    condition is joined to the nearest state of the other, once each condition's average state is taken out.
    """
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    sides = []
    for side in (conditions == 0, conditions != 0):
        codes, sizes = np.unique(states[side], return_counts=True)
        # A few stray cells do not show that a state occurs in this condition.
        occurs = sizes / side.sum() >= np.bincount(states)[codes] / len(states) / 10
        centres = _centres(cells[side], states[side])[occurs]
        sides.append((codes[occurs], centres - centres.mean(axis=0)))
    sources = np.concatenate([codes for codes, _ in sides])
    targets = np.concatenate(
        [
            np.where(np.isin(codes, other_codes), codes, other_codes[_nearest(centres, other_centres)])
            for (codes, centres), (other_codes, other_centres) in (sides, sides[::-1])
        ]
    )
    links = coo_matrix((np.ones(len(sources)), (sources, targets)), shape=(states.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][states].astype(np.int64)


def _clusters(cells: np.ndarray, count: int | None) -> np.ndarray:
    """Ward's rule gives a rare type a cluster of its own, where k-means would split a common type instead."""
    from scipy.cluster.hierarchy import fcluster, ward

    return fcluster(ward(cells), count or min(MOST_CLUSTERS, len(cells) // CELLS_PER_CLUSTER), "maxclust")


def _centres(cells: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    return np.array([cells[clusters == code].mean(axis=0) for code in np.unique(clusters)])


def _nearest(cells: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The centre c with the least |x - c|^2 = |x|^2 - 2 x.c + |c|^2, for each cell x."""
    return (cells @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)


def _joined(cells: np.ndarray, clusters: np.ndarray, depth: float) -> np.ndarray:
    """Join the closest two clusters that no valley of this depth parts, again and again."""
    centres = _centres(cells, clusters)
    _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)

    def distances(code: int) -> np.ndarray:
        """Ward's distances, by which small clusters are joined first."""
        return ((centres - centres[code]) ** 2).sum(axis=1) / (1 / sizes + 1 / sizes[code])

    # The distances of the pairs that are still to be judged; infinite for all others.
    pending = np.array([distances(code) for code in range(len(sizes))])
    np.fill_diagonal(pending, np.inf)
    parted = np.zeros(len(sizes), dtype=np.int64)
    while np.isfinite(pending.min()):
        one, other = divmod(int(pending.argmin()), len(pending))
        is_settled = min(parted[one], parted[other]) >= _NEIGHBOURS_TRIED
        if is_settled or _valley_depth(cells[clusters == one], cells[clusters == other]) > depth:
            parted[[one, other]] += 1
            pending[one, other] = pending[other, one] = np.inf
            continue
        clusters[clusters == other] = one
        sizes[one], parted[one] = sizes[one] + sizes[other], 0
        centres[one], centres[other] = cells[clusters == one].mean(axis=0), np.inf
        pending[one] = pending[:, one] = distances(one)
        pending[other] = pending[:, other] = pending[one, one] = np.inf
    return clusters


def _valley_depth(one: np.ndarray, other: np.ndarray) -> float:
    """How far the density of cells dips between two clusters' centres, in standard errors.

    Cells are placed on Fisher's discriminant axis, which looks past the directions in which both clusters are
    long, such as depth. The centres lie at 0 and 1, and cells are counted in a window that slides between
    them. The root of a count has a variance of 1/4, so a dip from a peak of p cells to v cells is
    (sqrt(p) - sqrt(v)) / sqrt(1/2) standard errors deep. The peak is the lower of those on its two sides.
    """
    start, end = one.mean(axis=0), other.mean(axis=0)
    deviations = np.vstack([one - start, other - end])
    scatter = deviations.T @ deviations
    scatter += np.eye(len(start)) * (_ROUND_CELLS * np.trace(scatter) / len(deviations) + 1e-9)
    axis = np.linalg.solve(scatter, end - start)
    places = np.sort((np.vstack([one, other]) - start) @ axis) / max((end - start) @ axis, 1e-12)
    middles, half_width = np.linspace(0, 1, 11), 0.2
    counts = np.searchsorted(places, middles + half_width) - np.searchsorted(places, middles - half_width)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return float(np.sqrt(2) * (np.sqrt(peaks) - np.sqrt(counts)).max())
