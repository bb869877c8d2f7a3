"""Samples by genes in which nothing regulates anything, but the design links the genes."""

import numpy as np
from scipy import sparse


def bulk_counts(n_samples, n_genes, rng, depths=None):
    """Negative binomial counts, from a few to thousands a gene, at uneven depth."""
    depths = rng.lognormal(0, 0.6, n_samples) if depths is None else depths
    means = rng.lognormal(4, 1.8, n_genes) * depths[:, None]
    return rng.poisson(means * rng.gamma(10, 0.1, means.shape))


def replicated(n_sets, copies, n_genes, spread, rng):
    """Gaussian samples, each measured several times in a row with noise of this spread."""
    values = np.repeat(rng.normal(size=(n_sets, n_genes)), copies, axis=0)
    return values + spread * rng.normal(size=values.shape)


def cells(n_cells, n_genes, n_types, rng):
    """Sparse counts, and each cell's type. A tenth of the genes mark each type, and each type is rarer."""
    shares = 0.6 ** np.arange(n_types)
    kinds = rng.choice(n_types, n_cells, p=shares / shares.sum())
    means = rng.lognormal(-1, 1.2, n_genes) * np.where(rng.random((n_types, n_genes)) < 0.1, 6, 1)
    return rng.poisson(means[kinds] * rng.lognormal(0, 0.5, (n_cells, 1))), kinds


def redrawn(counts, kinds, rng, dispersion=0):
    """Each cell drawn anew, at its own depth, from the mean profile of its kind."""
    profiles = (sparse.csr_matrix(kinds == np.unique(kinds)[:, None]).astype(float) @ counts).toarray()
    means = (profiles / profiles.sum(axis=1, keepdims=True))[kinds] * np.asarray(counts.sum(axis=1))
    if dispersion:
        means *= rng.gamma(1 / dispersion, dispersion, means.shape)
    return rng.poisson(means).astype(np.float32)


def log_normalised(counts):
    """As Scanpy's normalize_total and log1p leave them."""
    return np.log1p(counts * 1e4 / counts.sum(axis=1, keepdims=True))
