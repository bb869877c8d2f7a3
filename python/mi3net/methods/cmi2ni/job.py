"""Path consistency from start to end."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...data.design import covariate_basis, stratum_codes
from ...data.expression import Expression
from ...data.prepare import prepare
from ...execution.budget import Estimate, admit
from ...execution.runner import Runner
from ...messages import InputError, examples
from ...options import Settings
from ...results.direct import DirectNetwork
from .estimate import SHRINK, Planner
from .marginal import associate, count_pairs
from .orders import Pruning
from .report import as_network
from .rules import Rules
from .support import LEAST_FREEDOM, draw_halves, support

METHOD = "cmi2ni"


def _design(expression: Expression, settings: Settings) -> tuple[np.ndarray, list[np.ndarray]]:
    """The covariates' basis and the half-samples."""
    if not count_pairs(expression):
        raise InputError(
            f"A network needs two different genes, but only {examples(expression.genes)} can be used."
        )
    basis = covariate_basis(expression, settings.covariates)
    if expression.n_samples - 1 - basis.shape[1] < LEAST_FREEDOM:
        raise InputError(
            f"The covariates take {basis.shape[1]} degrees of freedom, which leaves too few of "
            f"{expression.n_samples} samples. Name fewer covariates."
        )
    strata = stratum_codes(expression, settings.strata)
    if settings.subsamples:
        return basis, draw_halves(expression, basis, strata, settings)
    if settings.strata or settings.donor:
        expression.notes.warn(
            "strata and donor only shape half-samples, and subsamples is 0. To remove a batch or another "
            "effect from the network, name it in covariates."
        )
    return basis, []


def run(data: Any, settings: Settings) -> DirectNetwork | Estimate:
    settings = settings.replace(unit=settings.unit or "nats")
    rules = Rules.of(settings)
    expression = prepare(
        data, settings, min_samples=LEAST_FREEDOM + 1, wants_log=rules.transform == "standardize"
    )
    basis, halves = _design(expression, settings)
    with Runner(METHOD, expression, settings) as runner:
        planner = Planner(expression, rules, settings, runner.cores)
        estimate = planner.estimate(basis)
        if settings.dry_run:
            return estimate
        admit(estimate, settings, SHRINK)
        # Correlations are quicker to compute than to store or to fetch from a cluster.
        with Runner(METHOD, expression, settings.replace(checkpoint=None, client=None)) as local:
            start = associate(expression, basis, rules, local.run)
        if start.flat.any():
            flat = expression.dropped["covariates"] = list(expression.genes[start.flat])
            expression.notes.warn(f"The covariates explain {examples(flat)} in full, so these get no edges.")
        pruning = Pruning(start, rules, expression.source_order, runner.run)
        stopped = pruning.prune(planner.admit_order)
        shares = None
        if halves:
            edges = np.stack([start.sources[pruning.kept], start.targets[pruning.kept]])
            # A half-sample's graph can be sparser, but must not be pruned further than the whole one was.
            capped = replace(rules, max_order=pruning.order) if stopped == "max_tests" else rules
            shares = support(expression, basis, capped, halves, edges, runner.run)
    return as_network(expression, settings, start, pruning, stopped, shares)
