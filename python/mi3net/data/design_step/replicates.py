"""Samples that must not count in full: copies of one another, and broken ones."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..expression import Matrix, noise_edge, spaced
from .covariates import code_means
from .survey import FEWEST_GENES

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Comparing every two samples takes quadratic time. Among more than this many, only exact copies are found.
MOST_COMPARED = 5000
# Three pairs are the smallest study in which replicates can be told from conditions.
FEWEST_COMPARED = 6
# Replicates are a set of samples whose squared distances from one another are under some share of those to
# all other samples. The rows give the most samples in such a set, and the share. A large set must be very
# tight, because ten samples that are merely alike are a tissue or a batch.
NEAR_COPIES = ((6, 0.25), (20, 0.15))
# Noisier replicates count only if this share of all samples has them, as in a study run in triplicate. A few
# samples that are this much alike are biology: a knock-out and its control, or two close time points.
NOISY_REPLICATES, REPLICATED_SHARE = ((6, 0.75), (12, 0.5)), 2 / 3
# Fewer sets than this are the conditions of a small study or, if they are large, its batches.
FEWEST_SETS = 8
# With more donors than this share of the samples, few samples have another of their donor to compare with.
MOSTLY_SINGLE = 2 / 3
# A broken sample is this many times as far from the middle as a typical sample, and as far from every other.
BROKEN_DISTANCE = 2
# It also stands this far beyond all other samples but a few (a tenth, and at most ten), so that the edge of
# a varied study is not taken for it.
BROKEN_MARGIN, _MOST_BROKEN = 1.4, 10
# Another sample takes the same direction if it agrees in this share of the suspect's more extreme genes.
SAME_DIRECTION = 0.9
# Among fewer samples, one that is far from the others may just be the only one of its kind.
FEWEST_TO_JUDGE = 15
# Equal samples are copies if they have this many non-zero values, or this many distinct ones.
_TELLING_NON_ZEROS, _TELLING_LEVELS = 15, 8


def robust_scores(panel: np.ndarray) -> np.ndarray:
    """Each gene's distances from its median, over their upper quartile. Genes without spread are left out."""
    genes = np.ascontiguousarray(panel.T)
    genes = genes - np.sort(genes)[:, [len(panel) // 2]]
    spread = np.sort(np.abs(genes))[:, [len(panel) * 3 // 4]]
    varies = spread[:, 0] > 0
    return (genes[varies] / spread[varies]).T


def unlike_all_others(scores: np.ndarray) -> np.ndarray:
    """Which samples are far from all others in most genes, and in a direction that no other sample takes.

    A knock-out is far in only a few genes. A sample in which a broad regulator is extreme is far in many, but
    milder samples have those genes on the same sides of their medians.
    """
    broken = np.zeros(len(scores), dtype=bool)
    # In a gene that is mostly zero, every other value is far out.
    scores = scores[:, (scores == 0).mean(axis=0) < 0.25]
    if scores.shape[1] < FEWEST_GENES:
        return broken
    distances = _typical_size(scores)
    far = BROKEN_DISTANCE * np.median(distances)
    edge = np.sort(distances)[-1 - min(len(scores) // 10, _MOST_BROKEN)]
    is_suspect = distances > max(far, BROKEN_MARGIN * edge)
    for sample in np.flatnonzero(is_suspect):
        odd_genes = np.abs(scores[sample]) >= distances[sample]
        agreement = (scores[:, odd_genes] * scores[sample, odd_genes] > 0).mean(axis=1)
        if agreement[~is_suspect].max() < SAME_DIRECTION:
            is_near = _typical_size(scores - scores[sample]) <= far
            # Two samples can be broken in the same way, but three are a group.
            broken[sample] = not is_near[~is_suspect].any() and is_near.sum() <= 2
    return broken


def _typical_size(rows: np.ndarray) -> np.ndarray:
    return np.sort(np.abs(rows, order="C"))[:, rows.shape[1] // 2]


def exact_copies(panel: np.ndarray | csr_matrix) -> np.ndarray:
    """For each sample, the first one with the same values.

    Samples with few, small counts can be equal by chance, and stay apart.
    """
    if isinstance(panel, np.ndarray):
        keys = np.array([hash(row.tobytes()) for row in panel])
    else:
        keys = panel @ np.random.default_rng(0).random(panel.shape[1])  # equal only for equal rows
    first, own = first_alike(keys), np.arange(len(keys))
    is_telling = np.zeros(len(keys), dtype=bool)
    for sample in np.unique(first[first != own]):
        values = panel[sample] if isinstance(panel, np.ndarray) else panel[sample].data
        is_telling[sample] = (
            np.count_nonzero(values) >= _TELLING_NON_ZEROS or len(np.unique(values)) >= _TELLING_LEVELS
        )
    return np.where(is_telling[first], first, own)


def first_alike(codes: np.ndarray) -> np.ndarray:
    """For each sample, the first one with the same code."""
    codes = pd.factorize(codes)[0]
    return np.unique(codes, return_index=True)[1][codes]


def are_replicates(panel: np.ndarray, sets: np.ndarray) -> bool:
    """Whether samples of one donor are better averaged than compared with each other.

    They are where they differ by little but noise, and not by design, as in a time course.
    """
    n_samples, n_sets = len(sets), sets.max() + 1
    if n_sets > MOSTLY_SINGLE * n_samples:
        return True
    values = panel[:, spaced(panel.shape[1], 300)].astype(np.float64)
    differences = values - code_means(values, sets)
    varies = differences.std(axis=0) > 1e-5 * values.std(axis=0)
    if not varies.any():
        return True
    values, differences, freedom = values[:, varies], differences[:, varies], n_samples - n_sets
    within = min(1, np.mean(differences.var(axis=0) / values.var(axis=0)) * n_samples / freedom)
    # The means have a degree of freedom each. Those of the differences count by their share of the variance.
    if freedom * within > n_sets:
        return False
    # A design moves many genes at once. That lifts a principal component of the differences well above the
    # most that independent noise gives.
    differences /= np.linalg.norm(differences, axis=0)
    largest = np.linalg.eigvalsh(differences.T @ differences)[-1]
    return bool(within < NEAR_COPIES[0][1] or largest < 1.5 * noise_edge(varies.sum() / freedom))


def near_copies(scores: np.ndarray) -> np.ndarray:
    """For each sample, the first of its replicates, which may be itself."""
    n_samples = len(scores)
    scores = np.arcsinh(scores)  # so that a few extreme genes do not decide a distance
    products = scores @ scores.T
    distances = np.diag(products)[:, None] + np.diag(products) - 2 * products
    np.fill_diagonal(distances, -np.inf)
    # Column 0 is the sample itself, and column k its k-th nearest neighbour.
    count = min(n_samples, 2 + max(size for size, _ in NEAR_COPIES))
    neighbours = np.argpartition(distances, count - 1)[:, :count]
    distances = np.take_along_axis(distances, neighbours, axis=1)
    neighbours = np.take_along_axis(neighbours, np.argsort(distances, kind="stable"), axis=1)
    distances = np.maximum(np.sort(distances)[:, 1:], 1e-4 * scores.shape[1])  # less is rounding error
    # Column k - 1: the step, on the log scale, from a sample's k-th neighbour to the next.
    gaps = np.diff(np.log(distances))

    # Among scattered points, k times the k-th gap is exponential, with a mean that grows as fewer factors
    # drive the genes. The far half of the gaps gives that mean. A gap counts if chance would give one so wide
    # to any of the samples in only one data set of twenty.
    scaled = gaps * np.arange(1, gaps.shape[1] + 1)
    mean = np.median(scaled[:, gaps.shape[1] // 2 :]) / np.log(2)
    gaps[scaled < mean * np.log(20 * n_samples)] = 0

    noisy = _isolated_sets(neighbours, gaps, NOISY_REPLICATES + NEAR_COPIES)
    is_replicated = np.mean(np.bincount(noisy)[noisy] > 1) >= REPLICATED_SHARE
    is_replicated &= len(np.unique(noisy)) >= FEWEST_SETS or np.bincount(noisy).max() <= NEAR_COPIES[0][0]
    return noisy if is_replicated else _isolated_sets(neighbours, gaps, NEAR_COPIES)


def _isolated_sets(
    neighbours: np.ndarray, gaps: np.ndarray, limits: tuple[tuple[int, float], ...]
) -> np.ndarray:
    """For each sample, the first of the largest set whose members all have just each other before a gap."""
    first = np.arange(len(neighbours))
    # A set that holds over a third of the samples is a condition of the study.
    for size in range(2, min(gaps.shape[1], len(first) // 3) + 1):
        share = max((share for most, share in limits if size <= most), default=0)
        members = np.sort(neighbours[:, :size])
        has_gap = np.exp(-gaps[:, size - 2]) < share
        candidates = np.flatnonzero(has_gap)
        theirs = members[candidates]
        agreed = (has_gap[theirs] & (members[theirs] == theirs[:, None]).all(axis=2)).all(axis=1)
        first[candidates[agreed]] = theirs[agreed, 0]
    return first


def averaged(matrix: Matrix, first: np.ndarray) -> Matrix:
    """One row for each set of samples with the same ``first``: their mean. A sparse matrix stays sparse."""
    from scipy import sparse

    leaders, sets, sizes = np.unique(first, return_inverse=True, return_counts=True)
    others = np.flatnonzero(first != np.arange(len(first)))
    shares = sparse.csr_matrix(
        (1 / sizes[sets[others]], (sets[others], np.arange(len(others)))), shape=(len(leaders), len(others))
    )
    # Differences from the first are averaged, so that exact copies keep their values, and their ties.
    return matrix[leaders] + shares @ (matrix[others].astype(np.float64) - matrix[first[others]])
