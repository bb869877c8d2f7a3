"""Results and tables between Python and the R session that it hosts."""

import atexit
from functools import cache
from typing import Any

from ..rlink import session
from . import bridge


@cache
def _host() -> Any:
    """Let R's functions call this Python. The cache keeps the callback alive, as R holds only a pointer."""
    r = session.interface()
    atexit.register(_host.cache_clear)  # at exit, let go of it while rpy2 can still release it
    exchange = r.rternalize(lambda message: session.node_to_r(bridge.exchange(session.node_from_r(message))))
    r.baseenv["options"](**{"mi3net.host": exchange})
    return exchange


def to_r(value: Any) -> Any:
    """Convert a Python value for the R session of this process.

    Parameters
    ----------
    value
        A result, a data frame, an AnnData, an array, or a list or dictionary of them.

    Returns
    -------
    An rpy2 object
        A result becomes the R package's S4 object, and an AnnData a SummarizedExperiment of genes by samples.
        A data frame of numbers with labelled rows becomes a matrix, with the same rows and columns.

    Examples
    --------
    >>> net = mi3net.cmi2ni(mi3net.datasets.nine_genes().data)
    >>> list(mi3net.r.to_r(net).rclass)
    ['GeneNetwork']
    """
    _host()
    converted = session.to_r(value)
    import rpy2.robjects as robjects

    with robjects.default_converter.context():
        return robjects.default_converter.rpy2py(converted)


def from_r(value: Any) -> Any:
    """Convert an R object to its Python counterpart.

    Parameters
    ----------
    value
        An rpy2 object: a result of the R package, a data frame, a matrix, a vector or a list.

    Returns
    -------
    Result, DataFrame, array, list or dict
        A matrix with names becomes a data frame, with the same rows and columns. The methods take R's genes
        by samples as they are, so do not convert their data first.

    Examples
    --------
    >>> from rpy2.robjects import r
    >>> mi3net.r.from_r(r("data.frame(gene = c('MYC', 'MAX'))"))["gene"].tolist()
    ['MYC', 'MAX']
    """
    return session.call(session.interface().baseenv["identity"], value)


def attach() -> None:
    """Put the R functions on the search path of this process's R session, as for ``%%R`` notebook cells.

    They then run on this Python's mi3net, without reticulate. The R package need not be installed.

    Examples
    --------
    >>> mi3net.r.attach()
    >>> from rpy2.robjects import r
    >>> mi3net.r.from_r(r("cmi2ni(nineGenes()$data)")).method
    'cmi2ni'
    """
    _host()
    session.call(".attachTo", session.package())
