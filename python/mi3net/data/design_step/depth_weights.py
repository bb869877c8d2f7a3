"""How much each gene's counts say about a sample's depth.

Depth is what all genes share. A *programme* is what only some of them share: the targets of a regulator, or
the markers of a cell type. If a programme's genes counted towards depth, dividing by it would tie every other
gene to that programme, with the opposite sign.
"""

import numpy as np

from ..expression import noise_edge

# No gene is trusted to be steadier than this squared coefficient of variation, beyond counting noise.
LEAST_DISPERSION = 0.01
# A gene keeps a quarter of its weight if it follows the programmes by this many times what chance gives.
FOLLOWING = 10
# Weights and depths depend on each other. With two genes in five in one programme, these rounds suffice.
_ROUNDS = 20
# An eigenvalue counts as a programme if it is this far above the largest that noise would give on average.
_ABOVE_NOISE = 1.1


def depth_weights(counts: np.ndarray) -> np.ndarray:
    """A weight for each gene of ``counts``, which are samples by genes.

    For expected counts s * m, at depth s, the best weight of an independent gene is its mean over its
    variance. That is 1 for a rare gene, which has only counting noise, and small for an abundant one.
    """
    totals, weights = counts.sum(axis=0), np.ones(counts.shape[1])
    for _ in range(3):
        depths = counts @ weights
        residuals = counts - np.outer(depths / depths.sum(), totals)
        squares = np.square(residuals).sum(axis=0)
        weights = 1 / np.maximum(squares / totals, 1 + LEAST_DISPERSION * totals / len(counts))
    return _without_programmes(counts, weights, residuals)


def _without_programmes(counts: np.ndarray, weights: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Change the weights as little as will keep the programmes out of the depths."""
    totals = counts.sum(axis=0)
    programmes, noise = _programmes(residuals, np.sqrt(totals / weights))
    if not len(programmes):
        return weights
    along = programmes @ counts

    def loadings(trial: np.ndarray) -> np.ndarray:
        """Programmes by genes: how far each gene follows each, if depths come from these weights."""
        return along - np.outer(along @ trial / (totals @ trial), totals)

    # Find the depths that most genes agree on. A gene's weight is divided by (1 + x / FOLLOWING)^2, where x
    # is its mean squared loading over that of its own noise. At first the genes outside a programme have
    # loadings too, as the depths hold some of it. But theirs are smaller, so they gain with each round.
    lowered = weights
    for _ in range(_ROUNDS):
        following = np.square(loadings(lowered)).mean(axis=0) / noise
        lowered = weights / (1 + following / max(FOLLOWING, np.median(following))) ** 2

    # Those weights would waste the counts of every marker gene, though markers of different cell types
    # largely cancel. So the lowered genes move only as far as makes the weighted loadings sum to 0.
    agreed = loadings(lowered)
    moves = agreed / totals * (weights - lowered)
    steps = np.linalg.lstsq(agreed @ moves.T, agreed @ weights)[0]
    return np.clip(weights - steps @ moves, 0, 2 * weights)


def _programmes(residuals: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Programmes by samples, and the squared loading that each gene's own noise would give it on one.

    They are the principal components above the Marchenko-Pastur edge, once genes are divided by ``scale`` and
    samples are brought to one length.
    """
    n_samples, n_genes = residuals.shape
    standard = residuals / scale
    lengths = np.maximum(np.linalg.norm(standard, axis=1, keepdims=True), 1e-9)
    standard /= lengths
    variances, axes = np.linalg.eigh(standard @ standard.T)
    axes = axes[:, variances > _ABOVE_NOISE * noise_edge(n_samples / n_genes)]
    unexplained = np.square(standard).sum(axis=0) - np.square(axes.T @ standard).sum(axis=0)
    return (axes / lengths).T, scale**2 * np.maximum(unexplained / (n_samples - axes.shape[1]), 1e-9)
