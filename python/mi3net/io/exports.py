"""Tables of edges in the forms that other tools read."""

import io
import os
import re
from typing import Annotated, Any, Literal, get_args

import pandas as pd

from ..messages import InputError, examples, require, tell
from ..options import Option
from .storage import ENDINGS, is_result_file, save
from .tables import Output, ending, opened, write_table

Format = Literal["tsv", "csv", "decoupler", "pyscenic", "beeline", "dream", "graphml", "sif", "mi3net"]
FormatOption = Annotated[Format | None, Option("The format; taken from the file's ending if left out.")]

_BY_ENDING = dict.fromkeys(("", ".tsv", ".txt", ".tab"), "tsv") | dict.fromkeys(ENDINGS, "mi3net")
_BY_ENDING |= {".csv": "csv", ".graphml": "graphml", ".sif": "sif"}
_SEPARATORS = {"tsv": "\t", "csv": ",", "beeline": "\t", "dream": "\t"}
_COLUMNS = ["source", "target", "weight"]
_HEADINGS = {"pyscenic": ["TF", "target", "importance"], "beeline": ["Gene1", "Gene2", "EdgeWeight"]}
# The formats that can hold models, and several groups.
WHOLE_FORMATS = ("tsv", "csv", "mi3net")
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
    if grouped and format not in WHOLE_FORMATS:
        raise InputError(
            f"The {format} format holds one network, but the results are by group. Save them to a .mi3net "
            "file, and export one group at a time by setting group."
        )
    if format == "graphml":
        require("networkx", "plot")
    return format


def write(content: Any, output: Output, format: str) -> None:
    """``content`` is a table, a graph for GraphML, or whole results for the mi3net format."""
    if format == "mi3net":
        save(content, output)  # type: ignore[arg-type]
    elif format == "graphml":
        _write_graphml(content, output)
    elif format == "sif":
        _write_sif(content, output)
    else:
        write_table(content, output, sep=_SEPARATORS.get(format), header=format != "dream")


def strongest(
    edges: pd.DataFrame, top_edges: int | None = None, per_source: int | None = None
) -> pd.DataFrame:
    """Edges by falling absolute weight; ties stay in their order."""
    if "weight" in edges and not edges["weight"].abs().is_monotonic_decreasing:
        edges = edges.sort_values("weight", ascending=False, kind="stable", key=abs)
    if per_source is not None:
        edges = edges.groupby("source", observed=True, sort=False).head(per_source)
    return edges.iloc[:top_edges]


def edges_for(
    format: str, edges: pd.DataFrame, directed: bool, top_edges: int | None, per_source: int | None
) -> Any:
    """The format's table or, for GraphML, its graph."""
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
        raise InputError("decoupler needs signs, and no edge has one.")
    if unsigned := (edges["sign"] == 0).sum():
        tell(f"Left out {unsigned:,} of {len(edges):,} edges, which have no clear sign.")
    return edges.assign(weight=edges["weight"] * edges["sign"])[edges["sign"] != 0]


def with_plain_names(edges: pd.DataFrame) -> pd.DataFrame:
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
