"""A q-value for each edge: the false discovery rate against chance.

Only a target's heaviest edges are tested, and the others get 1. The rate is still controlled over all pairs,
so choosing the edges by their weight, on the same data, does not bias it.
"""

import numpy as np
import pandas as pd

from ...data.expression import Expression
from ...estimators.discoveries import false_discovery_rates
from .association import p_values
from .evidence import Plan

# Edges tested for each target. Few genes have more direct regulators that the data could tell apart.
TESTED = 10
# From this many perturbed samples on, the perturbation alone decides a regulator's edges. An association
# that so large an experiment does not bear out runs the other way, or through a common cause.
DECISIVE_SAMPLES = 10


def edge_p_values(
    expression: Expression, plan: Plan, tested: np.ndarray, use_activities: bool, block: slice
) -> tuple[np.ndarray]:
    """The p-values of a block of targets against the regulators in ``tested`` (-1 for none).

    A regulator is represented by its own profile, by the contrast of its perturbed samples, and by the
    activity of its known targets. The best of those that it has counts, times their number (Bonferroni).
    """
    targets, tested = plan.target_profiles(expression, block), tested[block]
    freedom = expression.design.freedom
    credit = expression.design.credit
    # The p-values of each way, and where they count.
    ways = [(p_values(plan.terms.linear, tested, targets, freedom, credit), tested >= 0)]
    if use_activities and (activities := plan.activities) is not None:
        rows = _rows_of(tested, activities.regulators)
        own = np.take_along_axis(activities.parts(block), rows, axis=1)
        ways.append((p_values(activities.rows, rows, targets, freedom, credit, own_part=own), rows >= 0))
    if (perturbations := plan.perturbations) is not None:
        rows = _rows_of(tested, perturbations.regulators)
        decisive = (rows >= 0) & (perturbations.sizes[rows] >= DECISIVE_SAMPLES)
        ways = [(p, counts & ~decisive) for p, counts in ways]
        # A contrast is free of the other perturbations already, so it is tested alone. It is an
        # experiment, and so all of its samples count.
        ways.append((p_values(perturbations.contrasts, rows, targets, freedom, in_turn=False), rows >= 0))
    best = np.min([np.where(counts, p, 1) for p, counts in ways], axis=0)
    return (np.minimum(best * np.maximum(sum(counts for _, counts in ways), 1), 1),)


def _rows_of(regulators: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each regulator stands in the ascending array ``among``, or -1."""
    return np.where(np.isin(regulators, among), np.searchsorted(among, regulators), -1)


def edge_q_values(regulators: np.ndarray, p: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Targets by regulators: the false discovery rates among all allowed pairs, from the p-values of a few.

    Row t of ``p`` belongs to target t and the regulators in row t of ``regulators``. A pair that stands
    twice counts with its smaller p-value.
    """
    pairs = np.arange(len(p))[:, None] * allowed.shape[1] + regulators
    smallest = pd.Series(p[p < 1]).groupby(pairs[p < 1]).min()
    rates = false_discovery_rates(smallest.to_numpy(), int(allowed.sum()))
    q = np.ones(allowed.shape, dtype=np.float32)
    # No q-value is 0, so that its logarithm can be plotted.
    q.flat[smallest.index.to_numpy()] = np.maximum(rates, np.finfo(q.dtype).tiny)
    return q
