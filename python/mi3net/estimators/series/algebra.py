"""Least squares for thousands of small models at once.

A model's rows are picked from a shared pool by an ``index`` of rows by models. The models are the last axis
of every array, so that the small loops over terms run on many models side by side.
"""

import numpy as np

from ..jit import jit_fast

# A term is left out when the earlier ones explain all but this share of it, or when nothing of it is left.
_DEPENDENT, _NOTHING = 1e-7, 1e-12


def covariances(pool: np.ndarray, index: np.ndarray) -> np.ndarray:
    """The mean product of every two of each model's rows, in float64: rows by rows by models."""
    table = np.empty((len(index), *index.shape))
    _covariances(pool, np.ascontiguousarray(index), table)
    return table


@jit_fast
def _covariances(pool: np.ndarray, index: np.ndarray, table: np.ndarray) -> None:
    last, n_samples = len(index) - 1, pool.shape[1]
    for model in range(index.shape[1]):
        # Two rows meet three others in one pass, as loading them takes longer than multiplying.
        for i in range(0, last + 1, 2):
            for k in range(i, last + 1, 3):
                j, m, n = min(i + 1, last), min(k + 1, last), min(k + 2, last)
                row_i, row_j = pool[index[i, model]], pool[index[j, model]]
                row_k, row_m, row_n = pool[index[k, model]], pool[index[m, model]], pool[index[n, model]]
                ik = im = in_ = jk = jm = jn = 0.0
                for sample in range(n_samples):
                    one, other = np.float64(row_i[sample]), np.float64(row_j[sample])
                    ik, jk = ik + one * row_k[sample], jk + other * row_k[sample]
                    im, jm = im + one * row_m[sample], jm + other * row_m[sample]
                    in_, jn = in_ + one * row_n[sample], jn + other * row_n[sample]
                table[i, k, model] = table[k, i, model] = ik / n_samples
                table[i, m, model] = table[m, i, model] = im / n_samples
                table[i, n, model] = table[n, i, model] = in_ / n_samples
                table[j, k, model] = table[k, j, model] = jk / n_samples
                table[j, m, model] = table[m, j, model] = jm / n_samples
                table[j, n, model] = table[n, j, model] = jn / n_samples


def directions(table: np.ndarray) -> np.ndarray:
    """Gram-Schmidt on the terms of a table of ``covariances``, in their order: steps by terms by models.

    Step k is term k less its fit on the earlier terms, scaled to variance 1, and is given by its
    coefficients on the terms. If c holds a response's covariances with the terms, then (step k . c)^2 is the
    variance that term k explains beyond the earlier ones. The step of a term that adds nothing is zero.
    """
    steps = np.zeros(table.shape)
    _directions(np.ascontiguousarray(table), steps, np.empty((2, table.shape[2])))
    return steps


@jit_fast
def _directions(table: np.ndarray, steps: np.ndarray, scratch: np.ndarray) -> None:
    left, overlap, n_models = scratch[0], scratch[1], table.shape[2]
    for k in range(len(table)):
        for model in range(n_models):
            steps[k, k, model], left[model] = 1.0, table[k, k, model]
        for earlier in range(k):
            for model in range(n_models):
                overlap[model] = 0.0
            for term in range(earlier + 1):
                for model in range(n_models):
                    overlap[model] += steps[earlier, term, model] * table[k, term, model]
            for term in range(earlier + 1):
                own, other = steps[k, term], steps[earlier, term]
                for model in range(n_models):
                    own[model] -= overlap[model] * other[model]
            for model in range(n_models):
                left[model] -= overlap[model] ** 2
        for model in range(n_models):
            adds = left[model] > _DEPENDENT * table[k, k, model] + _NOTHING
            left[model] = 1 / np.sqrt(left[model]) if adds else 0.0
        for term in range(k + 1):
            for model in range(n_models):
                steps[k, term, model] *= left[model]


def among(table: np.ndarray, terms: list[int]) -> np.ndarray:
    """The covariances of some of the terms, in a new order."""
    return table[np.ix_(terms, terms)]
