"""From values and options to an estimator."""

import numpy as np

from ..common_options import Transform
from .base import Estimator
from .binned import Binned
from .kernel.exact import Bandwidth, Kernel
from .kernel.grid import Grid
from .transforms import reshape, transformed

# The exact kernel is about this many times as fast as its flops where its screen runs in bytes. It is taken
# to be so everywhere, so that the same data get the same estimator on every machine.
_SCREEN_SPEED = 3


def cheaper_kernel(values: np.ndarray, transform: Transform, bandwidth: Bandwidth) -> str:
    """``"exact"`` or ``"grid"``, whichever takes less time for a triple of genes like these rows."""
    standardised = transformed(values, transform)
    exact, grid = Kernel(standardised, bandwidth), Grid.of(standardised, bandwidth)
    return "grid" if grid.flops(3) < exact.flops(3) / _SCREEN_SPEED else "exact"


def encode(
    values: np.ndarray, estimator: str, transform: Transform, bandwidth: Bandwidth, bins: int
) -> Estimator:
    """The genes in the form that an estimator ("exact", "grid" or "binned") computes entropies from."""
    if estimator == "binned":
        return Binned.of(reshape(values, transform), bins)
    standardised = transformed(values, transform)
    return Grid.of(standardised, bandwidth) if estimator == "grid" else Kernel(standardised, bandwidth)
