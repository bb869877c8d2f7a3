"""Tables with a header, such as sample tables and probe maps, and lists of genes."""

import re
from collections.abc import Callable

import pandas as pd

from ...data.headings import LIST_HEADING, ROW_NAME, is_heading
from ...data.names import TRUTH, mask_or_names
from ...files import PathName
from ...messages import InputError, examples, tell, warn
from .cells import as_names, distinct_headings, read_columns, typed
from .paths import ending
from .rows import Row, Rows, read_rows
from .words import MISSING, is_number, is_text

# The heading of a catalogue's column that says which of its genes belong to the list, such as "Is TF?".
_MEMBERSHIP = re.compile(
    r"(is[ ._-]?(an? )?)?(tf|transcription[ ._-]factor|regulator)\??|keep|use|included?|selected",
    re.IGNORECASE,
)


def table_of_rows(rows: Rows, has_header: bool, holds_names: Callable[[int, str], bool]) -> pd.DataFrame:
    """The remaining rows. Without a header, the columns are headed 1, 2, and so on.

    ``holds_names`` is asked, with a column's position and heading, whether it stays text whatever it holds.
    """
    header = rows.take()[0].names() if has_header else []
    widths = [len(row.cells) for row in rows.sample()]
    if not has_header:
        header = [str(number + 1) for number in range(max(widths, default=1))]
    elif header[0] and widths.count(len(header) + 1) * 2 > len(widths):
        header = ["", *header]  # R leaves out the heading of the row names
    header = distinct_headings([header[0].lstrip("# "), *header[1:]])
    texts = read_columns(rows, header).texts
    return pd.DataFrame(
        {name: (as_names if holds_names(at, name) else typed)(texts[at]) for at, name in enumerate(header)}
    )


def read_table(path: PathName) -> pd.DataFrame:
    """A table with a header. A column of names stays text, so that sample 1.10 does not become 1.1."""
    rows = read_rows(path)
    body = rows.find_table()[1:]
    if len(body) > 3 and _is_row_of_units(body[0], body[1:]):
        tell(f"{rows.name}: skipped line {body[0].line:,}, which has words above the columns of numbers.")
        rows.lines[body.pop(0).line - 1] = ""
    first = [row.cells[0] for row in body]
    are_names = len(set(first)) == len(first) and any(map(is_text, first))
    table = table_of_rows(
        rows,
        True,
        lambda at, name: at == 0 and bool(are_names or name == "unnamed" or ROW_NAME.fullmatch(name)),
    )
    for name, column in table.iloc[:, 1:].select_dtypes([object, str]).items():
        cells = column[:1000].dropna()
        odd = [cell for cell in cells if not is_number(cell) and cell not in MISSING]
        if odd and sum(map(is_text, odd)) * 2 < len(cells):
            tell(f"{rows.name}: column {name!r} is read as labels, because {odd[0]!r} is not a plain number.")
    return table


def _is_row_of_units(row: Row, body: list[Row]) -> bool:
    """One word may be a sample's 'unknown'. It takes two, or a row without a name, or brackets."""
    columns = zip(row.cells, *(below.cells for below in body), strict=False)
    tops = [top for top, *cells in columns if all(map(is_number, cells))]
    words = list(filter(is_text, tops))
    are_sure = len(set(words)) > 1 or not row.cells[0] or any(word[0] in "([" for word in words)
    return bool(words) and are_sure and not any(map(is_number, tops))


def read_gene_sets(path: PathName) -> dict[str, list[str]]:
    """Each line of a GMT file is a set's name, a description, and its genes."""
    sets: dict[str, list[str]] = {}
    for name, *cells in map(Row.names, read_rows(path, delimiters="\t")):
        sets.setdefault(name, []).extend(filter(None, cells[1:]))
    return sets


def read_gene_list(path: PathName, column: str | int | None, gene_set: str | None) -> list[str]:
    if ending(path) != ".gmt":
        names = _gene_column(read_rows(path, delimiters="\t;,"), column, gene_set)
    elif column is None:
        names = _gene_set(path, gene_set)
    else:
        raise InputError(f"{str(path)!r} is a GMT file, which has no columns. Choose a set with gene_set.")
    if not (names := list(dict.fromkeys(filter(None, names)))):
        raise InputError(f"{str(path)!r} lists no genes.")
    return names


def _gene_set(path: PathName, chosen: str | None) -> list[str]:
    sets = read_gene_sets(path)
    if chosen is None and len(sets) == 1:
        return next(iter(sets.values()))
    if chosen is None or chosen not in sets:
        close = [name for name in sets if chosen and chosen.casefold() in name.casefold()]
        raise InputError(
            f"{str(path)!r} has {f'no set {chosen!r}' if chosen else 'several sets'}. Name one of these as "
            f"the gene set: {examples(close or sets, 10)}."
        )
    return sets[chosen]


def _gene_column(rows: Rows, column: str | int | None, gene_set: str | None) -> list[str]:
    listed = [row for row in rows if not row.cells[0].startswith("#")]
    if (
        column is None
        and gene_set is None
        and (
            (len(listed) == 1 and sum(map(is_heading, listed[0].cells)) < 2)
            or all(len(row.cells) == 1 for row in listed)
        )
    ):
        names = [name for row in listed for name in row.names()]
        return names[len(names) > 1 and bool(LIST_HEADING.fullmatch(names[0])) :]
    first = rows.find_table()[0].names()
    is_numbered = str(column).isdigit() and str(column) not in first
    has_header = not is_numbered or not first[0] or any(is_heading(name.lstrip("# ")) for name in first)
    table = table_of_rows(rows, has_header, lambda _at, _name: True)
    flags = [name for name, cells in table.items() if _is_yes_or_no(cells)]
    if column is None:
        named = [name for name in table if name != "unnamed" and name not in flags]
        named = named if len(named) == 1 else [name for name in named if LIST_HEADING.fullmatch(name)]
        column = named[0] if len(named) == 1 else None
    choices = {str(number): name for number, name in enumerate(table, 1)} | {name: name for name in table}
    choices = {name.casefold(): name for name in table} | choices
    if column is None or (chosen := choices.get(str(column), choices.get(str(column).casefold()))) is None:
        raise InputError(
            f"{rows.name} has {'several columns' if column is None else f'no column {column!r}'}. Name the "
            f"one with the genes, or give its number from 1. Its first row is {examples(first, 12)}."
        )
    return list(_members(rows, table, flags, gene_set)[chosen])


def _is_yes_or_no(cells: pd.Series) -> bool:
    """Whether the column marks some of its rows, and not others."""
    marks = {TRUTH.get(cell.lower()) for cell in cells.unique() if cell not in MISSING}
    return marks == {True, False}


def _members(rows: Rows, table: pd.DataFrame, flags: list[str], gene_set: str | None) -> pd.DataFrame:
    """A catalogue may list the genes that it rules out, too."""
    marker = gene_set or next(filter(_MEMBERSHIP.fullmatch, flags), None)
    if marker is None:
        if flags:
            warn(
                f"All {len(table):,} rows of {rows.name} are taken, though its column {flags[0]!r} marks "
                f"only some. Set gene_set to {flags[0]!r} for those alone."
            )
        return table
    members = table[mask_or_names("gene_set", marker, table.set_axis([""] * len(table)), "gene")]
    if gene_set is None:
        tell(
            f"{rows.name}: took the {len(members):,} of {len(table):,} rows marked in {marker!r}. "
            f"For others, set gene_set to, for example, '{marker}={','.join(table[marker].unique())}'."
        )
    return members
