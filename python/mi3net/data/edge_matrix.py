"""A network that is written as a matrix, as a table of edges."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..messages import InputError, examples
from .edge_table import role_of
from .sources import as_text

# The key in a table's ``attrs`` that says that it was a matrix, and whether its direction is still open.
MAY_BE_TURNED = "mi3net_may_be_turned"


def as_matrix(table: pd.DataFrame, columns: Sequence[str] = ()) -> pd.DataFrame | None:
    """The table as numbers with names on both axes, or None if it is a list of edges."""
    roles = list(map(role_of, table.columns))
    if {"source", "target"} <= set(roles) or (columns and "rows" not in columns):
        return None
    if "gene_short_name" in table:
        # CellOracle's base network has a row for each peak near a target, and a column for each regulator.
        marks = table.set_index("gene_short_name").drop(columns=["peak_id", "unnamed"], errors="ignore")
        if len(worded := marks.select_dtypes(object).columns):
            raise InputError(f"The network's columns {examples(worded)} must hold nothing but numbers.")
        return marks.groupby(level=0).max().rename_axis("target")
    is_numeric = list(map(pd.api.types.is_numeric_dtype, table.dtypes))
    if len(is_numeric) > 3 and not is_numeric[0] and all(is_numeric[1:]) and "target" not in roles[1:]:
        return table.set_index(table.columns[0])
    return table if table.index.inferred_type == "string" and all(is_numeric) else None


def matrix_edges(matrix: pd.DataFrame, columns: Sequence[str] = ()) -> pd.DataFrame:
    """A row for every cell that has a value and joins two different genes, zeros too.

    Sources are in rows, unless ``columns`` or the heading of the rows says otherwise. Where neither says
    anything, ``fitted_edges`` may still turn it round by the genes.
    """
    if columns and sorted(columns) != ["columns", "rows"]:
        raise InputError(
            f"The sources and targets of a matrix are its 'rows' and 'columns', not {examples(columns)}."
        )
    rows_are = ("source" if columns[0] == "rows" else "target") if columns else role_of(matrix.index.name)
    matrix = matrix.T if rows_are == "target" else matrix
    genes = as_text(matrix.index).append(as_text(matrix.columns))
    codes, names = pd.factorize(genes, sort=True)
    sources, targets = np.meshgrid(
        codes[: len(matrix)].astype(np.int32), codes[len(matrix) :].astype(np.int32), indexing="ij"
    )
    weights = matrix.to_numpy(float)
    is_edge = (sources != targets) & ~np.isnan(weights)
    ends = {"source": sources[is_edge], "target": targets[is_edge]}
    edges = pd.DataFrame({end: pd.Categorical.from_codes(codes, names) for end, codes in ends.items()})
    edges["weight"] = weights[is_edge]
    edges.attrs[MAY_BE_TURNED] = rows_are not in ("source", "target")
    return edges
