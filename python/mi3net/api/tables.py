"""Printed tables of edges or models, and matrices and lists of pairs, as results."""

from typing import Any

import numpy as np
import pandas as pd

from ..io.reading.edges import matrix_edges
from ..io.reading.headings import edge_roles, our_spelling, role_of
from ..messages import InputError, examples
from ..results.base import EdgeList, Result
from ..results.models import PairModels

_MODEL_GENES = ("target", "regulator_1", "regulator_2")
_MODEL_NUMBERS = ("rank", "score", "correlative", "coordinative", "mi_1", "mi_2")
_MODEL_TESTS = ("p_value", "q_value", "p_1", "p_2")


def by_its_groups(table: pd.DataFrame) -> pd.DataFrame | dict[str, pd.DataFrame]:
    """The table under our headings, or a table for each value of its column ``group``."""
    if _is_matrix(table):
        return matrix_edges(table.to_numpy(float), table.index, table.columns)
    table = table.rename(columns=our_spelling(table))
    if "group" in table and len(table):
        groups = table.groupby("group", observed=True, sort=False)
        return {str(name): rows.drop(columns="group") for name, rows in groups}
    return table


def table_result(source: Any) -> Result:
    """Models or edges. Edges are directed unless a column ``oriented`` denies it."""
    table = source if isinstance(source, pd.DataFrame) else _listed(source)
    if "regulator_1" in table:
        return _models(table)
    edges = _edges(table)
    return EdgeList(edges=edges, directed="oriented" not in edges or bool(edges["oriented"].any()))


def _is_matrix(table: pd.DataFrame) -> bool:
    """Nothing but numbers, with names on the rows."""
    return (
        table.index.inferred_type == "string"
        and all(map(pd.api.types.is_numeric_dtype, table.dtypes))
        and not {"source", "target"} <= set(map(role_of, table.columns))
    )


def _listed(pairs: Any) -> pd.DataFrame:
    try:
        rows = [() if isinstance(row, str) else tuple(row) for row in pairs]
    except TypeError:
        rows = [()]
    if {len(row) for row in rows} not in ({2}, {3}, set()):
        raise InputError(
            "Give a network as a result, a file, an edge table or a list of (source, target) pairs."
        )
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["source", "target"])


def _models(table: pd.DataFrame) -> PairModels:
    numbers = [*_MODEL_NUMBERS, *(_MODEL_TESTS if "q_value" in table else ())]
    numbers += [name for name in ("adjusted", "weight_1", "weight_2", "sign_1", "sign_2") if name in table]
    missing = [column for column in (*_MODEL_GENES, *numbers) if column not in table]
    if missing:
        raise InputError(f"The table of models lacks the columns {examples(missing)}.")
    table = table.assign(**{name: pd.to_numeric(table[name], errors="coerce") for name in numbers})
    for name in (*_MODEL_GENES, *numbers):
        lacking = table[name].isna() | table[name].isin([""])
        if lacking.any():
            raise InputError(f"The table of models has no usable {name} in row {lacking.argmax() + 1}.")
    table = table.astype(dict.fromkeys(_MODEL_GENES, str)).reset_index(drop=True)
    fixed = table["target"].nunique() > 1 and table["regulator_1"].nunique() == 1
    chosen = table["regulator_2"] if fixed else pd.concat([table["regulator_1"], table["regulator_2"]])
    return PairModels(
        method="search_pairs",
        params={"given": table["regulator_1"][0] if fixed else None},
        table=table,
        counts=chosen.value_counts().sort_index().rename_axis("regulator").reset_index(),
    )


def _edges(table: pd.DataFrame) -> pd.DataFrame:
    roles = edge_roles(table.columns, lambda heading: pd.api.types.is_numeric_dtype(table[heading]))
    ends = [roles[role] for role in ("source", "target") if role in roles]
    if len(ends) < 2 or any(pd.api.types.is_float_dtype(table[end]) and not role_of(end) for end in ends):
        raise InputError(f"An edge table needs the columns source and target, not {examples(table.columns)}.")
    table = table.rename(columns={heading: role for role, heading in roles.items()})
    for name in table.columns.intersection(["weight", "sign"]):
        if len(table) and not pd.api.types.is_numeric_dtype(table[name]):
            raise InputError(f"The edge table's column {name} must hold numbers.")
    if "sign" in table:
        table["sign"] = np.sign(table["sign"].astype(float).fillna(0)).astype(np.int8)
    for name in table.columns.intersection(["source", "target", "weight"]):
        lacking = table[name].isna() | (name == "weight" and np.isinf(table[name].astype(float)))
        if lacking.any():
            raise InputError(f"The edge table has no usable {name} in row {lacking.argmax() + 1}.")
    return table
