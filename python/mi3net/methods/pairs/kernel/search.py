"""The ``Search`` of the kernel, grid and binned estimators."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ....data.expression import Expression
from ....estimators import formulas
from ....execution.runner import Runner
from ..base import Cost, Search, roles
from .cost import search_cost
from .exhaustive import search
from .null import NullPlan, default_permutations, plan_null
from .problem import Problem, encoded, pose
from .significance import model_p_values

# Above this many values, encoding takes long enough that the job is sized up from a sample of genes.
_LARGE_INPUT = 3e7
_SAMPLED_GENES = 16


def some_genes(expression: Expression) -> np.ndarray:
    """A few regulators and targets that stand for all in an estimate of the cost."""
    return np.concatenate([genes[:: -(-len(genes) // _SAMPLED_GENES) or 1] for genes in roles(expression)])


class KernelSearch(Search):
    _posed: tuple[Problem, NullPlan | None] | None = None

    def _pose(self, runner: Runner) -> tuple[Problem, NullPlan | None]:
        """The encoded genes and the plan of the shuffles. Both ``cost`` and ``models`` need them."""
        if self._posed is None:
            problem = pose(runner, self.expression, self.settings)
            self._posed = problem, plan_null(self.expression, problem, self.settings, self.rng)
        return self._posed

    def given_information(self, runner: Runner) -> np.ndarray:
        pairs = np.column_stack([self.targets, np.full_like(self.targets, self.expression.given)])
        return formulas.mi_1(pose(runner, self.expression, self.settings).entropy_of(runner, pairs))

    def cost(self, runner: Runner) -> Cost:
        expression, permutations = self.expression, self.settings.permutations
        if expression.n_samples * len(expression.genes) > _LARGE_INPUT:
            shuffles = default_permutations(len(self.targets), 1) if permutations is None else permutations
            return search_cost(self, encoded(expression, some_genes(expression), self.settings), [shuffles])
        problem, plan = self._pose(runner)
        return search_cost(self, problem.genes, [] if plan is None else plan.sizes.tolist())

    def models(self, runner: Runner) -> pd.DataFrame:
        problem, plan = self._pose(runner)
        table, null_best, null_variance = search(runner, problem, plan, self.settings.top)
        if plan is None or table.empty:
            return table
        self.settings = replace(self.settings, permutations=int(plan.sizes.sum()))
        groups = plan.groups[np.searchsorted(problem.targets, table["target"])]
        p_values = model_p_values(table["adjusted"].to_numpy(), groups, plan, null_best, null_variance)
        return table.assign(p_value=p_values)
