"""What is measured for one block of targets."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...data.expression import Expression
from ...messages import InputError
from ..effects import Perturbations
from .known import Activities, Known
from .nonlinear import NonlinearTerms
from .profiles import Factors, inner, panel_size, profiles, unit_variance
from .stepwise import Searches


@dataclass(frozen=True)
class Plan:
    """All that the blocks share, besides the data."""

    terms: NonlinearTerms
    searches: Searches
    factors: Factors
    damped_regulators: np.ndarray
    # Every gene's profile, if the panel for the factors held them all. Else each block computes its own.
    all_profiles: np.ndarray | None
    perturbations: Perturbations | None
    activities: Activities | None = None

    @classmethod
    def of(cls, expression: Expression, known: Known | None, rounds: int, seed: int) -> Plan:
        rng = np.random.default_rng(seed)
        n_samples, n_genes = expression.matrix.shape
        searches = Searches.draw(rounds, n_samples, len(expression.regulators), rng)
        panel = profiles(expression, np.sort(rng.permutation(n_genes)[: panel_size(n_genes, n_samples)]))
        whole = len(panel) == n_genes
        regulators = panel[expression.regulators] if whole else profiles(expression, expression.regulators)
        if not regulators.any():
            raise InputError("The covariates explain every regulator in full. Name fewer covariates.")
        freedom = expression.design.freedom
        factors = Factors.of(panel, freedom)
        plan = cls(
            terms=NonlinearTerms.of(regulators, len(expression.targets), freedom, expression.design.credit),
            searches=searches,
            factors=factors,
            damped_regulators=factors.damped(regulators),
            all_profiles=panel if whole else None,
            perturbations=Perturbations.of(expression),
        )
        if known is None:
            return plan
        activities = Activities.of(known, lambda rows: plan.target_profiles(expression, rows), regulators)
        return replace(plan, activities=activities)

    def target_profiles(self, expression: Expression, rows: slice | np.ndarray) -> np.ndarray:
        """New rows for some targets, without the samples in which each was itself perturbed."""
        genes = expression.targets[rows]
        found = profiles(expression, genes) if self.all_profiles is None else self.all_profiles[genes]
        if self.perturbations is None:
            return found
        return unit_variance(self.perturbations.without_own(found, genes))


class Evidence(NamedTuple):
    """Each array has a row for each target."""

    # By regulators: the searches' mean credit in nats, the squared damped correlation, and the effect's sign.
    credit: np.ndarray
    damped: np.ndarray
    signs: np.ndarray
    # The damped profile on the leading principal components.
    coordinates: np.ndarray
    # The regulators of the squares and products that were found, and the p-values of their edges.
    term_regulators: np.ndarray
    term_p_values: np.ndarray
    # By perturbed regulators: how far the target moves in their samples.
    effects: np.ndarray
    # By regulators with known targets: the correlation with their activity.
    following: np.ndarray
    # Whether the design explains the target in full.
    blank: np.ndarray


def gather_evidence(expression: Expression, plan: Plan, block: slice) -> tuple[np.ndarray, ...]:
    """The fields of ``Evidence`` for a block of targets."""
    genes = expression.targets[block]
    allowed = expression.different_genes(genes, expression.regulators)
    targets = plan.target_profiles(expression, block)
    damped = plan.factors.damped(targets)
    correlation = damped @ plan.damped_regulators.T * allowed
    nothing = np.empty((len(genes), 0), dtype=np.float32)
    effects = nothing if plan.perturbations is None else plan.perturbations.effects(expression, genes)
    following = nothing if plan.activities is None else plan.activities.correlations(targets, block)

    curved, term_regulators, term_p_values = plan.terms.take_out(targets, allowed)
    credit, signed = plan.searches.credit(plan.terms.linear, targets, allowed)
    # A small correlation r carries r^2 / 2 nats. It gives a sign to the edges that no search chose.
    lean = signed + correlation * np.abs(correlation) / 2
    return tuple(
        Evidence(
            credit=credit + curved,
            damped=correlation**2,
            signs=np.where(curved > np.abs(lean), 0, np.sign(lean)).astype(np.int8),
            coordinates=damped @ plan.factors.axes.T,
            term_regulators=term_regulators,
            term_p_values=term_p_values,
            effects=effects,
            following=following,
            blank=inner(targets, targets) == 0,
        )
    )
