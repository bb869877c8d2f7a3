"""Gaussian measures of information, in nats. They depend on the correlation matrix alone.

Take two standardised genes X and Y, and a set Z of genes to condition on. With a = var(X | Z), b = var(Y | Z)
and c = cov(X, Y | Z), let q = c^2 / (ab - c^2). Then:

    CMI  = log(1 + q) / 2                              conditional mutual information
    CMI2 = (log(1 + q / a) + log(1 + q / b)) / 4       conditional mutual inclusive information

Both can be written as log(1 + e) / 4, and we call e the *excess*. It rises with the information and needs no
logarithm, so searches compare excesses.
"""

import math

import numpy as np

from .jit import jit
from .transforms import standardize

# A share of variance under this counts as none: the gene is a linear function of the others.
SINGULAR = 1e-10


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Centred rows of length 1, whose products are correlations. A constant row becomes zeros."""
    return standardize(values) / math.sqrt(values.shape[1] - 1)


def correlations(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The block of correlations between two sets of ``unit_rows``."""
    block = rows @ others.T
    return np.clip(block, -1, 1, out=block)


@jit
def excess_ratio(squared: float, determinant: float, a: float, b: float) -> float:
    """The excess (1 + q / a)(1 + q / b) - 1, from ``squared`` = c^2 and ``determinant`` = ab - c^2.

    It is written with a single division and no constant, so that float32 arguments give a float32 result.
    """
    return squared * (determinant * (a + b) + squared) / (determinant * determinant * a * b)


@jit
def excess(a: float, b: float, c: float, inclusive: bool) -> float:
    """exp(4 CMI2) - 1 if ``inclusive``, else exp(4 CMI) - 1. NaN where Z determines X or Y."""
    determinant = max(a * b - c * c, SINGULAR * a * b)
    value = excess_ratio(c * c, determinant, a if inclusive else 1.0, b if inclusive else 1.0)
    return value if min(a, b) > SINGULAR else math.nan


def excess_to_nats(excesses: np.ndarray | float) -> np.ndarray:
    return np.log1p(excesses) / 4


def nats_to_excess(nats: float) -> float:
    return math.expm1(min(4 * nats, 700))  # a larger power would overflow float64


def mutual_information(correlation: np.ndarray) -> np.ndarray:
    """-log(1 - r^2) / 2, which identical genes take to a finite 11.5 nats."""
    squared = np.square(correlation)
    return np.log1p(squared / np.maximum(1 - squared, SINGULAR)) / 2


def squared_correlation(nats: float) -> float:
    """The r^2 that has this mutual information; infinite if none has."""
    return -math.expm1(-2 * nats) if nats <= -math.log(SINGULAR) / 2 else math.inf


def entropy(values: np.ndarray) -> float:
    """The joint entropy of the standardised rows: the sum of log(2 pi e v) / 2 over their eigenvalues v.

    Collinear rows give a low but finite value.
    """
    rows = unit_rows(values)
    variances = np.maximum(np.linalg.eigvalsh(correlations(rows, rows)), SINGULAR)
    return float(np.log(2 * math.pi * math.e * variances).sum() / 2)


def conditional_information(x: np.ndarray, y: np.ndarray, z: np.ndarray, inclusive: bool = True) -> float:
    """CMI2 if ``inclusive``, else CMI, of two genes given the rows of ``z``, which may be none."""
    rows = unit_rows(np.vstack([x, y, z]))
    pair, given = rows[:2], rows[2:]
    if len(given):  # what a regression on Z leaves of the two genes
        pair = pair - np.linalg.lstsq(given.T, pair.T, rcond=math.sqrt(SINGULAR))[0].T @ given
    (a, c), (_, b) = pair @ pair.T
    # A gene that Z determines has nothing left to share.
    return float(excess_to_nats(np.nan_to_num(excess(a, b, c, inclusive))))
