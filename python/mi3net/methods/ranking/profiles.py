"""Genes as the ranking sees them, and the broad factors that many of them share.

A gene's *profile* is its row of normal scores, with extreme samples kept extreme and the design's effects
removed. It has variance 1, or is all zeros if the design explains the gene in full.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from ...data.expression import Expression, noise_edge
from ...estimators.transforms import reshape
from ...execution.stage import spans

# Genes are compared with each other on this many principal components. More cost time and gained nothing.
COMPONENTS = 256
# A row whose variance is below this, where it was 1 before a projection, holds only rounding error.
_NOTHING_LEFT = 1e-10
# Profiles are made in pieces that stay in the processor's cache, but have rows enough to be worth a call.
_CACHED_VALUES, _FEWEST_ROWS = 1 << 16, 32


def profiles(expression: Expression, genes: np.ndarray) -> np.ndarray:
    """The profiles of some genes, as float32 rows."""
    rows = np.empty((len(genes), expression.n_samples), dtype=np.float32)
    for span in spans(len(genes), max(_CACHED_VALUES // expression.n_samples, _FEWEST_ROWS)):
        scores = reshape(expression.values(genes[span]), "extremes").astype(np.float32)
        rows[span] = unit_variance(expression.design.remove(scores))
    return rows


def samples_detecting(expression: Expression) -> np.ndarray:
    """For each gene, the number of samples that lie above its lowest value."""
    blocks = expression.blocks(np.arange(len(expression.genes)))
    return np.concatenate([(block > block.min(axis=1, keepdims=True)).sum(axis=1) for block in blocks])


def inner(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The product of each row with its counterpart."""
    return np.einsum("ij,ij->i", rows, others)


def centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(axis=1, keepdims=True)


def unit_length(rows: np.ndarray) -> np.ndarray:
    """Each row over its length. A row of zeros stays so."""
    return rows / np.sqrt(np.maximum(inner(rows, rows), 1e-12))[:, None]


def unit_variance(rows: np.ndarray) -> np.ndarray:
    """Each centred row over its standard deviation. A row of mere rounding error becomes zeros."""
    variances = inner(rows, rows) / (rows.shape[1] - 1)
    return rows / np.sqrt(np.where(variances > _NOTHING_LEFT, variances, np.inf))[:, None]


def panel_size(n_genes: int, n_samples: int) -> int:
    """How many genes the factors are estimated from: as many as fit in 32 MB, but at least 1,024."""
    return min(n_genes, max(1024, (1 << 23) // n_samples))


@dataclass(frozen=True)
class Factors:
    """The leading principal components. A *broad factor* is one that is stronger than noise can be."""

    # Components by samples, orthonormal, the strongest first.
    axes: np.ndarray
    # For each broad factor, the part of its amplitude that lies above noise.
    excess: np.ndarray
    # The part of all variance that lies above noise.
    share: float

    @classmethod
    def of(cls, panel: np.ndarray, freedom: int) -> Factors:
        """``panel`` holds profiles, each with ``freedom`` degrees of freedom."""
        rows = unit_length(panel)
        few_genes = len(rows) < rows.shape[1]
        variances, vectors = eigh(rows @ rows.T if few_genes else rows.T @ rows, driver="evd")
        leading = np.flatnonzero(variances > 1e-4)[::-1][:COMPONENTS]
        variances, axes = variances[leading], vectors.T[leading]
        noise = noise_edge(len(rows) / freedom)
        broad = variances[variances > noise]
        return cls(
            axes=unit_length(axes @ rows) if few_genes else axes,
            excess=1 - np.sqrt(noise / broad),
            share=float((broad - noise).sum() / len(rows)),
        )

    def damped(self, rows: np.ndarray) -> np.ndarray:
        """Rows of length 1, with every broad factor brought down to the level of noise."""
        broad = self.axes[: len(self.excess)]
        return unit_length(rows - (rows @ broad.T * self.excess) @ broad)
