"""Results and tables between Python and the R session that it hosts."""

import atexit
from functools import cache
from typing import Any

from ..rlink import session
from . import bridge


@cache  # R holds only a pointer to it
def _host() -> Any:
    """Let R's functions call this Python."""
    r = session.interface()
    atexit.register(_host.cache_clear)  # while rpy2 can still release it
    exchange = r.rternalize(lambda message: session.node_to_r(bridge.exchange(session.node_from_r(message))))
    r.baseenv["options"](**{"mi3net.host": exchange})
    return exchange


def to_r(value: Any) -> Any:
    """A result as an S4 object, a table as a data frame, an AnnData as a SummarizedExperiment."""
    _host()
    converted = session.to_r(value)
    from rpy2 import robjects

    with robjects.default_converter.context():
        return robjects.default_converter.rpy2py(converted)


def from_r(value: Any) -> Any:
    """A result, data frame, matrix or list from R as its Python counterpart."""
    return session.call(session.interface().baseenv["identity"], value)


def attach() -> None:
    """Put the R functions on the search path of this process's R session, as for ``%%R`` notebook cells.

    They then run on this Python's mi3net, without reticulate. The R package need not be installed.
    """
    _host()
    session.call(".attachTo", session.package())
