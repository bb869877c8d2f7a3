"""The direction of edges between two regulators, from the samples that perturb one of them."""

import numpy as np
from scipy.special import ndtr

from ...data.expression import Expression
from ...estimators.discoveries import ALPHA, false_discovery_rates
from ..effects import Perturbations


def orientations(
    expression: Expression, perturbations: Perturbations, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """+1 where only perturbing the gene in ``first`` moves the one in ``second``, -1 for the reverse, else 0.

    The false discovery rate is controlled over the directions that start from a perturbed gene.
    """
    causes, genes = np.append(first, second), np.append(second, first)
    perturbed = expression.regulators[perturbations.regulators]
    tested = np.isin(causes, perturbed)
    moved = np.zeros(len(causes), dtype=np.int8)
    if tested.any():
        distinct, rows = np.unique(genes[tested], return_inverse=True)
        scores = perturbations.effects(expression, distinct) / perturbations.errors
        p_values = 2 * ndtr(-np.abs(scores[rows, np.searchsorted(perturbed, causes[tested])]))
        moved[tested] = false_discovery_rates(p_values) <= ALPHA
    return moved[: len(first)] - moved[len(first) :]
