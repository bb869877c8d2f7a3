"""An edge ranking from start to end."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.design import CREDIT_NOTICE
from ...data.expression import Expression
from ...execution.budget import Estimate
from ...execution.runner import Runner
from ...execution.stage import Stage, spans
from ...messages import InputError, examples
from ...results.network import Network
from ..driver import Job
from . import cost
from .evidence import Evidence, Plan, gather_evidence
from .known import Known, usable_edges
from .learning import learn, set_signs
from .options import FEWEST_SAMPLES, RankingSettings
from .profiles import samples_detecting
from .report import ranked_edges
from .responses import use_responses
from .sharing import sharing_matrix
from .significance import TESTED, edge_p_values, edge_q_values
from .stepwise import heaviest
from .weights import edge_weights, reliability

_RANKING = Stage("edge-ranking", 2, "Ranking edges", gather_evidence)
_TESTING = Stage("edge-tests", 1, "Testing edges", edge_p_values)


class RankingJob(Job[RankingSettings, Network]):
    name = "rank_edges"
    remedy = "Name fewer regulators or targets, or keep fewer genes with most_variable."

    def __init__(self, expression: Expression, settings: RankingSettings) -> None:
        _check(expression)
        self._known = None
        if isinstance(settings.known, pd.DataFrame):
            edges = usable_edges(settings.known, expression)
            self._known = Known.of(edges, expression)
            settings = replace(settings, known=edges.to_dict("list"))
        self._rounds = settings.rounds or cost.default_rounds(expression)
        self._blocks = spans(len(expression.targets), cost.block_size(expression))
        super().__init__(expression, replace(settings, rounds=self._rounds))

    def estimate(self, runner: Runner) -> Estimate:
        return cost.estimate(self.expression, self._known, self._rounds, len(self._blocks), runner.cores)

    def run(self, runner: Runner) -> Network:
        expression = self.expression
        plan = Plan.of(expression, self._known, self._rounds, self.settings.rng)
        allowed = expression.different_genes(expression.targets, expression.regulators)
        columns, known_fit = self._columns(plan, allowed, runner)
        del plan
        sources, targets = expression.genes[expression.regulators], expression.genes[expression.targets]
        return Network(
            edges=ranked_edges(columns, allowed, sources, targets),
            strengths=pd.DataFrame(columns["weight"].T.astype(float), sources, targets, copy=False),
            directed=True,
            known_fit=known_fit,
        )

    def _columns(
        self, plan: Plan, allowed: np.ndarray, runner: Runner
    ) -> tuple[dict[str, np.ndarray], dict[str, float]]:
        """The columns of the edge table, each as targets by regulators, and the fit of the known edges."""
        expression, known, n_samples = self.expression, self._known, self.expression.n_samples

        # Weights from expression alone.
        found = Evidence(*runner.gather(_RANKING, (expression, plan), self._blocks))
        blank_regulators = np.ptp(plan.terms.linear, axis=1) == 0
        _report_blank(expression, found.blank, blank_regulators)
        seen = samples_detecting(expression)
        detecting = seen[expression.targets], seen[expression.regulators]
        sharing = sharing_matrix(found.coordinates, runner)
        weights = edge_weights(found.credit, found.damped, sharing, detecting, plan.factors.share, n_samples)
        weights *= allowed

        # What the user knows besides.
        if plan.perturbations is not None:
            reliable = reliability(detecting[0], n_samples)
            use_responses(expression, plan.perturbations, found.effects, reliable, weights, found.signs)
        fit = {}
        if known is not None:
            fit = learn(
                known, weights, found.coordinates, found.following, n_samples, self.settings.rng, runner
            )
            _report_fit(expression, fit)
            if fit["trust"]:
                set_signs(found.signs, known, found.following, n_samples)
        weights *= allowed
        weights[found.blank] = weights[:, blank_regulators] = 0

        # Tests of each target's heaviest edges.
        if expression.design.credit < 1:
            expression.notes.tell(CREDIT_NOTICE)
        tested = heaviest(weights, TESTED)
        tested[np.take_along_axis(weights, tested, axis=1) == 0] = -1
        shared = (expression, plan, tested, bool(fit.get("trust")))
        (p_values,) = runner.gather(_TESTING, shared, self._blocks)
        q = edge_q_values(
            np.hstack([tested, found.term_regulators]), np.hstack([p_values, found.term_p_values]), allowed
        )

        columns = {"weight": weights, "sign": found.signs, "q_value": q}
        return columns | ({} if known is None else {"known": known.marks(weights.shape[1])}), fit


def _check(expression: Expression) -> None:
    # Depth takes one sample's worth unasked, which must not make the smallest study too small.
    design = expression.design
    if expression.n_samples - design.rank + bool(design.depth.size) < FEWEST_SAMPLES:
        raise InputError(
            f"The covariates take up {design.rank} of {expression.n_samples} samples, and "
            f"{FEWEST_SAMPLES} must be left. Name fewer or coarser columns."
        )
    if np.ptp(expression.identity[np.union1d(expression.regulators, expression.targets)]) == 0:
        raise InputError(
            f"There is no edge to rank: {expression.genes[expression.targets[0]]!r} is the only gene "
            "among the regulators and targets. Name others."
        )


def _report_blank(expression: Expression, targets: np.ndarray, regulators: np.ndarray) -> None:
    blank = np.union1d(expression.targets[targets], expression.regulators[regulators])
    if len(blank):
        expression.notes.warn(
            f"The covariates explain {examples(expression.genes[blank])} in full: their edges weigh 0."
        )


def _report_fit(expression: Expression, fit: dict[str, float]) -> None:
    figures = (
        f"{fit['edges']:,} known edges join a regulator to a target. Held out, they are found again with an "
        f"AUROC of {fit['auroc']:.2f} ({fit['auroc_without']:.2f} from the data alone; chance gives 0.5)"
    )
    if fit["trust"]:
        expression.notes.tell(f"{figures}, so they get {fit['trust']:.0%} trust.")
    else:
        expression.notes.warn(f"{figures}. That could be chance, so they are marked but change no weight.")
