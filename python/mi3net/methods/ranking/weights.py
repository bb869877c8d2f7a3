"""From evidence to weights that compare across targets. Matrices are targets by regulators.

A weight mixes two views. The searches' *shares* tell direct edges from indirect ones, but under broad factors
they favour any regulator that marks a factor. The *contrast* of the damped correlations sees past them.
"""

import numpy as np
from scipy import sparse

# The contrast has at least this part of all weight, which orders the edges that no search chose.
LEAST_MIX = 0.01
# How strongly shares move to regulators that have large shares of other targets too.
HUB_POWER = 2
# Nats. A target with far less information than this weighs little. Else pure noise would get whole shares.
SLIGHT = 0.02
# Genes that fewer samples detect are discounted in proportion.
ENOUGH_SAMPLES = 30
# Added to both counts of a regulator's detection rate, lest ties in a small study look like sparsity.
DETECTION_PRIOR = 100
_TINY = 1e-30


def edge_weights(
    credit: np.ndarray,
    damped: np.ndarray,
    sharing: sparse.csr_array,
    detecting: tuple[np.ndarray, np.ndarray],
    factor_share: float,
    n_samples: int,
) -> np.ndarray:
    """weight = (1 - m) shares + m contrast, where both have the same sum and m is the factors' share.

    ``credit`` and the squared correlations in ``damped`` are overwritten. ``detecting`` counts the samples
    that detect each target and each regulator.
    """
    views = [_shares(credit, detecting[1], n_samples), _contrast(damped)]
    for view in views:
        view *= reliability(detecting[0], n_samples)[:, None]
        view *= reliability(detecting[1], n_samples)
    shares, contrast = (sharing @ view for view in views)
    mix = max(factor_share, LEAST_MIX)
    # Under broad factors an apparent hub is often a mere marker of one, so the prior fades as they grow.
    _favour_hubs(shares, HUB_POWER * (1 - mix))
    contrast *= mix * shares.sum() / max(contrast.sum(), _TINY)
    shares *= 1 - mix
    shares += contrast
    return shares


def reliability(detecting: np.ndarray, n_samples: int) -> np.ndarray:
    """From 0 to 1. Two genes that are each seen in one cell, the same one, correlate perfectly on nothing."""
    return np.minimum(detecting / min(ENOUGH_SAMPLES, n_samples / 2), 1).astype(np.float32)


def _shares(credit: np.ndarray, detecting: np.ndarray, n_samples: int) -> np.ndarray:
    """share = c / (the target's sum of c + SLIGHT), with c = credit / sqrt(the regulator's detection rate).

    A regulator that few cells detect is measured with more noise, and so explains less of its true targets.
    """
    credit /= np.sqrt((detecting + DETECTION_PRIOR) / (n_samples + DETECTION_PRIOR))
    credit /= credit.sum(axis=1, keepdims=True) + SLIGHT
    return credit


def _contrast(squares: np.ndarray) -> np.ndarray:
    """contrast = r^4 / (the target's mean r^2 times the regulator's): how far a pair stands out for both."""
    of_targets, of_regulators = squares.mean(axis=1, keepdims=True), squares.mean(axis=0)
    squares /= np.sqrt(of_targets + _TINY)
    squares /= np.sqrt(of_regulators + _TINY)
    return np.square(squares, out=squares)


def _favour_hubs(shares: np.ndarray, power: float) -> None:
    """Multiply by (1 + the regulator's shares of other targets / m)^power, and restore each target's sum.

    A few regulators have most of the targets, so between two close rivals the hub is the better guess. Here m
    is the mean total of a regulator, but at least one whole target, or the least excess would make a hub.
    """
    of_targets, of_regulators = shares.sum(axis=1), shares.sum(axis=0)
    hubness = 1 + (of_regulators - shares) / max(of_regulators.mean(), 1)
    shares *= np.power(hubness, power, out=hubness)
    shares *= (of_targets / np.maximum(shares.sum(axis=1), _TINY))[:, None]


def confirmed_share(weights: np.ndarray, confirmed: np.ndarray) -> float:
    """How far other evidence, from 0 to 1, bears out the heavy edges: its mean, weighted by weight^2.

    It is at least 5%, so that expression always keeps a say.
    """
    squares = np.square(weights)
    return max(float(np.vdot(squares, confirmed) / max(squares.sum(), _TINY)), 0.05)
