"""Genes as the ranking sees them, and the broad factors that many of them share."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from ...data.expression import Expression
from ...estimators.transforms import standardize, transformed, without_covariates

# What a value has between these numbers of standard deviations is added to its normal score.
EXTREME_FROM, EXTREME_TO = 2, 6
MOST_FACTORS = 256


def profiles(expression: Expression, genes: np.ndarray) -> np.ndarray:
    """Normal scores in which extreme samples, such as knock-outs, stay extreme. Rows have variance 1 or 0."""
    pieces = []
    for values in expression.blocks(genes):
        extreme = np.clip(standardize(values), -EXTREME_TO, EXTREME_TO)
        extreme -= np.clip(extreme, -EXTREME_FROM, EXTREME_FROM)
        scores = standardize(transformed(values, "normal") + extreme)
        pieces.append(without_covariates(scores, expression.design).astype(np.float32))
    return np.concatenate(pieces)


def detection(expression: Expression) -> np.ndarray:
    """For each gene, the share of samples that lie above its lowest value."""
    blocks = expression.blocks(np.arange(len(expression.genes)))
    return np.concatenate([(block > block.min(axis=1, keepdims=True)).mean(axis=1) for block in blocks])


def unit_length(rows: np.ndarray) -> np.ndarray:
    """Each row over its length. A row of zeros stays so."""
    return rows / np.sqrt(np.maximum(inner(rows, rows), 1e-12))[:, None]


def inner(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The product of each row with its counterpart."""
    return np.einsum("ij,ij->i", rows, others)


def panel_size(n_genes: int, n_samples: int) -> int:
    """How many genes the factors are estimated from."""
    return min(n_genes, max(1024, (1 << 23) // n_samples))


@dataclass(frozen=True)
class Factors:
    """The principal components that are stronger than any among independent genes."""

    axes: np.ndarray  # factors by samples, orthonormal
    excess: np.ndarray  # the part of each factor's amplitude that is above noise
    share: float  # of all variance, what is above noise

    @classmethod
    def of(cls, panel: np.ndarray, freedom: int) -> "Factors":
        """``freedom`` is the number of samples, less one and less the covariates."""
        rows = unit_length(panel)
        wide = len(rows) < rows.shape[1]
        variances, vectors = eigh(rows @ rows.T if wide else rows.T @ rows, driver="evd")
        noise = (1 + (len(rows) / freedom) ** 0.5) ** 2  # the Marchenko-Pastur edge
        strong = np.flatnonzero(variances > noise)[-MOST_FACTORS:]
        variances, axes = variances[strong], vectors.T[strong]
        return cls(
            axes=unit_length(axes @ rows) if wide else axes,
            excess=1 - np.sqrt(noise / variances),
            share=float((variances - noise).sum() / len(rows)),
        )

    def damped(self, rows: np.ndarray) -> np.ndarray:
        """Rows of length 1, with every factor brought down to the level of noise."""
        return unit_length(rows - (rows @ self.axes.T * self.excess) @ self.axes)
