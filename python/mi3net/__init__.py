"""Gene regulatory networks from expression data.

``search_pairs`` finds the two regulators that act together on each gene, ``cmi2ni`` separates direct
associations from indirect ones, ``rank_edges`` ranks all regulator-target edges, and ``compare_edges`` finds
those that differ between two conditions.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._version import __version__
from .api.table import METHODS
from .messages import InputError, Mi3netWarning

# The names below are imported on first use, so that `mi3net --help` loads neither NumPy nor pandas. Type
# checkers see only the imports, and so reject a name that does not exist.
if TYPE_CHECKING:
    from . import datasets, pl, r, scores, tl
    from .api.cmi2ni import cmi2ni
    from .api.compare import compare_edges
    from .api.evaluation import evaluate
    from .api.groups import by_group
    from .api.pairs import search_pairs
    from .api.ranking import rank_edges
    from .api.reading import read, read_genes
    from .api.results import load
    from .execution.budget import Estimate
    from .results.base import Result
    from .results.comparison import Comparison
    from .results.direct import DirectNetwork
    from .results.models import PairModels
    from .results.network import Network
else:
    _HOMES = {
        "Comparison": "results.comparison",
        "DirectNetwork": "results.direct",
        "Estimate": "execution.budget",
        "Network": "results.network",
        "PairModels": "results.models",
        "Result": "results.base",
        "by_group": "api.groups",
        "evaluate": "api.evaluation",
        "load": "api.results",
        "read": "api.reading",
        "read_genes": "api.reading",
        **{name: f"api.{method.module}" for name, method in METHODS.items()},
    }

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f".{_HOMES[name]}", __name__), name)
        if name in __all__:
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Comparison",
    "DirectNetwork",
    "Estimate",
    "InputError",
    "Mi3netWarning",
    "Network",
    "PairModels",
    "Result",
    "__version__",
    "by_group",
    "cmi2ni",
    "compare_edges",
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


def __dir__() -> list[str]:
    return __all__
