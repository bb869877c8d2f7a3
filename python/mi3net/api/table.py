"""The table of methods, from which ``tl``, the commands and R's entry points follow."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple


class Method(NamedTuple):
    # The public function, and the module of this folder that has it.
    name: str
    module: str
    # Its name on the command line, and its line in the list of commands.
    command: str
    summary: str
    # The parts of its result, besides the main table, that the command can write to files of their own.
    parts: tuple[str, ...]

    @property
    def function(self) -> Callable[..., Any]:
        """Imported only when it is needed, so that listing the commands costs no time."""
        return getattr(import_module(f".{self.module}", __package__), self.name)


METHODS = {
    method.name: method
    for method in (
        Method(
            "search_pairs",
            "pairs",
            "pairs",
            "Find the two regulators that act together on each gene.",
            ("network", "cofactors"),
        ),
        Method(
            "cmi2ni",
            "cmi2ni",
            "cmi2ni",
            "Separate direct associations from indirect ones.",
            ("strengths", "removed"),
        ),
        Method("rank_edges", "ranking", "rank", "Rank all regulator-target edges.", ("strengths",)),
        Method(
            "compare_edges",
            "compare",
            "compare",
            "Find the edges that differ between two conditions.",
            ("network", "summary"),
        ),
    )
}
