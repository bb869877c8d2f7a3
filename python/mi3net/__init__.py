"""Gene regulatory networks from expression data.

``search_pairs`` finds the two regulators that act together on each gene, ``cmi2ni`` separates direct
associations from indirect ones, and ``rank_edges`` ranks all regulator-target edges.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._version import __version__
from .messages import InputError, Mi3netWarning
from .methods.cmi2ni import cmi2ni
from .methods.pairs import search_pairs
from .methods.ranking import rank_edges

if TYPE_CHECKING:
    from . import datasets, pl, r, scores, tl
    from .evaluation import evaluate
    from .execution.budget import Estimate
    from .groups import by_group
    from .io.reading import read, read_genes
    from .results.models import PairModels
    from .results.network import Network
    from .results.storage import load

# Imported on first use, so that `mi3net --help` loads neither NumPy nor pandas.
_MODULES = ("datasets", "pl", "r", "scores", "tl")
_HOMES = {
    "Estimate": "execution.budget",
    "Network": "results.network",
    "PairModels": "results.models",
    "by_group": "groups",
    "evaluate": "evaluation",
    "load": "results.storage",
    "read": "io.reading",
    "read_genes": "io.reading",
}

__all__ = [
    "Estimate",
    "InputError",
    "Mi3netWarning",
    "Network",
    "PairModels",
    "__version__",
    "by_group",
    "cmi2ni",
    "datasets",
    "evaluate",
    "load",
    "pl",
    "r",
    "rank_edges",
    "read",
    "read_genes",
    "scores",
    "search_pairs",
    "tl",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
