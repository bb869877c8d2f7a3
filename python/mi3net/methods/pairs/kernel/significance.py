"""P-values of the models that a kernel search found, from the same search on shuffled targets.

A target's best model is the best of many, so it is compared with the best model of each shuffled target.
``null.py`` defines the groups of targets that share their shuffles.
"""

import numpy as np

from .null import NullPlan

# A group's own spread is steadied by the spread expected of it, which weighs as this many shuffles.
_PRIOR_SHUFFLES = 10
# The exponential tail is fitted to the top tenth of the null, but to no fewer and no more values than these.
_FEWEST_IN_TAIL, _MOST_IN_TAIL = 3, 200
# Standardised scores that are closer than this tie. They come from float32, and binned scores often do tie.
_TIE = 1e-3


def tail_probability(values: np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of the null that is at least each value, continued past its top by an exponential tail.

    If k of the n null values lie above the tail's start u, by S in all, then a value x above u gets
    (k + 1) / (n + 1) * (1 + (x - u) / S)^-k. That is the predictive form of the exponential, which allows for
    the error in its fitted scale.
    """
    null = np.sort(null)
    probability = (1 + len(null) - np.searchsorted(null, values - _TIE)) / (1 + len(null))
    n_tail = int(np.clip(len(null) // 10, _FEWEST_IN_TAIL, _MOST_IN_TAIL))
    if len(null) <= n_tail:
        return probability
    start = null[-n_tail - 1]
    n_tail = int(np.count_nonzero(null > start + _TIE))
    if not n_tail:
        return probability
    excess = np.maximum(values - start, 0) / (null[-n_tail:] - start).sum()
    fitted = (1 + n_tail) / (1 + len(null)) * (1 + excess) ** -n_tail
    return np.where(values > start + _TIE, np.maximum(fitted, np.finfo(float).tiny), probability)


def model_p_values(
    adjusted: np.ndarray, groups: np.ndarray, plan: NullPlan, null_best: np.ndarray, null_variance: np.ndarray
) -> np.ndarray:
    """The chance that a shuffled target's best adjusted score reaches each of these.

    Each group's best scores are standardised, so that all groups can share one tail. A shuffled target is
    standardised by the others of its group only, just as a real one is.
    """
    null_groups = np.repeat(np.arange(len(plan.sizes)), plan.sizes)
    size = plan.sizes[null_groups]
    # A shuffled target helped to set its own centre, and a real one did not.
    best = null_best * np.sqrt((size + 1) / (size - 1))
    usable = np.isfinite(best)  # not so for a target that has no model
    null_groups, best = null_groups[usable], best[usable]

    def totals(values: np.ndarray) -> np.ndarray:
        return np.bincount(null_groups, values, len(plan.sizes))

    # Each group's mean and sum of squares.
    counts = np.maximum(totals(np.ones(len(best))), 2)
    means = totals(best) / counts
    deviations = best - means[null_groups]
    squares = totals(deviations**2)
    # The variance of the best score is expected to follow that of all scores, by a factor that the groups
    # have in common. ``spread`` is the standard deviation of a new target's best score about the mean.
    expected = totals(null_variance[usable]) / (counts - 1) + 1e-10
    prior = _PRIOR_SHUFFLES * expected * (squares / expected).sum() / (counts - 1).sum() + 1e-10
    spread = np.sqrt((squares + prior) / (counts - 1 + _PRIOR_SHUFFLES) * (1 + 1 / counts))
    # The same for each shuffled target, with itself taken out of its group's mean and sum of squares.
    count = counts[null_groups]
    left_out = deviations * count / (count - 1)
    others = np.maximum(squares[null_groups] - deviations * left_out, 0) + prior[null_groups]
    null = left_out / np.sqrt(others / (count - 2 + _PRIOR_SHUFFLES) * count / (count - 1))
    return tail_probability((adjusted - means[groups]) / spread[groups], null)
