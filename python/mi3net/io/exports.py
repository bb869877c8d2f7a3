"""Tables of edges in the forms that other tools read."""

import io
import os
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, get_args

import pandas as pd

from ..common_options import EdgeChoice
from ..estimators.discoveries import ALPHA
from ..files import written_whole
from ..messages import InputError, examples, require, tell
from ..options import Option
from .reading.escaping import escape
from .reading.paths import ending
from .storage import ENDINGS, is_result_file, save
from .tables import Output, open_text, write_table
from .workbooks import NOT_XML, workbook_bytes

Format = Literal[
    "tsv", "csv", "xlsx", "decoupler", "gmt", "pyscenic", "beeline", "dream", "graphml", "sif", "mi3net"
]
FormatOption = Annotated[Format | None, Option("The format; taken from the file's ending if left out.")]

# A regulon's size, unless the user sets per_source. A hub's weaker targets are more often indirect, and
# would outweigh its best ones in an activity. VIPER prunes its regulons to this size too.
REGULON_SIZE = 50
# The formats that can hold pair models, and several groups.
WHOLE_FORMATS = ("tsv", "csv", "xlsx", "mi3net")

_BY_ENDING = dict.fromkeys(("", ".tsv", ".txt", ".tab"), "tsv") | dict.fromkeys(ENDINGS, "mi3net")
_BY_ENDING |= {f".{format}": format for format in ("csv", "xlsx", "gmt", "graphml", "sif")}
# The other tables take their separator from the file's ending.
_SEPARATORS = {"tsv": "\t", "csv": ",", "beeline": "\t", "dream": "\t"}
_COLUMNS = ["source", "target", "weight"]
_UNWRITTEN_ARCHIVES = (".zip", ".zst", ".7z", ".tar", ".tgz")
_HEADINGS = {"pyscenic": ["TF", "target", "importance"], "beeline": ["Gene1", "Gene2", "EdgeWeight"]}
# NetworkX and its XML writer take about 2 GB for this many.
_MOST_GRAPH_EDGES = 1_000_000
# SIF and GMT have no quoting, so a name cannot hold what ends a field.
_ENDS_A_FIELD = re.compile("[\t\n\r]")


def check_format(path: Output | None, format: str | None = None, *, grouped: bool = False) -> str:
    """The format that ``export`` will write, or the error that it would raise after the job."""
    if ending(path) in _UNWRITTEN_ARCHIVES:
        raise InputError(f"A file cannot be written as {ending(path)}. To compress it, use .gz, .bz2 or .xz.")
    if format is None and ending(path) not in _BY_ENDING:
        raise InputError(
            f"The ending {ending(path)!r} names no format. Use one of {' '.join(filter(None, _BY_ENDING))}, "
            "or set format."
        )
    format = format or _BY_ENDING[ending(path)]
    if format not in get_args(Format):
        raise InputError(f"format must be one of {', '.join(get_args(Format))}, not {format!r}.")
    name = os.fspath(path) if isinstance(path, str | os.PathLike) else ""
    if format == "mi3net" and not is_result_file(name):
        raise InputError("A whole result needs an output file that ends in .mi3net or .h5, not compressed.")
    if format != "mi3net" and ending(path) in ENDINGS:
        raise InputError(f"The ending {ending(path)} is for whole results. Give the {format} file another.")
    if (format == "xlsx" or ending(path) == ".xlsx") and (format, name[-5:].lower()) != ("xlsx", ".xlsx"):
        raise InputError("A workbook needs the format xlsx and a file that ends in .xlsx, not compressed.")
    if grouped and format not in WHOLE_FORMATS:
        raise InputError(
            f"The {format} format holds one network, but the results are by group. Save them to a .mi3net "
            "file, and export one group at a time by setting group."
        )
    if format == "graphml":
        require("networkx", "plot")
    return format


def write(content: Any, output: Output, format: str) -> None:
    """``content`` is a table, a graph for GraphML, tables by title for xlsx, or whole results for mi3net."""
    if format == "mi3net":
        save(content, output)  # type: ignore[arg-type]
    elif format == "xlsx":
        with written_whole(output) as stream:  # type: ignore[arg-type]
            stream.write(workbook_bytes(content))
    elif format in _WRITERS:
        _WRITERS[format](content, output)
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


def significant(edges: pd.DataFrame, alpha: float | None = None) -> pd.DataFrame:
    """The edges whose q-value passes. Those without q-values all stay: they are a method's final choice."""
    return edges[edges["q_value"] <= (ALPHA if alpha is None else alpha)] if "q_value" in edges else edges


def edges_for(format: str, edges: pd.DataFrame, directed: bool, choice: EdgeChoice) -> Any:
    """The format's table or, for GraphML, its graph."""
    top_edges, per_source = choice.get("top_edges"), choice.get("per_source")
    if format in ("tsv", "csv", "sif", "graphml"):
        if per_source is not None and not directed:
            raise InputError("An undirected network has no regulators. Set top_edges in place of per_source.")
        edges = strongest(edges, top_edges, per_source)
        return _graph(edges, directed) if format == "graphml" else edges
    if format == "gmt" or (format == "decoupler" and top_edges is None and per_source is None):
        return regulons(edges, directed, choice, needs_signs=format == "decoupler")

    edges = _weighted(edges) if format in ("decoupler", "pyscenic") else edges.assign(weight=_weights(edges))
    edges = _from_sources(edges, directed, top_edges, per_source)
    edges = (_signed(edges) if format == "decoupler" else edges)[_COLUMNS]
    return edges.set_axis(_HEADINGS.get(format, _COLUMNS), axis=1)


