"""The table of methods. ``tl``, the command line and R's entry points are made from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .cmi2ni import cmi2ni
from .compare import compare_edges
from .pairs import search_pairs
from .ranking import rank_edges


class Method(NamedTuple):
    function: Callable[..., Any]
    # Its name on the command line.
    command: str
    # The parts of its result, besides the main table, that the command can write to files of their own.
    parts: tuple[str, ...]


METHODS = {
    method.function.__name__: method
    for method in (
        Method(search_pairs, "pairs", ("network", "cofactors")),
        Method(cmi2ni, "cmi2ni", ("strengths", "removed")),
        Method(rank_edges, "rank", ("strengths",)),
        Method(compare_edges, "compare", ("network", "summary")),
    )
}
