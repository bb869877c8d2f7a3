"""The direction of edges between two regulators, from the samples that perturb one of them."""

import numpy as np

from ...data.expression import Expression
from ..perturbations import Perturbations
from .chance import FALSE_DISCOVERY_RATE


def _responds(
    expression: Expression, perturbations: Perturbations, causes: np.ndarray, genes: np.ndarray
) -> np.ndarray:
    """For each pair of positions among the genes: whether perturbing the cause moves the gene.

    The false discovery rate is controlled over the pairs whose cause was perturbed. The others are false.
    """
    from scipy.stats import false_discovery_control, norm

    perturbed = expression.regulators[perturbations.regulators]
    tested = np.isin(causes, perturbed)
    moved = np.zeros(len(causes), dtype=bool)
    if tested.any():
        distinct, rows = np.unique(genes[tested], return_inverse=True)
        scores = perturbations.effects(expression, distinct) / perturbations.errors
        p_values = 2 * norm.sf(np.abs(scores[rows, np.searchsorted(perturbed, causes[tested])]))
        moved[tested] = false_discovery_control(p_values) <= FALSE_DISCOVERY_RATE
    return moved


def directions(
    expression: Expression, perturbations: Perturbations, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """+1 for an edge from ``first`` to ``second``, -1 for the reverse, and 0 if both or neither respond."""
    moved = _responds(expression, perturbations, np.append(first, second), np.append(second, first))
    forwards, backwards = moved.reshape(2, -1).astype(np.int8)
    return forwards - backwards
