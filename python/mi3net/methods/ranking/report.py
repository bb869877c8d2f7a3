"""Matrices of targets by regulators as one table of edges."""

import numpy as np
import pandas as pd

# A float32 that is not negative needs 31 bits, which leaves these for a pair's position in a 64-bit key.
_POSITION_BITS = 33


def ranked_edges(
    columns: dict[str, np.ndarray], allowed: np.ndarray, sources: pd.Index, targets: pd.Index
) -> pd.DataFrame:
    """The allowed pairs with their values in ``columns``, heaviest first. Ties stay in name order."""
    # A pair's key holds its weight's bits, inverted, and below them its position. Floats that are not
    # negative have the order of their bits, and sorting plain keys is several times as fast as argsort.
    keys = (np.uint32(0x7FFFFFFF) - columns["weight"].T[allowed.T].view(np.uint32)).astype(np.uint64)
    keys <<= np.uint64(_POSITION_BITS)
    keys |= np.flatnonzero(allowed.T).view(np.uint64)
    keys.sort()
    keys &= np.uint64((1 << _POSITION_BITS) - 1)
    source, target = np.divmod(keys.view(np.int64), len(targets))
    del keys
    table = {
        "source": pd.Categorical.from_codes(source, sources),
        "target": pd.Categorical.from_codes(target, targets),
    }
    # In place, to save memory, ``target`` becomes each pair's position in the flat matrices.
    target *= len(sources)
    target += source
    del source
    # As float64, the numbers come back exactly from a text file.
    values = {name: matrix.take(target) for name, matrix in columns.items()}
    wide = {name: column.astype(float) for name, column in values.items() if column.dtype.kind == "f"}
    return pd.DataFrame(table | values | wide, copy=False)
