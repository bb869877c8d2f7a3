"""Files of networks, as data frames. ``data/edge_table.py`` then decides what their columns mean."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import ParseError

import pandas as pd

from ...data.edge_table import MODEL_GENES, SIGN_WORDS, our_spelling, role_of
from ...data.headings import is_heading
from ...data.sources import numbered
from ...files import PathName
from ...messages import InputError, examples, require, tell, warn
from .cells import as_names, read_columns
from .layout import find_layout
from .paths import ending, existing, read_bytes, read_lines
from .rows import Row, Rows, read_rows
from .tables import read_gene_sets, table_of_rows
from .words import is_number, is_text

# Such a number is an Entrez ID far more often than a weight.
_NUMERIC_ID = re.compile(r"\d{3,}")


def read_edges(path: PathName, columns: Sequence[str] = ()) -> pd.DataFrame:
    """A table of edges or models under the file's own headings, or a matrix with names on both axes.

    ``columns`` are those that the user named: the source, the target, and perhaps more.
    """
    kind = ending(path)
    if kind == ".sif":
        return _from_sif(read_lines(path))
    if kind == ".gmt":
        return _frame((name, gene) for name, genes in read_gene_sets(path).items() for gene in genes)
    if kind == ".parquet":
        try:
            return pd.read_parquet(existing(path))
        except (OSError, ValueError) as error:
            raise InputError(f"{str(path)!r} cannot be read as Parquet: {error}") from error
    rows = read_rows(path)
    if kind == ".graphml" or rows.lines[0].startswith("<?xml"):
        return _from_graphml(path)
    if not columns and (hubs := _hub_rows(rows, kind == ".adj")):
        return _from_hubs(rows, hubs)

    sample = _from_header_on(rows)
    first = sample[0].names()
    roles = set(map(role_of, first)) - {None}
    is_ours = "regulator_1" in our_spelling(first).values()
    has_header = is_ours or (len(roles) > 1 and not any(map(is_number, first)))
    may_be_matrix = not columns or "rows" in columns[:2]
    if may_be_matrix and not has_header and _is_matrix([row.cells for row in sample]):
        return _from_matrix(rows)
    if max(len(row.cells) for row in sample) < 2:
        raise InputError(f"{rows.name} has one column, but edges need a source and a target.")
    has_header = has_header or not set(first).isdisjoint(name for name in columns if not name.isdigit())
    if has_header := has_header or not first[0] or _is_unknown_header(sample[0], sample[1:]):
        _skip_further_headers(rows, sample)
    elif not columns and len({row.size for row in sample}) > 3:
        raise InputError(
            f"{rows.name} has rows of many lengths, so it is not a table of edges. If each row is a "
            "regulator, a description and its targets, give the file the ending .gmt."
        )
    elif _may_be_header(sample[0], sample[1:]):
        warn(
            f"{rows.name} seems to have no header, so its first row ({examples(first[:2])}) is read as an "
            "edge. If it names the columns, head them 'source' and 'target'."
        )
    n_leading = 0 if is_ours or {"source", "target"} <= roles else 2 + (not first[0])

    def holds_names(position: int, heading: str) -> bool:
        return (
            position < n_leading
            or not {heading, str(position + 1)}.isdisjoint(columns[:2])
            or role_of(heading) in ("source", "target")
            or our_spelling([heading])[heading] in (*MODEL_GENES, "group")
        )

    return table_of_rows(rows, has_header, holds_names)


def _frame(edges: Iterable[tuple[object, ...]], *more: str) -> pd.DataFrame:
    return pd.DataFrame(list(edges), columns=["source", "target", *more])


def _names_both_ends(row: Row) -> bool:
    return {"source", "target"} <= set(map(role_of, row.cells))


def _from_header_on(rows: Rows) -> list[Row]:
    """A sample of the table. Above a header that names both ends, even a full row is a title."""
    sample = rows.find_table()
    top = next((at for at, row in enumerate(sample[:5]) if _names_both_ends(row)), 0)
    rows.start = sample[top].line - 1
    return sample[top:]


def _is_unknown_header(row: Row, body: list[Row]) -> bool:
    """Usual headings, or words above numbers or signs in a row that names no gene of the rows below."""
    if len(row.cells) > 1 and all(map(is_heading, row.cells[:2])):
        return True
    if not body or {cell for below in body for cell in below.cells[:2]}.intersection(row.cells[:2]):
        return False
    return any(
        is_text(top) and not top[0].isdigit() and top.lower() not in SIGN_WORDS
        for top, below in zip(row.cells[2:], body[-1].cells[2:], strict=False)
        if is_number(below) or below.lower() in SIGN_WORDS
    )


def _may_be_header(row: Row, body: list[Row]) -> bool:
    """Two words, like no names below them: not found again, though the sources there repeat."""
    names = {cell for below in body for cell in below.cells[:2]}
    sources_repeat = len({below.cells[0] for below in body}) < len(body)
    return sources_repeat and names.isdisjoint(row.cells[:2]) and all(map(is_text, row.cells[:2]))


def _skip_further_headers(rows: Rows, sample: list[Row]) -> None:
    """A second row of headings or units, and the header again wherever two files were joined."""
    header = rows.lines[rows.start]
    found = [at for at, line in enumerate(rows.lines) if line == header and at > rows.start]
    is_second = len(sample) > 3 and _is_unknown_header(sample[1], sample[2:])
    if is_second or (len(sample) > 1 and _names_both_ends(sample[1])):
        found = sorted({sample[1].line - 1, *found})
    if found:
        tell(f"{rows.name}: skipped {len(found):,} more rows of headings, from line {found[0] + 1:,}.")
    for at in found:
        rows.lines[at] = ""


def _hub_rows(rows: Rows, is_adj: bool) -> list[Row]:
    """The rows of ARACNe's .adj format: a regulator, then each of its targets with their information.

    Under any other ending, the format shows in its lines of settings, which begin with '>', or in its rows
    of different lengths.
    """
    has_settings = rows.lines[0].startswith("> ")
    if has_settings:
        rows.lines, rows.delimiter = [line * (not line.startswith(">")) for line in rows.lines], "\t"
    sample = rows.sample()
    lengths = {row.size for row in sample}
    is_shaped = all(len(row.cells) % 2 and all(map(is_number, row.cells[2::2])) for row in sample)
    are_ragged = len(lengths) > 2 or (len(lengths) == 2 and max(lengths) >= 5 and min(lengths) >= 3)
    if has_settings or (is_shaped and (are_ragged or is_adj)):
        return [row for row in rows if not rows.is_comment(rows.lines[row.line - 1])]
    return []


def _from_hubs(rows: Rows, hubs: list[Row]) -> pd.DataFrame:
    for row in hubs:
        if len(row.cells) % 2 == 0 or not all(map(is_number, row.cells[2::2])):
            raise rows.error(row.line, "each target must have a number after it. The file may be cut short.")
    pairs = ((row.cells[0], zip(row.cells[1::2], row.cells[2::2], strict=True)) for row in hubs)
    return _frame(
        ((hub, gene, float(value.replace(",", "."))) for hub, found in pairs for gene, value in found),
        "weight",
    )


def _is_matrix(sample: list[list[str]]) -> bool:
    """Numbers from the second column on. So are the edges between numbered genes, but in a long table."""
    first, *body = sample
    width, is_unnamed = max(map(len, sample)), not any(is_text(cell) or not cell for cell in first)
    # A wide matrix may have one column of notes, or a spoilt cell, which is then reported.
    worded = [at for cells in body for at, cell in enumerate(cells) if at and is_text(cell)]
    if not body or len(set(worded)) > (width > 4 and not any(map(is_number, first))) or worded.count(1) > 1:
        return False
    are_ids = [all(_NUMERIC_ID.fullmatch("".join(cells[at : at + 1])) for cells in body) for at in (1, 2)]
    if are_ids == [True, False] and first[0]:
        return False
    if width > 3:
        return not (is_unnamed and len(first) == width < len(sample) and not is_heading(first[0]))
    if not is_unnamed and (not first[0] or [cells[0] for cells in body] == first[-len(body) :]):
        return True
    body = sample if is_unnamed else body
    return len(body) == len(first) and all(cell in ("0", "1") for cells in body for cell in cells)


def _from_matrix(rows: Rows) -> pd.DataFrame:
    """A square matrix may lack the names of one axis, or of both: its genes are then G1, G2, and so on."""
    layout = find_layout(rows)
    headings, numeric = layout.headings, layout.numeric
    if layout.has_labels is None and len(headings) == sum(1 for _ in rows):
        numeric = [0, *numeric]  # whole numbers, and one column is needed to make the matrix square
    # A gene may be named like an annotation, as 'sum' is, so only the cells decide here.
    first = rows.sample()[0].names(len(headings))
    numeric = sorted(
        {*numeric, *(at for at in range(1, len(headings)) if is_number(first[at]) and headings[at])}
    )
    values, texts = read_columns(rows, headings, numeric)
    down = next((pd.Index(as_names(cells), name=headings[at]) for at, cells in texts.items()), None)
    across = pd.Index(headings)[numeric] if layout.has_header else None
    values = values[numeric].T
    if down is None or across is None:
        if values.shape[0] != values.shape[1]:
            raise InputError(
                f"{rows.name} is a matrix without names, so it must be square, but it is {values.shape}."
            )
        down = across = next(
            names for names in (down, across, numbered("G", len(values))) if names is not None
        )
    return pd.DataFrame(values, down, across).drop(index="Total", columns="Total", errors="ignore")


def _from_sif(lines: list[str]) -> pd.DataFrame:
    """Each line is a source, a relation and any number of targets. The format has no quoting."""
    separator = "\t" if any("\t" in line for line in lines) else None
    split = (line.split(separator) for line in lines)
    return _frame(
        ((cells[0], gene, cells[1]) for cells in split for gene in cells[2:] if gene), "interaction"
    )


def _from_graphml(path: PathName) -> pd.DataFrame:
    """igraph and Cytoscape number their nodes, and keep the genes in an attribute."""
    networkx = require("networkx", "plot")
    try:
        graph = networkx.parse_graphml(read_bytes(path))
    except (ParseError, networkx.NetworkXError) as error:
        raise InputError(f"{str(path)!r} cannot be read as GraphML: {error}") from error
    edges = networkx.to_pandas_edgelist(
        networkx.relabel_nodes(graph, networkx.get_node_attributes(graph, "name"))
    )
    return edges if graph.is_directed() else edges.assign(oriented=False)