def regulons(
    edges: pd.DataFrame, directed: bool, choice: EdgeChoice, needs_signs: bool = True
) -> pd.DataFrame:
    """Each regulator's strongest significant targets, with signed weights, one regulator after another.

    A gene set has no use for signs, so without ``needs_signs`` a network that has none is taken too.
    """
    kept = _weighted(significant(edges, choice.get("alpha")))
    if needs_signs or ("sign" in kept and kept["sign"].any()):
        kept = _signed(kept) if len(kept) else kept
    size = choice.get("per_source") or REGULON_SIZE
    kept = with_plain_names(_from_sources(kept, directed, choice.get("top_edges"), size)[_COLUMNS])
    test = f"at q <= {choice.get('alpha') or ALPHA:g}" if "q_value" in edges else "without q-values to go by"
    tell(
        f"The regulons have {len(kept):,} edges from {kept['source'].nunique():,} regulators: the strongest "
        f"{size} at most of each, {test}. Set per_source or alpha for others."
        if len(kept)
        else f"There is no regulon: none of {len(edges):,} edges has a sign and passes. To take the "
        "strongest edges untested, set alpha to 1 and per_source."
    )
    return kept.sort_values("source", kind="stable", ignore_index=True)


def with_plain_names(edges: pd.DataFrame) -> pd.DataFrame:
    """Names as ordinary text. Were they categories, other tools' grouping would bring back unused ones."""
    return edges.astype(dict.fromkeys(edges.columns[:2], str)).reset_index(drop=True)


def _weights(edges: pd.DataFrame) -> pd.Series | float:
    """A plain list of edges has no weights, so all its edges count alike."""
    return edges.get("weight", 1.0)


def _weighted(edges: pd.DataFrame) -> pd.DataFrame:
    edges = edges.assign(weight=_weights(edges))
    return edges[edges["weight"] != 0]


def _from_sources(
    edges: pd.DataFrame, directed: bool, top_edges: int | None, per_source: int | None
) -> pd.DataFrame:
    """The strongest edges for a tool that expects direction. An undirected edge stands both ways."""
    if directed:
        return strongest(edges, top_edges, per_source)
    edges = strongest(edges, top_edges).astype({"source": str, "target": str}).reset_index(drop=True)
    both = pd.concat([edges, edges.rename(columns={"source": "target", "target": "source"})])
    return strongest(both.sort_index(kind="stable").drop_duplicates(["source", "target"]), None, per_source)


def _signed(edges: pd.DataFrame) -> pd.DataFrame:
    """The edges that have a sign, with the sign in their weight."""
    if "sign" not in edges and (edges["weight"] < 0).any():  # a table that was written for decoupler
        return edges
    if "sign" not in edges or (len(edges) and not edges["sign"].any()):
        raise InputError("decoupler needs signs, as regulons do, and no edge has one.")
    if unsigned := (edges["sign"] == 0).sum():
        tell(f"Left out {unsigned:,} of {len(edges):,} edges, which have no clear sign.")
    return edges.assign(weight=edges["weight"].abs() * edges["sign"])[edges["sign"] != 0]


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


def _refuse_names(names: Iterable[object], forbidden: re.Pattern[str], format: str) -> None:
    if unfit := [name for name in names if forbidden.search(str(name))]:
        raise InputError(f"{format} cannot hold the control characters in {examples(unfit)}. Export as tsv.")


def _write_graphml(graph: Any, output: Output) -> None:
    import networkx

    _refuse_names(graph, NOT_XML, "GraphML")
    # Cytoscape and igraph label a node by its attribute "name", not by its ID.
    networkx.set_node_attributes(graph, {node: node for node in graph}, "name")
    document = io.BytesIO()
    networkx.write_graphml(graph, document, named_key_ids=True)
    with open_text(output) as stream:
        stream.write(document.getvalue().decode())


def _write_sif(edges: pd.DataFrame, output: Output) -> None:
    """With tabs between the fields, Cytoscape takes each name as it stands, spaces included."""
    _refuse_names([*edges["source"].unique(), *edges["target"].unique()], _ENDS_A_FIELD, "SIF")
    kinds = {1: "positive", -1: "negative", 0: "unsigned"}
    rows = zip(edges["source"], edges.get("sign", [0] * len(edges)), edges["target"], strict=True)
    with open_text(output) as stream:
        stream.writelines(f"{source}\t{kinds[sign]}\t{target}\n" for source, sign, target in rows)


def _write_gmt(edges: pd.DataFrame, output: Output) -> None:
    """A line for each regulator: its name, a description, and its targets, the strongest first."""
    _refuse_names([*edges["source"].unique(), *edges["target"].unique()], _ENDS_A_FIELD, "GMT")
    with open_text(output) as stream:
        for source, targets in edges.groupby("source", sort=False)["target"]:
            stream.write("\t".join(map(escape, [str(source), "mi3net", *targets])) + "\n")


_WRITERS = {"graphml": _write_graphml, "sif": _write_sif, "gmt": _write_gmt}
