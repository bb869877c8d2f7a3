"""An R session inside this Python process, through rpy2, with the R package's code loaded.

Only rpy2's low-level interface is used, so that the user's converters neither matter nor change.
"""

import os
import sys
import warnings
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from .._version import __version__
from ..data.expression import Dataset
from ..io.reading.paths import existing
from ..messages import InputError, MissingExtraError, require
from . import wire
from .matrices import callers_reader

# The wheel carries the R package's code; a checkout has it in its own place.
_SOURCES = (Path(__file__).parents[1] / "r" / "R", Path(__file__).parents[3] / "r-wrapper" / "R")
_LIBRARY_PATH = "LD_LIBRARY_PATH"

# R code that returns the package's functions. Without an installed package, it sources our copy.
_LOAD = """function(version, folder) {
    if (requireNamespace("mi3net", quietly = TRUE) && utils::packageVersion("mi3net") == version) {
        return(asNamespace("mi3net"))
    }
    package <- list2env(list(.packageName = ".GlobalEnv"), parent = asNamespace("methods"))
    for (file in sort(dir(folder, "[.]R$", full.names = TRUE), method = "radix")) {
        sys.source(file, package, toplevel.env = package)
    }
    package$.asLoaded(package)
}"""


@cache
def interface() -> Any:
    """``rpy2.rinterface``, with R started."""
    require("rpy2", "r")
    libraries = os.environ.get(_LIBRARY_PATH)
    try:
        from rpy2 import rinterface

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", f'Environment variable "{_LIBRARY_PATH}"')
            rinterface.initr()
    except Exception as error:  # a mismatch fails in cffi, the loader or rpy2, each with its own type
        raise MissingExtraError(
            f"rpy2 could not start R ({error}). Install R, and put it on the PATH or set R_HOME. Recent rpy2 "
            'needs R 4.5; for an older R, run: pip install "rpy2==3.5.17"'
        ) from error
    finally:
        # R's setting would make child processes, such as Dask's workers, load another Python's library.
        os.environ.pop(_LIBRARY_PATH, None)
        os.environ.update({} if libraries is None else {_LIBRARY_PATH: libraries})
    return rinterface


@cache
def package() -> Any:
    """The R package's functions: the installed package if its version is ours, and otherwise our copy."""
    folder = next(path for path in _SOURCES if path.is_dir())
    return interface().evalr(_LOAD)(__version__, str(folder))


def node_to_r(node: Any) -> Any:
    r = interface()
    if isinstance(node, list):
        return r.ListSexpVector([node_to_r(part) for part in node])
    return r.ByteSexpVector.from_memoryview(memoryview(node)) if node else r.ByteSexpVector([])


def node_from_r(node: Any) -> Any:
    if isinstance(node, interface().ListSexpVector):
        return [node_from_r(part) for part in node]
    return bytearray(np.asarray(node).data) if len(node) else bytearray()


def is_r(value: Any) -> bool:
    """Whether the value is an R object. This does not import rpy2: until someone has, there are none."""
    return isinstance(value, getattr(sys.modules.get("rpy2.rinterface"), "Sexp", ()))


def to_r(value: Any) -> Any:
    """The R object for a Python value."""
    return _guarded(package()[".decode"], node_to_r(wire.encode(value)))


def call(function: Any, *arguments: Any) -> Any:
    """Call an R function, or the package's by name, on R objects or Python values. Returns a Python value."""
    r, functions = interface(), package()
    if isinstance(function, str):
        function = functions[function]
    value = _guarded(function, *(item if is_r(item) else to_r(item) for item in arguments))
    kept = r.baseenv["new.env"]()  # for the R functions in the value, which stay in R
    node = node_from_r(_guarded(functions[".encode"], value, kept))
    return wire.decode(node, lambda handle, values: call(kept["functions"][handle - 1], *values))


def dataset_in_r(source: Any, layer: str | None) -> Dataset:
    """The data in a live R object, or in an R file."""
    if not isinstance(source, str | os.PathLike):
        return call(".asData", source, layer)
    return callers_reader.get(partial(call, ".readRData"))(os.fspath(existing(source)), layer)


def refuse_converted_matrix(data: object) -> None:
    """Refuse what may be R's matrix of genes by samples, once rpy2's converters have made it a bare array.

    Such an array has lost its names, and would be read as samples by genes. It is known by R's layout,
    column after column, in memory that is not a view of another array. Its transpose passes.
    """
    if isinstance(data, np.ndarray) and data.flags.fnc and not isinstance(data.base, np.ndarray):
        raise InputError(
            "This array seems to be an R matrix that pandas2ri or numpy2ri has converted, so its rows may be "
            "genes. Fetch the matrix under rpy2's default converter, which also keeps its names. Or pass "
            "samples by genes, as a data frame or with numpy.ascontiguousarray."
        )


def _guarded(function: Any, *arguments: Any) -> Any:
    """Call an R function. Its error becomes an ``InputError``, and is not printed on R's console too."""
    value, error = package()[".attempt"](function, interface().ListSexpVector(arguments))
    if len(error):
        raise InputError(error[0])
    return value
