"""Measuring and testing chosen models with the series estimator, in float64 and in blocks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...common_options import Transform
from ...data.design import CREDIT_NOTICE, Design
from ...data.edge_table import MODEL_GENES
from ...data.expression import Expression, dense_genes
from ...estimators.discoveries import ALPHA, false_discovery_rates
from ...estimators.series.information import Measured, measure
from ...estimators.series.testing import Choices, Fits
from ...execution.runner import Runner
from ...execution.stage import Arrays, Stage, spans
from .base import Search

# A block has at most this many models, and at most this many models times samples.
_BLOCK_MODELS, MOST_VALUES = 1500, 1 << 21
# For one model and one sample, measured with benchmarks/pairs.py.
SECONDS_TO_MEASURE, SECONDS_TO_TEST = 1.2e-8, 4e-8
# Memory of a block, for one model and one sample: two regulators of 7 terms, twice over, and 3 products.
BYTES_TO_TEST = 8 * (2 * 2 * 7 + 3)


@dataclass(frozen=True)
class SeriesData:
    """All that a block needs to know of the data."""

    matrix: Any
    design: Design
    identity: np.ndarray
    transform: Transform

    @classmethod
    def of(cls, expression: Expression, transform: Transform) -> SeriesData:
        return cls(expression.matrix, expression.design, expression.identity, transform)

    def blocks(self, n_models: int) -> list[slice]:
        return spans(n_models, min(_BLOCK_MODELS, MOST_VALUES // self.matrix.shape[0]))

    def used(self, models: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values of the genes in these models, and the models as rows of those values."""
        genes, rows = np.unique(models, return_inverse=True)
        return dense_genes(self.matrix, genes), rows.reshape(models.shape)


def measured(runner: Runner | None, genes: SeriesData, models: np.ndarray) -> Measured:
    """Without a runner, as within another stage's block, the work is done at once."""
    if not len(models):
        return Measured(*np.empty((4, 0)), *np.empty((2, 0), dtype=np.int8))
    blocks = genes.blocks(len(models))
    if runner is None:
        parts = (_measure(genes, models, block) for block in blocks)
        return Measured(*map(np.concatenate, zip(*parts, strict=True)))
    return Measured(*runner.gather(_MEASURE, (genes, models), blocks))


def _measure(genes: SeriesData, models: np.ndarray, block: slice) -> Arrays:
    return tuple(measure(*genes.used(models[block]), genes.transform, genes.design))


def with_tests(
    runner: Runner, genes: SeriesData, search: Search, table: pd.DataFrame, untested: int
) -> pd.DataFrame:
    """Add the p-values and the logic. ``untested`` targets were left out, and count as tests that failed."""
    if genes.design.credit < 1:
        search.expression.notes.tell(CREDIT_NOTICE)
    n = len(search.regulators)
    free = search.expression.given is None
    choices = Choices((n, n), (n - 1, n - 1), search.n_pairs) if free else Choices((2, 2 * n), (1, n), n)
    p_values, gates = np.empty((0, 6)), np.empty(0, dtype=str)
    if len(table):
        p_values, gates = runner.gather(
            _TEST, (genes, table[MODEL_GENES].to_numpy(), choices), genes.blocks(len(table))
        )
    # A claim about a regulator implies the claim about the model, and one about an interaction implies those
    # about both regulators. So each p-value is at least those that it implies, which allow for the search.
    model = table["p_value"].to_numpy() if "p_value" in table else p_values[:, 0]
    own, on_level = (np.maximum(p_values[:, start : start + 2], model[:, None]) for start in (1, 3))
    interaction = np.maximum(p_values[:, 5], on_level.max(axis=1, initial=0))
    q_value = q_values(model, np.append(model[table["rank"] == 1], np.ones(untested)))
    logic = np.select(
        [q_value > ALPHA, (own > ALPHA).any(axis=1), (on_level > ALPHA).any(axis=1), interaction > ALPHA],
        ["none", "single", "spread", "additive"],
        gates,
    )
    return table.assign(
        p_value=model, q_value=q_value, p_1=own[:, 0], p_2=own[:, 1], p_interaction=interaction, logic=logic
    )


def _test(genes: SeriesData, models: np.ndarray, choices: Choices, block: slice) -> Arrays:
    fits = Fits(*genes.used(models[block]), genes.design)
    p_values = fits.dependence(choices)
    both_may_act = np.flatnonzero(p_values[3:].max(axis=0) < 1)
    interaction, gates = np.ones(p_values.shape[1]), np.zeros(p_values.shape[1], dtype="U6")
    interaction[both_may_act], _, gates[both_may_act] = fits.interaction(both_may_act)
    # Among pairs that add about equally well, the search prefers one whose product is large by chance.
    return np.vstack([p_values, np.minimum(2 * interaction, 1)]).T, gates


def interactions(runner: Runner, genes: SeriesData, models: np.ndarray) -> Arrays:
    """Each model's p-value for an interaction, which allows for no search, and the sign of its product."""
    if not len(models):
        return np.empty(0), np.empty(0)
    return runner.gather(_INTERACTIONS, (genes, models), genes.blocks(len(models)))


def _interactions(genes: SeriesData, models: np.ndarray, block: slice) -> Arrays:
    return Fits(*genes.used(models[block]), genes.design).interaction(np.arange(len(models[block])))[:2]


def q_values(p_values: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """The lowest false discovery rate among ``tested`` at which each of ``p_values`` would pass."""
    ordered = np.sort(tested)
    passed = np.searchsorted(ordered, p_values, side="right")
    of_the_next = np.append(false_discovery_rates(ordered), 1)[passed]
    return np.minimum(p_values * len(ordered) / np.maximum(passed, 1), of_the_next)


_MEASURE = Stage("series-scores", 1, "Exact scores", _measure)
_TEST = Stage("series-tests", 1, "Tests", _test)
_INTERACTIONS = Stage("series-interactions", 1, "Cofactors", _interactions)
