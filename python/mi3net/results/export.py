"""Results in the forms that other tools read."""

import io
import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Unpack, get_args

import pandas as pd

from ..files import PathName, check_output
from ..io.tables import Output, ending, opened, write_table
from ..messages import InputError, examples, require, tell
from ..options import Option, documented, resolve
from .base import Result
from .convert import Choice, as_network, as_result, edges_of, is_whole, loaded, stack
from .network import Network
from .storage import ENDINGS, is_result_file, save

__all__ = ["check_format", "export", "to_decoupler", "to_networkx", "to_pyscenic", "write_table"]

Format = Literal["tsv", "csv", "decoupler", "pyscenic", "beeline", "dream", "graphml", "sif", "mi3net"]
TopEdges = Annotated[int | None, Option("Keep only this many of the strongest edges.", at_least=1)]
PerSource = Annotated[
    int | None, Option("Keep only this many of each regulator's strongest edges.", at_least=1)
]

_BY_ENDING = dict.fromkeys(("", ".tsv", ".txt", ".tab"), "tsv") | dict.fromkeys(ENDINGS, "mi3net")
_BY_ENDING |= {".csv": "csv", ".graphml": "graphml", ".sif": "sif"}
_SEPARATORS = {"tsv": "\t", "csv": ",", "beeline": "\t", "dream": "\t"}
_COLUMNS = ["source", "target", "weight"]
_HEADINGS = {"pyscenic": ["TF", "target", "importance"], "beeline": ["Gene1", "Gene2", "EdgeWeight"]}
_WHOLE_FORMATS = ("tsv", "csv", "mi3net")
# NetworkX and its XML writer take about 2 GB for this many.
_MOST_GRAPH_EDGES = 1_000_000
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_NOT_SIF = re.compile("[\t\n\r]")


def check_format(path: Output | None, format: str | None = None, *, grouped: bool = False) -> str:
    """The format that ``export`` will write, or the error that it would raise after the job."""
    if format is None and ending(path) not in _BY_ENDING:
        raise InputError(
            f"The ending {ending(path)!r} names no format. Use one of {' '.join(filter(None, _BY_ENDING))}, "
            "or set format."
        )
    format = format or _BY_ENDING[ending(path)]
    if format not in get_args(Format):
        raise InputError(f"format must be one of {', '.join(get_args(Format))}, not {format!r}.")
    is_path = isinstance(path, str | os.PathLike)
    if format == "mi3net" and not (is_path and is_result_file(path)):  # type: ignore[arg-type]
        raise InputError("A whole result needs an output file that ends in .mi3net or .h5, without .gz.")
    if format != "mi3net" and ending(path) in ENDINGS:
        raise InputError(f"The ending {ending(path)} is for whole results. Give the {format} file another.")
    if grouped and format not in _WHOLE_FORMATS:
        raise InputError(
            f"The {format} format holds one network, but the results are by group. Save them to a .mi3net "
            "file, and export one group at a time by setting group."
        )
    if format == "graphml":
        require("networkx", "plot")
    return format


@documented
def export(
    result: Any,
    path: Output,
    format: Annotated[Format | None, Option("The format; taken from the file's ending if left out.")] = None,
    *,
    top_edges: TopEdges = None,
    per_source: PerSource = None,
    **choice: Unpack[Choice],
) -> None:
    """Write a result for another tool.

    ``result`` is a result, the results of ``by_group``, an edge table, or a file that holds one of them. tsv
    and csv hold the main table (models or edges) and mi3net the whole result. For the other formats, and
    whenever edges are chosen, pair models are first assembled into their network.
    """
    settings = resolve(export, locals())
    if isinstance(path, str | os.PathLike):
        check_output(path, [result] if isinstance(result, str | os.PathLike) else [])
    result = loaded(result)
    grouped = isinstance(result, Mapping) and settings.group is None
    kind = check_format(path, settings.format, grouped=grouped)
    limits = settings.top_edges, settings.per_source
    wants_edges = any(value is not None for value in (*limits, settings.alpha, settings.acyclic))
    if kind == "mi3net" and any(limits):
        raise InputError("A whole result keeps all its edges. Leave out top_edges and per_source.")

    def chosen(source: Any) -> Any:
        if kind in _WHOLE_FORMATS and not wants_edges:
            return as_result(source, settings.group)
        network = as_network(source, **choice)
        return network if kind == "mi3net" else _edges_for(kind, network, *limits)

    content = {name: chosen(member) for name, member in result.items()} if grouped else chosen(result)
    if kind == "mi3net":
        _save(content, path)  # type: ignore[arg-type]
    elif kind == "graphml":
        _write_graphml(content, path)
    elif kind == "sif":
        _write_sif(content, path)
    else:
        table = stack(content) if grouped else content.to_frame() if isinstance(content, Result) else content
        write_table(table, path, sep=_SEPARATORS.get(kind), header=kind != "dream")


@documented
def to_decoupler(
    result: Any, *, top_edges: TopEdges = None, per_source: PerSource = None, **choice: Unpack[Choice]
) -> pd.DataFrame:
    """``source``, ``target`` and a signed ``weight``. Edges without weight or sign are left out."""
    settings = resolve(to_decoupler, locals())
    return _plain(
        _edges_for("decoupler", as_network(result, **choice), settings.top_edges, settings.per_source)
    )


