"""What is done to each gene before information is estimated.

A sample's *normal score* is the quantile of the standard normal distribution at rank / (N + 1). Ranks and
normal scores make an estimate the same on any scale, but they also hide how far a knock-out lies from all
other samples. The transform "extremes" adds that back.
"""

import math

import numpy as np

from ..common_options import Transform
from .jit import jit

NATS_PER = {"nats": 1.0, "bits": math.log(2)}

# A value counts as extreme from 2 standard deviations, and as no more extreme past 6.
EXTREME_FROM, EXTREME_TO = 2.0, 6.0
# From this many samples on, a Python loop over genes costs little beside sorting them.
_LONG_ROW = 500


@jit
def _average_ties(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    ranks = np.empty(values.shape)
    for gene in range(len(values)):
        row, places = values[gene], order[gene]
        start = 0
        for stop in range(1, len(row) + 1):
            if stop == len(row) or row[places[stop]] != row[places[start]]:
                for place in range(start, stop):
                    ranks[gene, places[place]] = (start + stop + 1) / 2
                start = stop
    return ranks


def sorting(values: np.ndarray) -> np.ndarray:
    """The order that sorts each row. In long rows that are mostly zero, only the other values are sorted."""
    is_above = values > values.min(axis=1, keepdims=True)
    if values.shape[1] < _LONG_ROW or 2 * np.count_nonzero(is_above) > values.size:
        return np.argsort(values, axis=1)
    order = np.empty(values.shape, dtype=np.intp)
    for gene, row in enumerate(values):
        lowest, others = np.flatnonzero(~is_above[gene]), np.flatnonzero(is_above[gene])
        np.concatenate([lowest, others[np.argsort(row[others])]], out=order[gene])
    return order


def ranks(values: np.ndarray) -> np.ndarray:
    """Average ranks from 1 along each row."""
    return _average_ties(values, sorting(values))


def standardize(values: np.ndarray) -> np.ndarray:
    """Mean 0 and sample standard deviation 1 along each row. A constant row becomes zeros."""
    centred = values - values.mean(axis=1, keepdims=True)
    largest = np.abs(centred).max(axis=1, keepdims=True)
    varies = np.ptp(values, axis=1, keepdims=True) > 0
    centred /= np.where(varies, largest, np.inf)  # so that squares neither overflow nor vanish
    centred /= np.where(varies, centred.std(axis=1, ddof=1, keepdims=True), 1)
    return centred


def extreme_part(standardised: np.ndarray) -> np.ndarray:
    """How far each value lies beyond ``EXTREME_FROM``, with its sign. It is 0 for all ordinary values."""
    limited = np.clip(standardised, -EXTREME_TO, EXTREME_TO)
    return limited - np.clip(limited, -EXTREME_FROM, EXTREME_FROM)


def reshape(values: np.ndarray, transform: Transform) -> np.ndarray:
    """Ranks, normal scores with or without extremes, or the values as they are; not yet standardised."""
    if transform == "standardize":
        return values
    if transform == "rank":
        return ranks(values)
    if transform == "extremes":
        return transformed(values, "normal") + extreme_part(standardize(values))
    from scipy.special import ndtri

    # Average ranks are multiples of a half, so one table of quantiles serves all genes.
    n_samples = values.shape[1]
    quantiles = ndtri(np.arange(2 * n_samples + 1) / (2 * n_samples + 2))
    return quantiles[(2 * ranks(values)).astype(np.intp)]


def transformed(values: np.ndarray, transform: Transform) -> np.ndarray:
    """Each row under the transform, with mean 0 and standard deviation 1."""
    return standardize(reshape(values, transform))
