"""A comparison of two conditions from start to end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.expression import BLOCK_VALUES, Expression, spaced
from ...estimators.discoveries import ALPHA, false_discovery_rates
from ...execution.budget import Estimate, product_rate, resident_bytes
from ...execution.runner import Runner
from ...execution.stage import Stage, spans
from ...messages import InputError, examples
from ...results.comparison import Comparison
from ..driver import Job
from .change import change_p_values, disagreement, effects, factor_range
from .condition import Condition, Profiles, split
from .explanations import MOST_OTHERS, Curves, Side, p_given_curve, p_given_others
from .levels import labels_of
from .options import CompareSettings

# A block holds about this many edges, but enough targets to repay each pass over the regulators' profiles.
_BLOCK_EDGES, _FEWEST_BLOCK_TARGETS = 1 << 17, 128
# The disagreement between donors is measured on the edges of this many targets.
_POOLED_TARGETS = 256


class CompareJob(Job[CompareSettings, Comparison]):
    name = "compare_edges"
    remedy = "Name fewer regulators or targets, or keep fewer genes with most_variable."

    def __init__(self, expression: Expression, settings: CompareSettings) -> None:
        assert settings.condition is not None and settings.levels is not None  # with_levels has settled them
        self._names = settings.levels
        is_second = np.asarray(labels_of(expression.column(settings.condition)) == self._names[1])
        self._conditions = split(expression.design, is_second, self._names)
        for name, condition in zip(self._names, self._conditions, strict=True):
            if not condition.design.units.any():
                expression.notes.warn(f"{name!r} is from one donor, so a change may be that donor's own.")
        if expression.design.states.any():
            unmatched = sum(np.count_nonzero(condition.weights == 0) for condition in self._conditions)
            expression.notes.tell(
                "Weighted both conditions to the same mix of cell states and covariates."
                + f" Left out {unmatched:,} samples of kinds that the other one lacks." * bool(unmatched)
            )
        expression = _without_constant_genes(expression, self._conditions)
        most = max(_FEWEST_BLOCK_TARGETS, _BLOCK_EDGES // len(expression.regulators))
        self._blocks = spans(len(expression.targets), min(most, max(8, BLOCK_VALUES // expression.n_samples)))
        super().__init__(expression, settings)

    def estimate(self, runner: Runner) -> Estimate:
        expression, cores = self.expression, min(runner.cores, len(self._blocks))
        n_samples, n_regulators = expression.n_samples, len(expression.regulators)
        n_pairs, block = n_regulators * len(expression.targets), self._blocks[0].stop + 1
        donors = sum(len(condition.donors) for condition in self._conditions)
        # Steps other than matrix products count as the float32 flops that would take as long.
        per_pair = (24 + 4 * bool(donors)) * n_samples + 60_000 + 500 * donors
        seconds = n_pairs * (per_pair / cores + 30_000) + 5000 * n_samples * len(expression.genes)
        # Each core holds some copies of a block's profiles, and a few dozen numbers for each of its edges.
        working = 8 * cores * ((6 * block + 2 * n_regulators) * n_samples)
        working += 8 * cores * (30 + 3 * MOST_OTHERS) * block * n_regulators
        memory = resident_bytes(expression) + 64 * n_regulators * n_samples + working + 90 * n_pairs
        work = f"Comparing {n_pairs:,} edges on {n_samples:,} samples"
        return Estimate(work, seconds / product_rate(), memory, cores)

    def run(self, runner: Runner) -> Comparison:
        expression, conditions = self.expression, list(self._conditions)
        values = expression.values(expression.regulators)
        regulators = [condition.profiles(values) for condition in conditions]
        if any(condition.donors for condition in conditions):
            some = expression.values(expression.targets[spaced(len(expression.targets), _POOLED_TARGETS)])
            conditions = [
                replace(
                    condition, disagreement=disagreement(effects(condition, condition.profiles(some), lines))
                )
                for condition, lines in zip(conditions, regulators, strict=True)
            ]
        shared = expression, conditions, regulators, Curves.of(values, conditions, regulators)
        del values
        edges = _edge_table(expression, *runner.gather(_COMPARE, shared, self._blocks))
        sizes = [len(condition.samples) for condition in conditions]
        expression.notes.tell(
            f"effect_1 is in {self._names[0]!r}, the reference, and effect_2 in {self._names[1]!r}. Set "
            "levels to choose otherwise."
        )
        if (best := edges["q_value"].min()) >= ALPHA:
            expression.notes.tell(
                f"No edge differs at q < {ALPHA} with {sizes[0]:,} and {sizes[1]:,} samples: the smallest of "
                f"{len(edges):,} q-values is {best:.2g}. Fewer regulators or targets need less evidence each."
            )
        return Comparison(edges=edges, conditions=self._names, sizes=sizes)


def _without_constant_genes(expression: Expression, conditions: Sequence[Condition]) -> Expression:
    """A gene that does not vary in one condition has no correlation there, and so no edge to compare."""
    used = np.union1d(expression.regulators, expression.targets)
    spreads = [
        np.minimum(*(condition.profiles(values).spread for condition in conditions))
        for values in expression.blocks(used)
    ]
    constant = used[np.concatenate(spreads) == 0]
    regulators, targets = (
        np.setdiff1d(role, constant) for role in (expression.regulators, expression.targets)
    )
    names = list(expression.genes[constant])
    if not len(regulators) or not len(targets) or np.ptp(expression.identity[[*regulators, *targets]]) == 0:
        raise InputError(
            "There is no edge to compare: a regulator and another gene must vary in both conditions."
            + f" These do not: {examples(names)}." * bool(names)
        )
    if names:
        expression.dropped["constant_in_a_condition"] = names
        expression.notes.tell(
            f"Left out {len(names):,} genes that are constant in a condition: {examples(names)}."
        )
    return replace(expression, regulators=regulators, targets=targets)


def _compare_block(
    expression: Expression,
    conditions: Sequence[Condition],
    regulators: Sequence[Profiles],
    curves: Curves,
    block: slice,
) -> tuple[np.ndarray, ...]:
    """Both conditions' correlations and the p-values, each as a block of targets by all regulators."""
    genes = expression.targets[block]
    values = expression.values(genes)
    targets = [condition.profiles(values) for condition in conditions]
    sides = [
        Side(own, lines, effects(condition, own, lines))
        for condition, own, lines in zip(conditions, targets, regulators, strict=True)
    ]
    factors = (
        factor_range(targets[0], targets[1], np.isin(genes, expression.regulators))[:, :, None]
        * factor_range(regulators[0], regulators[1], True)[:, None, :]
    )
    p_values = np.maximum.reduce(
        [
            change_p_values(sides[0].effects, sides[1].effects, factors),
            p_given_others(sides, expression.different_genes(genes, expression.regulators)),
            p_given_curve(sides, curves),
        ]
    )
    return *(side.effects.correlation.astype(np.float32) for side in sides), p_values


_COMPARE = Stage("compare", 1, "Comparing edges", _compare_block)


def _edge_table(
    expression: Expression, first: np.ndarray, second: np.ndarray, p_values: np.ndarray
) -> pd.DataFrame:
    """A row for each pair of different genes, by rising p-value. Ties stay in name order."""
    order = np.flatnonzero(expression.different_genes(expression.targets, expression.regulators))
    order = order[np.argsort(p_values.ravel()[order], kind="stable")]
    first, second, p_values = (matrix.ravel()[order] for matrix in (first, second, p_values))
    targets, sources = np.divmod(order, len(expression.regulators))
    columns = {
        "source": pd.Categorical.from_codes(sources, expression.genes[expression.regulators]),
        "target": pd.Categorical.from_codes(targets, expression.genes[expression.targets]),
        "effect_1": first,
        "effect_2": second,
        "difference": second - first,
        "p_value": p_values,
        "q_value": false_discovery_rates(p_values),
    }
    return pd.DataFrame(columns, copy=False)
