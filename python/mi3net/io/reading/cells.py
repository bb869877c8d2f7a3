"""The body of a table, parsed by Arrow into numbers and text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from ...data.memory import check_memory
from ...messages import InputError
from .escaping import as_line, unescape
from .paths import TOO_LARGE
from .rows import Row, Rows
from .words import MISSING, decimal_mark, has_leading_zero, is_number

# Arrow parses this much text at a time, but more of a wide table: each batch has a cost for each column.
BATCH_CHARACTERS, FEWEST_BATCH_LINES = 1 << 23, 1000
_TRUTH = {"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False}


class Columns(NamedTuple):
    values: np.ndarray  # a row for each column of the file; those of the text columns are not filled in
    texts: dict[int, pa.Array]  # the text columns, by position


def read_columns(rows: Rows, headings: Sequence[str], numeric: Sequence[int] = ()) -> Columns:
    """Parse the remaining rows. The columns at the positions ``numeric`` must hold numbers.

    Most tables go to Arrow as they are. One that it refuses is tidied row by row, which finds the line at
    fault if there is one.
    """
    width, lines = len(headings), rows.body()
    check_memory(8 * len(lines) * len(numeric), f"Reading {rows.name}", TOO_LARGE)
    if surplus := rows.delimiter * (next((row.size for row in rows), 0) - width):
        lines = [line.removesuffix(surplus) for line in lines]

    def refusal(is_faulty: Callable[[str], bool], cause: str) -> InputError:
        for row in _even_rows(rows, width, may_be_short=True):
            for column in numeric:
                if is_faulty(cell := row.cells[column]):
                    remedy = (
                        "Save the table with one decimal mark and no thousands separators."
                        if re.fullmatch(r"[-+]?[\d.,'\s]+", cell, re.ASCII)
                        else "Correct it, or write NA for a missing value."
                    )
                    return rows.error(
                        row.line, f"{cell[:60]!r} in column {headings[column]!r} {cause}. {remedy}"
                    )
        return InputError(f"{rows.name} has a cell that {cause}.")

    # Sparse data may begin with many rows of zeros, so the decimal mark is sought all over the table.
    spread = lines[:: 1 + len(lines) * min(len(numeric), 200) // 5000] if numeric else []
    parts = (next(csv.reader([line], delimiter=rows.delimiter, skipinitialspace=True)) for line in spread)
    mark, doubtful = decimal_mark(
        [cells[at].strip() for cells in parts for at in numeric[:200] if at < len(cells)]
    )
    if doubtful:
        raise refusal(doubtful.__eq__, "could be a decimal or a number with a thousands separator")
    with suppress(pa.ArrowInvalid):
        return _parsed(lines, rows.delimiter, width, numeric, mark)
    lines = [as_line(row.cells) for row in _even_rows(rows, width, rows.is_sheet or not numeric)]
    with suppress(pa.ArrowInvalid):
        return _parsed(lines, "\t", width, numeric, mark)
    other_mark = "." if mark == "," else ","
    raise refusal(
        lambda cell: cell not in MISSING and (other_mark in cell or not is_number(cell)),
        "is not a plain number",
    )


def _parsed(lines: list[str], delimiter: str, width: int, numeric: Sequence[int], mark: str) -> Columns:
    """Arrow's reading of the lines, in batches. ``mark`` is the decimal mark."""
    names = list(map(str, range(width)))
    types = dict.fromkeys(names, pa.string()) | {names[column]: pa.float64() for column in numeric}
    conversion = arrow_csv.ConvertOptions(column_types=types, null_values=MISSING, decimal_point=mark)
    values = np.empty((width, len(lines)))
    texts = {column: [pa.array([], pa.string())] for column in sorted({*range(width)} - {*numeric})}
    step = max(FEWEST_BATCH_LINES, BATCH_CHARACTERS * len(lines) // (1 + sum(map(len, lines))))
    for start in range(0, len(lines), step):
        batch = lines[start : start + step]
        text = "\n".join([*batch, ""]).encode()
        table = arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(
                column_names=names, block_size=min(len(text) + 1, 1 << 30), use_threads=False
            ),
            arrow_csv.ParseOptions(delimiter=delimiter),
            conversion,
        )
        if table.num_rows != len(batch):
            raise pa.ArrowInvalid("A quoted cell spans lines, perhaps because of a stray quote.")
        for column in numeric:
            values[column, start : start + step] = table[column].to_numpy()
        for column, chunks in texts.items():
            chunks += table[column].chunks
    return Columns(values, {column: pa.concat_arrays(chunks) for column, chunks in texts.items()})


