"""Pictures of results. Each function takes a result or its file, and returns Matplotlib axes."""

from collections.abc import Callable
from typing import Any

from .changes import comparison
from .curves import precision_recall, roc
from .graphs import cofactor_network, network
from .models import cofactors, information
from .one_model import model
from .style import check_picture, save

__all__ = [
    "PLOTS",
    "check_picture",
    "cofactor_network",
    "cofactors",
    "comparison",
    "information",
    "model",
    "network",
    "precision_recall",
    "roc",
    "save",
]

PLOTS: dict[str, Callable[..., Any]] = {
    "network": network,
    "model": model,
    "information": information,
    "cofactors": cofactors,
    "cofactor_network": cofactor_network,
    "comparison": comparison,
    "roc": roc,
    "precision_recall": precision_recall,
}
