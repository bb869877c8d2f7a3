"""The series estimator as the manual defines it: one plain least-squares fit after another."""

from functools import cache

import numpy as np
from numpy.polynomial import Legendre
from scipy.stats import norm, zscore

CURVE_A, CURVE_B, BENDS = ["a2", "a3"], ["b2", "b3"], ["a2b", "ab2"]
# The terms beyond the two levels, and the steps that they are charged for.
PAIR_FITS = [
    ([], 0),
    (CURVE_A, 1),
    (CURVE_B, 1),
    (["ab"], 1),
    (CURVE_A + CURVE_B, 2),
    ([*CURVE_A, *CURVE_B, "ab"], 3),
]
FULL_FIT = ([*CURVE_A, *CURVE_B, "ab", *BENDS], 4)


def of_ranks(function, values):
    """The standardised function of the quantiles, averaged over tied samples."""
    scores = np.empty(len(values))
    scores[np.argsort(values)] = zscore(function((np.arange(len(values)) + 0.5) / len(values)))
    return np.array([scores[values == value].mean() for value in values])


def gene_terms(values, transform):
    terms = {k: of_ranks(Legendre.basis(k, domain=[0, 1]), values) for k in (1, 2, 3)}
    level = terms[1] if transform == "rank" else of_ranks(norm.ppf, values)
    scale = level.std()
    scaled = zscore(values) * scale
    if transform == "standardize":
        level = scaled
    if transform == "extremes":
        level = zscore(level + np.sign(scaled) * np.clip(np.abs(scaled) - 2, 0, 4)) * scale
    return terms | {"level": level, "spread": of_ranks(lambda q: np.abs(norm.ppf(q)), values) * scale}


def informations(data, transform="extremes", covariates=None):
    """A function from a target and one or two regulators, by name, to their information in bits."""
    n = len(data)
    nuisance = np.column_stack([np.ones(n), *([] if covariates is None else [covariates])])
    free = n - np.linalg.matrix_rank(nuisance)
    raw = {gene: gene_terms(data[gene].to_numpy(float), transform) for gene in data}

    def residual(vector):
        return vector - nuisance @ np.linalg.lstsq(nuisance, vector)[0]

    terms = {gene: {name: residual(term) for name, term in own.items()} for gene, own in raw.items()}

    def information(target, response, columns, steps):
        y = terms[target][response]
        total = y @ y + (1 - raw[target][response].var()) * (free + 1)
        x = np.vstack([np.transpose(columns), np.sqrt(1e-3 * n) * np.eye(len(columns))])
        padded = np.append(y, np.zeros(len(columns)))
        explained = y @ y - np.square(padded - x @ np.linalg.lstsq(x, padded)[0]).sum()
        nats = -np.log(1 - explained / total) / 2 - (steps + (response == "spread")) * 3.5 / max(free - 9, 1)
        return nats / np.log(2)

    @cache
    def of(target, first, second=None):
        a, b = terms[first], terms[second or first]
        named = {"a2": a[2], "a3": a[3], "b2": b[2], "b3": b[3]}
        named |= {"ab": residual(a[1] * b[1]), "a2b": residual(a[2] * b[1]), "ab2": residual(a[1] * b[2])}
        levels = [a["level"], b["level"]] if second else [a["level"]]
        fits = [
            (response, *fit) for response in ("level", "spread") for fit in PAIR_FITS[: None if second else 2]
        ]
        fits += [("level", *FULL_FIT)] if second else []
        return max(
            information(target, response, levels + [named[name] for name in more], steps)
            for response, more, steps in fits
        )

    return of


def scorer(data, score, transform, covariates=None):
    """A function from three gene names to the model's score."""
    information = informations(data, transform, covariates)

    def of(t, a, b):
        if score == "mi2":
            return information(t, a) + information(t, b)
        if score == "bn":
            return information(t, a, b) - np.log2(2 * np.pi * np.e) / 2
        return 2 * information(t, a, b) - information(t, a) - information(t, b)

    return of
