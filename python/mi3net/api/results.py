"""Results from whatever form a user holds them in: an object, a saved file or a printed table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from ..common_options import Assembly, EdgeChoice, Group, Names
from ..data.edge_fit import fitted_edges, names_in
from ..files import PathName, check_output
from ..io.exports import FormatOption
from ..io.reading.edges import read_edges
from ..io.reading.paths import ending
from ..io.storage import is_result_file, saved_parts
from ..io.tables import Output
from ..messages import InputError, examples
from ..options import checked
from ..results.base import EdgeList, Result, write_results
from ..results.models import PairModels
from ..results.network import Network
from ..results.restore import from_parts
from .inputs import without_r
from .printed import by_its_groups, table_result


def load(path: PathName) -> Any:
    """Read a result that was saved whole.

    Parameters
    ----------
    path
        A ``.mi3net`` file of this or any earlier release.

    Returns
    -------
    Result or dict
        The result, or a dictionary of results by group.

    Examples
    --------
    >>> mi3net.cmi2ni(mi3net.datasets.nine_genes().data).save("direct.mi3net")
    >>> mi3net.load("direct.mi3net").method
    'cmi2ni'
    """
    groups, parts = saved_parts(path)
    results = [from_parts(one) for one in parts]
    return results[0] if groups is None else dict(zip(groups, results, strict=True))


def loaded(source: Any, columns: Sequence[str] = ()) -> Any:
    """A file's contents, or the source itself. A table with a column ``group`` is split by it."""
    source = without_r(source)
    if isinstance(source, str | os.PathLike):
        is_whole = is_result_file(source) or ending(source) == ".h5ad"
        source = load(source) if is_whole else read_edges(source, columns)
    if hasattr(source, "uns"):
        raise InputError("This takes a result, not an AnnData. tl.result gives the one that is stored in it.")
    return by_its_groups(source, columns) if isinstance(source, pd.DataFrame) else source


def as_result(source: Any, group: str | None = None, columns: Names = None) -> Result:
    """One result. A table or a list of pairs gives one that lacks all that the table does not say.

    ``columns`` names a table's source, target, weight and sign, as a list or with commas between them.
    """
    columns = [columns] if isinstance(columns, str) else list(columns or ())
    if len(columns) == 1:
        columns = [name.strip() for name in columns[0].split(",")]
    source = loaded(source, columns)
    if isinstance(source, dict):
        source = one_group(source, group)
    elif group is not None:
        raise InputError(f"The result is not by group, so it has no group {group!r}.")
    if isinstance(source, Result) and columns:
        raise InputError("Columns can be named only for a table, but this is a whole result.")
    return source if isinstance(source, Result) else table_result(source, columns)


def one_group(results: Mapping[str, Any], group: str | None) -> Any:
    if group is None or str(group) not in results:
        raise InputError(f"The results are by group. Set group to one of {examples(results, 20)}.")
    return results[str(group)]


def as_models(source: Any, group: str | None = None) -> PairModels:
    result = as_result(source, group)
    if not isinstance(result, PairModels):
        raise InputError("This needs the models of a pair search, not a network.")
    return result


def as_network(
    source: Any, group: str | None = None, columns: Names = None, **assembly: Unpack[Assembly]
) -> EdgeList:
    """Pair models are assembled, with the options of their ``network``."""
    return as_result(source, group, columns)._assembled(**assembly)


def fitted(table: EdgeList, other: EdgeList, what: str) -> EdgeList:
    """A table with the names and the direction that fit the other network. A whole result is not changed."""
    if isinstance(table, Network):
        return table
    if isinstance(other, Network):
        sources, targets = other.strengths.axes
    else:
        sources, targets = names_in(other.edges["source"]), names_in(other.edges["target"])
    return replace(table, edges=fitted_edges(table.edges, sources, targets, what))


@checked
def export(
    result: Any,
    path: Output,
    format: FormatOption = None,
    *,
    group: Group = None,
    **choice: Unpack[EdgeChoice],
) -> None:
    """``Result.export`` for the command line and R, which also hold files, tables and results by group."""
    if isinstance(path, str | os.PathLike) and isinstance(result, str | os.PathLike):
        check_output(path, [result])
    result = loaded(result)
    if isinstance(result, Mapping) and group is None:
        write_results({name: as_result(member) for name, member in result.items()}, path, format, choice)
    else:
        write_results(as_result(result, group), path, format, choice)
