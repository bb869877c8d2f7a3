"""Like targets, which share their evidence.

Genes that rise and fall together, beyond the broad factors, tend to have the same regulators. Averaging
over them removes much of the noise in each one's evidence.
"""

import numpy as np
from scipy import sparse

from ...execution.runner import Runner
from ...execution.stage import Stage, spans
from .stepwise import heaviest

# How many like targets each target learns from.
NEIGHBOURS = 20
# Correlations that one block holds at a time.
_BLOCK_PAIRS = 1 << 22


def sharing_matrix(coordinates: np.ndarray, runner: Runner) -> sparse.csr_array:
    """Targets by targets. Its product with any evidence averages each target's row with its neighbours'.

    The product of two targets' ``coordinates`` is their damped correlation r. The target's own row counts 1,
    and each neighbour's r^2.
    """
    count = len(coordinates)
    blocks = spans(count, max(_BLOCK_PAIRS // count, 64))
    stage = Stage("like-targets", 1, "Finding like targets", nearest)
    neighbours, votes = runner.gather(stage, (coordinates,), blocks)
    starts = np.arange(count + 1) * votes.shape[1]
    return sparse.csr_array((votes.ravel(), neighbours.ravel(), starts), shape=(count, count))


def nearest(coordinates: np.ndarray, block: slice) -> tuple[np.ndarray, np.ndarray]:
    """For each target of the block: itself and its neighbours, and their shares of the average."""
    # Without the copy NumPy may, on some workers only, take a routine for X X' that rounds in another way.
    likeness = coordinates[block].copy() @ coordinates.T
    likeness *= likeness
    np.fill_diagonal(likeness[:, block], 1)
    neighbours = heaviest(likeness, NEIGHBOURS + 1)
    votes = np.take_along_axis(likeness, neighbours, axis=1)
    return neighbours, votes / votes.sum(axis=1, keepdims=True)
