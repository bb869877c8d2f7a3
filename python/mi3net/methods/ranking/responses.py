"""Weights and signs from the targets' responses to perturbed regulators."""

import numpy as np

from ...data.expression import Expression
from ..effects import Perturbations
from .significance import DECISIVE_SAMPLES
from .weights import confirmed_share

# Standard errors. A response of this size counts half, and decides the edge's sign.
CLEAR_RESPONSE = 3
# Standard errors. Only effects beyond this form paths that explain other effects.
PATH_RESPONSE = 2
# Paths are followed through this many of the perturbed regulators that respond most to each regulator.
MOST_MEDIATORS = 16
# In mean weights. It lets a response count where the regulator's own level says nothing, as after CRISPR.
LEAST_WEIGHT = 0.1


def use_responses(
    expression: Expression,
    perturbations: Perturbations,
    effects: np.ndarray,
    reliability: np.ndarray,
    weights: np.ndarray,
    signs: np.ndarray,
) -> None:
    """Change ``weights`` and ``signs`` (targets by regulators) in place.

    A direct response of z standard errors gives the evidence e = z^4 / (z^4 + CLEAR_RESPONSE^4), times the
    target's ``reliability``. The weight w becomes c w + e sqrt(w) / 2, with e = 0 for a regulator that was
    not perturbed. Here c is how far the responses confirm the heavy edges, which is the say that w deserves.
    """
    errors, perturbed = perturbations.errors, perturbations.regulators
    genes = expression.regulators[perturbed]
    among_themselves = perturbations.effects(expression, genes)
    effects = effects * expression.different_genes(expression.targets, genes)
    fourth = np.square(np.square(direct_effects(effects, among_themselves, errors) / errors))
    evidence = fourth / (fourth + CLEAR_RESPONSE**4) * reliability[:, None]

    observed, least = weights[:, perturbed], LEAST_WEIGHT * weights.mean()
    weights *= confirmed_share(observed, evidence)
    weights[:, perturbed] += evidence * np.sqrt(observed + least) / 2

    # A regulator whose own level did not clearly rise is taken to have lost its function.
    direction = np.where(among_themselves.diagonal() > CLEAR_RESPONSE * errors, 1, -1)
    clear = (np.abs(effects) > CLEAR_RESPONSE * errors) | (perturbations.sizes >= DECISIVE_SAMPLES)
    signs[:, perturbed] = np.where(clear, np.sign(effects) * direction, signs[:, perturbed])


def direct_effects(effects: np.ndarray, among_themselves: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The size of each effect, less the most that a path through one other perturbed regulator explains.

    Say that perturbing r moves m by the fraction f of what m's own perturbation does. Then it should move
    each target by f times m's effect on it, with no edge from r. Columns are the perturbed regulators, and
    so are the rows of ``among_themselves``.
    """
    clear, links = (np.where(np.abs(e) > PATH_RESPONSE * errors, e, 0) for e in (effects, among_themselves))
    own = links.diagonal().copy()
    np.fill_diagonal(links, 0)
    fractions = np.clip(links / np.where(own != 0, own, np.inf)[:, None], -1, 1)
    mediators = np.argsort(-np.abs(fractions), axis=0, kind="stable")[:MOST_MEDIATORS]
    explained, directions = np.zeros_like(effects), np.sign(effects)
    for mediator in mediators:
        path = clear[:, mediator] * fractions[mediator, np.arange(len(own))]
        np.maximum(explained, path * directions, out=explained)
    return np.maximum(np.abs(effects) - explained, 0)
