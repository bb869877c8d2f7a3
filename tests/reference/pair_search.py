"""Pair scores and their search, straight from the definitions, in float64."""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import rankdata, zscore


def kernel_entropy(columns):
    n, d = columns.shape
    h = (4 / ((d + 2) * n)) ** (1 / (d + 4))
    z = zscore(columns, ddof=1)
    density = np.exp(-cdist(z, z, "sqeuclidean") / (2 * h * h)).mean(axis=1) / (2 * np.pi * h * h) ** (d / 2)
    return -np.log2(density).mean()


def binned_entropy(columns, bins=5):
    codes = np.minimum((columns - columns.min(axis=0)) * bins // np.ptp(columns, axis=0), bins - 1)
    shares = np.array(sorted(Counter(map(tuple, codes)).values())) / len(columns)
    return -(shares * np.log2(shares)).sum()


def scorer(data, score, transform):
    """A function from three gene names to the model's score."""
    values = data.apply(rankdata) if transform == "rank" else data
    estimator = binned_entropy if score == "dmi3" else kernel_entropy
    joint = cache(lambda genes: estimator(values[list(genes)].to_numpy(float)))

    def h(*genes):
        return joint(tuple(sorted(genes)))

    def of(t, a, b):
        if score == "bn":
            return h(a, b) - h(t, a, b)
        if score == "mi2":
            return 2 * h(t) + h(a) + h(b) - h(t, a) - h(t, b)
        return 2 * h(a, b) + h(t, a) + h(t, b) - h(a) - h(b) - 2 * h(t, a, b)

    return of


def brute_force(
    data, *, regulators=None, targets=None, given=None, score="mi3", top=5, transform="standardize", of=None
):
    """``of`` gives a model's score in place of the kernel."""
    of = of or scorer(data, score, transform)
    rows = []
    for target in sorted(set(targets or data.columns) - {given}):
        others = sorted(set(regulators or data.columns) - {target, given})
        pairs = combinations(others, 2) if given is None else ((given, other) for other in others)
        models = sorted(
            ((of(target, *pair), *pair) for pair in pairs), key=lambda m: (-round(m[0], 10), m[1:])
        )
        rows += [(target, a, b, rank, value) for rank, (value, a, b) in enumerate(models[:top], 1)]
    return pd.DataFrame(rows, columns=["target", "regulator_1", "regulator_2", "rank", "score"])
