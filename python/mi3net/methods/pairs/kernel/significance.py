"""P-values from a sample of the null."""

import numpy as np

from .null import NullPlan

# A group's own spread is steadied by the spread expected of it, which weighs as this many shuffles.
_PRIOR_SHUFFLES = 10
_MOST_TAIL = 200


def tail_probability(values: np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of the null that is at least each value, continued past its top by an exponential tail.

    The tail is the predictive one, which allows for the error in its fitted scale.
    """
    null = np.sort(null)
    probability = (1 + len(null) - np.searchsorted(null, values - 1e-3)) / (1 + len(null))
    n_tail = int(np.clip(len(null) // 10, 3, _MOST_TAIL))
    if len(null) <= n_tail:
        return probability
    start = null[-n_tail - 1]
    n_tail = int(np.count_nonzero(null > start + 1e-3))
    if not n_tail:
        return probability
    excess = np.maximum(values - start, 0) / (null[-n_tail:] - start).sum()
    fitted = (1 + n_tail) / (1 + len(null)) * (1 + excess) ** -n_tail
    return np.where(values > start + 1e-3, np.maximum(fitted, np.finfo(float).tiny), probability)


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

    counts = np.maximum(totals(np.ones(len(best))), 2)
    means = totals(best) / counts
    deviations = best - means[null_groups]
    squares = totals(deviations**2)
    expected = totals(null_variance[usable]) / (counts - 1) + 1e-10
    prior = _PRIOR_SHUFFLES * expected * (squares / expected).sum() / (counts - 1).sum() + 1e-10
    spread = np.sqrt((squares + prior) / (counts - 1 + _PRIOR_SHUFFLES) * (1 + 1 / counts))
    count = counts[null_groups]
    left_out = deviations * count / (count - 1)
    others = np.maximum(squares[null_groups] - deviations * left_out, 0) + prior[null_groups]
    null = left_out / np.sqrt(others / (count - 2 + _PRIOR_SHUFFLES) * count / (count - 1))
    return tail_probability((adjusted - means[groups]) / spread[groups], null)
