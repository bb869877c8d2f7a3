"""The false discovery rate among many tests."""

import numpy as np

# The rate at which a finding counts, wherever the user sets no alpha. cmi2ni's default threshold and a pair
# model's ``logic`` are decided at it.
ALPHA = 0.05


def false_discovery_rates(p_values: np.ndarray, n_tests: int | None = None) -> np.ndarray:
    """Benjamini and Hochberg's q-values: the i-th smallest p-value gets the minimum of p_j N / j over j >= i.

    N is ``n_tests``. It may be more than the number of p-values, and the other tests then count with p = 1.
    """
    order = np.argsort(p_values, kind="stable")
    rates = p_values[order] * (n_tests or len(order)) / np.arange(1, len(order) + 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum(np.minimum.accumulate(rates[::-1])[::-1], 1)
    return q_values
