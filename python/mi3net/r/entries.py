"""The table of all that R may call. R names an entry, and can reach nothing that is not listed here."""

import re
from collections.abc import Callable
from typing import Any, Unpack

from .. import datasets, pl, scores
from ..api import evaluation, groups, reading, results
from ..api.inputs import opened
from ..api.table import METHODS
from ..common_options import EdgeChoice, Group
from ..data.annotation import chosen_samples, gene_symbols
from ..io.exports import edges_for
from ..options import checked, filled, parameters
from ..results.base import Result, stack
from ..results.comparison import Comparison
from ..results.direct import DirectNetwork
from ..results.models import PairModels
from ..rlink.matrices import dataset_for_r
from ..rlink.wording import camel_case, in_r_words
from ..settings import DataSettings
from .figures import draw
from .validation import cross_validate


def call(name: str, arguments: list[Any], options: dict[str, Any]) -> Any:
    """Call an entry with R's options, whose names are in camelCase."""
    given = {re.sub("([A-Z])", r"_\1", key).lower(): _whole(value) for key, value in options.items()}
    return ENTRIES[name](*arguments, **given)


def _whole(value: Any) -> Any:
    """With whole numbers as integers: R's 7157 is a float, but the gene is not '7157.0'."""
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def option_help(name: str) -> dict[str, str]:
    """The help of each option of an entry, from which the R package's help pages are made."""
    return {
        camel_case(key): in_r_words(parameter.describe()).replace("Default: True", "Default: TRUE")
        + (f" Allowed: {parameter.allowed()}." if parameter.choices or parameter.option.at_most else "")
        for key, parameter in parameters(ENTRIES[name]).items()
    }


def by_group(data: Any, *, method: str, **options: Any) -> dict[str, Any]:
    """R's methods take ``groupby`` as an option."""
    return groups.by_group(METHODS[method].function, data, **options)


def labels(data: Any, *, method: str, **options: Any) -> dict[str, Any]:
    """The names and the sample table that a method would see. R resolves indices and formulas with them."""
    dataset, settings = opened(data, DataSettings.of(filled(METHODS[method].function, options)))
    table, _ = chosen_samples(dataset, settings)
    rows, symbols = dataset.gene_table.index, gene_symbols(dataset, settings)
    genes = rows if symbols is None else symbols.where(symbols != "", rows)
    return {"rows": rows, "genes": genes, "samples": table.index, "table": table.reset_index(drop=True)}


def read_parts(path: str, **options: Any) -> list[Any]:
    """``read``, as the parts from which R builds whichever class the user wants."""
    return dataset_for_r(reading.read(path, **options))


def graph(result: Result, **choice: Unpack[EdgeChoice]) -> dict[str, Any]:
    """The edges that ``to_networkx`` would take, and whether they are directed, for igraph."""
    network = results.as_network(result, alpha=choice["alpha"], acyclic=choice["acyclic"])
    return {"edges": edges_for("tsv", network.edges, network.directed, choice), "directed": network.directed}


def _for_any_result(method: Callable[..., Any]) -> Callable[..., Any]:
    """A method of ``Result``, for R's users, who also hold files, tables and results by group."""

    @checked
    def entry(result: Any, *, group: Group = None, **choice: Unpack[EdgeChoice]) -> Any:
        return method(results.as_result(result, group), **choice)

    entry.__name__ = method.__name__
    return entry


_FUNCTIONS: list[Callable[..., Any]] = [
    *(method.function for method in METHODS.values()),
    *(getattr(scores, name) for name in scores.__all__),
    *(datasets.nine_genes, datasets.tiled, datasets.gates, datasets.transcription_factors),
    *(reading.read, reading.read_genes, evaluation.evaluate, cross_validate),
    *(results.load, results.export, stack),
    *(_for_any_result(Result.regulons), _for_any_result(Result.to_decoupler)),
    *(_for_any_result(Result.to_pyscenic), _for_any_result(graph)),
    *(PairModels.cofactors, PairModels.network, PairModels.edges),
    *(DirectNetwork.removed, DirectNetwork.explain),
    *(by_group, labels, read_parts, draw, option_help),
]
# R draws pictures through `draw`. They are listed for the help of their options.
ENTRIES = {one.__name__: one for one in _FUNCTIONS} | {f"plot_{name}": one for name, one in pl.PLOTS.items()}
ENTRIES |= {"changed_network": Comparison.network, "changes_by_regulator": Comparison.summary}
