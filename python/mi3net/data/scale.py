"""Whether values look like log expression, for the methods that take them as they are."""

import numpy as np

from .expression import Expression

# The scale is judged from at most this many genes.
GENES_EXAMINED = 300
# No log of an expression value comes near this.
LARGEST_LOG = 50


def _skew(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=-1, keepdims=True)
    centred /= np.abs(centred).max(axis=-1, keepdims=True)
    squares = centred * centred
    return (squares * centred).mean(axis=-1) / squares.mean(axis=-1) ** 1.5


def scale_warning(expression: Expression) -> str | None:
    """What to tell the user if range and skew show counts, linear values or scaled single-cell data."""
    n_genes = min(len(expression.genes), GENES_EXAMINED, max(20, 2_000_000 // expression.n_samples))
    values = expression.values(np.linspace(0, len(expression.genes) - 1, n_genes).astype(np.int64))
    low, high = values.min(), values.max()
    # The typical gene's skew is lowered by two standard errors, so that few samples raise no alarm by chance.
    skew = np.median(_skew(values)) - 2.5 * np.sqrt(6 / values.size)
    is_whole = low >= 0 and bool((values == np.round(values)).all())
    # Background subtraction leaves some linear array values below zero.
    is_wide = high > LARGEST_LOG and low > -high / 4 and np.median(values) >= 0
    # A lone outlier does not make the data linear.
    genes_differ = _skew(values.ravel()) > 2 and np.mean(values > LARGEST_LOG) > 0.02
    if (is_wide and (skew > 0.5 or genes_differ)) or (is_whole and high >= 10 and skew > 1):
        return (
            f"The values look like {'counts' if is_whole else 'linear expression'}, not logs: they are "
            f"skewed and reach {high:,.0f}. These settings use them as they are, so a few large values will "
            "dominate. Turn on log, choose a layer of log values, or set transform to 'rank' or 'normal'."
        )
    is_standard = (
        np.median(np.abs(values.mean(axis=1))) < 0.15 and abs(np.median(values.std(axis=1)) - 1) < 0.2
    )
    if is_standard and skew > 1:
        return (
            f"The values look scaled gene by gene (mean 0, spread 1, skewed, from {low:.3g} to {high:.3g}), "
            "as Scanpy's scale leaves them, perhaps clipped. These settings want log values: choose them "
            "with use_raw or layer, or set transform to 'rank' or 'normal'."
        )
    return None
