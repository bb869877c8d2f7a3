"""Known edges, in whatever form a user holds them, as one table."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..common_options import Names
from ..data.edge_table import grades_of
from ..files import protect
from ..io.exports import significant
from ..results.base import Result
from .results import as_network


def known_table(source: object, columns: Names) -> pd.DataFrame:
    """Directed edges with a ``weight`` above 0 and a ``sign``. Columns with other names of genes are kept."""
    if isinstance(source, Mapping) and {"source", "target"} <= source.keys():
        source = pd.DataFrame(source)
    elif isinstance(source, Mapping) and not any(isinstance(one, Result) for one in source.values()):
        source = list(pd.Series(source, dtype=object).explode().dropna().items())  # each regulator's targets
    protect(source)
    network = as_network(source, columns=columns)
    edges = network.edges
    if {"weight", "sign", "q_value"} <= set(edges):
        edges = significant(edges)  # a ranking lists every pair

    # decoupler's tables give the sign as that of the weight. Weights that are all positive say nothing of it.
    weights = edges["weight"].astype(float) if "weight" in edges else pd.Series(1.0, edges.index)
    signs = edges["sign"] if "sign" in edges else np.sign(weights) * (weights < 0).any()
    weights = weights.abs()
    # Grades such as DoRothEA's A to E count only where the weights do not hold them already.
    for heading in edges.filter(like="confidence"):
        if weights.nunique() == 1 and (grades := grades_of(edges[heading])) is not None:
            weights = grades
    edges = edges.assign(weight=weights, sign=signs.astype(int))[weights > 0]
    if network.directed:
        return edges
    return pd.concat(
        [edges, edges.rename(columns={"source": "target", "target": "source"})], ignore_index=True
    )
