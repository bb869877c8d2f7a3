"""How often each regulator is chosen, beside the same search with ``given`` shuffled."""

import numpy as np
import pandas as pd

from ...data.expression import Expression
from ...estimators.transforms import NATS_PER
from .problem import Problem
from .significance import q_values, tail_probability


def tally(problem: Problem, table: pd.DataFrame) -> np.ndarray:
    """The number of models that each regulator is in."""
    chosen = table[["regulator_1", "regulator_2"]].to_numpy().ravel()
    return np.bincount(chosen, minlength=len(problem.identity))[problem.regulators]


def cofactor_table(
    expression: Expression, problem: Problem, tables: list[pd.DataFrame], unit: str
) -> pd.DataFrame:
    """``tables`` holds the models of the real search, then those of the shuffled ones."""
    count, *shuffled_counts = (tally(problem, table) for table in tables)
    cofactors = pd.DataFrame({"regulator": expression.genes[problem.regulators], "count": count})
    if not shuffled_counts:
        return cofactors
    # Correlated targets all choose the same chance partner, so a bare count cannot tell it from a true one.
    # What it adds where it is the best partner can; runners-up would only dilute that.
    tables = [table[table["rank"] == 1] for table in tables]
    added = [table["weight_2"].to_numpy() / NATS_PER[unit] for table in tables]
    weights = np.array(
        [
            np.bincount(table["regulator_2"], each, len(problem.identity))
            for table, each in zip(tables, added, strict=True)
        ]
    )[:, problem.regulators]
    positive = [value for value in np.concatenate(added[1:]) if value > 0]
    p_values = _p_values(weights / (np.median(positive) if positive else 1))
    return cofactors.assign(
        expected=np.mean(shuffled_counts, axis=0),
        weight=weights[0],
        expected_weight=weights[1:].mean(axis=0),
        p_value=p_values,
        q_value=q_values(p_values, p_values),
    )


def _p_values(weights: np.ndarray) -> np.ndarray:
    """The null is the excess of each shuffled search over the others, pooled over regulators."""

    def excess(observed: np.ndarray, reference: np.ndarray) -> np.ndarray:
        expected = reference.mean(axis=0)
        return (observed - expected) / np.sqrt(1 + expected)

    real, shuffled = weights[0], weights[1:]
    null = [excess(row, np.delete(shuffled, place, axis=0)) for place, row in enumerate(shuffled)]
    return tail_probability(excess(real, shuffled), np.concatenate(null))
