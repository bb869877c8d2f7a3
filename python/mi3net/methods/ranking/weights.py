"""From information to weights that compare across targets. Matrices are targets by regulators."""

import math

import numpy as np

from .stepwise import PARTS

# Bounds on the part of all weight that comes from the damped data. The lower one breaks ties.
LEAST_MIX, MOST_MIX = 0.01, 2 / 3
HUB_POWER = 2
CONTRAST_POWER = 1.5
# Nats. However many samples there are, a target with far less information than this weighs little.
SLIGHT = 0.02
ENOUGH_SAMPLES = 30
# Shrinks the trend with detection where few regulators, or very similar ones, would decide it.
_TREND_RIDGE = 0.25
_TINY = 1e-30


def edge_weights(
    credit: np.ndarray,
    specific: np.ndarray,
    detected: tuple[np.ndarray, np.ndarray],
    factor_share: float,
    n_samples: int,
) -> np.ndarray:
    """The matrices are overwritten. ``detected`` is the share of samples for each target and regulator."""
    mix = min(max(factor_share, LEAST_MIX), MOST_MIX)
    # About what one step of a search finds in noise. Without it, every target would weigh the same.
    chance = math.log(1 + credit.shape[1]) * PARTS / n_samples
    over_chance = credit / chance
    credit /= credit.sum(axis=1, keepdims=True) + max(chance, SLIGHT)
    _contrast(specific)
    # Two genes that are each seen in one cell, the same one, correlate perfectly on no evidence.
    rows, columns = (np.minimum(share * max(n_samples / ENOUGH_SAMPLES, 2), 1) for share in detected)
    for matrix in (credit, specific):
        matrix *= rows[:, None]
        matrix *= columns
    # Under broad factors a hub is often a mere marker of one, so the prior fades as the factors grow.
    _favour_hubs(credit, over_chance, detected[1], HUB_POWER * (1 - mix / MOST_MIX))
    specific *= mix * credit.sum() / max(specific.sum(), _TINY)
    credit *= 1 - mix
    return np.add(credit, specific, dtype=np.float64)


def _contrast(information: np.ndarray) -> None:
    """Hold each pair against what its two genes share with others, and stress what stands out."""
    of_targets, of_regulators = information.mean(axis=1, keepdims=True), information.mean(axis=0)
    information /= np.sqrt(of_targets + _TINY)
    information /= np.sqrt(of_regulators + _TINY)
    information **= CONTRAST_POWER


def _favour_hubs(shares: np.ndarray, over_chance: np.ndarray, detected: np.ndarray, power: float) -> None:
    """Within each target, move shares to the regulators that also explain others."""
    totals = shares.sum(axis=1)
    reach = np.linalg.norm(shares, axis=0)
    log_reach = np.log(reach + reach.mean() + _TINY, dtype=float)
    log_reach -= log_reach.mean()
    # A regulator that is detected in more cells explains more of every gene, hub or not.
    spread = detected - detected.mean()
    advantage = spread * max(spread @ log_reach, 0) / (spread @ spread + _TREND_RIDGE)
    # The prior must not push credit that is far beyond chance down among the noise.
    kept = shares * over_chance / (over_chance + 1)
    shares *= np.exp(power * (log_reach - advantage))
    shares *= (totals / np.maximum(shares.sum(axis=1), _TINY))[:, None]
    np.maximum(shares, kept, out=shares)
    # Make up for poor detection, but only on clear evidence, or the noise of rare genes would rise too.
    lack = np.expm1(advantage.max() - advantage).astype(shares.dtype)
    shares *= 1 + lack * (1 - 1 / (over_chance**2 + 1))
