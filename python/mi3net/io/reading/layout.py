"""Which rows and columns of a plain table are headings, labels, annotations and values."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import multimode

import numpy as np

from ...data.words import GENE_FACT, MISSING, ROW_NAME, has_leading_zero, is_digits, is_number, is_text
from ...messages import InputError, examples, warn
from .rows import Row, Rows


@dataclass(frozen=True)
class Layout:
    headings: list[str]  # one for each cell of a row
    has_header: bool
    text_columns: list[int]
    first_value_column: int  # numbers to its left stand among text annotations, and may be some themselves
    has_labels: bool | None  # None: the first column holds whole numbers, which may be IDs or values
    annotation_rows: list[list[str]]


def padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * (width - len(cells)))[:width]


def find_layout(rows: Rows) -> Layout:
    """Takes the titles and headings off the rows."""
    rows.skip_titles()
    sample = [row.names() for row in rows.sample()]
    if not any(is_number(cell) for cells in sample for cell in cells[1:]):
        raise InputError(
            f"{rows.name} holds no table of numbers. It begins with "
            f"{examples(cell[:40] for cell in sample[0])}."
        )
    n_top = next(n for n, cells in enumerate(sample) if _holds_values(cells, is_first=n == 0))
    if n_top == 0 and len(sample) > 1 and _is_header(rows, sample[0], sample[1:]):
        n_top = 1
    top_rows, body = [next(rows) for _ in range(n_top)], sample[n_top:]
    width = max(multimode(map(len, body)))  # not the largest, so that a faulty line is the one that is blamed
    if top_rows:
        header = max(top_rows, key=lambda row: len(set(row.cells())))
        headings = _headings(rows, header, body, width)
        top_rows.remove(header)
    else:
        headings = [
            f"#{number}" for number in range(1, (max(map(len, body)) if rows.is_sheet else width) + 1)
        ]
    columns = list(zip(*(padded(cells, len(headings)) for cells in body), strict=True))
    has_labels = _has_labels(headings[0], columns[0])
    text_columns = [
        position
        for position, (heading, cells) in enumerate(zip(headings, columns, strict=True))
        if (has_labels is not False if position == 0 else _is_annotation(heading, cells))
    ]
    if nameless := [n + 1 for n, heading in enumerate(headings) if not heading and n not in text_columns]:
        raise rows.error(
            header,
            f"column {nameless[0]} has numbers but no name. Name it if it holds expression; remove it if it "
            "holds anything else, such as p-values.",
        )
    worded = [n for n in text_columns if any(map(is_text, columns[n]))]
    start = worded[-1] if worded and worded[-1] <= len(headings) / 3 else 0
    text_columns = sorted({*text_columns, *range(start)})
    annotations = [padded(row.names(), len(headings)) for row in top_rows]
    return Layout(headings, n_top > 0, text_columns, start, has_labels, annotations)


def _holds_values(cells: list[str], *, is_first: bool) -> bool:
    if any(map(is_number, cells[1:])):
        return True
    return (
        not is_first and cells[0] != "" and sum(cell in MISSING for cell in cells[1:]) * 2 >= len(cells) - 1
    )


def _is_header(rows: Rows, first: list[str], body: list[list[str]]) -> bool:
    """For a first row with numbers in it, which may be samples' or genes' names."""
    below = padded(body[0], len(first))
    new_text = sum(is_text(cell) and is_number(other) for cell, other in zip(first, below, strict=True))
    is_corner = not first[0] and (is_digits(below[0]) or not is_number(below[0]))
    if is_corner or ROW_NAME.fullmatch(first[0].lstrip("# ")) or any(map(has_leading_zero, first[1:])):
        return True
    if all(len(cells) == len(first) + 1 for cells in body[:3]):
        return True
    numbers = [cell for cell in first if is_number(cell)]
    are_whole = all(map(is_digits, numbers)) and len(set(numbers)) == len(numbers)
    if new_text and (are_whole or new_text > 1):
        return True
    if len(numbers) < 3 or len(set(numbers)) < len(numbers):
        return False
    steps = np.diff([float(cell.replace(",", ".")) for cell in numbers])
    is_like_body = not are_whole or any(all(map(is_digits, filter(is_number, cells))) for cells in body)
    if (
        not is_like_body
        or (len(steps) >= 4 and (steps == 1).all())
        or (len(steps) >= 9 and (steps > 0).all())
    ):
        return True
    if are_whole or (is_text(first[0]) and ((steps > 0).all() or rows.peek(1)[0].line > 1)):
        warn(
            f"{rows.name} seems to have no header, so its first row ({examples(first, 3)}) is read as "
            "values. If it names the columns, make its first cell 'id'."
        )
    return False


def _headings(rows: Rows, header: Row, body: list[list[str]], width: int) -> list[str]:
    headings = header.names()
    if headings[0].startswith("#"):
        headings[0] = headings[0].lstrip("# ")
    longest = max(map(len, body))
    if len(headings) >= width and (len(headings) >= longest or not rows.is_sheet):
        return headings
    if len(headings) >= width - 1 and headings[0] and not ROW_NAME.fullmatch(headings[0]):
        return ["", *headings]  # R leaves out the heading of the row names
    n_labels = 2 * len(headings) - width
    if 0 <= n_labels <= 3 and width - len(headings) > 1:
        raise rows.error(
            header,
            f"the header names {len(headings) - n_labels:,} samples, but each row has two numbers for each: "
            "a p-value or call beside each value, as in ARACNe's .exp files. Save one column for each "
            "sample.",
        )
    raise rows.error(header, f"the header has {len(headings):,} names, but the rows have {longest:,} cells.")


def _has_labels(heading: str, cells: Sequence[str]) -> bool | None:
    if not heading or ROW_NAME.fullmatch(heading) or any(map(has_leading_zero, cells)):
        return True
    n_text = sum(map(is_text, cells))
    if n_text * 2 >= len(cells) or (n_text and all(is_text(cell) or is_digits(cell) for cell in cells)):
        return True
    return None if all(map(is_digits, cells)) and len(set(cells)) == len(cells) else False


def _is_annotation(heading: str, cells: Sequence[str]) -> bool:
    if GENE_FACT.fullmatch(heading) or not (heading or any(cells)):
        return True
    if is_number(cells[0]) and is_number(cells[-1]) and is_number(cells[len(cells) // 2]):
        return False
    filled = [cell for cell in cells if cell not in MISSING]
    return sum(map(is_text, filled)) * 2 > len(filled)
