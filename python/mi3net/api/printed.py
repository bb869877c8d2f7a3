"""Printed tables of edges or models, and matrices and lists of pairs, as results."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..data.edge_matrix import MAY_BE_TURNED, as_matrix, matrix_edges
from ..data.edge_table import MODEL_GENES, edge_table, our_spelling
from ..messages import InputError, examples
from ..results.base import EdgeList, Result
from ..results.comparison import COMPARISON_COLUMNS, Comparison
from ..results.models import PairModels

_MODEL_NUMBERS = ("rank", "score", "correlative", "coordinative", "mi_1", "mi_2")
_MODEL_TESTS = ("p_value", "q_value", "p_1", "p_2")


def by_its_groups(table: pd.DataFrame, columns: Sequence[str] = ()) -> pd.DataFrame | dict[str, pd.DataFrame]:
    """The table under our headings, or a table for each value of its column ``group``."""
    if (matrix := as_matrix(table, columns)) is not None:
        return matrix_edges(matrix, columns)
    table = table.rename(columns=our_spelling(table))
    if "group" in table and len(table):
        groups = table.groupby("group", observed=True, sort=False)
        return {str(name): rows.drop(columns="group") for name, rows in groups}
    return table


def table_result(source: Any, columns: Sequence[str] = ()) -> Result:
    """Models or edges. Edges are directed unless a column ``oriented`` denies it."""
    table = source if isinstance(source, pd.DataFrame) else _listed(source)
    if "regulator_1" in table and not columns:
        return _models(table)
    if list(table.columns) == COMPARISON_COLUMNS and not columns:
        return Comparison(edges=table, conditions=["condition 1", "condition 2"], sizes=[0, 0])
    edges = edge_table(table, () if MAY_BE_TURNED in table.attrs else columns)
    return EdgeList(edges=edges, directed="oriented" not in edges or bool(edges["oriented"].any()))


def _listed(pairs: Any) -> pd.DataFrame:
    try:
        rows = [() if isinstance(row, str) else tuple(row) for row in pairs]
    except TypeError:
        rows = [()]
    if {len(row) for row in rows} not in ({2}, {3}, set()):
        raise InputError(
            "Give a network as a result, a file, an edge table or a list of (source, target) pairs."
        )
    return pd.DataFrame(rows, columns=["source", "target", "weight"][: len(rows[0]) if rows else 2])


def _models(table: pd.DataFrame) -> PairModels:
    """Pair models from their printed table. If all share their first regulator, it is taken for ``given``."""
    numbers = [*_MODEL_NUMBERS, *(_MODEL_TESTS if "q_value" in table else ())]
    numbers += [name for name in ("adjusted", "weight_1", "weight_2", "sign_1", "sign_2") if name in table]
    missing = [column for column in (*MODEL_GENES, *numbers) if column not in table]
    if missing:
        raise InputError(f"The table of models lacks the columns {examples(missing)}.")
    table = table.assign(**{name: pd.to_numeric(table[name], errors="coerce") for name in numbers})
    for name in (*MODEL_GENES, *numbers):
        lacking = table[name].isna() | table[name].isin([""])
        if lacking.any():
            raise InputError(f"The table of models has no usable {name} in row {lacking.argmax() + 1}.")
    table = table.astype(dict.fromkeys(MODEL_GENES, str)).reset_index(drop=True)
    fixed = table["target"].nunique() > 1 and table["regulator_1"].nunique() == 1
    chosen = table["regulator_2"] if fixed else pd.concat([table["regulator_1"], table["regulator_2"]])
    return PairModels(
        method="search_pairs",
        params={"given": table["regulator_1"][0] if fixed else None},
        table=table,
        counts=chosen.value_counts().sort_index().rename_axis("regulator").reset_index(),
    )
