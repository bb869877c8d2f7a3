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
from .rules import PAPER_THRESHOLD, Rules
from .support import draw_halves, support


class Cmi2niJob(Job[Cmi2niSettings, DirectNetwork]):
    name = "cmi2ni"
    remedy = SHRINK

    def __init__(self, expression: Expression, settings: Cmi2niSettings) -> None:
        design = expression.design
        if not count_pairs(expression):
            raise InputError(
                f"A network needs two different genes, but only {examples(expression.genes)} can be used."
            )
        if design.freedom < LEAST_FREEDOM:
            raise InputError(
                f"The covariates take {design.rank} degrees of freedom, which leaves too few of "
                f"{expression.n_samples} samples. Name fewer covariates."
            )
        if settings.transform == "auto":
            settings = replace(settings, transform="standardize" if design.knockouts else "normal")
        super().__init__(expression, settings)
        self._rules = Rules.of(settings)
        if design.knockouts and self._rules.transform == "standardize" and self._rules.threshold is None:
            self._rules = _for_knockouts(self._rules, expression)
        self._halves = draw_halves(design, settings)

    def estimate(self, runner: Runner) -> Estimate:
        self._planner = Planner(self.expression, self._rules, self.settings, runner.cores)
        return self._planner.estimate()

    def run(self, runner: Runner) -> DirectNetwork:
        expression, settings, rules = self.expression, self.settings, self._rules
        # Correlations are quicker to compute than to store or to fetch from a cluster.
        with Runner(self.name, expression, replace(settings, checkpoint=None, client=None)) as local:
            start = associate(expression, rules, local.run)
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
            shares = support(expression, capped, self._halves, edges, runner.run)
        return labelled_network(expression, settings, start, pruning, stopped, shares)


def _for_knockouts(rules: Rules, expression: Expression) -> Rules:
    """The rules for a series of knock-outs, in which an edge rests on one sample.

    No test of significance could confirm such an edge. Where most genes have a sample of their own, which is
    the design that the paper's threshold was chosen for, that threshold applies.
    """
    is_complete = len(expression.genes) <= 2 * expression.n_samples
    expression.notes.tell(
        "The samples look like a series of knock-outs, whose signal ranks would erase: used the values as "
        f"given{f', and a threshold of {PAPER_THRESHOLD} nats' * is_complete}. "
        "Set transform to 'normal' for ranks."
    )
    return replace(rules, threshold=PAPER_THRESHOLD) if is_complete else rules
