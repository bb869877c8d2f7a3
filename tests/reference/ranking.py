"""The edge ranking's parts, from their definitions, and what its tests share."""

import math

import numpy as np
import pandas as pd
from scipy import special, stats


def noise(n_samples, n_genes, seed=0):
    values = np.random.default_rng(seed).normal(size=(n_samples, n_genes))
    return pd.DataFrame(values, columns=[f"g{gene:03}" for gene in range(n_genes)])


def pairs(edges):
    return list(zip(edges["source"], edges["target"], strict=True))


def sign(net, source, target):
    return edge(net, source, target)["sign"]


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.edges, other.edges, check_exact=True)
    pd.testing.assert_frame_equal(one.strengths, other.strengths, check_exact=True)


def edge(net, source, target):
    return net.edges.iloc[pairs(net.edges).index((source, target))]


def profile(values):
    z = stats.zscore(values, ddof=1)
    normal = stats.zscore(stats.norm.ppf(stats.rankdata(values) / (len(values) + 1)), ddof=1)
    return stats.zscore(normal + np.sign(z) * np.clip(np.abs(z) - 2, 0, 4), ddof=1)


def greedy(regulators, target, allowed, handicap, steps=5, noise=0.05):
    """Signed conditional mutual information of the regulators that one search chooses, by determinants."""
    covariance = np.cov(np.vstack([regulators, target]), bias=True) + noise * np.eye(len(regulators) + 1)
    last = len(regulators)

    def log_det(genes):
        return np.linalg.slogdet(covariance[np.ix_(genes, genes)])[1]

    def information(genes):
        return (log_det(genes) + log_det([last]) - log_det([*genes, last])) / 2 if genes else 0.0

    def explained(genes):
        return 1 - np.exp(-2 * information(genes))

    chosen, credit = [], np.zeros(last)
    for _ in range(min(steps, allowed.sum())):
        merits = {
            gene: handicap[gene] * (explained([*chosen, gene]) - explained(chosen))
            for gene in np.flatnonzero(allowed)
            if gene not in chosen
        }
        model = [*chosen, max(merits, key=merits.get)]
        slope = np.linalg.solve(covariance[np.ix_(model, model)], covariance[model, last])[-1]
        credit[model[-1]] = np.sign(slope) * (information(model) - information(chosen))
        chosen = model
    return credit


def damped(genes):
    """Correlations once no eigenvalue exceeds the Marchenko-Pastur edge, and the share of variance lost."""
    variances, vectors = np.linalg.eigh(np.corrcoef(genes))
    kept = np.minimum(variances, (1 + np.sqrt(len(genes) / (genes.shape[1] - 1))) ** 2)
    covariance = vectors @ np.diag(kept) @ vectors.T
    spread = np.sqrt(np.diag(covariance))
    return covariance / np.outer(spread, spread), 1 - kept.sum() / len(genes)


def association(x, y, given, freedom):
    """The p-value of x and y given some rows, with each jackknife variance from actual refits."""
    if len(given):
        x, y = (v - np.linalg.lstsq(given.T, v, rcond=None)[0] @ given for v in (x, y))
    x, y = x / np.linalg.norm(x), y / np.linalg.norm(y)
    r, n, df = x @ y, len(x), freedom - 1 - len(given)

    def jackknife(u, v):
        slopes = [np.delete(u, i) @ np.delete(v, i) / np.sum(np.delete(u, i) ** 2) for i in range(n)]
        return np.sum((np.array(slopes) - r) ** 2) * n / df

    t = r / math.sqrt(max((1 - r**2) / df, jackknife(x, y), jackknife(y, x)))
    k = r**2 / np.sum((x * y) ** 2)
    return max(2 * stats.t.sf(abs(t), df), 1 / special.binom(freedom + 1, k))
