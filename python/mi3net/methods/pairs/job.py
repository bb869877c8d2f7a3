"""One call of ``search_pairs``, from data to result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.expression import Expression
from ...estimators import formulas
from ...estimators.choice import GRID_ABOVE, concrete
from ...estimators.transforms import NATS_PER
from ...execution.budget import Estimate, admit
from ...execution.runner import Runner
from ...messages import InputError, examples
from ...results.models import PairModels
from ..driver import Job
from . import cost
from .cofactors import cofactor_table, tally
from .contribution import contributions
from .null import NullPlan, default_permutations, plan_null
from .options import PairSettings
from .problem import Problem, encoded, pose, roles
from .search import Found, search
from .significance import model_p_values, q_values

MODEL = ["target", "regulator_1", "regulator_2"]
# Above this many values, encoding takes long enough that the job is sized up from a sample of genes first.
_LARGE_INPUT = 3e7
_LEADING_COFACTORS = 10


class PairJob(Job[PairSettings, PairModels]):
    name = "search_pairs"
    remedy = "List fewer regulators or targets, set most_variable, fix one regulator with given, or use dmi3."

    def __init__(self, expression: Expression, settings: PairSettings) -> None:
        _check_genes(expression)
        super().__init__(expression, _settled(settings, expression))
        self._rng, halves_rng = np.random.default_rng(settings.rng).spawn(2)
        self._halves = expression.design.halves(settings.subsamples, halves_rng)

    def estimate(self, runner: Runner) -> Estimate:
        expression, settings, strata = self.expression, self.settings, self.expression.design.strata
        if settings.min_mi is None and expression.n_samples * len(expression.genes) > _LARGE_INPUT:
            rough = _rough_estimate(expression, settings, runner.cores)
            if settings.dry_run:
                return rough
            admit(rough, replace(settings, progress=False), self.remedy)
        problem = pose(runner, expression, settings, strata, self._rng)
        if settings.min_mi is not None:
            problem = _informed_targets(runner, expression, problem, settings)
        self._problem, self._plan = problem, plan_null(expression, problem, settings, strata, self._rng)
        null_sizes = np.empty(0) if self._plan is None else self._plan.sizes
        return cost.estimate(
            expression, problem.genes, problem.regulators, problem.targets, null_sizes, settings, runner.cores
        )

    def run(self, runner: Runner) -> PairModels:
        expression, settings, problem, plan = self.expression, self.settings, self._problem, self._plan
        strata = expression.design.strata
        found = search(runner, problem, plan, settings.top)
        table = found.tables[0]
        signs, weights, own_p = contributions(
            runner, expression, problem.given_copies, table[MODEL].to_numpy(), strata, test=plan is not None
        )
        if plan is not None:
            n_filtered = len(roles(expression)[1]) - len(problem.targets)
            table = _with_significance(table, problem, plan, found, own_p, n_filtered)
            table = table.assign(weight_1=weights[:, 0], weight_2=weights[:, 1])
        table = table.assign(sign_1=signs[:, 0], sign_2=signs[:, 1])
        controls = [_weighed(runner, expression, problem, control, strata) for control in found.tables[1:]]
        counts = cofactor_table(expression, problem, [table, *controls], settings.unit)
        if settings.subsamples:
            searched = replace(expression, targets=problem.targets)
            repeats = [_repeat(runner, searched, half, settings, strata, self._rng) for half in self._halves]
            table, counts = _with_support(table, counts, problem, repeats)
        _note_gaps(expression, problem, table)
        if settings.estimator == "grid":
            expression.notes.append(
                f"Scores are from the grid estimator, which is the default above {GRID_ABOVE:,} samples. "
                "Set estimator to 'exact' for the exact kernel."
            )
        self.settings = replace(settings, permutations=0 if plan is None else int(plan.sizes.sum()))
        return PairModels(table=_named(table, expression, settings.unit), counts=counts)


def _check_genes(expression: Expression) -> None:
    regulators, targets = roles(expression)
    if len(np.unique(expression.identity[regulators])) < (2 if expression.given is None else 1):
        listed = examples(expression.genes[expression.regulators]) or "none"
        raise InputError(f"A pair needs two different regulators, but the usable ones are: {listed}.")
    if not len(targets):
        raise InputError("There is no target other than the given regulator.")


def _settled(settings: PairSettings, expression: Expression) -> PairSettings:
    """Options that depend on the data or on each other, as the result records them."""
    controlled = expression.given is not None and settings.permutations != 0
    return replace(
        settings,
        estimator="binned"
        if settings.score == "dmi3"
        else concrete(settings.estimator, expression.n_samples),
        given=None if expression.given is None else expression.genes[expression.given],
        given_shuffles=settings.given_shuffles if controlled else 0,
    )


def _rough_estimate(expression: Expression, settings: PairSettings, cores: int) -> Estimate:
    regulators, targets = roles(expression)
    sample = np.concatenate([genes[:: -(-len(genes) // 16)] for genes in (regulators, targets)])
    n_nulls = (
        default_permutations(len(targets), 1) if settings.permutations is None else settings.permutations
    )
    genes = encoded(expression, sample, settings)
    return cost.estimate(expression, genes, regulators, targets, np.array([n_nulls]), settings, cores)


def _informed_targets(
    runner: Runner, expression: Expression, problem: Problem, settings: PairSettings
) -> Problem:
    """Only the targets that share at least ``min_mi`` with the given regulator."""
    pairs = np.column_stack([problem.targets, np.full_like(problem.targets, problem.givens[0])])
    information = formulas.mi_1(problem.entropy_of(runner, pairs)) / NATS_PER[settings.unit]
    kept = information >= settings.min_mi
    if not kept.all():
        expression.dropped["below min_mi"] = list(expression.genes[problem.targets[~kept]])
    if not kept.any():
        expression.notes.warn(
            f"No target reaches min_mi = {settings.min_mi:g} {settings.unit} with {settings.given!r}: "
            f"the best has {information.max():.3g}, on {expression.n_samples} samples. Lower min_mi."
        )
    return problem.with_targets(problem.targets[kept])


def _with_significance(
    table: pd.DataFrame, problem: Problem, plan: NullPlan, found: Found, own_p: np.ndarray, n_filtered: int
) -> pd.DataFrame:
    p_values = np.empty(0)
    if len(table):
        groups = plan.groups[np.searchsorted(problem.targets, table["target"])]
        p_values = model_p_values(
            table["adjusted"].to_numpy(), groups, plan, found.null_best, found.null_variance
        )
    # Bonferroni over the genes that could have taken the regulator's place. The model's own p-value bounds
    # these from below, which covers the choice of the other regulator for a target that has none.
    n_regulators = len(problem.regulators)
    rivals = np.array([1, n_regulators] if len(problem.givens) else [n_regulators - 1] * 2)
    own_p = np.clip(own_p * rivals, p_values[:, None], 1)
    # Targets under min_mi were looked at too, and count as tests that failed.
    best = np.concatenate([p_values[table["rank"].to_numpy() == 1], np.ones(n_filtered)])
    return table.assign(p_value=p_values, q_value=q_values(p_values, best), p_1=own_p[:, 0], p_2=own_p[:, 1])


def _weighed(
    runner: Runner, expression: Expression, problem: Problem, table: pd.DataFrame, strata: np.ndarray
) -> pd.DataFrame:
    """Add ``weight_2`` to the best models of a search with ``given`` shuffled."""
    best = table.loc[table["rank"] == 1, MODEL]
    _, weights, _ = contributions(
        runner, expression, problem.given_copies, best.to_numpy(), strata, test=True
    )
    return table.assign(weight_2=pd.Series(weights[:, 1], best.index))


def _repeat(
    runner: Runner,
    expression: Expression,
    samples: np.ndarray,
    settings: PairSettings,
    strata: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """The models that the same search keeps on some of the samples."""
    half, settings = expression.subsample(samples), replace(settings, given_shuffles=0)
    strata = np.unique(strata[samples], return_inverse=True)[1]
    problem = pose(runner, half, settings, strata, rng)
    if len(problem.regulators) + len(problem.givens) < 2:
        return pd.DataFrame(np.empty((0, 3), dtype=np.int64), columns=MODEL)
    return search(runner, problem, plan_null(half, problem, settings, strata, rng), settings.top).tables[0][
        MODEL
    ]


def _with_support(
    table: pd.DataFrame, counts: pd.DataFrame, problem: Problem, repeats: list[pd.DataFrame]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    def standing(chosen: np.ndarray) -> np.ndarray:
        return pd.Series(chosen).rank(method="min", ascending=False).to_numpy()

    models = pd.MultiIndex.from_frame(table[MODEL])
    place = np.maximum(standing(counts["count"].to_numpy()), _LEADING_COFACTORS)
    tallies = (tally(problem, repeat) for repeat in repeats)
    return (
        table.assign(
            support=np.mean([models.isin(pd.MultiIndex.from_frame(repeat)) for repeat in repeats], axis=0)
        ),
        counts.assign(
            support=np.mean([(chosen > 0) & (standing(chosen) <= place) for chosen in tallies], axis=0)
        ),
    )


def _note_gaps(expression: Expression, problem: Problem, table: pd.DataFrame) -> None:
    lacking = list(expression.genes[np.setdiff1d(problem.targets, table["target"])])
    if lacking:
        expression.dropped["no pair of other regulators"] = lacking
        expression.notes.warn(
            f"No model is possible for {examples(lacking)}: a target needs two regulators besides itself."
        )


def _named(table: pd.DataFrame, expression: Expression, unit: str) -> pd.DataFrame:
    measures = table.columns.intersection(["score", "adjusted", "weight_1", "weight_2", *formulas.PARTS])
    return table.assign(
        **{role: expression.genes[table[role].to_numpy()] for role in MODEL},
        **{name: table[name] / NATS_PER[unit] for name in measures},
    )
