"""Path consistency from start to end."""

from dataclasses import replace

import numpy as np

from ...data.expression import Expression
from ...execution.budget import Estimate
from ...execution.runner import Runner
from ...messages import InputError, examples
from ...results.direct import DirectNetwork
from ..driver import Job
from .estimate import SHRINK, Planner
from .marginal import associate, count_pairs
from .options import LEAST_FREEDOM, Cmi2niSettings
from .orders import Pruning
from .report import labelled_network
from .rules import Rules
from .support import draw_halves, support


class Cmi2niJob(Job[Cmi2niSettings, DirectNetwork]):
    name = "cmi2ni"
    remedy = SHRINK

    def __init__(self, expression: Expression, settings: Cmi2niSettings) -> None:
        super().__init__(expression, settings)
        design = expression.design
        if not count_pairs(expression):
            raise InputError(
                f"A network needs two different genes, but only {examples(expression.genes)} can be used."
            )
        if expression.n_samples - 1 - design.rank < LEAST_FREEDOM:
            raise InputError(
                f"The covariates take {design.rank} degrees of freedom, which leaves too few of "
                f"{expression.n_samples} samples. Name fewer covariates."
            )
        if settings.strata and not settings.subsamples:
            expression.notes.warn(
                "strata only shapes half-samples, and subsamples is 0. To remove a batch or another effect "
                "from the network, name it in covariates."
            )
        self._rules = Rules.of(settings)
        self._halves = (
            draw_halves(expression, design.basis, design.strata, settings) if settings.subsamples else []
        )

    def estimate(self, runner: Runner) -> Estimate:
        self._planner = Planner(self.expression, self._rules, self.settings, runner.cores)
        return self._planner.estimate(self.expression.design.basis)

    def run(self, runner: Runner) -> DirectNetwork:
        expression, settings, rules, basis = (
            self.expression,
            self.settings,
            self._rules,
            self.expression.design.basis,
        )
        # Correlations are quicker to compute than to store or to fetch from a cluster.
        with Runner(self.name, expression, replace(settings, checkpoint=None, client=None)) as local:
            start = associate(expression, basis, rules, local.run)
        if start.flat.any():
            flat = expression.dropped["covariates"] = list(expression.genes[start.flat])
            expression.notes.warn(f"The covariates explain {examples(flat)} in full, so these get no edges.")
        pruning = Pruning(start, rules, expression.source_order, runner.run)
        stopped = pruning.prune(self._planner.admit_order)
        shares = None
        if self._halves:
            edges = np.stack([start.sources[pruning.kept], start.targets[pruning.kept]])
            # A half-sample's graph can be sparser, but must not be pruned further than the whole one was.
            capped = replace(rules, max_order=pruning.order) if stopped == "max_tests" else rules
            shares = support(expression, basis, capped, self._halves, edges, runner.run)
        return labelled_network(expression, settings, start, pruning, stopped, shares)
