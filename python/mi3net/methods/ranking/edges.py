"""Matrices of weights and signs as a table of edges."""

import numpy as np
import pandas as pd


def edge_table(
    weights: np.ndarray, signs: np.ndarray, allowed: np.ndarray, sources: pd.Index, targets: pd.Index
) -> pd.DataFrame:
    """The allowed pairs, strongest first; ties stay in name order. Matrices are sources by targets."""
    order = np.argsort(np.where(allowed, -weights, np.inf), axis=None, kind="stable")
    order = order[: np.count_nonzero(allowed)]
    return pd.DataFrame(
        {
            "source": pd.Categorical.from_codes(order // len(targets), sources),
            "target": pd.Categorical.from_codes(order % len(targets), targets),
            "weight": weights.ravel()[order],
            "sign": signs.ravel()[order],
        },
        copy=False,
    )
