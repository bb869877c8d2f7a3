"""How large a correlation chance gives two unrelated genes, which sets the default threshold.

Between Gaussian genes with f degrees of freedom, r^2 follows Beta(1/2, (f - 1) / 2). Real genes depart from
that in two ways, so a pair's r^2 is first shrunk to its *evidence*: the r^2 that would be as surprising
between Gaussian genes.
"""

import math

import numpy as np
from scipy.special import betainccinv

from ...estimators.discoveries import ALPHA


def spikiness(rows: np.ndarray) -> np.ndarray:
    """The larger of skewness and the root of excess kurtosis: 0 for untied ranks, 2 for 80% zeros.

    The rows are centred and have length 1.
    """
    squares, n_samples = rows * rows, rows.shape[1]
    skewness = np.einsum("gs,gs->g", squares, rows) * math.sqrt(n_samples)
    kurtosis = np.einsum("gs,gs->g", squares, squares) * n_samples - 3
    return np.maximum(np.abs(skewness), np.sqrt(np.maximum(kurtosis, 0))).round(6)


def unevenness(rows: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Genes by strata, such that the product of two genes' rows is the inflation of their r^2.

    Two markers of a rare cell type vary only in its few cells, and so correlate as a small study would. If
    stratum s holds n_s of n samples, and shares v_s and w_s of two genes' variances, then their r has the
    variance sum(v_s w_s / n_s). The *inflation* is that over the usual 1 / n.
    """
    sizes = np.bincount(strata)
    if len(sizes) == 1:
        return np.ones((len(rows), 1))
    shares = np.array([np.bincount(strata, row * row) for row in rows])
    return shares * np.sqrt(len(strata) / sizes)


def evidence(squares: np.ndarray, spikes: np.ndarray, inflation: np.ndarray | float) -> np.ndarray:
    """The evidence of pairs, from their r^2, the products of their spikiness, and their inflation.

    Two genes that are mostly zero correlate by the few samples that they share, whose count has a Poisson
    tail. Bennett's inequality gives that tail's exponent, as a share of the Gaussian one:
    2 ((1 + j) log(1 + j) - j) / j^2, where j is the spikiness times |r| over the inflation.
    """
    jump, shrunk = spikes * np.sqrt(squares) / inflation, squares / inflation
    spiky = jump > 1e-4  # under this the share is 1, and its formula loses all precision
    jump = jump[spiky]
    shrunk[spiky] *= 2 * ((1 + jump) * np.log1p(jump) - jump) / jump**2
    return shrunk


def critical_square(p_value: float, freedom: int) -> float:
    """The r^2 that has this p-value."""
    return float(betainccinv(0.5, (freedom - 1) / 2, p_value))


def significant_square(parts: list[np.ndarray], most: float, n_pairs: int, freedom: int) -> float:
    """Benjamini and Hochberg's critical value, or Bonferroni's if no pair passes.

    ``parts`` hold the evidence of all pairs with p < 0.05. No evidence counts as more than ``most``.
    """
    passing = sum(map(len, parts))
    while True:
        critical = critical_square(ALPHA * max(passing, 1) / n_pairs, freedom)
        if critical > most:
            return critical_square(ALPHA / n_pairs, freedom)
        earlier, passing = passing, sum(int(np.count_nonzero(part >= critical)) for part in parts)
        if passing == earlier:
            return critical