def _even_rows(rows: Rows, width: int, may_be_short: bool) -> Iterator[Row]:
    """Each row with ``width`` cells. Editors strip the empty cells that end a line in a table of text."""
    has_short_rows = False
    for row in rows:
        line = rows.lines[row.line - 1]
        if rows.is_comment(line) or (line.startswith("#") and not width / 2 < row.size <= width):
            continue
        is_cut = row.line == len(rows.lines) and not has_short_rows  # the file stops inside this line
        if len(row.cells) > width or (row.size < width and (is_cut or not may_be_short)):
            cause = (
                "The file may be cut short, or this line may be a note to remove."
                if row.size < width
                else "A name or a number may hold the separator without quotes around it."
            )
            raise rows.error(
                row.line, f"it has {row.size:,} cells, but the table has {width:,} columns. {cause}"
            )
        has_short_rows |= row.size < width
        yield row._replace(cells=row.cells + [""] * (width - len(row.cells)))


def as_names(cells: pa.Array) -> np.ndarray:
    """The cells as text, without spaces or escapes. Each distinct one is cleaned once."""
    encoded = cells.dictionary_encode()
    distinct = np.array([unescape(cell.strip()) for cell in encoded.dictionary.to_pylist()], dtype=object)
    return distinct[encoded.indices.to_numpy()]


def typed(cells: Sequence[str] | pa.Array) -> np.ndarray:
    """An annotation as numbers or truth values if all of it is, else as text. IDs such as 007 stay text."""
    text = compute.utf8_trim_whitespace(pa.array(cells, pa.string()))
    is_missing = compute.is_in(text, pa.array(MISSING))
    filled = compute.if_else(is_missing, None, text) if is_missing.true_count else text
    some = filled.drop_null()[:1000].to_pylist()
    mark, doubtful = decimal_mark(some)
    if some and not doubtful and all(is_number(cell) and not has_leading_zero(cell) for cell in some):
        with suppress(pa.ArrowInvalid):
            pointed = compute.replace_substring(filled, ",", ".") if mark == "," else filled
            values = pointed.cast(pa.float64()).to_numpy(zero_copy_only=False)
            if (
                not all(cell.removeprefix("-").isdigit() for cell in some)
                or (np.trunc(values) != values).any()
            ):
                return values
            if (np.abs(values) < 2**53).all():  # beyond that, a float64 would change an ID
                return values.astype(np.int64)
    names = pd.Series(as_names(text), dtype=object)
    if some and some[0] in _TRUTH and names.isin(_TRUTH).all():
        return names.map(_TRUTH).to_numpy(bool)
    return names.mask(names.isin(["", "NA"])).to_numpy()


def typed_table(
    columns: Iterable[tuple[str, Sequence[str] | pa.Array]], index: Iterable[str]
) -> pd.DataFrame:
    pairs = list(columns)
    headings = distinct_headings(heading for heading, _ in pairs)
    table = {heading: typed(cells) for heading, (_, cells) in zip(headings, pairs, strict=True)}
    return pd.DataFrame(table, index=pd.Index(index, dtype=object))


def distinct_headings(headings: Iterable[str]) -> list[str]:
    """An empty heading becomes 'unnamed', and headings that repeat are numbered: age, age_2."""
    found: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for heading in headings:
        name = heading = heading or "unnamed"
        while name in found:
            uses[heading] += 1
            name = f"{heading}_{uses[heading] + 1}"
        found[name] = None
    return list(found)
