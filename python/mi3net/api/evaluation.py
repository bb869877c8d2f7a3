"""The public function ``evaluate``."""

from typing import Annotated, Literal, Unpack

import pandas as pd

from ..common_options import Choice, Names
from ..methods.evaluation import Agreement
from ..options import Option, checked
from .results import as_network, fitted

Directed = Annotated[
    bool | None,
    Option("Whether an edge must point the right way. If left out, it must if both networks are directed."),
]
Scope = Annotated[
    Literal["searched", "all"] | None,
    Option(
        "Score the network's sources by its targets, or all pairs of the genes that either side names. If "
        "left out: searched for a result, and all for an edge table, which does not say what was searched."
    ),
]
Columns = Annotated[Names, Option(kind="columns")]


@checked
def evaluate(
    net: object,
    truth: object,
    *,
    directed: Directed = None,
    scope: Scope = None,
    count_twice: bool = False,
    net_columns: Columns = None,
    truth_columns: Columns = None,
    **choice: Unpack[Choice],
) -> pd.Series:
    """Compare a network with a reference.

    Self-loops and repeated rows are ignored. If the reference marks its rows 1 and 0, as DREAM's do, only
    the pairs that it lists are scored. A ranking lists every pair, so its edges are those with q <= 0.05.

    Parameters
    ----------
    net
        A result, an edge table, a matrix of sources by targets, a list of pairs, or a file.
    truth
        The reference, in any of the same forms.
    count_twice
        Count each undirected pair twice, as Table 1 of the CMI2NI paper does.
    net_columns
        Of a table: the columns of the source, the target, and perhaps the weight and the sign, by heading or
        number. Of a matrix: 'rows' and 'columns', the sources' first. If left out, the headings decide.
    truth_columns
        The same for the reference.

    Returns
    -------
    Series
        The counts (``tp``, ``fp``, ``tn``, ``fn``) and their ratios come from the edges. ``auroc``, ``aupr``
        (average precision) and ``early_precision`` (among as many strongest pairs as there are true edges)
        come from the strengths of all pairs. ``unsearched`` counts the true edges outside the scope, which
        are not scored. A ratio of nothing is NaN, but ``mcc`` is then 0.

    Examples
    --------
    >>> found = [("A", "B"), ("A", "C")]
    >>> float(mi3net.evaluate(found, [("A", "B")])["precision"])
    0.5
    """
    network = as_network(net, columns=net_columns, **choice)
    reference = fitted(as_network(truth, columns=truth_columns), network, "the reference")
    return Agreement(fitted(network, reference, "the network"), reference, directed, scope).metrics(
        count_twice
    )