@documented
def to_pyscenic(
    result: Any, *, top_edges: TopEdges = None, per_source: PerSource = None, **choice: Unpack[Choice]
) -> pd.DataFrame:
    """``TF``, ``target`` and ``importance``: adjacencies. Edges without weight are left out."""
    settings = resolve(to_pyscenic, locals())
    return _plain(
        _edges_for("pyscenic", as_network(result, **choice), settings.top_edges, settings.per_source)
    )


@documented
def to_networkx(
    result: Any, *, top_edges: TopEdges = None, per_source: PerSource = None, **choice: Unpack[Choice]
) -> Any:
    """A NetworkX graph, directed or not, with the columns of ``edges`` as attributes."""
    settings = resolve(to_networkx, locals())
    return _edges_for("graphml", as_network(result, **choice), settings.top_edges, settings.per_source)


def strongest(
    edges: pd.DataFrame, top_edges: int | None = None, per_source: int | None = None
) -> pd.DataFrame:
    """Edges by falling absolute weight; ties stay in their order."""
    if "weight" in edges and not edges["weight"].abs().is_monotonic_decreasing:
        edges = edges.sort_values("weight", ascending=False, kind="stable", key=abs)
    if per_source is not None:
        edges = edges.groupby("source", observed=True, sort=False).head(per_source)
    return edges.iloc[:top_edges]


def _edges_for(
    format: str, network: Network | pd.DataFrame, top_edges: int | None, per_source: int | None
) -> Any:
    """The format's table or, for GraphML, its graph."""
    edges, directed = edges_of(network)
    if format in ("tsv", "csv", "sif", "graphml"):
        if per_source is not None and not directed:
            raise InputError("An undirected network has no regulators. Set top_edges in place of per_source.")
        edges = strongest(edges, top_edges, per_source)
        return _graph(edges, directed) if format == "graphml" else edges

    edges = edges.assign(weight=edges.get("weight", 1.0))
    if format in ("decoupler", "pyscenic"):
        edges = edges[edges["weight"] != 0]
    if not directed:
        edges, top_edges = _both_ways(strongest(edges, top_edges)), None
    edges = strongest(edges, top_edges, per_source)
    edges = (_signed(edges) if format == "decoupler" else edges)[_COLUMNS]
    return edges.set_axis(_HEADINGS.get(format, _COLUMNS), axis=1)


def _both_ways(edges: pd.DataFrame) -> pd.DataFrame:
    edges = edges.astype({"source": str, "target": str}).reset_index(drop=True)
    both = pd.concat([edges, edges.rename(columns={"source": "target", "target": "source"})])
    return both.sort_index(kind="stable").drop_duplicates(["source", "target"])


def _signed(edges: pd.DataFrame) -> pd.DataFrame:
    if "sign" not in edges or (len(edges) and not edges["sign"].any()):
        raise InputError(
            "decoupler needs signs, and no edge has one. A printed table of pair models does not keep them; "
            "a .mi3net file does."
        )
    if unsigned := (edges["sign"] == 0).sum():
        tell(f"Left out {unsigned:,} of {len(edges):,} edges, which have no clear sign.")
    return edges.assign(weight=edges["weight"] * edges["sign"])[edges["sign"] != 0]


def _plain(edges: pd.DataFrame) -> pd.DataFrame:
    """Names as ordinary text: other tools' grouping would bring back unused categories."""
    return edges.astype(dict.fromkeys(edges.columns[:2], str)).reset_index(drop=True)


def _graph(edges: pd.DataFrame, directed: bool) -> Any:
    networkx = require("networkx", "plot")
    if len(edges) > _MOST_GRAPH_EDGES:
        raise InputError(
            f"A graph takes at most {_MOST_GRAPH_EDGES:,} edges, and this network has {len(edges):,}. "
            "Set top_edges or per_source."
        )
    attributes = list(edges.columns.drop(["source", "target"])) or None
    kind = networkx.DiGraph if directed else networkx.Graph
    return networkx.from_pandas_edgelist(edges, edge_attr=attributes, create_using=kind)


def _save(content: Any, path: PathName) -> None:
    members = content.values() if isinstance(content, Mapping) else [content]
    if not all(map(is_whole, members)):
        raise InputError(
            "A table lacks the parameters and strengths of a whole result. Choose another format."
        )
    save(content, path)


def _refuse_names(names: Any, forbidden: re.Pattern[str], format: str) -> None:
    if unfit := [name for name in names if forbidden.search(str(name))]:
        raise InputError(f"{format} cannot hold the control characters in {examples(unfit)}. Export as tsv.")


def _write_graphml(graph: Any, output: Output) -> None:
    import networkx

    _refuse_names(graph, _NOT_XML, "GraphML")
    networkx.set_node_attributes(graph, {node: node for node in graph}, "name")
    document = io.BytesIO()
    networkx.write_graphml(graph, document, named_key_ids=True)
    with opened(output) as stream:
        stream.write(document.getvalue().decode())


def _write_sif(edges: pd.DataFrame, output: Output) -> None:
    """SIF has no quoting: with tabs between fields, Cytoscape takes each name as it stands."""
    _refuse_names([*edges["source"].unique(), *edges["target"].unique()], _NOT_SIF, "SIF")
    kinds = {1: "positive", -1: "negative", 0: "unsigned"}
    rows = zip(edges["source"], edges.get("sign", [0] * len(edges)), edges["target"], strict=True)
    with opened(output) as stream:
        stream.writelines(f"{source}\t{kinds[sign]}\t{target}\n" for source, sign, target in rows)
