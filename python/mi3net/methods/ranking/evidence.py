"""What is measured for one block of targets."""

from dataclasses import dataclass

import numpy as np

from ...data.expression import Expression
from ...messages import InputError
from .nonlinear import Terms
from .profiles import Factors, inner, panel_size, profiles
from .stepwise import NOISE, Searches


@dataclass(frozen=True)
class Plan:
    """All that blocks share, besides the data."""

    terms: Terms
    searches: Searches
    factors: Factors
    damped_regulators: np.ndarray

    @classmethod
    def of(cls, expression: Expression, rounds: int, seed: int) -> "Plan":
        rng = np.random.default_rng(seed)
        n_samples, n_genes = expression.matrix.shape
        searches = Searches.draw(rounds, n_samples, len(expression.regulators), rng)
        panel = np.sort(rng.permutation(n_genes)[: panel_size(n_genes, n_samples)])
        regulators = profiles(expression, expression.regulators)
        if not regulators.any():
            raise InputError("The covariates explain every regulator in full. Name fewer covariates.")
        factors = Factors.of(profiles(expression, panel), n_samples - 1 - expression.design.rank)
        return cls(Terms.of(regulators), searches, factors, factors.damped(regulators))


def different_genes(expression: Expression, targets: np.ndarray) -> np.ndarray:
    """Targets by regulators: false for a gene with itself, or with another of its probes."""
    return expression.identity[targets, None] != expression.identity[expression.regulators]


def measure(expression: Expression, plan: Plan, block: slice) -> tuple[np.ndarray, ...]:
    """Credit from the searches, information once the factors are damped (both in nats), and signs.

    These are targets by regulators. The last array marks the targets that the covariates explain in full.
    """
    genes = expression.targets[block]
    allowed = different_genes(expression, genes)
    targets = profiles(expression, genes)
    correlation = plan.factors.damped(targets) @ plan.damped_regulators.T * allowed
    specific = -np.log1p(-((correlation / (1 + NOISE)) ** 2)) / 2
    curved = plan.terms.take_out(targets, allowed)
    credit, signed = plan.searches.credit(plan.terms.linear, targets, allowed)
    lean = signed + np.copysign(specific, correlation)
    signs = np.where(curved > np.abs(lean), 0, np.sign(lean)).astype(np.int8)
    return credit + curved, specific, signs, inner(targets, targets) == 0
