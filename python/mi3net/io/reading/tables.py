"""Tables with a header, such as sample tables and probe maps, and lists of genes."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ...data.words import LIST_HEADING, ROW_NAME, is_text
from ...files import PathName
from ...messages import InputError, examples
from .cells import free_heading, typed
from .escaping import unescape
from .rows import JOINT, Row, Rows, ending, open_rows


def text_columns(rows: Rows, *, has_header: bool = True) -> dict[str, list[str]]:
    """The remaining rows, by heading; without a header, by number from 1."""
    header = next(rows).names() if has_header else []
    body = [row for row in rows if not row.text.startswith("!platform_table_end")]
    width = max([len(header), *(len(row.cells()) for row in body[:200])])
    if not has_header:
        header = [str(number) for number in range(1, width + 1)]
    elif (
        len(header) == width - 1
        and header[0]
        and sum(len(row.cells()) == width for row in body) * 2 > len(body)
    ):
        header = ["", *header]  # R leaves out the heading of the row names
    header[0] = header[0].lstrip("# ")
    width = len(header)
    # Editors strip the empty cells that end a line, so short lines are in order here.
    lines = (
        rows.fitted(Row(row.line, row.text + JOINT * (width - 1 - row.text.count(JOINT))), width)
        for row in body
    )
    cells = JOINT.join(lines).split(JOINT) if body else []
    columns: dict[str, list[str]] = {}
    for position, heading in enumerate(header):
        columns[free_heading(heading, columns)] = [unescape(cell.strip()) for cell in cells[position::width]]
    return columns


def typed_frame(columns: dict[str, list[str]], text: Collection[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: np.array(cells, dtype=object) if name in text else typed(cells)
            for name, cells in columns.items()
        }
    )


def read_table(path: PathName, *, text: Collection[str] = ()) -> pd.DataFrame:
    """A table with a header. Names and the ``text`` columns stay text; an empty heading is 'unnamed'."""
    with open_rows(path) as rows:
        rows.skip_titles()
        columns = text_columns(rows)
    first, cells = next(iter(columns.items()))
    are_names = len(set(cells)) == len(cells) and any(map(is_text, cells))
    return typed_frame(
        columns, [*text, first] if are_names or first == "unnamed" or ROW_NAME.fullmatch(first) else text
    )


def read_gene_list(path: PathName, column: str | int | None, gene_set: str | None) -> list[str]:
    is_gmt = ending(path) == ".gmt"
    if (column if is_gmt else gene_set) is not None:
        raise InputError("gene_set is for GMT files, and column is for other tables.")
    with open_rows(path, delimiters="\t" if is_gmt else "\t;,") as rows:
        names = _gene_set(rows, gene_set) if is_gmt else _gene_column(rows, column)
    if not (names := list(dict.fromkeys(filter(None, names)))):
        raise InputError(f"{str(path)!r} lists no genes.")
    return names


def _gene_set(rows: Rows, chosen: str | None) -> list[str]:
    sets: dict[str, list[str]] = {}
    for name, *cells in map(Row.names, rows):
        sets.setdefault(name, []).extend(cells[1:])
    if chosen is None and len(sets) == 1:
        return next(iter(sets.values()))
    if chosen is None or chosen not in sets:
        close = [name for name in sets if chosen and chosen.casefold() in name.casefold()]
        raise InputError(
            f"{rows.name} has {f'no set {chosen!r}' if chosen else 'several sets'}. Name one of these as "
            f"the gene set: {examples(close or sets, 10)}."
        )
    return sets[chosen]


def _gene_column(rows: Rows, column: str | int | None) -> list[str]:
    filled = [row for row in rows.sample() if not row.text.startswith("#")]
    if column is None and (len(filled) == 1 or all(len(row.cells()) == 1 for row in filled)):
        names = [name for row in rows if not row.text.startswith("#") for name in _listed(rows, row, filled)]
        return names[len(names) > 1 and bool(LIST_HEADING.fullmatch(names[0])) :]
    rows.skip_titles()
    first = rows.peek(1)[0].names()
    is_numbered = column is not None and str(column).isdigit() and str(column) not in first
    has_header = not is_numbered or not first[0] or any(_is_heading(name.lstrip("# ")) for name in first)
    columns = text_columns(rows, has_header=has_header)
    if column is None:
        named = [name for name in columns if name != "unnamed"]
        candidates = named if len(named) == 1 else [name for name in named if LIST_HEADING.fullmatch(name)]
        if len(candidates) == 1:
            return columns[candidates[0]]
    choices = {str(number): cells for number, cells in enumerate(columns.values(), 1)} | columns
    if str(column) not in choices:
        raise InputError(
            f"{rows.name} has {'several columns' if column is None else f'no column {column!r}'}. Name the "
            f"one with the genes, or give its number from 1. Its first row is {examples(first, 12)}."
        )
    return choices[str(column)]


def _listed(rows: Rows, row: Row, sample: list[Row]) -> list[str]:
    names = row.names()
    if len(names) > 1 and len(sample) > 1:
        raise rows.error(row, "it has several cells, but the lines above have one name each.")
    return names


def _is_heading(name: str) -> bool:
    return bool(LIST_HEADING.fullmatch(name) or ROW_NAME.fullmatch(name))
