"""Results from whatever form a user holds them in: an object, a saved file or a printed table."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

import numpy as np
import pandas as pd

from ..io.reading.edges import matrix_edges, read_edges
from ..io.reading.headings import edge_roles, our_spelling, role_of
from ..io.tables import ending
from ..messages import InputError, examples
from ..options import Option
from .base import Result
from .models import PairModels
from .network import Network
from .storage import is_result_file, load

Group = Annotated[str | None, Option("Of results by group: the group to use.")]


class Choice(TypedDict, total=False):
    """Which network of a result is meant."""

    group: Group
    alpha: Annotated[float | None, Option("For pair models: the alpha of their network.")]
    acyclic: Annotated[bool | None, Option("For pair models: whether their network leaves out cycles.")]


_MODEL_GENES = ("target", "regulator_1", "regulator_2")
_MODEL_NUMBERS = ("rank", "score", "correlative", "coordinative", "mi_1", "mi_2")
_MODEL_TESTS = ("p_value", "q_value", "p_1", "p_2")


def loaded(source: Any) -> Any:
    """A file's contents, or the source itself. A table with a column ``group`` is split by it."""
    if isinstance(source, str | os.PathLike):
        source = load(source) if is_result_file(source) or ending(source) == ".h5ad" else read_edges(source)
    if hasattr(source, "uns"):
        raise InputError("This takes a result, not an AnnData. tl.result gives the one that is stored in it.")
    if not isinstance(source, pd.DataFrame):
        return source
    if _is_matrix(source):
        return matrix_edges(source.to_numpy(float), source.index, source.columns)
    source = source.rename(columns=our_spelling(source))
    if "group" in source and len(source):
        groups = source.groupby("group", observed=True, sort=False)
        return {str(name): rows.drop(columns="group") for name, rows in groups}
    return source


def stack(results: Mapping[str, Result | pd.DataFrame]) -> pd.DataFrame:
    """The main tables of ``by_group``'s results as one, with a first column ``group``."""
    tables = [result.to_frame() if isinstance(result, Result) else result for result in results.values()]
    table = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    codes = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    table.insert(0, "group", pd.Categorical.from_codes(codes, list(results)))
    return table


def as_result(source: Any, group: str | None = None) -> Result | pd.DataFrame:
    """A result, or a table of ``source``, ``target`` and more where only edges are known."""
    source = loaded(source)
    if isinstance(source, dict):
        source = one_group(source, group)
    elif group is not None:
        raise InputError(f"The result is not by group, so it has no group {group!r}.")
    if isinstance(source, Result):
        return source
    if not isinstance(source, pd.DataFrame):
        source = _listed(source)
    return _models(source) if "regulator_1" in source else _edges(source)


def is_whole(result: Result | pd.DataFrame) -> bool:
    """False for what was read from a table, which does not say what was searched, or how."""
    return isinstance(result, Result) and result.n_samples > 0


def one_group(results: Mapping[str, Any], group: str | None) -> Any:
    if group is None or str(group) not in results:
        raise InputError(f"The results are by group. Set group to one of {examples(results, 20)}.")
    return results[str(group)]


def as_models(source: Any, group: str | None = None) -> PairModels:
    result = as_result(source, group)
    if not isinstance(result, PairModels):
        raise InputError("This needs the models of a pair search, not a network.")
    return result


def as_network(source: Any, group: str | None = None, **assembly: Any) -> Network | pd.DataFrame:
    """A network or an edge table. Pair models are assembled, with the options of their ``network``."""
    result: Any = as_result(source, group)
    assembly = {name: value for name, value in assembly.items() if value is not None}
    if isinstance(result, PairModels):
        network = result.network(**assembly)
        return network if is_whole(result) else network.edges
    if assembly:
        raise InputError(f"{next(iter(assembly))} applies to pair models, but this is a network already.")
    return result


def edges_of(network: Network | pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """The edges, and whether they are directed. A table is unless its column ``oriented`` denies it."""
    if isinstance(network, Network):
        return network.edges, network.directed
    return network, "oriented" not in network or bool(network["oriented"].any())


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
    numbers += [name for name in ("adjusted", "weight_1", "weight_2") if name in table]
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
        signs=np.zeros((len(table), 2), dtype=np.int8),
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


def gene_positions(names: pd.Series, genes: pd.Index) -> np.ndarray:
    """Where each name stands in ``genes``, or -1. Each distinct name is looked up once."""
    codes, distinct = pd.factorize(names)
    return genes.get_indexer(distinct.astype(str))[codes]
