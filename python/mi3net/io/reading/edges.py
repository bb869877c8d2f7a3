"""Networks from files: references and results, as lists of edges or as square matrices."""

import re

import numpy as np
import pandas as pd

from ...data.words import MISSING, is_number, is_text
from ...files import PathName
from ...messages import InputError, examples
from .cells import typed
from .headings import edge_roles, our_spelling, role_of
from .plain import read_plain
from .rows import Rows, ending, open_rows, opened
from .tables import text_columns, typed_frame

_SIGNS = {
    **dict.fromkeys(["+", "positive", "activation"], 1),
    **dict.fromkeys(["-", "negative", "repression", "inhibition"], -1),
    "unsigned": 0,
}
_NO_SIGN = ("", "0", "?", "+-", "+/-", "unknown")


def read_edges(path: PathName) -> pd.DataFrame:
    """Columns ``source`` and ``target``, ``weight`` and ``sign`` if the file has them, and any others.

    A matrix has sources in rows, and gives a row for every cell off its diagonal, zeros too.
    A table of pair models comes back as it is.
    """
    if ending(path) == ".sif":
        return _from_sif(path)
    with open_rows(path) as rows:
        rows.skip_titles()
        sample = [row.names() for row in rows.sample()]
        headings = [role_of(cell) for cell in sample[0]]
        if "regulator_1" in our_spelling(sample[0]).values():
            return typed_frame(_columns(rows), ["group", "target", "regulator_1", "regulator_2"])
        if not {"source", "target"} <= set(headings) and _is_matrix(sample):
            return _from_matrix(rows)
        if max(map(len, sample)) < 2:
            raise InputError(f"{rows.name} has one column, but edges need a source and a target.")
        has_header = sum(map(bool, headings)) > 1 or _is_unknown_header(sample[0], sample[1:])
        return _from_columns(rows, _columns(rows, has_header))


def _columns(rows: Rows, has_header: bool = True) -> dict[str, list[str]]:
    columns = text_columns(rows, has_header=has_header)
    return {new: columns[old] for old, new in our_spelling(columns).items()}


def _is_unknown_header(first: list[str], body: list[list[str]]) -> bool:
    """Words above numbers or signs, in a row that names no gene of the rows below."""
    genes = {cell for cells in body for cell in cells[:2]}
    if not first[0] or not body or genes.intersection(first[:2]):
        return not first[0]
    pairs = list(zip(first, body[-1], strict=False))
    return any(
        re.fullmatch(r"[^\W\d][\w.-]*( [^\W\d]+)*", top) and is_text(top) and top.lower() not in _SIGNS
        for top, below in pairs[2:]
        if is_number(below) or below in _SIGNS
    )


def _from_columns(rows: Rows, columns: dict[str, list[str]]) -> pd.DataFrame:
    columns.pop("unnamed" if len(columns) > 2 else "", None)  # row numbers
    roles = edge_roles(columns, lambda heading: _are_numbers(columns[heading][:100]))
    if not {"source", "target"} <= set(roles):
        raise InputError(
            f"{rows.name} needs a column of sources and one of targets; it has {examples(columns)}."
        )
    named = {role: columns[heading] for role, heading in roles.items()}
    rest = [heading for heading in columns if heading not in roles.values()]
    if "" in named["source"] or "" in named["target"]:
        raise InputError(f"{rows.name} has a row without a source or a target.")
    edges = typed_frame(
        named | {heading: columns[heading] for heading in rest}, ["source", "target", "group"]
    )
    if "weight" in edges:
        if edges["weight"].dtype.kind not in "ifb" and edges["weight"].notna().any():
            odd = [cell for cell in named["weight"] if not is_number(cell)] or named["weight"]
            raise InputError(f"{rows.name} has weights that are not plain numbers: {examples(odd)}.")
        edges["weight"] = edges["weight"].astype(np.float64)
    for heading in rest:
        if "sign" not in edges or heading == "sign":
            edges = _with_sign(edges, heading, columns[heading])
    return edges


def _are_numbers(cells: list[str]) -> bool:
    return typed(cells).dtype.kind == "b" or sum(map(is_number, cells)) * 2 > len(cells)


def _with_sign(edges: pd.DataFrame, heading: str, cells: list[str]) -> pd.DataFrame:
    """Turns the column into ``sign`` if it holds words for signs."""
    words = [cell.lower() for cell in cells]
    if set(words).isdisjoint(_SIGNS) or not set(words) <= {*_SIGNS, *_NO_SIGN}:
        return edges
    return edges.drop(columns=heading).assign(sign=[_SIGNS.get(word, 0) for word in words])


def _is_matrix(sample: list[list[str]]) -> bool:
    """Numbers from the second column on. Three such columns may also be edges between numbered genes."""
    body = sample[1:]
    if not body or not all(is_number(cell) or cell in MISSING for cells in body for cell in cells[1:]):
        return False
    if max(map(len, body)) > 3:
        return True
    if not any(map(is_text, sample[0])):
        body = sample
    elif [cells[0] for cells in body] == sample[0][-len(body) :]:
        return True
    return len(body) == len(sample[0]) and all(cell in ("0", "1") for cells in body for cell in cells)


def _from_matrix(rows: Rows) -> pd.DataFrame:
    dataset = read_plain(rows, "rows", (), ())
    weights, sources, targets = dataset.matrix.T, dataset.gene_table.index, dataset.sample_table.index
    unnamed_rows, unnamed_columns = (
        list(names) == [f"{prefix}{number + 1}" for number in range(len(names))]
        for names, prefix in ((sources, "G"), (targets, "S"))
    )
    if len(sources) == len(targets) and (unnamed_rows or unnamed_columns) and not sources.isin(targets).all():
        sources = targets = sources if unnamed_columns else targets
    elif unnamed_columns and not sources.isin(targets).any():
        raise InputError(
            f"{rows.name} is a matrix without names, so it must be square, but it is {weights.shape}."
        )
    return matrix_edges(weights, sources, targets)


def matrix_edges(weights: np.ndarray, sources: pd.Index, targets: pd.Index) -> pd.DataFrame:
    """A row for every cell that has a value and joins two different genes."""
    edges = pd.DataFrame(
        {
            "source": sources.repeat(len(targets)),
            "target": np.tile(targets, len(sources)),
            "weight": weights.ravel(),
        }
    )
    return edges[(edges["source"] != edges["target"]) & edges["weight"].notna()].reset_index(drop=True)


def _from_sif(path: PathName) -> pd.DataFrame:
    """Each line is a source, a relation and any number of targets. The format has no quoting."""
    with opened(path, "rt", encoding="utf-8-sig") as stream:
        text = stream.read()
    separator = "\t" if "\t" in text else None
    lines = (line.split(separator) for line in text.split("\n"))
    edges = pd.DataFrame(
        [(cells[0], target, cells[1]) for cells in lines for target in cells[2:] if target],
        columns=["source", "target", "interaction"],
    )
    return _with_sign(edges, "interaction", list(edges["interaction"]))
